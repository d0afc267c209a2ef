package kuntur.pool;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import kuntur.classad.ClassAd;
import kuntur.classad.Expr;
import kuntur.classad.Value;

/** Removes the logins and queries of URLs from every attribute of an ad. Thread-safe. */
public final class UrlSecrets {
  private record CachedParent(ClassAd original, ClassAd redacted) {}

  /** A query visits a cluster's jobs consecutively, so one entry saves scanning their parent. */
  private static volatile CachedParent cachedParent =
      new CachedParent(ClassAd.EMPTY, ClassAd.EMPTY);

  private UrlSecrets() {}

  /** Returns {@code ad} itself if it has no secret. */
  @SuppressWarnings("ReferenceEquality") // Identity means that nothing was redacted.
  public static ClassAd redact(ClassAd ad) {
    ClassAd parent = ad.parent();
    ClassAd redactedParent = parent == null ? null : redactParent(parent);
    ClassAd.Builder redacted =
        redactedParent == parent ? null : ad.toBuilder().parent(redactedParent);
    for (ClassAd.Entry entry : ad.getOwnAttributes().getEntries()) {
      if (containsSecret(entry.expr())) {
        redacted = redacted == null ? ad.toBuilder() : redacted;
        // An expression can assemble a URL from several strings, so its value replaces it.
        redacted.set(entry.name(), redactValue(ad.evaluate(entry.name().toString()).toExpr()));
      }
    }
    return redacted == null ? ad : redacted.build();
  }

  /** Redacts an evaluated expression. An unevaluated item with a secret becomes undefined. */
  public static Expr redactValue(Expr value) {
    if (!containsSecret(value)) {
      return value;
    }
    return switch (value) {
      case Value.Str(String text) -> Expr.of(LenientUrls.redact(text));
      case Expr.ListExpr(List<Expr> items) ->
          new Expr.ListExpr(items.stream().map(UrlSecrets::redactValue).toList());
      case Expr.AdExpr(ClassAd nested) -> {
        ClassAd.Builder redacted = ClassAd.builder();
        nested.forEach((name, item) -> redacted.set(name, redactValue(item)));
        yield new Expr.AdExpr(redacted.build());
      }
      default -> Value.UNDEFINED;
    };
  }

  @SuppressWarnings("ReferenceEquality") // Ads are immutable, and equals compares every attribute.
  private static ClassAd redactParent(ClassAd parent) {
    CachedParent cached = cachedParent;
    if (cached.original != parent) {
      cached = new CachedParent(parent, redact(parent));
      cachedParent = cached;
    }
    return cached.redacted;
  }

  private static boolean containsSecret(Expr expr) {
    if (expr instanceof Value literal) {
      return literal instanceof Value.Str(String text) && LenientUrls.containsSecret(text);
    }
    StringBuilder concatenation = new StringBuilder();
    Deque<Expr> pending = new ArrayDeque<>(List.of(expr));
    while (!pending.isEmpty()) {
      Expr next = pending.pop();
      if (next instanceof Value.Str(String text)) {
        if (LenientUrls.containsSecret(text)) {
          return true;
        }
        concatenation.append(text);
      } else {
        listOperands(next).reversed().forEach(pending::push);
      }
    }
    return LenientUrls.containsSecret(concatenation.toString());
  }

  private static List<Expr> listOperands(Expr expr) {
    return switch (expr) {
      case Expr.Select(Expr base, _) -> List.of(base);
      case Expr.Subscript(Expr base, Expr index) -> List.of(base, index);
      case Expr.Unary(_, Expr operand) -> List.of(operand);
      case Expr.Binary(_, Expr left, Expr right) -> List.of(left, right);
      case Expr.Conditional(Expr condition, Expr whenTrue, Expr whenFalse) ->
          List.of(condition, whenTrue, whenFalse);
      case Expr.Parenthesized(Expr inner) -> List.of(inner);
      case Expr.Call(_, List<Expr> arguments) -> arguments;
      case Expr.ListExpr(List<Expr> items) -> items;
      case Expr.AdExpr(ClassAd ad) -> ad.getEntries().stream().map(ClassAd.Entry::expr).toList();
      default -> List.of();
    };
  }
}
