package kuntur.pool;

import java.util.List;
import kuntur.classad.ClassAd;
import kuntur.classad.Evaluator;
import kuntur.classad.Expr;
import kuntur.classad.Value;
import org.jspecify.annotations.Nullable;

/** Stores small structures in an ad, as nested ads and lists of strings. */
public final class AdLists {
  private AdLists() {}

  /** Returns the nested ad {@code name}, or the empty ad. */
  public static ClassAd getAd(ClassAd ad, String name) {
    return ad.lookup(name) instanceof Expr.AdExpr(ClassAd nested) ? nested : ClassAd.EMPTY;
  }

  public static Expr fromStrings(List<String> strings) {
    return new Expr.ListExpr(strings.stream().<Expr>map(text -> Value.of(text).toExpr()).toList());
  }

  /** Reads a list whose items {@link #fromStrings} has made. */
  public static List<List<String>> getStringRows(ClassAd ad, String name) {
    return getItems(ad.lookup(name)).stream()
        .map(row ->
            getItems(row).stream()
                .map(item -> Evaluator.SYSTEM.evaluate(item, ClassAd.EMPTY).asString().orElse(""))
                .toList())
        .toList();
  }

  private static List<Expr> getItems(@Nullable Expr list) {
    return list instanceof Expr.ListExpr(List<Expr> items) ? items : List.of();
  }
}
