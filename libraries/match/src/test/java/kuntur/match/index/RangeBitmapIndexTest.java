package kuntur.match.index;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.DoublePredicate;
import java.util.function.DoubleSupplier;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class RangeBitmapIndexTest {
  private static final double[] FREQUENT_VALUES = {
    0.0, -0.0, 1, 2, Double.NEGATIVE_INFINITY, Double.POSITIVE_INFINITY, Double.NaN
  };

  @Property(tries = 100, seed = "1")
  void bucketsAreOrderedAndRangesLoseNoRowAsValuesChange(@ForAll long seed) {
    SplittableRandom random = new SplittableRandom(seed);
    int rareTenths = random.nextInt(11);
    DoubleSupplier valueGenerator =
        () ->
            random.nextInt(10) < rareTenths
                ? random.nextInt(-500, 500)
                : FREQUENT_VALUES[random.nextInt(FREQUENT_VALUES.length)];
    RowChangeLog changeLog = new RowChangeLog();
    RangeBitmapIndex rangeIndex = new RangeBitmapIndex(changeLog);
    List<Double> values = new ArrayList<>();
    for (int step = 0; step < 8; step++) {
      for (int remaining = 1 + random.nextInt(step == 0 ? 600 : 100); remaining > 0; remaining--) {
        int row =
            step == 0 || random.nextInt(4) == 0 ? values.size() : random.nextInt(values.size());
        if (row == values.size()) {
          values.add(0.0);
        }
        values.set(row, valueGenerator.getAsDouble());
        changeLog.recordChange(row);
      }
      assertThat(rangeIndex.tryUpdate(values.size(), values::get)).isTrue();
      assertThat(rangeIndex.getNanRows(selectRows(values, _ -> true)))
          .isEqualTo(selectRows(values, value -> Double.isNaN(value)));

      double min = random.nextInt(-3, 3);
      double max = min + random.nextInt(100);
      BitSet retained = selectRows(values, _ -> true);
      rangeIndex.retainRange(retained, min, max);
      BitSet lost = selectRows(values, value -> value >= min && value <= max);
      lost.andNot(retained);
      assertThat(lost.isEmpty()).isTrue();

      double previousMin = Double.NaN;
      for (BitSet rows = selectRows(values, value -> !Double.isNaN(value)); !rows.isEmpty(); ) {
        BitSet extracted = new BitSet();
        boolean areEqual = rangeIndex.extractHighestBucket(rows, extracted);
        DoubleSummaryStatistics statistics =
            extracted.stream().mapToDouble(values::get).summaryStatistics();
        assertThat(statistics.getCount()).isPositive();
        assertThat(statistics.getMax() >= previousMin).isFalse();
        assertThat(areEqual && statistics.getMin() != statistics.getMax()).isFalse();
        previousMin = statistics.getMin();
      }
    }
  }

  private static BitSet selectRows(List<Double> values, DoublePredicate predicate) {
    BitSet rows = new BitSet();
    for (int row = 0; row < values.size(); row++) {
      rows.set(row, predicate.test(values.get(row)));
    }
    return rows;
  }
}
