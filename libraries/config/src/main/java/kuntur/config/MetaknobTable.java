package kuntur.config;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import kuntur.config.knobs.KnobResourceLoader;
import kuntur.config.syntax.MacroCharacterClasses;
import kuntur.config.syntax.SpellingSuggester;

/** The templates in {@code templates.conf}, each under a {@code [CATEGORY:Name]} line. */
public final class MetaknobTable {
  private static final Map<String, StringBuilder> BODIES =
      new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  static {
    StringBuilder text = new StringBuilder();
    for (String line : KnobResourceLoader.readLines("templates.conf")) {
      if (line.startsWith("[")) {
        text = new StringBuilder();
        BODIES.put(line.substring(1, line.length() - 1), text);
      } else if (!line.isEmpty()) {
        text.append(line).append('\n');
      }
    }
  }

  private MetaknobTable() {}

  /** Returns whether the {@code CATEGORY} or {@code CATEGORY:Name} exists. */
  public static boolean exists(String name) {
    return BODIES.containsKey(name) || !getNames(name).isEmpty();
  }

  public static List<String> getNames(String category) {
    List<String> names = new ArrayList<>();
    for (String name : BODIES.keySet()) {
      if (MacroCharacterClasses.startsWithIgnoreCase(name, category + ":")) {
        names.add(name.substring(category.length() + 1));
      }
    }
    return names;
  }

  public static String getBody(String category, String name) {
    StringBuilder text = BODIES.get(category + ":" + name);
    if (text != null) {
      return text.toString();
    }
    List<String> names = getNames(category);
    if (names.isEmpty()) {
      throw new MacroException(
          "there are no templates in the category \"" + category + "\"",
          "write use ROLE, FEATURE, POLICY or SECURITY, a colon, and a name");
    }
    throw new MacroException(
        "there is no " + category + " template named " + name,
        SpellingSuggester.findClosest(name, names)
            .map(suggestion -> "did you mean " + suggestion + "?")
            .orElse("choose from " + String.join(", ", names)));
  }
}
