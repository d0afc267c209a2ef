package kuntur.classad;

import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import kuntur.classad.Expr.AdExpr;
import kuntur.classad.Expr.Attribute;
import kuntur.classad.Expr.Call;
import kuntur.classad.Expr.RootAttribute;
import kuntur.classad.Expr.Select;

/**
 * The attributes that an expression can read, found by static analysis that follows references
 * within its own ad.
 *
 * <p>The sets are case-insensitive. The analysis does not follow the target ad's attributes, which
 * may read more.
 */
public final class References {
  private final Set<AttributeName> own = new LinkedHashSet<>();
  private final Set<AttributeName> internal = new HashSet<>();
  private final Set<AttributeName> other = new LinkedHashSet<>();
  private boolean opaque;
  private boolean readsClock;
  private boolean readsRandom;

  // A work list, because a chain of attributes can be longer than the stack is deep.
  private final Deque<EvaluationContext.Definition> pending = new ArrayDeque<>();
  private final Set<AttributeName> followed = new HashSet<>();
  private final EvaluationScope rootScope;

  private int visitedNodeCount;

  private References(EvaluationContext.Definition start) {
    rootScope = start.scope().getRoot();
    pending.add(start);
    while (!pending.isEmpty()) {
      EvaluationContext.Definition next = pending.remove();
      visit(next.expr(), next.scope());
    }
  }

  /** Analyses an expression as if it were an attribute of {@code my}. */
  public static References of(Expr expr, ClassAd my) {
    return ofDefinition(new EvaluationContext.Definition(expr, EvaluationScope.of(my, null)));
  }

  static References ofDefinition(EvaluationContext.Definition definition) {
    return new References(definition);
  }

  int getVisitedNodeCount() {
    return visitedNodeCount;
  }

  /** Analyses an expression without an ad: each unqualified name may then belong to either ad. */
  public static References of(Expr expr) {
    return of(expr, ClassAd.EMPTY);
  }

  /**
   * Returns every name that may be looked up in the expression's own ad, whether or not it is
   * defined.
   */
  public SortedSet<String> getOwn() {
    return toSortedSet(own);
  }

  /**
   * Returns HTCondor's internal references: {@code MY.name}, and unqualified names that the own ad
   * defines.
   */
  public SortedSet<String> getInternal() {
    return toSortedSet(internal);
  }

  /**
   * Returns HTCondor's external references: {@code TARGET.name}, and unqualified names that the own
   * ad does not define.
   */
  public SortedSet<String> other() {
    return toSortedSet(other);
  }

  /** As {@link #getOwn}, unsorted. */
  public Set<AttributeName> getOwnNames() {
    return Collections.unmodifiableSet(own);
  }

  /** As {@link #other}, unsorted. */
  public Set<AttributeName> getOtherNames() {
    return Collections.unmodifiableSet(other);
  }

  private static SortedSet<String> toSortedSet(Set<AttributeName> names) {
    SortedSet<String> sorted = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    for (AttributeName name : names) {
      sorted.add(name.toString());
    }
    return sorted;
  }

  /**
   * Returns whether the expression may read attributes outside these sets, through {@code eval} or
   * by using an ad as a value.
   */
  public boolean isOpaque() {
    return opaque;
  }

  /** Returns whether the value depends on a random number. */
  public boolean isRandom() {
    return readsRandom;
  }

  /** Returns whether the value depends on the current time. */
  public boolean readsClock() {
    return readsClock;
  }

  private void visit(Expr expr, EvaluationScope scope) {
    visitedNodeCount++;
    switch (expr) {
      case Attribute(AttributeName name) -> visitUnqualified(name, scope);
      case RootAttribute(AttributeName name) -> visitMember(name, rootScope);
      case Select select when select.isMy() -> visitMember(select.name(), scope);
      case Select select when select.isTarget() -> {
        other.add(select.name());
        readsClock |= select.name().keyword == AttributeName.Keyword.CURRENT_TIME;
        opaque |= isScopeKeyword(select.name());
        followDefinition(((Attribute) select.base()).name());
      }
      case Select(Expr base, AttributeName name) -> {
        visit(base, scope);
        // If a nested ad does not define the name, the lookup continues in the enclosing ads.
        own.add(name);
        followDefinition(name);
        readsClock |= name.keyword == AttributeName.Keyword.CURRENT_TIME;
        opaque |= isScopeKeyword(name);
      }
      case AdExpr(ClassAd ad) -> {
        EvaluationScope inner = scope.createNested(ad);
        for (ClassAd.Entry entry : ad.getEntries()) {
          pending.add(new EvaluationContext.Definition(entry.expr(), inner));
        }
      }
      default -> {
        if (expr instanceof Call call && call.function().builtin != null) {
          opaque |= call.function().builtin.isOpaque();
          readsRandom |= call.function().builtin == BuiltinFunction.RANDOM;
          readsClock |= call.function().builtin.readsClock(call.arguments().size());
        }
        for (Expr child : expr.getChildren()) {
          visit(child, scope);
        }
      }
    }
  }

  private void visitUnqualified(AttributeName name, EvaluationScope scope) {
    if (!isDefinedInNestedAd(name, scope)) {
      if (rootScope.ad.lookup(name) != null) {
        visitMember(name, rootScope);
      } else {
        own.add(name);
        if (name.keyword == AttributeName.Keyword.NONE) {
          other.add(name);
        }
      }
    }
    readsClock |= name.keyword == AttributeName.Keyword.CURRENT_TIME;
    opaque |= isScopeKeyword(name);
  }

  private void visitMember(AttributeName name, EvaluationScope scope) {
    if (!isDefinedInNestedAd(name, scope)) {
      own.add(name);
      internal.add(name);
      followDefinition(name);
    }
    readsClock |= name.keyword == AttributeName.Keyword.CURRENT_TIME;
    opaque |= isScopeKeyword(name);
  }

  private void followDefinition(AttributeName name) {
    Expr definition = rootScope.ad.lookup(name);
    if (definition != null && followed.add(name)) {
      own.add(name);
      pending.add(new EvaluationContext.Definition(definition, rootScope));
    }
  }

  private static boolean isScopeKeyword(AttributeName name) {
    return name.keyword != AttributeName.Keyword.NONE
        && name.keyword != AttributeName.Keyword.CURRENT_TIME;
  }

  private static boolean isDefinedInNestedAd(AttributeName name, EvaluationScope start) {
    for (EvaluationScope scope = start; scope.enclosing != null; scope = scope.enclosing) {
      if (scope.ad.lookup(name) != null) {
        return true;
      }
    }
    return false;
  }
}
