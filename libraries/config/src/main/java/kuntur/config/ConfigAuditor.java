package kuntur.config;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import kuntur.config.knobs.Knob;
import kuntur.config.knobs.KnobTable;
import kuntur.config.syntax.DelimitedLists;
import kuntur.config.syntax.MacroCharacterClasses;

/**
 * Builds a {@link ConfigAudit}, assuming a pool that only its owner can reach, through a Unix
 * socket.
 */
final class ConfigAuditor {
  /** The authentication methods that are always available to the owner of a pool's files. */
  private static final Set<String> OWNER_AUTHENTICATION_METHODS =
      Set.of(
          "fs",
          "fs_remote",
          "token",
          "tokens",
          "idtoken",
          "idtokens",
          "password",
          "claimtobe",
          "anonymous");

  private final Config config;
  private final SubsystemMacroTable macroTable;

  ConfigAuditor(Config config, SubsystemMacroTable macroTable) {
    this.config = config;
    this.macroTable = macroTable;
  }

  ConfigAudit audit() {
    Set<String> referencedKeys = findReferencedKeys();
    List<String> ignored = new ArrayList<>();
    List<Diagnostic> unsafe = new ArrayList<>();
    for (Macro macro : macroTable.assigned.values()) {
      String name = macro.name();
      Knob knob = KnobTable.findMatching(name);
      if (knob == null) {
        String unprefixedKey = MacroCharacterClasses.toKey(name.substring(name.indexOf('.') + 1));
        if (!referencedKeys.contains(unprefixedKey) && macro.line().template().isEmpty()) {
          ignored.add(name);
        }
      } else if (!knob.isSupported()
          && !(knob.isPattern() && isSiteMacro(knob, name, referencedKeys))) {
        ignored.add(name);
        if (wouldTightenSecurity(knob, getExpandedOrRawValue(name))) {
          unsafe.add(
              config.createDiagnostic(
                  name,
                  name + " would tighten security, and Kuntur does not enforce it",
                  "remove the setting if the pool may run without it"));
        }
      }
    }
    return new ConfigAudit(List.copyOf(ignored), List.copyOf(unsafe));
  }

  /**
   * Returns whether {@code name} is a site-defined macro that happens to match the pattern of a
   * harmless ignored knob.
   */
  private static boolean isSiteMacro(Knob knob, String name, Set<String> referencedKeys) {
    return knob.support() == Knob.KnobSupport.IGNORED
        && knob.name().startsWith("*")
        && referencedKeys.contains(MacroCharacterClasses.toKey(name));
  }

  private Set<String> findReferencedKeys() {
    Set<String> referencedKeys = new HashSet<>();
    for (String key : macroTable.assigned.keySet()) {
      List<String> items = DelimitedLists.split(getExpandedOrRawValue(key));
      if (key.endsWith("_attrs") || key.endsWith("_exprs")) {
        for (String item : items) {
          referencedKeys.add(
              MacroCharacterClasses.toKey(
                  item.substring(item.startsWith("+") ? 1 : item.indexOf('.') + 1)));
        }
      }
    }
    referencedKeys.addAll(macroTable.referencedKeys);
    return referencedKeys;
  }

  /**
   * Returns the unexpanded value if expansion fails, as it may for a value in another language,
   * such as a job transform.
   */
  private String getExpandedOrRawValue(String name) {
    try {
      return config.getString(name).orElse("");
    } catch (DiagnosticException e) {
      return config.findDefinition(name).orElseThrow().value();
    }
  }

  private boolean wouldTightenSecurity(Knob knob, String value) {
    if (value.isEmpty()) {
      return false;
    }
    List<String> items = DelimitedLists.split(MacroCharacterClasses.toKey(value));
    return switch (knob.support()) {
      case GUARDS_IF_SET -> ConstantParser.parseBoolean(value).orElse(true);
      case GUARDS_IF_FALSE -> !ConstantParser.parseBoolean(value).orElse(false);
      case METHODS -> items.stream().noneMatch(OWNER_AUTHENTICATION_METHODS::contains);
      case ACTS, BOUND, MACRO, IGNORED -> false;
    };
  }
}
