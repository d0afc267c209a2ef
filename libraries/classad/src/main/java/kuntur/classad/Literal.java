package kuntur.classad;

import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalLong;

/** A scalar, which is both an expression and its own value. */
public sealed interface Literal extends Expr, Value
    permits Value.Special,
        Value.Bool,
        Value.Int,
        Value.Real,
        Value.Str,
        Value.AbsTime,
        Value.RelTime {
  @Override
  default Literal toExpr() {
    return this;
  }

  @Override
  default String toOldSyntax() {
    return Expr.super.toOldSyntax();
  }

  @Override
  default boolean isTrue() {
    return OperatorEvaluator.toCondition(this) == TRUE;
  }

  @Override
  default Optional<Boolean> asBoolean() {
    return OperatorEvaluator.toCondition(this) instanceof Bool bool
        ? Optional.of(bool.getValue())
        : Optional.empty();
  }

  @Override
  default OptionalLong asLong() {
    return OperatorEvaluator.isNumber(this)
        ? OptionalLong.of(OperatorEvaluator.toLong(this))
        : OptionalLong.empty();
  }

  @Override
  default OptionalDouble asDouble() {
    return OperatorEvaluator.isNumber(this)
        ? OptionalDouble.of(OperatorEvaluator.toDouble(this))
        : OptionalDouble.empty();
  }

  @Override
  default Optional<String> asString() {
    return this instanceof Str(String text) ? Optional.of(text) : Optional.empty();
  }
}
