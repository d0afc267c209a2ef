package kuntur.classad;

import static kuntur.classad.Value.ERROR;
import static kuntur.classad.Value.UNDEFINED;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import kuntur.classad.Value.Int;
import kuntur.classad.Value.ListValue;
import kuntur.classad.Value.Str;
import org.jspecify.annotations.Nullable;

/** Functions that convert a job's arguments and environment between their syntaxes. */
final class ArgsEnvFunctions {
  private static final String WHITESPACE = " \t\r\n";

  private ArgsEnvFunctions() {}

  static Value convertEnvironmentToV2(FunctionArguments args) {
    String text = args.getString(0);
    if (text == null) {
      return args.getTypeMismatchResult();
    }
    // A leading punctuation character specifies the separator.
    String separator =
        !text.isEmpty() && "!#$%&*+,-/:;<>?@^`|~".indexOf(text.charAt(0)) >= 0
            ? text.substring(0, 1)
            : ";";
    List<String> assignments =
        StringListFunctions.splitItems(text, separator + "\n", false, args.evaluation);
    return formatEnvironment(
        assignments.stream()
            .map(String::stripLeading)
            .filter(assignment -> !assignment.isEmpty())
            .toList(),
        args);
  }

  static Value mergeEnvironment(FunctionArguments args) {
    List<String> assignments = new ArrayList<>();
    for (int i = 0; i < args.size(); i++) {
      List<String> tokens =
          args.get(i) == UNDEFINED ? List.of() : splitV2Arguments(args.getString(i), args);
      if (tokens == null) {
        return ERROR;
      }
      assignments.addAll(tokens);
    }
    return formatEnvironment(assignments, args);
  }

  private static Value formatEnvironment(List<String> assignments, FunctionArguments args) {
    Map<String, String> byName = new TreeMap<>(Bytes::compare);
    for (String assignment : assignments) {
      int equalsIndex = assignment.indexOf('=');
      if (equalsIndex == 0 || (equalsIndex < 0 && !assignment.contains("$$"))) {
        return ERROR;
      }
      byName.put(equalsIndex < 0 ? assignment : assignment.substring(0, equalsIndex), assignment);
    }
    return args.evaluation.createString(V2ArgumentSyntax.join(List.copyOf(byName.values())));
  }

  static Value convertListToArguments(FunctionArguments args) {
    long version = getSyntaxVersion(args);
    if (version == 0 || !(args.get(0) instanceof ListValue list)) {
      return ERROR;
    }
    List<String> tokens = new ArrayList<>();
    for (Expr item : list.getItems()) {
      if (!(args.evaluateItem(list, item) instanceof Str(String token))
          || !args.evaluation.consumeTextSteps(token.length())
          || (version == 1 && token.chars().anyMatch(c -> WHITESPACE.indexOf(c) >= 0))) {
        return ERROR;
      }
      tokens.add(token);
    }
    return args.evaluation.createString(
        version == 1
            ? String.join(" ", tokens.stream().dropWhile(String::isEmpty).toList())
            : V2ArgumentSyntax.join(tokens));
  }

  static Value convertArgumentsToList(FunctionArguments args) {
    long version = getSyntaxVersion(args);
    String text = args.getString(0);
    if (version == 0 || text == null) {
      return ERROR;
    }
    List<String> tokens =
        version == 1
            ? StringListFunctions.splitItems(text, WHITESPACE, false, args.evaluation)
            : splitV2Arguments(text, args);
    return tokens == null
        ? ERROR
        : args.evaluation.createList(tokens.stream().map(Value::of).toList());
  }

  private static @Nullable List<String> splitV2Arguments(
      @Nullable String text, FunctionArguments args) {
    return text == null || !args.evaluation.consumeSteps(text.length() / 2)
        ? null
        : V2ArgumentSyntax.split(text).orElse(null);
  }

  /**
   * Returns the syntax version in the second argument (2 by default), or 0 if it is neither 1 nor
   * 2.
   */
  private static long getSyntaxVersion(FunctionArguments args) {
    return args.size() < 2
        ? 2
        : args.get(1) instanceof Int(long number) && (number == 1 || number == 2) ? number : 0;
  }
}
