package kuntur.classad;

import static kuntur.classad.Value.ERROR;
import static kuntur.classad.Value.FALSE;
import static kuntur.classad.Value.TRUE;
import static kuntur.classad.Value.UNDEFINED;

import java.util.Objects;
import kuntur.classad.Value.AdValue;
import kuntur.classad.Value.Bool;
import kuntur.classad.Value.Composite;
import kuntur.classad.Value.ListValue;
import kuntur.classad.Value.Real;
import kuntur.classad.Value.Special;
import kuntur.classad.Value.Str;

/** Functions over lists. */
final class ListFunctions {
  private ListFunctions() {}

  static Value getSize(FunctionArguments args) {
    return switch (args.get(0)) {
      case Str(String text) -> Value.of(Bytes.countBytes(text));
      case ListValue list -> Value.of(list.getItems().size());
      case AdValue ad ->
          args.evaluation.consumeSteps(ad.getAd().size()) ? Value.of(ad.getAd().size()) : ERROR;
      default -> args.getTypeMismatchResult();
    };
  }

  /** Returns the sum, average, minimum or maximum of the items that are defined. */
  static Value aggregate(BuiltinFunction function, FunctionArguments args) {
    if (!(args.get(0) instanceof ListValue list)) {
      return args.getTypeMismatchResult();
    }
    boolean isSum = function == BuiltinFunction.SUM || function == BuiltinFunction.AVG;
    Value result = isSum ? Value.of(0) : UNDEFINED;
    int count = 0;
    for (Expr item : list.getItems()) {
      Value value = args.evaluateItem(list, item);
      if (value == UNDEFINED) {
        continue;
      } else if (!OperatorEvaluator.isNumber(value)) {
        return ERROR;
      }
      result =
          count++ == 0
              ? value
              : isSum
                  ? BinaryOp.ADD.apply(result, value)
                  : selectMinOrMax(function == BuiltinFunction.MIN, result, value);
    }
    return function == BuiltinFunction.AVG && count > 0
        ? BinaryOp.DIVIDE.apply(result, Value.of((double) count))
        : result;
  }

  /** Returns the lesser or greater of two numbers, as a real if either is one. */
  private static Value selectMinOrMax(boolean selectMin, Value current, Value next) {
    Value selected =
        (selectMin ? BinaryOp.LESS : BinaryOp.GREATER).apply(next, current) == TRUE
            ? next
            : current;
    return current instanceof Real || next instanceof Real
        ? ConversionFunctions.toReal(selected)
        : ConversionFunctions.toInt(selected);
  }

  static Value testMembership(BinaryOp equalityOperator, FunctionArguments args) {
    Value searchValue = args.get(0);
    boolean strict = equalityOperator == BinaryOp.EQUAL;
    if (args.get(1) == UNDEFINED || (strict && searchValue == UNDEFINED)) {
      return UNDEFINED;
    }
    if (!(args.get(1) instanceof ListValue list)
        || searchValue instanceof Composite
        || (strict && searchValue == ERROR)) {
      return ERROR;
    }
    for (Expr item : list.getItems()) {
      if (args.evaluation.applyOperator(
              equalityOperator, args.evaluateItem(list, item), searchValue)
          == TRUE) {
        return TRUE;
      }
    }
    return FALSE;
  }

  /** Compares each item with a value until one comparison returns {@code shortCircuitValue}. */
  static Value compareItems(Bool shortCircuitValue, FunctionArguments args) {
    BinaryOp operator =
        switch (Objects.requireNonNullElse(args.getString(0), "")) {
          case "<" -> BinaryOp.LESS;
          case "<=" -> BinaryOp.LESS_OR_EQUAL;
          case ">" -> BinaryOp.GREATER;
          case ">=" -> BinaryOp.GREATER_OR_EQUAL;
          case "==" -> BinaryOp.EQUAL;
          case "!=" -> BinaryOp.NOT_EQUAL;
          case "is" -> BinaryOp.IS;
          case "isnt" -> BinaryOp.ISNT;
          default -> null;
        };
    if (operator == null || !(args.get(1) instanceof ListValue list)) {
      return args.get(operator == null ? 0 : 1) == UNDEFINED ? UNDEFINED : ERROR;
    }
    for (Expr item : list.getItems()) {
      Value outcome =
          args.evaluation.applyOperator(operator, args.evaluateItem(list, item), args.get(2));
      if (outcome == shortCircuitValue || outcome instanceof Special) {
        return outcome == UNDEFINED ? FALSE : outcome;
      }
    }
    return Value.of(!shortCircuitValue.getValue());
  }
}
