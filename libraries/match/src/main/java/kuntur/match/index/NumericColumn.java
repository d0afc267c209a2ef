package kuntur.match.index;

import java.util.Arrays;
import kuntur.classad.AttributeName;
import kuntur.classad.ClassAd;
import kuntur.classad.Value;
import org.jspecify.annotations.Nullable;

/**
 * One attribute of every slot as a double, or NaN where it is not an exactly representable numeric
 * literal.
 */
final class NumericColumn {
  /** From this magnitude on, a double cannot represent every integer. */
  private static final double EXACT_INTEGER_LIMIT = 0x1p53;

  final RangeBitmapIndex rangeIndex;

  private final AttributeName name;
  private double[] valueByRow = new double[0];

  NumericColumn(AttributeName name, RowChangeLog changeLog) {
    rangeIndex = new RangeBitmapIndex(changeLog);
    this.name = name;
  }

  static double toExactDouble(@Nullable Object value) {
    double number = Double.NaN;
    if (value instanceof Value.Int integer) {
      number = (double) integer.value();
    } else if (value instanceof Value.Real real) {
      number = real.value();
    }
    return Math.abs(number) < EXACT_INTEGER_LIMIT ? number : Double.NaN;
  }

  void set(int row, ClassAd slot) {
    if (row >= valueByRow.length) {
      valueByRow = Arrays.copyOf(valueByRow, 2 * row + 1);
    }
    valueByRow[row] = toExactDouble(slot.lookup(name));
  }

  double get(int row) {
    return valueByRow[row];
  }
}
