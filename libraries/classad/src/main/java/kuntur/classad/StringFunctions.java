package kuntur.classad;

import static kuntur.classad.Value.ERROR;
import static kuntur.classad.Value.UNDEFINED;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import kuntur.classad.Value.Int;
import kuntur.classad.Value.ListValue;
import kuntur.classad.Value.Str;

/** Functions that build, split and compare strings. */
final class StringFunctions {
  private StringFunctions() {}

  static Value convert(BuiltinFunction function, FunctionArguments args) {
    String text = args.convertToString(0);
    if (text == null) {
      return args.getTypeMismatchResult();
    }
    return Value.of(
        function == BuiltinFunction.TO_UPPER
            ? Bytes.toUpperCase(text)
            : function == BuiltinFunction.TO_LOWER ? Bytes.toLowerCase(text) : text);
  }

  /** Stops at the first argument that is undefined or error. */
  static Value concatenate(List<Expr> parts, EvaluationContext evaluation, EvaluationScope scope) {
    StringBuilder joined = new StringBuilder();
    for (Expr part : parts) {
      Value value = evaluation.evaluate(part, scope);
      String text = ConversionFunctions.convertToString(value, evaluation);
      if (text == null || !evaluation.appendWithinLimits(joined, text)) {
        return value == UNDEFINED ? UNDEFINED : ERROR;
      }
    }
    return evaluation.createString(joined.toString());
  }

  /** Takes a separator and values, a separator and a list, or only a list. */
  static Value join(FunctionArguments args) {
    List<Value> parts = new ArrayList<>();
    int count = args.size();
    Value separatorValue =
        count == 0 || (count == 1 && args.get(0) instanceof ListValue) ? Value.of("") : args.get(0);
    if ((count == 1 || count == 2) && args.get(count - 1) instanceof ListValue list) {
      list.getItems().forEach(item -> parts.add(args.evaluateItem(list, item)));
    } else {
      for (int i = 1; i < count; i++) {
        parts.add(args.get(i));
      }
    }
    boolean skipped = parts.removeIf(part -> part == UNDEFINED) || separatorValue == UNDEFINED;
    if (separatorValue == ERROR || (skipped && parts.isEmpty())) {
      return separatorValue == ERROR ? ERROR : UNDEFINED;
    }
    String separator =
        Objects.requireNonNullElse(
            ConversionFunctions.convertToString(separatorValue, args.evaluation), "");
    StringBuilder joined = new StringBuilder();
    for (Value part : parts) {
      String text = ConversionFunctions.convertToString(part, args.evaluation);
      if (text == null
          || !args.evaluation.appendWithinLimits(
              joined, joined.isEmpty() ? text : separator + text)) {
        return ERROR;
      }
    }
    return args.evaluation.createString(joined.toString());
  }

  /**
   * A negative offset counts from the end, and a negative length omits that many trailing bytes.
   */
  static Value extractSubstring(FunctionArguments args) {
    Value length = args.size() > 2 ? args.get(2) : Value.of(Integer.MAX_VALUE);
    if (!(args.get(0) instanceof Str(String text)
        && args.get(1) instanceof Int(long offset)
        && length instanceof Int(long count))) {
      return args.contains(UNDEFINED) ? UNDEFINED : ERROR;
    }
    String octets = Bytes.toOctets(text);
    int size = octets.length();
    int start = Math.clamp(offset < 0 ? size + offset : offset, 0, size);
    int end = Math.clamp(count < 0 ? size + count : start + Math.min(count, size), start, size);
    return Value.of(Bytes.fromOctets(octets.substring(start, end)));
  }

  static Value compare(BuiltinFunction function, FunctionArguments args) {
    String left = args.convertToString(0);
    String right = args.convertToString(1);
    if (left == null || right == null) {
      return args.contains(UNDEFINED) ? UNDEFINED : ERROR;
    } else if (function == BuiltinFunction.STRCMP || function == BuiltinFunction.STRICMP) {
      return Value.of(
          Integer.signum(
              function == BuiltinFunction.STRCMP
                  ? Bytes.compare(left, right)
                  : Bytes.compareIgnoringCase(left, right)));
    }
    int order = VersionComparator.compare(left, right);
    return switch (function) {
      case VERSION_LT -> Value.of(order < 0);
      case VERSION_LE -> Value.of(order <= 0);
      case VERSION_GT -> Value.of(order > 0);
      case VERSION_GE -> Value.of(order >= 0);
      case VERSION_EQ -> Value.of(order == 0);
      default -> Value.of(order);
    };
  }

  static Value testVersionInRange(FunctionArguments args) {
    String version = args.convertToString(0);
    String minVersion = args.convertToString(1);
    String maxVersion = args.convertToString(2);
    if (version == null || minVersion == null || maxVersion == null) {
      return args.get(1) == UNDEFINED || args.get(2) == UNDEFINED ? UNDEFINED : ERROR;
    }
    return Value.of(
        VersionComparator.compare(minVersion, version) <= 0
            && VersionComparator.compare(version, maxVersion) <= 0);
  }

  /** Runs of separators count once, except that repeating one that is not a space gives "". */
  static Value split(FunctionArguments args) {
    String text = args.getString(0);
    String separators = args.getString(1, ", \t");
    if (text == null || separators == null) {
      return ERROR;
    }
    BitSet isSeparator = StringListFunctions.toByteSet(separators);
    String octets = Bytes.toOctets(text);
    List<Value> tokens = new ArrayList<>();
    int start = 0;
    int lastSeparator = -1;
    for (int i = 0; i <= octets.length() && args.evaluation.consumeSteps(0); i++) {
      int c = i < octets.length() ? octets.charAt(i) : ' ';
      if (i == octets.length() || isSeparator.get(c)) {
        if (i > start || c == lastSeparator) {
          tokens.add(Value.of(Bytes.fromOctets(octets.substring(start, i))));
          args.evaluation.consumeSteps(1);
        }
        lastSeparator = Bytes.isSpace(c) ? lastSeparator : c;
        start = i + 1;
      }
    }
    return args.evaluation.createList(tokens);
  }

  /** A name without {@code @} is the user part of a user name, but the host part of a slot name. */
  static Value splitName(BuiltinFunction function, FunctionArguments args) {
    String name = args.getString(0);
    if (name == null) {
      return ERROR;
    }
    String qualifiedName =
        name.contains("@")
            ? name
            : function == BuiltinFunction.SPLIT_USER_NAME ? name + "@" : "@" + name;
    int atIndex = qualifiedName.indexOf('@');
    return Value.of(
        List.of(
            Value.of(qualifiedName.substring(0, atIndex)),
            Value.of(qualifiedName.substring(atIndex + 1))));
  }
}
