package kuntur.match.index;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import kuntur.classad.AttributeName;
import kuntur.classad.ClassAd;
import kuntur.classad.Expr;
import kuntur.classad.Literal;
import org.jspecify.annotations.Nullable;

/**
 * All attributes of one ad that a set of expressions can read, including absent ones. Those
 * expressions cannot distinguish two ads with equal read sets.
 */
final class AttributeReadSet {
  /** The attributes that were looked up, in order. */
  final List<AttributeName> names = new ArrayList<>();

  /** For each of {@code names}: null, a literal or an interned expression. */
  final List<@Nullable Object> values = new ArrayList<>();

  private final ExprInterner interner;
  private final ClassAd ad;
  private final long traversalId;

  private final List<InternedExpr> visited = new ArrayList<>(2);
  private int processedCount;

  boolean readsClock;
  boolean isUncacheable;
  boolean hasAnyAttribute;

  AttributeReadSet(ExprInterner interner, ClassAd ad) {
    this.interner = interner;
    this.ad = ad;
    traversalId = interner.nextTraversalId();
  }

  AttributeReadSet addExpression(InternedExpr interned) {
    visitExpression(interned);
    return resolveReferences();
  }

  AttributeReadSet addAttributes(Collection<AttributeName> attributeNames) {
    for (AttributeName name : attributeNames) {
      addAttribute(name);
    }
    return resolveReferences();
  }

  /** Adds the names that can be looked up in the target ad, and returns whether any was new. */
  boolean addTargetNamesTo(Set<AttributeName> targetNames) {
    boolean grew = false;
    for (InternedExpr interned : visited) {
      for (AttributeName name : interned.targetNames) {
        grew |= targetNames.add(name);
      }
      for (int i = 0; i < interned.ownNames.length; i++) {
        grew |=
            interned.fallsBackToTarget[i]
                && ad.lookup(interned.ownNames[i]) == null
                && targetNames.add(interned.ownNames[i]);
      }
    }
    return grew;
  }

  private AttributeReadSet resolveReferences() {
    for (; processedCount < visited.size(); processedCount++) {
      for (AttributeName name : visited.get(processedCount).ownNames) {
        addAttribute(name);
      }
    }
    return this;
  }

  private void addAttribute(AttributeName name) {
    Expr value = ad.lookup(name);
    hasAnyAttribute |= value != null;
    names.add(name);
    if (value == null || value instanceof Literal) {
      values.add(value);
    } else {
      InternedExpr interned = interner.intern(value);
      values.add(interned);
      visitExpression(interned);
    }
  }

  private void visitExpression(InternedExpr interned) {
    if (interned.lastTraversalId != traversalId) {
      interned.lastTraversalId = traversalId;
      visited.add(interned);
      readsClock |= interned.readsClock;
      isUncacheable |= interned.isUncacheable;
    }
  }
}
