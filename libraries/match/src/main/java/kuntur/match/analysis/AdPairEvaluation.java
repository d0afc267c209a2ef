package kuntur.match.analysis;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import kuntur.classad.ClassAd;
import kuntur.classad.Evaluator;
import kuntur.classad.Expr;
import kuntur.match.index.ConjunctSplitter;

/** Every clause of two ads, evaluated on the pair. */
record AdPairEvaluation(
    ClassAd target, List<ClauseEvaluation> subjectClauses, List<ClauseEvaluation> targetClauses) {
  static AdPairEvaluation of(ClassAd subject, ClassAd target, Evaluator evaluator) {
    return new AdPairEvaluation(
        target,
        evaluateClauses(subject, target, evaluator),
        evaluateClauses(target, subject, evaluator));
  }

  private static List<ClauseEvaluation> evaluateClauses(
      ClassAd own, ClassAd target, Evaluator evaluator) {
    List<ClauseEvaluation> evaluations = new ArrayList<>();
    Set<Expr> seen = new HashSet<>();
    Deque<Expr> worklist = new ArrayDeque<>(List.of(Expr.parse("MY.Requirements")));
    while (!worklist.isEmpty()) {
      Expr clause = worklist.pop();
      Expr definition = ConjunctSplitter.findDefinition(clause, own);
      // A name that recurs is evaluated without expansion, which exposes a reference cycle.
      if (definition == null || !seen.add(clause)) {
        evaluations.add(new ClauseEvaluation(clause, own, target, evaluator));
      } else {
        ConjunctSplitter.splitConjuncts(definition).reversed().forEach(worklist::push);
      }
    }
    return evaluations;
  }

  Stream<ClauseEvaluation> streamFailures() {
    return Stream.concat(subjectClauses.stream(), targetClauses.stream())
        .filter(evaluation -> !evaluation.isTrue);
  }

  boolean isAcceptedBySubject() {
    return subjectClauses.stream().allMatch(evaluation -> evaluation.isTrue);
  }

  boolean failsPermanently() {
    return streamFailures().anyMatch(ClauseEvaluation::failsPermanently);
  }
}
