package kuntur.classad;

import org.jspecify.annotations.Nullable;

/**
 * An ad and its name resolution context: nested in another ad, or top-level with an optional target
 * ad.
 */
final class EvaluationScope {
  /** The scope of values that were computed and refer to nothing. */
  static final EvaluationScope DETACHED = new EvaluationScope(ClassAd.EMPTY, null, null);

  final ClassAd ad;
  final @Nullable EvaluationScope enclosing;

  /** Null for all but the two ads that were given to the evaluator. */
  final AttributeReadListener.@Nullable Side side;

  /**
   * The last scope in which an unqualified name is looked up. Set once, after construction, because
   * the two scopes refer to each other.
   */
  @Nullable EvaluationScope targetScope;

  private EvaluationScope(
      ClassAd ad, @Nullable EvaluationScope enclosing, AttributeReadListener.@Nullable Side side) {
    this.ad = ad;
    this.enclosing = enclosing;
    this.side = side;
  }

  static EvaluationScope of(ClassAd my, @Nullable ClassAd target) {
    EvaluationScope scope = new EvaluationScope(my, null, AttributeReadListener.Side.MY);
    if (target != null) {
      EvaluationScope other = new EvaluationScope(target, null, AttributeReadListener.Side.TARGET);
      scope.targetScope = other;
      other.targetScope = scope;
    }
    return scope;
  }

  EvaluationScope createNested(ClassAd inner) {
    return new EvaluationScope(inner, this, null);
  }

  /**
   * Returns a copy of this scope in which unqualified names fall back to the target ad, even if it
   * is nested.
   */
  EvaluationScope withInheritedTarget() {
    EvaluationScope context = new EvaluationScope(ad, enclosing, side);
    context.targetScope = getRoot().targetScope;
    return context;
  }

  EvaluationScope getRoot() {
    EvaluationScope root = this;
    while (root.enclosing != null) {
      root = root.enclosing;
    }
    return root;
  }
}
