package kuntur.match.index;

import java.util.List;
import kuntur.classad.AttributeName;
import kuntur.classad.ClassAd;
import kuntur.classad.Expr;
import kuntur.classad.Literal;
import kuntur.classad.References;
import kuntur.classad.Value;
import org.jspecify.annotations.Nullable;

/** An interned expression, shared by all ads that contain it, with its direct references. */
final class InternedExpr {
  private static final Expr PLACEHOLDER = Value.UNDEFINED;

  final Expr expr;

  /** The names looked up in the expression's own ad. */
  final AttributeName[] ownNames;

  /** For each of {@code ownNames}, whether the target ad is consulted if the own ad lacks it. */
  final boolean[] fallsBackToTarget;

  /** The names looked up only in the target ad. */
  final AttributeName[] targetNames;

  final boolean readsClock;

  /** Whether it computes the names that it reads. */
  final boolean isOpaque;

  /** Whether its value can differ between ads that agree on all the names above. */
  final boolean isUncacheable;

  /**
   * The id of the last traversal that visited this expression, so that each traversal visits it
   * once.
   */
  long lastTraversalId;

  @Nullable List<InternedExpr> conjuncts;

  /**
   * The columns of this clause's template: one for its first occurrence in a slot, one for its
   * second, and so on.
   */
  @Nullable List<ClauseColumn> templateColumns;

  boolean isRegistered;

  InternedExpr(Expr expr) {
    this.expr = expr;
    References references = References.of(expr);
    ClassAd.Builder allDefined = ClassAd.builder();
    ownNames = references.getOwnNames().toArray(new AttributeName[0]);
    fallsBackToTarget = new boolean[ownNames.length];
    for (int i = 0; i < ownNames.length; i++) {
      allDefined.set(ownNames[i], Value.TRUE);
      fallsBackToTarget[i] = references.getOtherNames().contains(ownNames[i]);
    }
    targetNames =
        References.of(expr, allDefined.build()).getOtherNames().toArray(new AttributeName[0]);
    readsClock = references.readsClock();
    isOpaque = references.isOpaque();
    isUncacheable = isOpaque || references.isRandom();
  }

  /**
   * Returns the expression with its literals replaced by a placeholder. Nearly every slot has
   * distinct expressions, but few have distinct templates.
   */
  Expr toTemplate() {
    return replaceLiterals(expr);
  }

  private static Expr replaceLiterals(Expr expr) {
    return expr instanceof Literal ? PLACEHOLDER : expr.mapChildren(InternedExpr::replaceLiterals);
  }
}
