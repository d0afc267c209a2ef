package kuntur.classad;

import static kuntur.classad.Value.ERROR;
import static kuntur.classad.Value.TRUE;
import static kuntur.classad.Value.UNDEFINED;

import kuntur.classad.Value.AbsTime;
import kuntur.classad.Value.Bool;
import kuntur.classad.Value.Int;
import kuntur.classad.Value.ListValue;
import kuntur.classad.Value.Real;
import kuntur.classad.Value.RelTime;
import kuntur.classad.Value.Special;
import kuntur.classad.Value.Str;
import org.jspecify.annotations.Nullable;

/** Applies operators to values. */
final class OperatorEvaluator {
  private OperatorEvaluator() {}

  /** Converts {@code value} to a condition: true, false, undefined or error. */
  static Literal toCondition(Value value) {
    if (value instanceof Bool bool) {
      return bool;
    } else if (isNumber(value)) {
      return Value.of(toDouble(value) != 0);
    }
    return value == UNDEFINED ? UNDEFINED : ERROR;
  }

  static boolean isNumber(Value value) {
    return value instanceof Int || value instanceof Real || value instanceof Bool;
  }

  static long toLong(Value number) {
    return number instanceof Int i ? i.value() : (long) toDouble(number);
  }

  static double toDouble(Value number) {
    if (number instanceof Real real) {
      return real.value();
    }
    return number instanceof Int i ? (double) i.value() : number == TRUE ? 1 : 0;
  }

  static Value apply(UnaryOp operator, Value operand) {
    if (operand instanceof Special) {
      return operand;
    }
    return switch (operator) {
      case NOT -> toCondition(operand) instanceof Bool bool ? Value.of(!bool.getValue()) : ERROR;
      case BIT_NOT -> operand instanceof Int(long value) ? Value.of(~value) : ERROR;
      case PLUS ->
          operand instanceof Int || operand instanceof Real || operand instanceof RelTime
              ? operand
              : ERROR;
      case MINUS ->
          switch (operand) {
            case Int(long value) -> Value.of(-value);
            case Real(double value) -> Value.of(-value);
            case RelTime(double seconds) -> new RelTime(-seconds);
            default -> ERROR;
          };
    };
  }

  /**
   * Returns the result if {@code left} alone determines it, or null if the right operand must be
   * evaluated.
   */
  static @Nullable Value findShortCircuitResult(BinaryOp operator, Value left) {
    if (operator.isLogical()) {
      Literal condition = toCondition(left);
      return condition == Value.of(operator == BinaryOp.OR) || left == ERROR ? condition : null;
    }
    return operator == BinaryOp.ELVIS && left != UNDEFINED ? left : null;
  }

  static Value apply(BinaryOp operator, Value left, Value right) {
    return switch (operator) {
      case AND, OR ->
          applyLogical(Value.of(operator == BinaryOp.OR), toCondition(left), toCondition(right));
      case ELVIS -> left == UNDEFINED ? right : left;
      case IS, ISNT -> applyIdentity(operator == BinaryOp.IS, left, right);
      case EQUAL, NOT_EQUAL, LESS, LESS_OR_EQUAL, GREATER, GREATER_OR_EQUAL ->
          compare(operator, left, right);
      case ADD, SUBTRACT, MULTIPLY, DIVIDE, REMAINDER -> applyArithmetic(operator, left, right);
      case BIT_AND, BIT_OR, BIT_XOR, SHIFT_LEFT, SHIFT_RIGHT, SHIFT_RIGHT_UNSIGNED ->
          left instanceof Int a && right instanceof Int b
              ? applyToIntegers(operator, a.value(), b.value())
              : getTypeMismatchResult(left, right);
    };
  }

  /** The result of a strict operator on operands that it has no rule for. */
  private static Value getTypeMismatchResult(Value left, Value right) {
    return left != ERROR && right != ERROR && (left == UNDEFINED || right == UNDEFINED)
        ? UNDEFINED
        : ERROR;
  }

  private static Value applyLogical(Bool shortCircuitValue, Value left, Value right) {
    if (left == shortCircuitValue || left == ERROR) {
      return left;
    }
    return left == UNDEFINED && right != shortCircuitValue && right != ERROR ? UNDEFINED : right;
  }

  private static Value applyIdentity(boolean expectIdentical, Value left, Value right) {
    if (left instanceof Real a && right instanceof Real b) {
      return Value.of((a.value() == b.value()) == expectIdentical);
    } else if (left instanceof Str a && right instanceof Str b) {
      return Value.of(a.value().equals(b.value()) == expectIdentical);
    } else if (left.getClass() != right.getClass()
        || isComputedList(left) != isComputedList(right)) {
      return Value.of(!expectIdentical);
    }
    return left instanceof Literal ? Value.of(left.equals(right) == expectIdentical) : ERROR;
  }

  /** HTCondor treats a list that a function returned as a different type from a list literal. */
  private static boolean isComputedList(Value value) {
    return value instanceof ListValue list && list.scope == EvaluationScope.DETACHED;
  }

  private static Value compare(BinaryOp operator, Value left, Value right) {
    int order;
    if (left instanceof Int a && right instanceof Int b) {
      order = Long.compare(a.value(), b.value());
    } else if (left instanceof Str a && right instanceof Str b) {
      order = Bytes.compareIgnoringCase(a.value(), b.value());
    } else if (isNumber(left) && isNumber(right)) {
      double a = toDouble(left);
      double b = toDouble(right);
      if (Double.isNaN(a) || Double.isNaN(b)) {
        return Value.of(operator == BinaryOp.NOT_EQUAL);
      }
      order = a == b ? 0 : Double.compare(a, b);
    } else if (left instanceof AbsTime a && right instanceof AbsTime b) {
      order = Long.compare(a.epochSeconds(), b.epochSeconds());
    } else if (left instanceof RelTime a && right instanceof RelTime b) {
      order = Double.compare(a.seconds(), b.seconds());
    } else {
      return getTypeMismatchResult(left, right);
    }
    return Value.of(isComparisonSatisfied(operator, order));
  }

  /**
   * Returns whether {@code comparison} is true of operands whose compare result is {@code order}.
   */
  private static boolean isComparisonSatisfied(BinaryOp comparison, int order) {
    return switch (comparison) {
      case EQUAL -> order == 0;
      case NOT_EQUAL -> order != 0;
      case LESS -> order < 0;
      case LESS_OR_EQUAL -> order <= 0;
      case GREATER -> order > 0;
      case GREATER_OR_EQUAL -> order >= 0;
      default -> throw new IllegalArgumentException(comparison + " is not a comparison operator");
    };
  }

  private static Value applyArithmetic(BinaryOp operator, Value left, Value right) {
    if (!isNumber(left) || !isNumber(right)) {
      return applyToTimes(operator, left, right);
    } else if (!(left instanceof Real || right instanceof Real)) {
      return applyToIntegers(operator, toLong(left), toLong(right));
    }
    double a = toDouble(left);
    double b = toDouble(right);
    double result =
        switch (operator) {
          case ADD -> a + b;
          case SUBTRACT -> a - b;
          case MULTIPLY -> a * b;
          default -> a / b;
        };
    // HTCondor treats only positive infinity as an overflow.
    return operator == BinaryOp.REMAINDER || result == Double.POSITIVE_INFINITY
        ? ERROR
        : Value.of(result);
  }

  private static Value applyToIntegers(BinaryOp operator, long a, long b) {
    if (b == 0 && (operator == BinaryOp.DIVIDE || operator == BinaryOp.REMAINDER)) {
      return ERROR;
    }
    return Value.of(
        switch (operator) {
          case ADD -> a + b;
          case SUBTRACT -> a - b;
          case MULTIPLY -> a * b;
          case DIVIDE -> a == Long.MIN_VALUE && b == -1 ? Long.MAX_VALUE : a / b;
          case REMAINDER -> a % b;
          case BIT_AND -> a & b;
          case BIT_OR -> a | b;
          case BIT_XOR -> a ^ b;
          case SHIFT_LEFT -> a << b;
          case SHIFT_RIGHT -> a >> (a < 0 ? Math.clamp(b, 0, Long.SIZE - 1) : b);
          case SHIFT_RIGHT_UNSIGNED -> a >>> b;
          default -> throw new IllegalArgumentException(operator + " is not arithmetic");
        });
  }

  private static Value applyToTimes(BinaryOp operator, Value left, Value right) {
    if (operator == BinaryOp.ADD || operator == BinaryOp.SUBTRACT) {
      int sign = operator == BinaryOp.ADD ? 1 : -1;
      if (left instanceof AbsTime a && right instanceof RelTime b) {
        return new AbsTime(a.epochSeconds() + sign * b.getTruncatedSeconds(), a.offsetSeconds());
      } else if (left instanceof RelTime a && right instanceof RelTime b) {
        return new RelTime(a.seconds() + sign * b.seconds());
      } else if (left instanceof AbsTime a && right instanceof AbsTime b && sign < 0) {
        return new RelTime((double) (a.epochSeconds() - b.epochSeconds()));
      } else if (left instanceof RelTime && right instanceof AbsTime && sign > 0) {
        return applyToTimes(operator, right, left);
      }
    } else if (operator != BinaryOp.REMAINDER
        && left instanceof RelTime a
        && (right instanceof Int || right instanceof Real)) {
      double seconds =
          operator == BinaryOp.MULTIPLY
              ? a.seconds() * toDouble(right)
              : a.seconds() / toDouble(right);
      return Double.isFinite(seconds) ? new RelTime(seconds) : ERROR;
    } else if (operator == BinaryOp.MULTIPLY && right instanceof RelTime && isNumber(left)) {
      return applyToTimes(operator, right, left);
    }
    return getTypeMismatchResult(left, right);
  }
}
