package kuntur.match.index;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import kuntur.classad.ClassAd;
import kuntur.classad.Expr;

/** Interns expressions, and splits policies into their clauses. */
final class ExprInterner {
  private final IdentityHashMap<Expr, InternedExpr> byIdentity = new IdentityHashMap<>();
  private final Map<Expr, InternedExpr> byStructure = new HashMap<>();
  private final InternedExpr requirements = intern(Expr.parse("MY.Requirements"));
  private long traversalCount;

  InternedExpr intern(Expr expr) {
    InternedExpr interned = byIdentity.get(expr);
    if (interned == null) {
      interned = byStructure.computeIfAbsent(expr, InternedExpr::new);
      byIdentity.put(expr, interned);
    }
    return interned;
  }

  int size() {
    return byIdentity.size();
  }

  long nextTraversalId() {
    return ++traversalCount;
  }

  /** Returns the clauses whose conjunction is the {@code Requirements} of {@code ad}. */
  List<InternedExpr> getRequirementClauses(ClassAd ad) {
    long traversalId = nextTraversalId();
    List<InternedExpr> clauses = new ArrayList<>();
    List<InternedExpr> worklist = new ArrayList<>(List.of(requirements));
    for (int i = 0; i < worklist.size(); i++) {
      InternedExpr clause = worklist.get(i);
      Expr definition = ConjunctSplitter.findDefinition(clause.expr, ad);
      if (clause.lastTraversalId == traversalId) {
        continue;
      } else if (definition == null) {
        clauses.add(clause);
      } else {
        worklist.addAll(getConjuncts(intern(definition)));
      }
      clause.lastTraversalId = traversalId;
    }
    return clauses;
  }

  private List<InternedExpr> getConjuncts(InternedExpr interned) {
    if (interned.conjuncts == null) {
      interned.conjuncts =
          ConjunctSplitter.splitConjuncts(interned.expr).stream().map(this::intern).toList();
    }
    return interned.conjuncts;
  }
}
