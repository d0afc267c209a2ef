package kuntur.config;

import java.util.ArrayList;
import java.util.List;
import kuntur.config.syntax.DelimitedLists;
import kuntur.config.syntax.MacroCharacterClasses;

/** One {@code Name} or {@code Name(arguments)} after the colon of a {@code use} line. */
record TemplateCall(String name, String arguments) {
  static List<TemplateCall> parseAll(String text) {
    List<TemplateCall> calls = new ArrayList<>();
    String remaining = text;
    while (!remaining.isEmpty()) {
      int end = MacroCharacterClasses.findNameEnd(remaining, 0);
      String name = remaining.substring(0, end);
      remaining = remaining.substring(end).trim();
      int closeIndex =
          remaining.startsWith("(")
              ? MacroCharacterClasses.findClosingParenthesis(remaining, 0)
              : -1;
      if (name.isEmpty()) {
        throw new MacroException(
            "\"" + remaining + "\" is not a template's name",
            "write: use CATEGORY : Name(arguments)");
      }
      calls.add(
          new TemplateCall(name, closeIndex < 0 ? "" : remaining.substring(1, closeIndex).trim()));
      remaining = remaining.substring(closeIndex + 1).trim();
      remaining = remaining.startsWith(",") ? remaining.substring(1).trim() : remaining;
    }
    return calls;
  }

  /**
   * Substitutes {@code $(1)}, {@code $(1:default)}, {@code $(1?)} (whether it is present), {@code
   * $(1+)} (it and all later arguments), {@code $(0)} (all arguments) and {@code $(0#)} (the
   * argument count).
   */
  String substituteArguments(String template) {
    StringBuilder out = new StringBuilder();
    int copiedUpTo = 0;
    MacroReference reference = MacroReference.find(template, 0);
    while (reference != null) {
      String body = reference.body();
      boolean isArgument =
          reference.function().isEmpty()
              && !body.isEmpty()
              && MacroCharacterClasses.isDigit(body.charAt(0));
      if (isArgument) {
        out.append(template, copiedUpTo, reference.start()).append(resolveArgument(body));
        copiedUpTo = reference.end();
      }
      reference = MacroReference.find(template, Math.max(copiedUpTo, reference.start() + 1));
    }
    return out.append(template, copiedUpTo, template.length()).toString();
  }

  private String resolveArgument(String body) {
    int colon = body.indexOf(':');
    String selector = colon < 0 ? body : body.substring(0, colon);
    int index = selector.charAt(0) - '0';
    List<String> argumentValues =
        arguments.isEmpty() ? List.of() : DelimitedLists.splitFields(arguments);
    if (selector.endsWith("#")) {
      return Integer.toString(Math.max(0, argumentValues.size() - Math.max(0, index - 1)));
    }
    String value = "";
    if (index == 0 || selector.endsWith("+")) {
      value = arguments;
      for (int i = 1; i < index; i++) {
        value = value.contains(",") ? value.substring(value.indexOf(',') + 1).trim() : "";
      }
    } else if (index <= argumentValues.size()) {
      value = argumentValues.get(index - 1);
    }
    if (selector.endsWith("?")) {
      return value.isEmpty() ? "0" : "1";
    }
    return value.isEmpty() && colon >= 0 ? substituteArguments(body.substring(colon + 1)) : value;
  }
}
