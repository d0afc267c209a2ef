package kuntur.config;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import kuntur.config.knobs.Knob;
import kuntur.config.knobs.KnobTable;
import kuntur.config.syntax.MacroCharacterClasses;
import org.jspecify.annotations.Nullable;

/** The macros of a configuration as one subsystem sees them. No value changes once it is loaded. */
final class SubsystemMacroTable implements MacroDialect {
  final Map<String, Macro> assigned = new LinkedHashMap<>();
  final List<Macro> assignmentHistory = new ArrayList<>();
  final List<String> files = new ArrayList<>();

  /** The names that an expansion or a condition has read since they were last set. */
  final Set<String> referencedKeys = ConcurrentHashMap.newKeySet();

  private final Map<String, Macro> presets = new LinkedHashMap<>();
  private final List<Diagnostic> warnings = new ArrayList<>();
  private final List<String> prefixes = new ArrayList<>();
  private final Map<String, String> environment;
  private final Path workingDirectory;
  private final Random random;

  SubsystemMacroTable(
      String subsystem,
      String localName,
      Map<String, String> env,
      Path workingDirectory,
      Random random) {
    this.environment = env;
    this.workingDirectory = workingDirectory.toAbsolutePath();
    this.random = random;
    if (!localName.isEmpty()) {
      prefixes.add(MacroCharacterClasses.toKey(localName) + ".");
    }
    prefixes.add(MacroCharacterClasses.toKey(subsystem) + ".");
    setPreset("SUBSYSTEM", subsystem);
    setPreset("LOCALNAME", localName.isEmpty() ? subsystem : localName);
    setPreset("Is" + subsystem, "true");
  }

  /** Gives a knob a default that depends on how the configuration was found. */
  void setPreset(String name, String value) {
    presets.put(
        MacroCharacterClasses.toKey(name),
        Macro.createBuiltIn(Config.DETECTED_SOURCE, name, value));
  }

  @Nullable Macro findMacro(String key) {
    for (String prefix : prefixes) {
      Macro macro = assigned.get(prefix + key);
      if (macro != null) {
        return macro;
      }
    }
    Macro macro = assigned.get(key);
    return macro != null ? macro : findDefault(key);
  }

  @Nullable Macro findDefault(String key) {
    Macro preset = presets.get(key);
    if (preset != null) {
      return preset;
    }
    Knob knob = KnobTable.findExact(key);
    if (knob == null) {
      return null;
    }
    String detected = DetectedMacros.detectValue(key);
    if (detected != null) {
      return Macro.createBuiltIn(Config.DETECTED_SOURCE, knob.name(), detected);
    }
    return knob.defaultValue().isEmpty()
        ? null
        : Macro.createBuiltIn(Config.DEFAULT_SOURCE, knob.name(), knob.defaultValue());
  }

  /** Returns a knob's expanded value, or "" if it is undefined. */
  String getExpandedValue(String name) {
    Macro macro = findMacro(MacroCharacterClasses.toKey(name));
    return macro == null ? "" : new MacroExpander(this).expand(macro.value(), macro.line());
  }

  @Override
  public @Nullable String getRawValue(String key) {
    referencedKeys.add(key);
    Macro macro = findMacro(key);
    if (macro == null) {
      // In "STARTD.X = $(STARTD.X) more", the reference resolves to X if STARTD.X is not yet
      // defined.
      String unprefixedKey = stripPrefix(key);
      macro = unprefixedKey.equals(key) ? null : findMacro(unprefixedKey);
    }
    return macro == null ? null : macro.value();
  }

  @Override
  public boolean isSelfReference(String name, String referenced) {
    return name.equalsIgnoreCase(referenced)
        || stripPrefix(MacroCharacterClasses.toKey(name)).equalsIgnoreCase(referenced);
  }

  private String stripPrefix(String key) {
    for (String prefix : prefixes) {
      if (key.startsWith(prefix)) {
        return key.substring(prefix.length());
      }
    }
    return key;
  }

  @Override
  public void assign(Macro macro) {
    assigned.put(MacroCharacterClasses.toKey(macro.name()), macro);
    assignmentHistory.add(macro);
    referencedKeys.remove(MacroCharacterClasses.toKey(macro.name()));
  }

  /**
   * Skips section headers, and warns about assignment forms that do not behave as they appear to.
   */
  @Override
  public boolean handleStatement(LogicalLine line, MacroReader reader) {
    ParsedStatement statement = ParsedStatement.of(line);
    String name = statement.name();
    if (name.startsWith("[") && statement.operator().isEmpty()) {
      warnings.add(
          line.createDiagnostic(
              "section headers are ignored: the settings below apply everywhere",
              "remove the line; to set a knob for one role, write STARTD.NAME = value"));
      return true;
    }
    if (statement.operator().isEmpty() || !statement.getKeyword().isEmpty()) {
      return false;
    }
    if (statement.qualifier().equals("+")) {
      String fix = "write " + name + " = $(" + name + ") " + statement.value();
      warnings.add(
          line.createDiagnosticAtColumn(
              line.text().indexOf('+'), "+= replaces the value; it does not append", fix));
    } else if (!statement.qualifier().isEmpty()) {
      warnings.add(
          line.createDiagnostic(
              "this sets a knob named "
                  + name
                  + ", and \""
                  + statement.qualifier()
                  + "\" is dropped",
              "put one name, with no spaces, before the ="));
    } else if (statement.operator().equals(":")) {
      warnings.add(
          line.createDiagnosticAtColumn(
              line.text().indexOf(':'), "a colon is an obsolete way to assign", "write ="));
    }
    return false;
  }

  @Override
  public String getTemplate(String category, String name) {
    return MetaknobTable.getBody(category, name);
  }

  @Override
  public void onInclude(String file) {
    files.add(file);
  }

  @Override
  public List<Diagnostic> getWarnings() {
    return warnings;
  }

  @Override
  public @Nullable String getEnvironmentVariable(String name) {
    return environment.get(name);
  }

  @Override
  public long nextRandom(long bound) {
    return random.nextLong(bound);
  }

  @Override
  public Path getWorkingDirectory() {
    return workingDirectory;
  }
}
