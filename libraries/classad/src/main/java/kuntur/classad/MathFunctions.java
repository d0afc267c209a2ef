package kuntur.classad;

import static kuntur.classad.Value.ERROR;

import kuntur.classad.Value.Int;
import kuntur.classad.Value.ListValue;
import kuntur.classad.Value.Real;

/** Rounding, power and random number functions. */
final class MathFunctions {
  private static final double EPSILON = 1e-8;

  private MathFunctions() {}

  static Value round(BuiltinFunction function, Value value) {
    if (value instanceof Int) {
      return value;
    }
    if (!(ConversionFunctions.toReal(value) instanceof Real(double real))) {
      return ERROR;
    }
    return Value.of(
        (long)
            (function == BuiltinFunction.FLOOR
                ? Math.floor(real)
                : function == BuiltinFunction.ROUND ? Math.rint(real) : Math.ceil(real)));
  }

  static Value pow(Value base, Value exponent) {
    if (base instanceof Int(long a) && exponent instanceof Int(long b) && b >= 0) {
      return Value.of((long) Math.pow((double) a, (double) b));
    } else if (ConversionFunctions.toReal(base) instanceof Real(double a)
        && ConversionFunctions.toReal(exponent) instanceof Real(double b)) {
      // C, unlike Java, gives 1 for these even when the exponent is infinite or not a number.
      return Value.of(a == 1 || (a == -1 && Double.isInfinite(b)) ? 1.0 : Math.pow(a, b));
    }
    return ERROR;
  }

  /** Rounds up to the first item that is large enough, or else to a multiple of the last. */
  static Value quantize(FunctionArguments args) {
    Value value = args.get(0);
    if (!(ConversionFunctions.toReal(value) instanceof Real(double requested))) {
      return ERROR;
    }
    Value unit = args.get(1);
    if (unit instanceof ListValue list) {
      unit = Value.of(0);
      for (Expr item : list.getItems()) {
        unit = args.evaluateItem(list, item);
        if (!(ConversionFunctions.toReal(unit) instanceof Real(double step))) {
          return ERROR;
        } else if (step >= requested) {
          return unit;
        }
      }
    }
    if (!(ConversionFunctions.toReal(unit) instanceof Real(double unitSize))) {
      return ERROR;
    } else if (Math.abs(unitSize) <= EPSILON) {
      return value;
    } else if (value instanceof Int(long a) && unit instanceof Int(long b)) {
      return Value.of((a + b - 1) / b * b);
    }
    return Value.of(Math.ceil(requested / unitSize) * unitSize);
  }

  static Value generateRandom(FunctionArguments args) {
    Value bound = args.size() == 0 ? Value.of(1.0) : args.get(0);
    if (bound instanceof Int(long limit) && limit > 0) {
      return Value.of(args.evaluation.getRandomGenerator().nextLong(limit));
    }
    return bound instanceof Real(double limit) && limit > 0
        ? Value.of(args.evaluation.getRandomGenerator().nextDouble() * limit)
        : ERROR;
  }
}
