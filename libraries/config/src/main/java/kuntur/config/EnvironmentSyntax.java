package kuntur.config;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import kuntur.classad.V2ArgumentSyntax;

/**
 * Parses and formats environment variables. The V1 syntax separates them with semicolons and is
 * stored in a job's {@code Env}. The V2 syntax is that of {@link ArgumentList} and is stored in
 * {@code Environment}, which takes precedence if a job has both. Malformed text throws {@link
 * MacroException}.
 */
public final class EnvironmentSyntax {
  private EnvironmentSyntax() {}

  /** Parses user input: V2 syntax if it is in double quotes, otherwise V1. */
  public static Map<String, String> parse(String text) {
    return text.startsWith("\"") ? splitV2(ArgumentList.unquoteV2(text)) : splitV1(text);
  }

  /** Splits the value of {@code Env}. */
  public static Map<String, String> splitV1(String text) {
    List<String> entries = new ArrayList<>();
    for (String entry : text.replace('\n', ';').split(";", -1)) {
      if (!entry.isBlank()) {
        entries.add(entry.stripLeading());
      }
    }
    return parseEntries(entries);
  }

  /** Splits the value of {@code Environment}. */
  public static Map<String, String> splitV2(String text) {
    return parseEntries(ArgumentList.splitV2(text));
  }

  public static String joinV1(Map<String, String> variables) {
    return String.join(";", formatEntries(variables));
  }

  public static String joinV2(Map<String, String> variables) {
    return V2ArgumentSyntax.join(formatEntries(variables));
  }

  private static Map<String, String> parseEntries(List<String> entries) {
    Map<String, String> variables = new LinkedHashMap<>();
    for (String entry : entries) {
      int equalsIndex = entry.indexOf('=');
      if (equalsIndex > 0) {
        variables.put(entry.substring(0, equalsIndex), entry.substring(equalsIndex + 1));
      } else if (hasMatchTimeMacro(entry)) {
        variables.put(entry, "");
      } else {
        throw new MacroException(
            "\"" + entry + "\" is not NAME=value",
            "write the environment like \"A=1 B='two words'\"");
      }
    }
    return variables;
  }

  private static List<String> formatEntries(Map<String, String> variables) {
    List<String> entries = new ArrayList<>();
    for (Map.Entry<String, String> variable : new TreeMap<>(variables).entrySet()) {
      String name = variable.getKey();
      String value = variable.getValue();
      entries.add(value.isEmpty() && hasMatchTimeMacro(name) ? name : name + "=" + value);
    }
    return entries;
  }

  /** A {@code $$()} macro may expand to complete entries, which the matched machine supplies. */
  private static boolean hasMatchTimeMacro(String entry) {
    return entry.contains("$$(");
  }
}
