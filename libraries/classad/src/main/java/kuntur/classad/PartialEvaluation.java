package kuntur.classad;

import static kuntur.classad.Value.TRUE;
import static kuntur.classad.Value.UNDEFINED;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import kuntur.classad.Expr.AdExpr;
import kuntur.classad.Expr.Attribute;
import kuntur.classad.Expr.Binary;
import kuntur.classad.Expr.Call;
import kuntur.classad.Expr.Conditional;
import kuntur.classad.Expr.ListExpr;
import kuntur.classad.Expr.Parenthesized;
import kuntur.classad.Expr.RootAttribute;
import kuntur.classad.Expr.Select;
import kuntur.classad.Expr.Subscript;
import kuntur.classad.Expr.Unary;

/** Evaluates the subexpressions that one ad determines, and returns the residual expression. */
final class PartialEvaluation {
  private static final int MAX_NODES = 100_000;

  private final ClassAd my;
  private final EvaluationScope scope;
  private final EvaluationContext evaluation;
  private final Set<AttributeName> namesBeingInlined = new HashSet<>();
  private int nodeCount;
  private int depth;

  PartialEvaluation(Evaluator evaluator, ClassAd my) {
    this.my = my;
    scope = EvaluationScope.of(my, null);
    evaluation = new EvaluationContext(evaluator, null);
  }

  Expr reduce(Expr expr) {
    // An expression that is too large or too deep is returned unreduced, which is always correct.
    if (++nodeCount > MAX_NODES || depth >= ClassAdLimits.MAX_NESTING_DEPTH / 2) {
      return expr;
    }
    depth++;
    Expr reduced =
        switch (expr) {
          case Attribute(AttributeName name) -> inlineAttribute(name, expr);
          case Select select
              when select.isMy() && my.lookup(((Attribute) select.base()).name()) == null ->
              inlineAttribute(select.name(), expr);
          case Parenthesized(Expr inner) -> {
            Expr content = reduce(inner);
            yield content instanceof Literal
                ? content
                : new Parenthesized(content.stripParentheses());
          }
          case Binary binary -> reduceBinary(binary);
          case Conditional(Expr condition, Expr whenTrue, Expr whenFalse) ->
              reduceConditional(expr, condition, whenTrue, whenFalse);
          case Call call
              when call.function().builtin == BuiltinFunction.IF_THEN_ELSE
                  && call.arguments().size() == 3 ->
              reduceConditional(
                  expr, call.arguments().get(0), call.arguments().get(1), call.arguments().get(2));
          case Call call when !call.function().isPure(call.arguments().size()) -> expr;
          case Call _, Unary _, Subscript _, Select _ ->
              foldConstants(expr.mapChildren(this::reduce));
          // Lists and ads are lazy: their text is their value.
          case Literal _, ListExpr _, AdExpr _, RootAttribute _ -> expr;
        };
    depth--;
    return reduced;
  }

  private Expr inlineAttribute(AttributeName name, Expr reference) {
    Expr definition = my.lookup(name);
    if (definition == null) {
      return reference instanceof Select && name.keyword == AttributeName.Keyword.NONE
          ? UNDEFINED
          : reference;
    } else if (!namesBeingInlined.add(name)) {
      // A cycle: it is left for the evaluator, and nothing more is unrolled.
      nodeCount = MAX_NODES;
      return reference;
    }
    Expr reduced = reduce(definition);
    namesBeingInlined.remove(name);
    return reduced;
  }

  private Expr reduceBinary(Binary binary) {
    BinaryOp operator = binary.operator();
    Expr left = reduce(binary.left());
    if (left instanceof Literal literal) {
      Value shortCircuitResult = OperatorEvaluator.findShortCircuitResult(operator, literal);
      if (shortCircuitResult != null) {
        return shortCircuitResult.toExpr();
      }
    }
    Expr right = reduce(binary.right());
    Value.Bool identityElement = Value.of(operator == BinaryOp.AND);
    if (operator == BinaryOp.ELVIS && left == UNDEFINED) {
      return right;
    } else if (operator.isLogical() && left == identityElement && isCondition(right)) {
      return right;
    } else if (operator.isLogical() && right == identityElement && isCondition(left)) {
      return left;
    }
    return foldConstants(new Binary(operator, left, right));
  }

  /**
   * Returns whether the value is never a number, which {@code true && x} would convert to a
   * boolean.
   */
  private static boolean isCondition(Expr expr) {
    return switch (expr.stripParentheses()) {
      case Unary unary -> unary.operator() == UnaryOp.NOT;
      case Binary(BinaryOp operator, _, _) ->
          operator.isLogical()
              || operator.getPrecedence() == BinaryOp.EQUAL.getPrecedence()
              || operator.getPrecedence() == BinaryOp.LESS.getPrecedence();
      default -> false;
    };
  }

  private Expr reduceConditional(Expr original, Expr condition, Expr whenTrue, Expr whenFalse) {
    Expr reduced = reduce(condition);
    if (!(reduced instanceof Literal literal)) {
      return ExprTrees.withChildren(
          original, List.of(reduced, reduce(whenTrue), reduce(whenFalse)));
    }
    Literal conditionValue = OperatorEvaluator.toCondition(literal);
    return conditionValue instanceof Value.Bool
        ? reduce(conditionValue == TRUE ? whenTrue : whenFalse)
        : conditionValue;
  }

  private Expr foldConstants(Expr expr) {
    if (!expr.getChildren().stream().allMatch(this::isConstant)) {
      return expr;
    }
    return evaluation.evaluateAndRecover(expr, scope) instanceof Literal value
            && evaluation.consumeSteps(0)
        ? value
        : expr;
  }

  private boolean isConstant(Expr expr) {
    boolean dependsOnlyOnChildren =
        expr instanceof ListExpr
            || expr instanceof Parenthesized
            || (expr instanceof Call call && call.function().isPure(call.arguments().size()));
    return expr instanceof Literal
        || (dependsOnlyOnChildren
            && evaluation.consumeSteps(expr.getChildren().size())
            && expr.getChildren().stream().allMatch(this::isConstant));
  }
}
