package kuntur.config;

import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import kuntur.classad.FileNames;
import kuntur.config.syntax.DelimitedLists;
import kuntur.config.syntax.MacroCharacterClasses;
import kuntur.config.syntax.MacroLimits;

/** Finds a configuration's files and reads them in HTCondor's order, for one subsystem. */
final class ConfigLoader {
  /** The source of one configuration, from which any subsystem's macro table can be loaded. */
  interface Origin {
    SubsystemMacroTable loadMacroTable(String subsystem, String localName);
  }

  /** The configuration files that an environment selects. */
  record FileOrigin(Map<String, String> env, Path workingDirectory, ConfigSourceCache sourceCache)
      implements Origin {
    @Override
    public SubsystemMacroTable loadMacroTable(String subsystem, String localName) {
      SubsystemMacroTable macroTable =
          new SubsystemMacroTable(subsystem, localName, env, workingDirectory, new Random());
      new ConfigLoader(macroTable, sourceCache, env).readAll();
      return macroTable;
    }
  }

  /** A configuration given as text. Its random macro functions use a fixed seed. */
  record TextOrigin(String text) implements Origin {
    @Override
    public SubsystemMacroTable loadMacroTable(String subsystem, String localName) {
      SubsystemMacroTable macroTable =
          new SubsystemMacroTable(subsystem, localName, Map.of(), Path.of(""), new Random(0));
      ConfigLoader loader =
          new ConfigLoader(macroTable, new ConfigSourceCache(Path.of(""), Map.of()), Map.of());
      loader.presetDirectories("");
      loader.reader.read("<text>", text);
      return macroTable;
    }
  }

  private static final String VARIABLE_PREFIX = "_CONDOR_";

  private final SubsystemMacroTable macroTable;
  private final ConfigSourceCache sourceCache;
  private final Map<String, String> env;
  private final MacroReader reader;

  private ConfigLoader(
      SubsystemMacroTable macroTable, ConfigSourceCache sourceCache, Map<String, String> env) {
    this.macroTable = macroTable;
    this.sourceCache = sourceCache;
    this.env = env;
    this.reader = new MacroReader(macroTable, sourceCache);
  }

  private void readAll() {
    String explicitFile = env.getOrDefault("CONDOR_CONFIG", "");
    String rootFile = explicitFile.isEmpty() ? findGlobalConfigFile() : explicitFile;
    presetDirectories(rootFile);
    // A non-root account that reads a global configuration file may be a client of a pool that root
    // runs.
    if (DetectedMacros.isRoot() ? !DetectedMacros.hasSysAdminCapability() : rootFile.isEmpty()) {
      macroTable.setPreset("MOUNT_UNDER_SCRATCH", "");
      macroTable.setPreset("MOUNT_PRIVATE_DEV_SHM", "false");
    }
    if (rootFile.isEmpty()) {
      readPersonalConfig();
    } else if (!rootFile.equals("ONLY_ENV")) {
      readFile(
          rootFile, new LogicalLine(Config.ENVIRONMENT_SOURCE, 0, "CONDOR_CONFIG = " + rootFile));
      readLocalConfig();
      readUserFile();
    }
    readEnvironment();
  }

  private String findGlobalConfigFile() {
    for (String file : List.of("/etc/condor/condor_config", "/usr/local/etc/condor_config")) {
      if (sourceCache.exists(file)) {
        return file;
      }
    }
    String home = DetectedMacros.getCondorHome();
    return !home.isEmpty() && sourceCache.exists(home + "/condor_config")
        ? home + "/condor_config"
        : "";
  }

  private void presetDirectories(String rootFile) {
    String stateDirectory = getXdgDirectory("XDG_STATE_HOME", ".local/state");
    macroTable.setPreset("KUNTUR_STATE_DIR", stateDirectory);
    Path parent = sourceCache.resolve(rootFile).getParent();
    if (!rootFile.isEmpty() && parent != null) {
      macroTable.setPreset("CONFIG_ROOT", FileNames.toString(parent));
    }
  }

  private void readPersonalConfig() {
    String directory = getXdgDirectory("XDG_CONFIG_HOME", ".config");
    macroTable.setPreset("CONFIG_ROOT", directory);
    macroTable.setPreset("LOCAL_DIR", "$(KUNTUR_STATE_DIR)");
    macroTable.setPreset("RUN", "$(LOCAL_DIR)/run");
    macroTable.setPreset("LOCK", "$(LOCAL_DIR)/lock");
    macroTable.setPreset("DAEMON_LIST", "MASTER COLLECTOR NEGOTIATOR STARTD SCHEDD");
    readIfPresent(directory + "/condor_config");
    readLocalConfig();
    readUserFile();
  }

  private String getXdgDirectory(String variable, String defaultUnderHome) {
    String directory = env.getOrDefault(variable, "");
    return (directory.startsWith("/") ? directory : getHomeDirectory() + "/" + defaultUnderHome)
        + "/kuntur";
  }

  private String getHomeDirectory() {
    return env.getOrDefault("HOME", System.getProperty("user.home"));
  }

  /** A local file may name further files and directories; each is read once. */
  private void readLocalConfig() {
    Set<String> visited = new HashSet<>();
    readConfigDirectories(visited);
    for (String file = findNextLocalFile(visited);
        !file.isEmpty();
        file = findNextLocalFile(visited)) {
      if (sourceCache.exists(file) || isTrue("REQUIRE_LOCAL_CONFIG_FILE")) {
        readFile(file, getDefiningLine("LOCAL_CONFIG_FILE"));
      }
    }
    readConfigDirectories(visited);
  }

  private String findNextLocalFile(Set<String> visited) {
    String list = macroTable.getExpandedValue("LOCAL_CONFIG_FILE").trim();
    for (String file :
        ConfigSourceCache.isCommand(list) ? List.of(list) : DelimitedLists.split(list)) {
      if (visited.size() < MacroLimits.MAX_INCLUDES && visited.add(file)) {
        return file;
      }
    }
    return "";
  }

  private void readConfigDirectories(Set<String> visited) {
    for (String directory : DelimitedLists.split(macroTable.getExpandedValue("LOCAL_CONFIG_DIR"))) {
      if (visited.add(directory)) {
        for (String name : filterExcludedFiles(sourceCache.listFiles(directory))) {
          readFile(new File(directory, name).getPath(), getDefiningLine("LOCAL_CONFIG_DIR"));
        }
      }
    }
  }

  private List<String> filterExcludedFiles(List<String> names) {
    String knob = "LOCAL_CONFIG_DIR_EXCLUDE_REGEXP";
    String excludeRegex = macroTable.getExpandedValue(knob);
    if (names.isEmpty() || excludeRegex.isEmpty()) {
      return names;
    }
    Pattern pattern;
    try {
      pattern = Pattern.compile(excludeRegex);
    } catch (PatternSyntaxException e) {
      throw getDefiningLine(knob)
          .createException("this is not a regular expression", e.getDescription());
    }
    List<String> includedNames = new ArrayList<>();
    for (String name : names) {
      if (!pattern.matcher(name).find()) {
        includedNames.add(name);
      }
    }
    return includedNames;
  }

  private void readUserFile() {
    String name = macroTable.getExpandedValue("USER_CONFIG_FILE");
    String file = name.startsWith("/") ? name : getHomeDirectory() + "/.condor/" + name;
    if (!name.isEmpty() && sourceCache.exists(file) && !DetectedMacros.isRoot()) {
      readIfPresent(file);
    }
  }

  private void readEnvironment() {
    Map<String, String> ordered = new TreeMap<>();
    for (Map.Entry<String, String> variable : env.entrySet()) {
      if (MacroCharacterClasses.startsWithIgnoreCase(variable.getKey(), VARIABLE_PREFIX)) {
        ordered.put(variable.getKey(), variable.getValue());
      }
    }
    for (Map.Entry<String, String> variable : ordered.entrySet()) {
      String name = variable.getKey().substring(VARIABLE_PREFIX.length());
      if (MacroCharacterClasses.isName(name)) {
        LogicalLine line =
            new LogicalLine(
                Config.ENVIRONMENT_SOURCE, 0, variable.getKey() + "=" + variable.getValue());
        reader.assign(name, variable.getValue().trim(), line);
      }
    }
  }

  private void readIfPresent(String file) {
    if (sourceCache.exists(file)) {
      readFile(file, new LogicalLine(file, 0, ""));
    }
  }

  private void readFile(String file, LogicalLine referencingLine) {
    try {
      macroTable.onInclude(file);
      reader.read(file, sourceCache.read(file));
    } catch (MacroException e) {
      throw e.toDiagnosticException(referencingLine);
    }
  }

  private boolean isTrue(String knob) {
    return ConstantParser.parseBoolean(macroTable.getExpandedValue(knob)).orElse(true);
  }

  private LogicalLine getDefiningLine(String knob) {
    Macro macro = macroTable.findMacro(MacroCharacterClasses.toKey(knob));
    return macro == null ? new LogicalLine(Config.DEFAULT_SOURCE, 0, "") : macro.line();
  }
}
