package kuntur.cli.status;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import kuntur.classad.Bytes;
import kuntur.classad.ClassAd;
import kuntur.classad.Evaluator;
import kuntur.classad.Expr;
import kuntur.classad.Value;
import kuntur.classad.VersionComparator;
import kuntur.cli.output.AdPrinter;

/** Buffers ads, and forwards them sorted by their keys. */
final class SortingPrinter implements AdPrinter {
  private record Row(List<Value> keys, ClassAd ad) {}

  private final List<Expr> keys;
  private final boolean useNaturalOrder;
  private final AdPrinter delegate;
  private final List<Row> rows = new ArrayList<>();

  /** In natural order {@code slot2} comes before {@code slot10}. */
  SortingPrinter(List<Expr> keys, boolean useNaturalOrder, AdPrinter delegate) {
    this.keys = keys;
    this.useNaturalOrder = useNaturalOrder;
    this.delegate = delegate;
  }

  @Override
  public void print(ClassAd ad) {
    List<Value> values = new ArrayList<>(keys.size());
    for (Expr key : keys) {
      values.add(Evaluator.SYSTEM.evaluate(key, ad));
    }
    rows.add(new Row(values, ad));
  }

  @Override
  public void finish() throws IOException {
    rows.sort(this::compareRows);
    for (Row row : rows) {
      delegate.print(row.ad);
    }
    delegate.finish();
  }

  private int compareRows(Row a, Row b) {
    int comparison = 0;
    for (int i = 0; comparison == 0 && i < keys.size(); i++) {
      comparison = compareValues(a.keys.get(i), b.keys.get(i));
    }
    return comparison;
  }

  /** Orders values that are neither numbers nor strings first, then numbers, then strings. */
  private int compareValues(Value a, Value b) {
    if (a instanceof Value.Str left && b instanceof Value.Str right) {
      return useNaturalOrder
          ? VersionComparator.compare(left.value(), right.value())
          : Bytes.compare(left.value(), right.value());
    } else if (a instanceof Value.Str || b instanceof Value.Str) {
      return a instanceof Value.Str ? 1 : -1;
    }
    return Double.compare(
        a.asDouble().orElse(Double.NEGATIVE_INFINITY),
        b.asDouble().orElse(Double.NEGATIVE_INFINITY));
  }
}
