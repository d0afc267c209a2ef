package kuntur.classad;

import static kuntur.classad.Value.ERROR;
import static kuntur.classad.Value.FALSE;
import static kuntur.classad.Value.TRUE;
import static kuntur.classad.Value.UNDEFINED;

import java.util.OptionalDouble;
import kuntur.classad.Value.AbsTime;
import kuntur.classad.Value.Bool;
import kuntur.classad.Value.Composite;
import kuntur.classad.Value.Int;
import kuntur.classad.Value.Real;
import kuntur.classad.Value.RelTime;
import kuntur.classad.Value.Special;
import kuntur.classad.Value.Str;
import org.jspecify.annotations.Nullable;

/** The functions {@code int}, {@code real}, {@code bool} and {@code string}. */
final class ConversionFunctions {
  private ConversionFunctions() {}

  static Value toInt(Value value) {
    Value real = value instanceof Int ? value : toReal(value);
    return real instanceof Real(double number) ? Value.of((long) number) : real;
  }

  static Value toReal(Value value) {
    return switch (value) {
      case Real _, Special _ -> value;
      case Int _, Bool _ -> Value.of(OperatorEvaluator.toDouble(value));
      case Str(String text) -> {
        OptionalDouble number = RealFormat.parsePrefix(text);
        yield number.isPresent() ? Value.of(number.getAsDouble()) : ERROR;
      }
      case AbsTime time -> Value.of((double) time.epochSeconds());
      case RelTime time -> Value.of((double) time.getTruncatedSeconds());
      case Composite _ -> ERROR;
    };
  }

  static Value toBool(Value value) {
    if (value instanceof Str(String text)) {
      String lowerCase = Bytes.toLowerCase(text);
      return lowerCase.equals("true") ? TRUE : lowerCase.equals("false") ? FALSE : UNDEFINED;
    }
    return value instanceof RelTime time
        ? Value.of(time.getTruncatedSeconds() != 0)
        : OperatorEvaluator.toCondition(value);
  }

  /** Returns a value's text, or null for undefined and error. */
  static @Nullable String convertToString(Value value, EvaluationContext evaluation) {
    return switch (value) {
      case Str(String text) -> text;
      case Special _ -> null;
      case AbsTime time -> TimeLiteralFormat.format(time);
      case RelTime time -> TimeLiteralFormat.format(time);
      case Int _, Real _, Bool _ -> value.toString();
      case Composite _ ->
          evaluation.unparse(value.toExpr(), ExprSyntax.NEW).asString().orElse(null);
    };
  }
}
