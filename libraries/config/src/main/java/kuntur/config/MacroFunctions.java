package kuntur.config;

import java.util.List;
import java.util.OptionalDouble;
import java.util.OptionalLong;
import kuntur.config.syntax.DelimitedLists;
import kuntur.config.syntax.MacroCharacterClasses;
import kuntur.config.syntax.PrintfFormat;

/** The {@code $NAME(arguments)} functions. An argument is a macro's name, or else plain text. */
final class MacroFunctions {
  private static final List<String> NAMES =
      List.of(
          "ENV",
          "INT",
          "REAL",
          "STRING",
          "EVAL",
          "CHOICE",
          "SUBSTR",
          "BASENAME",
          "DIRNAME",
          "RANDOM_CHOICE",
          "RANDOM_INTEGER");

  private final MacroReference reference;
  private final MacroExpander expander;

  private MacroFunctions(MacroReference reference, MacroExpander expander) {
    this.reference = reference;
    this.expander = expander;
  }

  static boolean exists(String function) {
    return NAMES.contains(function) || FileNameFunctions.isFunction(function);
  }

  static String evaluateCall(MacroReference reference, MacroExpander expander) {
    return new MacroFunctions(reference, expander).evaluate();
  }

  private String evaluate() {
    return switch (reference.function()) {
      case "ENV" -> evaluateEnv();
      case "INT" -> parseFormat("%d", "diuxXo").formatInteger(resolveInteger(getFirstArgument()));
      case "REAL" -> evaluateReal();
      case "STRING" -> parseFormat("%s", "s").formatText(evaluateString(getFirstArgument()));
      case "EVAL" ->
          ConstantParser.evaluateToText(
              resolveArgument(reference.body()), expander.getScope().getAd());
      case "CHOICE" -> evaluateChoice();
      case "SUBSTR" -> evaluateSubstring();
      case "RANDOM_CHOICE" -> evaluateRandomChoice();
      case "RANDOM_INTEGER" -> evaluateRandomInteger();
      case "BASENAME" -> evaluateBaseName();
      case "DIRNAME" -> evaluateFileName("Fp", reference.body());
      default -> evaluateFileName(reference.function(), reference.body());
    };
  }

  private String evaluateEnv() {
    String value = expander.getScope().getEnvironmentVariable(reference.getName());
    if (value != null) {
      return expander.expand(value);
    }
    String defaultValue = reference.getDefaultValue();
    return defaultValue == null ? "UNDEFINED" : defaultValue;
  }

  /** Only {@code MY.Name} reads the ad; any other unquoted name is literal text. */
  private String evaluateString(String name) {
    String text = ConstantParser.parseString(resolveArgument(name));
    return MacroCharacterClasses.startsWithIgnoreCase(name.trim(), "MY.")
        ? ConstantParser.evaluate(name, expander.getScope().getAd()).asString().orElse(text)
        : text;
  }

  private String evaluateReal() {
    String text = resolveArgument(getFirstArgument());
    OptionalDouble value =
        ConstantParser.isDigits(text)
            ? ConstantParser.parseDouble(text)
            : ConstantParser.evaluate(text, expander.getScope().getAd()).asDouble();
    if (value.isEmpty()) {
      throw createTypeException("number", text);
    }
    String printed = parseFormat("%.16G", "fFeEgG").formatReal(value.getAsDouble());
    return hasSecondArgument() && !printed.contains(".") ? printed + ".0" : printed;
  }

  private PrintfFormat parseFormat(String defaultFormat, String allowedConversions) {
    String text = getSecondArgument(defaultFormat);
    String cause = "\"" + text + "\" is not a format for this value";
    PrintfFormat format =
        PrintfFormat.parse(text)
            .filter(parsed -> allowedConversions.indexOf(parsed.conversion()) >= 0)
            .orElseThrow(() ->
                new MacroException(
                    cause, "use one conversion such as %" + allowedConversions.charAt(0)));
    if (Math.max(format.width(), format.precision()) >= 1000) {
      throw new MacroException(cause, "keep width and precision under 1000");
    }
    return format;
  }

  private String evaluateChoice() {
    List<String> arguments = DelimitedLists.splitAtCommas(reference.body());
    if (arguments.size() < 2) {
      throw createUsageException("$CHOICE(index, list) or $CHOICE(index, first, second, ...)");
    }
    List<String> choices = arguments.subList(1, arguments.size());
    if (choices.size() == 1) {
      String list = expander.expandMacro(choices.getFirst());
      if (list == null) {
        throw createUsageException(
            "the name of a macro that holds the list, or two choices or more");
      }
      choices = DelimitedLists.splitAtCommas(list);
    }
    long index = resolveInteger(arguments.getFirst());
    if (index < 0 || index >= choices.size()) {
      throw new MacroException(
          reference.getSourceText() + " has no choice number " + index,
          "there are " + choices.size() + " choices, counted from 0");
    }
    return choices.get((int) index);
  }

  private String evaluateSubstring() {
    List<String> arguments = DelimitedLists.splitFields(reference.body());
    if (arguments.size() < 2 || arguments.size() > 3) {
      throw createUsageException("$SUBSTR(name, start) or $SUBSTR(name, start, length)");
    }
    String value = expander.expandMacro(arguments.getFirst());
    String text = value == null ? "" : value;
    long start = resolveInteger(arguments.get(1));
    String tail = text.substring(resolveOffset(start, text));
    return arguments.size() == 2
        ? tail
        : tail.substring(0, resolveOffset(resolveInteger(arguments.get(2)), tail));
  }

  private static int resolveOffset(long offset, String text) {
    return Math.clamp(offset < 0 ? text.length() + offset : offset, 0, text.length());
  }

  private String evaluateRandomChoice() {
    List<String> choices = DelimitedLists.splitAtCommas(reference.body());
    String list = choices.size() == 1 ? expander.expandMacro(choices.getFirst()) : null;
    if (list != null) {
      choices = DelimitedLists.split(list);
    }
    if (choices.isEmpty()) {
      throw createUsageException("$RANDOM_CHOICE(first, second, ...)");
    }
    return choices.get((int) expander.getScope().nextRandom(choices.size()));
  }

  private String evaluateRandomInteger() {
    List<String> arguments = DelimitedLists.splitAtCommas(reference.body());
    if (arguments.size() == 2 || arguments.size() == 3) {
      long min = resolveInteger(arguments.get(0));
      long max = resolveInteger(arguments.get(1));
      long step = arguments.size() == 3 ? resolveInteger(arguments.get(2)) : 1;
      if (min <= max && max - min + 1 > 0 && step > 0) {
        return Long.toString(min + step * expander.getScope().nextRandom((max - min) / step + 1));
      }
    }
    throw createUsageException(
        "$RANDOM_INTEGER(min, max) or $RANDOM_INTEGER(min, max, step above 0)");
  }

  private String evaluateBaseName() {
    String name = evaluateFileName("Fnx", getFirstArgument());
    String suffix = getSecondArgument("").trim();
    int stemLength = name.length() - suffix.length();
    return name.regionMatches(true, stemLength, suffix, 0, suffix.length())
        ? name.substring(0, stemLength)
        : name;
  }

  private String evaluateFileName(String function, String name) {
    return FileNameFunctions.applyFunction(function, resolveArgument(name), expander.getScope());
  }

  private String resolveArgument(String text) {
    String value = expander.expandMacro(text.trim());
    return value == null ? text : value;
  }

  private long resolveInteger(String argument) {
    String text = resolveArgument(argument);
    OptionalLong value =
        ConstantParser.isDigits(text)
            ? ConstantParser.parseLong(text)
            : ConstantParser.evaluate(text, expander.getScope().getAd()).asLong();
    if (value.isEmpty()) {
      throw createTypeException("whole number", text);
    }
    return value.getAsLong();
  }

  private boolean hasSecondArgument() {
    return findArgumentSeparator() >= 0;
  }

  private String getFirstArgument() {
    return hasSecondArgument()
        ? reference.body().substring(0, findArgumentSeparator())
        : reference.body();
  }

  private String getSecondArgument(String defaultValue) {
    return hasSecondArgument()
        ? reference.body().substring(findArgumentSeparator() + 1)
        : defaultValue;
  }

  /**
   * Returns the index of the comma after the first argument, or -1. That argument may itself be a
   * call with commas.
   */
  private int findArgumentSeparator() {
    String body = reference.body();
    int depth = 0;
    for (int i = 0; i < body.length(); i++) {
      char c = body.charAt(i);
      if (c == '(' || c == ')') {
        depth += c == '(' ? 1 : -1;
      } else if (c == ',' && depth == 0) {
        return i;
      }
    }
    return -1;
  }

  private MacroException createTypeException(String expectedType, String text) {
    return new MacroException(
        reference.getSourceText() + " needs a " + expectedType + ", but got \"" + text + "\"",
        "give it a number, arithmetic on numbers, or the name of a macro that holds one");
  }

  private MacroException createUsageException(String usage) {
    return new MacroException(
        reference.getSourceText() + " has the wrong arguments", "write " + usage);
  }
}
