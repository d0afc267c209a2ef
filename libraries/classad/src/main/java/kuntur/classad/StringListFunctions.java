package kuntur.classad;

import static kuntur.classad.Value.ERROR;
import static kuntur.classad.Value.UNDEFINED;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import kuntur.classad.Value.Real;

/** Functions over lists that are written as one string, such as {@code "a, b"}. */
final class StringListFunctions {
  static final String DEFAULT_SEPARATORS = ", ";

  private StringListFunctions() {}

  static BitSet toByteSet(String text) {
    String octets = Bytes.toOctets(text);
    BitSet set = new BitSet(256);
    for (int i = 0; i < octets.length(); i++) {
      set.set(octets.charAt(i));
    }
    return set;
  }

  /** Returns the items of {@code list}, trimmed, without empty items. */
  static List<String> splitItems(String list, String separators, EvaluationContext evaluation) {
    return splitItems(list, separators, true, evaluation);
  }

  static List<String> splitItems(
      String list, String separators, boolean trim, EvaluationContext evaluation) {
    BitSet isSeparator = toByteSet(separators);
    String octets = Bytes.toOctets(list);
    List<String> items = new ArrayList<>();
    int start = -1;
    int end = 0;
    for (int i = 0; i <= octets.length(); i++) {
      if (i == octets.length() || isSeparator.get(octets.charAt(i))) {
        if (start >= 0 && evaluation.consumeSteps(1)) {
          items.add(Bytes.fromOctets(octets.substring(start, end)));
        }
        start = -1;
      } else if (!trim || !Bytes.isSpace(octets.charAt(i))) {
        start = start < 0 ? i : start;
        end = i + 1;
      }
    }
    return items;
  }

  static Value aggregate(BuiltinFunction function, FunctionArguments args) {
    String list = args.getString(0);
    String separators = args.getString(1, DEFAULT_SEPARATORS);
    if (list == null || separators == null) {
      return ERROR;
    }
    List<String> items = splitItems(list, separators, args.evaluation);
    boolean isSum =
        function == BuiltinFunction.STRING_LIST_SUM || function == BuiltinFunction.STRING_LIST_AVG;
    if (function == BuiltinFunction.STRING_LIST_SIZE) {
      return Value.of(items.size());
    } else if (items.isEmpty()) {
      return isSum ? Value.of(0.0) : UNDEFINED;
    }
    double result =
        isSum
            ? 0
            : function == BuiltinFunction.STRING_LIST_MIN
                ? Double.POSITIVE_INFINITY
                : Double.NEGATIVE_INFINITY;
    boolean allIntegers = true;
    for (String item : items) {
      if (!(ConversionFunctions.toReal(Value.of(item)) instanceof Real(double number))) {
        return ERROR;
      }
      allIntegers &= item.chars().allMatch(c -> Bytes.isDigit(c) || c == '+' || c == '-');
      result =
          isSum
              ? result + number
              : function == BuiltinFunction.STRING_LIST_MIN
                  ? Math.min(result, number)
                  : Math.max(result, number);
    }
    if (function == BuiltinFunction.STRING_LIST_AVG) {
      return Value.of(result / items.size());
    }
    return allIntegers ? Value.of((long) result) : Value.of(result);
  }

  /** Tests for one item, or for all the items of another list. Undefined counts as empty. */
  static Value testContainment(BuiltinFunction function, FunctionArguments args) {
    String searchText = args.get(0) == UNDEFINED ? "" : args.getString(0);
    String list = args.get(1) == UNDEFINED ? "" : args.getString(1);
    String separators =
        args.size() < 3 || args.get(2) == UNDEFINED ? ", \t\r\n" : args.getString(2);
    if (searchText == null || list == null || separators == null) {
      return ERROR;
    } else if (args.get(0) == UNDEFINED && args.get(1) == UNDEFINED) {
      return UNDEFINED;
    }
    boolean ignoreCase =
        function == BuiltinFunction.STRING_LIST_I_MEMBER
            || function == BuiltinFunction.STRING_LIST_I_SUBSET_MATCH;
    List<String> items = splitItems(list, separators, args.evaluation);
    if (ignoreCase) {
      items.replaceAll(Bytes::toLowerCase);
    }
    if (function == BuiltinFunction.STRING_LIST_MEMBER
        || function == BuiltinFunction.STRING_LIST_I_MEMBER) {
      return Value.of(items.contains(ignoreCase ? Bytes.toLowerCase(searchText) : searchText));
    }
    List<String> subset = splitItems(searchText, separators, args.evaluation);
    if (ignoreCase) {
      subset.replaceAll(Bytes::toLowerCase);
    }
    return Value.of(
        searchText.isEmpty() || (!subset.isEmpty() && new HashSet<>(items).containsAll(subset)));
  }

  static Value testIntersection(FunctionArguments args) {
    String left = args.getString(0);
    String right = args.getString(1);
    String explicitSeparators = args.getString(2, "");
    if (left == null || right == null || explicitSeparators == null) {
      return args.getTypeMismatchResult();
    }
    String separators = explicitSeparators.isEmpty() ? DEFAULT_SEPARATORS : explicitSeparators;
    Set<String> items = new HashSet<>(splitItems(left, separators, false, args.evaluation));
    return Value.of(
        !Collections.disjoint(items, splitItems(right, separators, false, args.evaluation)));
  }
}
