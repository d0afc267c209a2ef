package kuntur.web.api;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import kuntur.classad.BinaryOp;
import kuntur.classad.ClassAd;
import kuntur.classad.Evaluator;
import kuntur.classad.Expr;
import kuntur.classad.Value;
import kuntur.config.syntax.DelimitedLists;
import kuntur.pool.JobId;
import kuntur.pool.Selector;

/** Parses constraints. ClassAds treat a nonzero number as true, which would select every ad. */
final class Constraints {
  private Constraints() {}

  /** Also accepts a list of job ids, cluster ids and ranges, such as {@code 12.0, 13 14.0-9}. */
  static Expr parseForJobs(String text) {
    List<Optional<Expr>> terms =
        DelimitedLists.split(text).stream().map(Constraints::parseId).toList();
    return !terms.isEmpty() && terms.stream().allMatch(Optional::isPresent)
        ? Expr.anyOf(terms.stream().map(Optional::orElseThrow).toList())
        : parse(text);
  }

  private static Optional<Expr> parseId(String text) {
    return JobRange.parse(text)
        .map(JobRange::toConstraint)
        .or(() -> JobId.parse(text).map(Selector::createConstraint));
  }

  /** Rejects an expression in which a numeric constant is used as a condition. */
  static Expr parse(String text) {
    Expr constraint = ApiRequest.parseExpression("the constraint", text);
    Deque<Expr> conditions = new ArrayDeque<>(List.of(constraint));
    while (!conditions.isEmpty()) {
      Expr condition = conditions.pop().stripParentheses();
      if (condition instanceof Expr.Binary(BinaryOp operator, Expr left, Expr right)
          && (operator == BinaryOp.AND || operator == BinaryOp.OR)) {
        conditions.addAll(List.of(left, right));
      } else if (isNumericConstant(condition)) {
        throw ApiException.badRequest(
            "the constraint uses the number %s as a condition. Write a comparison, such as ClusterId == 12; for jobs, ids alone also work, such as 12.0 12.1"
                .formatted(condition));
      }
    }
    return constraint;
  }

  private static boolean isNumericConstant(Expr condition) {
    // These can be numbers in an empty ad and still depend on attributes.
    if (condition instanceof Expr.Call || condition instanceof Expr.Conditional) {
      return false;
    }
    Value value = Evaluator.SYSTEM.evaluate(condition, ClassAd.EMPTY);
    return value instanceof Value.Int || value instanceof Value.Real;
  }
}
