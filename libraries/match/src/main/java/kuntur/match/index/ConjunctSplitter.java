package kuntur.match.index;

import java.util.ArrayList;
import java.util.List;
import kuntur.classad.BinaryOp;
import kuntur.classad.ClassAd;
import kuntur.classad.Expr;
import kuntur.classad.Literal;
import org.jspecify.annotations.Nullable;

/** Splits a policy expression into conjuncts: clauses that must all be true. */
public final class ConjunctSplitter {
  private ConjunctSplitter() {}

  /** Returns the operands of the top-level {@code &&} operators. */
  public static List<Expr> splitConjuncts(Expr expr) {
    List<Expr> terms = new ArrayList<>();
    collectConjuncts(expr, terms);
    return terms;
  }

  private static void collectConjuncts(Expr expr, List<Expr> terms) {
    if (expr.stripParentheses() instanceof Expr.Binary binary
        && binary.operator() == BinaryOp.AND) {
      collectConjuncts(binary.left(), terms);
      collectConjuncts(binary.right(), terms);
    } else {
      terms.add(expr.stripParentheses());
    }
  }

  /**
   * Returns the expression that {@code clause} refers to, if it is just a reference to a
   * non-constant attribute of {@code ad}; otherwise null.
   */
  public static @Nullable Expr findDefinition(Expr clause, ClassAd ad) {
    Expr definition = null;
    if (clause instanceof Expr.Attribute unscoped) {
      definition = ad.lookup(unscoped.name());
    } else if (clause instanceof Expr.Select select && select.isMy()) {
      definition = ad.lookup(select.name());
    }
    return definition instanceof Literal ? null : definition;
  }
}
