package kuntur.config;

import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentHashMap;
import kuntur.classad.Expr;
import kuntur.classad.FileNames;
import kuntur.config.syntax.DelimitedLists;
import kuntur.config.syntax.MacroCharacterClasses;

/**
 * A loaded configuration as seen by one subsystem. Immutable and thread-safe.
 *
 * <p>Names are case-insensitive. An unset knob has its default from the knob table. A knob that is
 * set to the empty string has no value, except that numbers, booleans and paths then revert to
 * their defaults. A value of the wrong type throws {@link DiagnosticException}.
 */
public final class Config {
  /** The file name reported for a default from the knob table. */
  public static final String DEFAULT_SOURCE = "<Default>";

  /** The file name reported for a value detected from this machine or process. */
  public static final String DETECTED_SOURCE = "<Detected>";

  /** The file name reported for a value from a {@code _CONDOR_} environment variable. */
  public static final String ENVIRONMENT_SOURCE = "<Environment>";

  private final ConfigLoader.Origin origin;
  private final SubsystemMacroTable macroTable;
  private final Map<String, Config> subsystemViews;
  private final Map<String, String> expansionCache = new ConcurrentHashMap<>();

  private Config(
      ConfigLoader.Origin origin,
      SubsystemMacroTable macroTable,
      Map<String, Config> subsystemViews) {
    this.origin = origin;
    this.macroTable = macroTable;
    this.subsystemViews = subsystemViews;
  }

  private static Config from(ConfigLoader.Origin origin) {
    return new Config(origin, origin.loadMacroTable("TOOL", ""), new ConcurrentHashMap<>());
  }

  /** Loads the configuration files that {@code env} selects, for the subsystem TOOL. */
  public static Config load(Map<String, String> env) {
    return load(env, FileNames.getWorkingDirectory());
  }

  /** As {@link #load(Map)}, with relative paths resolved against {@code workingDirectory}. */
  public static Config load(Map<String, String> env, Path workingDirectory) {
    Map<String, String> copy = Map.copyOf(env);
    return from(
        new ConfigLoader.FileOrigin(
            copy, workingDirectory, new ConfigSourceCache(workingDirectory, copy)));
  }

  /**
   * Returns a configuration of the defaults and {@code text}, with no file search and no
   * environment.
   */
  public static Config of(String text) {
    return from(new ConfigLoader.TextOrigin(text));
  }

  /** Returns the same configuration as seen by a subsystem such as STARTD. */
  public Config forSubsystem(String subsystem) {
    return forSubsystem(subsystem, "");
  }

  /**
   * As {@link #forSubsystem(String)}, with {@code localName.KNOB} taking precedence over all other
   * definitions.
   */
  public Config forSubsystem(String subsystem, String localName) {
    String key = subsystem + " " + localName;
    Config view = subsystemViews.get(key);
    if (view == null) {
      view = new Config(origin, origin.loadMacroTable(subsystem, localName), subsystemViews);
      subsystemViews.put(key, view);
    }
    return view;
  }

  /** Returns the knob's expanded value, or empty if it is unset or blank. */
  public Optional<String> getString(String name) {
    String value = expansionCache.get(name);
    if (value == null) {
      // Cached, so that a random macro function is evaluated only once.
      String computed = macroTable.getExpandedValue(name);
      String existing = expansionCache.putIfAbsent(name, computed);
      value = existing == null ? computed : existing;
    }
    return value.isBlank() ? Optional.empty() : Optional.of(value);
  }

  public long integer(String name) {
    String text = getRequiredValue(name);
    OptionalLong value = ConstantParser.parseLong(text);
    if (value.isEmpty()) {
      throw createTypeException(
          "a whole number", name, text, "write a number, or arithmetic such as 5 * 60");
    }
    return value.getAsLong();
  }

  public long integer(String name, long defaultValue) {
    return getString(name).isPresent() ? integer(name) : defaultValue;
  }

  public double getDouble(String name) {
    String text = getRequiredValue(name);
    OptionalDouble value = ConstantParser.parseDouble(text);
    if (value.isEmpty()) {
      throw createTypeException(
          "a number", name, text, "write a number, or arithmetic such as 1.5 * 60");
    }
    return value.getAsDouble();
  }

  public double getDouble(String name, double defaultValue) {
    return getString(name).isPresent() ? getDouble(name) : defaultValue;
  }

  public boolean getBoolean(String name) {
    String text = getRequiredValue(name);
    Optional<Boolean> value = ConstantParser.parseBoolean(text);
    if (value.isEmpty()) {
      throw createTypeException("true or false", name, text, "write true or false");
    }
    return value.get();
  }

  public boolean getBoolean(String name, boolean defaultValue) {
    return getString(name).isPresent() ? getBoolean(name) : defaultValue;
  }

  public Optional<Expr> expression(String name) {
    Optional<String> text = getString(name);
    return text.isEmpty()
        ? Optional.empty()
        : Optional.of(ConstantParser.parseExpression(name, text.get(), getDefiningLine(name)));
  }

  /** Returns the knob's value split at commas and whitespace. */
  public List<String> getList(String name) {
    return List.copyOf(DelimitedLists.split(getString(name).orElse("")));
  }

  /**
   * Returns the knob's value as an absolute path. A relative value is resolved against the working
   * directory given to {@link #load(Map, Path)}.
   */
  public Path getPath(String name) {
    String text = getRequiredValue(name);
    try {
      return macroTable.getWorkingDirectory().resolve(FileNames.toPath(text.trim()));
    } catch (InvalidPathException e) {
      throw createTypeException("a path", name, text, e.getReason());
    }
  }

  /** Returns the names that files and environment variables set, in the order first set. */
  public List<String> getAssignedNames() {
    List<String> names = new ArrayList<>();
    for (Macro macro : macroTable.assigned.values()) {
      names.add(macro.name());
    }
    return names;
  }

  /** Creates a diagnostic that points at the knob's value, in the file and line that set it. */
  public Diagnostic createDiagnostic(String name, String cause, String fix) {
    LogicalLine line = getDefiningLine(name);
    return line.createDiagnosticAtColumn(line.getValueColumn(), cause, fix);
  }

  /** Returns the knob's effective definition: its source line and unexpanded value. */
  public Optional<Macro> findDefinition(String name) {
    return Optional.ofNullable(macroTable.findMacro(MacroCharacterClasses.toKey(name)));
  }

  /** Returns the definition that applies if no file or environment variable sets the knob. */
  public Optional<Macro> findDefaultDefinition(String name) {
    return Optional.ofNullable(macroTable.findDefault(MacroCharacterClasses.toKey(name)));
  }

  /** Every assignment in the order made, the overridden ones included. */
  public List<Macro> getAssignments() {
    return List.copyOf(macroTable.assignmentHistory);
  }

  /** Expands text as if it were a knob's value. */
  public String expand(String text) {
    return new MacroExpander(macroTable).expand(text, new LogicalLine("<text>", 0, text));
  }

  /** A variable of the environment that the configuration was loaded with. */
  public Optional<String> getEnvironmentVariable(String name) {
    return Optional.ofNullable(macroTable.getEnvironmentVariable(name));
  }

  /** The files that were read, in order. */
  public List<String> getFiles() {
    return List.copyOf(macroTable.files);
  }

  /** Returns the warnings from parsing, including those of {@code warning :} statements. */
  public List<Diagnostic> getWarnings() {
    return List.copyOf(macroTable.getWarnings());
  }

  /**
   * Returns which of the assigned knobs have no effect, and which of those must prevent startup.
   */
  public ConfigAudit audit() {
    return new ConfigAuditor(this, macroTable).audit();
  }

  private String getRequiredValue(String name) {
    Optional<String> value = getString(name);
    if (value.isPresent()) {
      return value.get();
    }
    Macro defaultMacro = macroTable.findDefault(MacroCharacterClasses.toKey(name));
    if (defaultMacro == null) {
      throw createDiagnostic(name, name + " is not set", "set it in the configuration")
          .toException();
    }
    return expand(defaultMacro.value());
  }

  private LogicalLine getDefiningLine(String name) {
    Macro macro = macroTable.findMacro(MacroCharacterClasses.toKey(name));
    return macro == null ? new LogicalLine(DEFAULT_SOURCE, 0, "") : macro.line();
  }

  private DiagnosticException createTypeException(
      String expectedType, String name, String text, String fix) {
    return createDiagnostic(name, name + " must be " + expectedType + ", not \"" + text + "\"", fix)
        .toException();
  }
}
