package kuntur.config.knobs;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import kuntur.config.syntax.DelimitedLists;
import kuntur.config.syntax.MacroCharacterClasses;
import org.jspecify.annotations.Nullable;

/**
 * The knob table in {@code knobs.tsv}: tab-separated name, type, support level, default and
 * description.
 */
public final class KnobTable {
  private static final List<Knob> ALL = new ArrayList<>();
  private static final Map<String, Knob> BY_KEY = new HashMap<>();

  static {
    String section = "";
    for (String row : KnobResourceLoader.readLines("knobs.tsv")) {
      if (row.startsWith("# ")) {
        section = row.substring(2);
      } else if (!row.isEmpty()) {
        String[] columns = row.split("\t", -1);
        Knob.Type type = Knob.Type.valueOf(columns[1]);
        Knob knob =
            new Knob(
                section,
                columns[0],
                type,
                Knob.KnobSupport.valueOf(columns[2]),
                columns[3],
                columns[4]);
        ALL.add(knob);
        BY_KEY.put(MacroCharacterClasses.toKey(knob.name()), knob);
      }
    }
  }

  private KnobTable() {}

  public static List<Knob> getAll() {
    return Collections.unmodifiableList(ALL);
  }

  /** Returns the knob whose lower-case name is exactly {@code key}, or null. */
  public static @Nullable Knob findExact(String key) {
    return BY_KEY.get(key);
  }

  /**
   * Returns the knob named {@code name}, ignoring a subsystem prefix, or else the longest matching
   * pattern, or null.
   */
  public static @Nullable Knob findMatching(String name) {
    String unprefixedName = name.substring(name.indexOf('.') + 1);
    Knob best = findExact(MacroCharacterClasses.toKey(unprefixedName));
    if (best != null) {
      return best;
    }
    for (Knob knob : ALL) {
      if (knob.isPattern()
          && (DelimitedLists.matchesWildcard(knob.name(), unprefixedName)
              || DelimitedLists.matchesWildcard(knob.name(), name))
          && (best == null || knob.name().length() > best.name().length())) {
        best = knob;
      }
    }
    return best;
  }
}
