package kuntur.classad;

import static kuntur.classad.Value.ERROR;
import static kuntur.classad.Value.UNDEFINED;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The evaluated arguments of one function call, and the call's evaluation context. */
final class FunctionArguments {
  final EvaluationContext evaluation;
  private final EvaluationScope scope;
  private final Value[] values;

  FunctionArguments(List<Expr> exprs, EvaluationContext evaluation, EvaluationScope scope) {
    this.evaluation = evaluation;
    this.scope = scope;
    values = new Value[exprs.size()];
    for (int i = 0; i < values.length; i++) {
      values[i] = evaluation.evaluate(exprs.get(i), scope);
      evaluation.consumeSteps(1);
      if (values[i] instanceof Value.Str(String text)) {
        evaluation.consumeTextSteps(text.length());
      }
    }
  }

  int size() {
    return values.length;
  }

  Value get(int index) {
    return values[index];
  }

  boolean contains(Value.Special special) {
    for (Value value : values) {
      if (value == special) {
        return true;
      }
    }
    return false;
  }

  /** Returns what most functions give for arguments of the wrong type. */
  Value getTypeMismatchResult() {
    return contains(UNDEFINED) && !contains(ERROR) ? UNDEFINED : ERROR;
  }

  /** Returns a string argument, or null if it is of another type. */
  @Nullable String getString(int index) {
    return values[index] instanceof Value.Str(String text) ? text : null;
  }

  /**
   * As {@link #getString(int)}, but returns {@code defaultValue} if the optional argument is
   * omitted.
   */
  @Nullable String getString(int index, String defaultValue) {
    return index < values.length ? getString(index) : defaultValue;
  }

  /** Returns an argument as {@code string()} would, or null if it is undefined or error. */
  @Nullable String convertToString(int index) {
    return ConversionFunctions.convertToString(values[index], evaluation);
  }

  Value evaluateItem(Value.ListValue list, Expr item) {
    return evaluation.evaluateItem(item, list, scope);
  }
}
