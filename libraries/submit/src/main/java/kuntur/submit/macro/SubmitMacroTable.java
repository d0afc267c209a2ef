package kuntur.submit.macro;

import java.nio.file.Path;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import kuntur.classad.FileNames;
import kuntur.classad.attributes.JobAttributes;
import kuntur.classad.attributes.MachineAttributes;
import kuntur.config.LogicalLine;
import kuntur.config.Macro;
import kuntur.config.MacroExpander;
import kuntur.config.MacroScope;
import kuntur.config.syntax.MacroCharacterClasses;
import org.jspecify.annotations.Nullable;

/**
 * Every macro that a submit file can read: the current item's variables, then the file's own
 * macros, then the built-in ones. It records which were used, and whether the values read vary
 * between jobs.
 */
public final class SubmitMacroTable implements MacroScope {
  /** Dependency flag: a value that varies between jobs was read. */
  public static final int VARIES_PER_JOB = 1;

  /** Dependency flag: a value that varies between items was read. */
  public static final int VARIES_PER_ITEM = 2;

  /** The built-in macros, as users spell them. */
  public static final List<String> BUILT_IN_NAMES =
      List.of(
          "Cluster",
          JobAttributes.CLUSTER_ID,
          "Process",
          JobAttributes.PROC_ID,
          MachineAttributes.JOB_ID,
          "Step",
          "Row",
          "ItemIndex",
          "Node",
          "SUBMIT_FILE",
          "SUBMIT_TIME",
          "Year",
          "Month",
          "Day",
          "ARCH",
          "OPSYS",
          "OPSYSANDVER",
          "OPSYSMAJORVER",
          "OPSYSVER",
          "SPOOL",
          "IsLinux",
          "IsWindows",
          "DOLLAR");

  private static final class Entry {
    final Macro macro;
    final boolean isItemVariable;
    String value;
    boolean used;

    Entry(Macro macro, boolean isItemVariable) {
      this.macro = macro;
      this.isItemVariable = isItemVariable;
      this.value = macro.value();
    }
  }

  private final SubmitEnvironment submitEnvironment;
  private final MacroExpander expander;
  private final Map<String, Entry> entries = new LinkedHashMap<>();
  private final Map<String, Entry> shadowedEntries = new LinkedHashMap<>();
  private final List<Entry> itemVariables = new ArrayList<>();
  private final Set<String> everUsed = new HashSet<>();
  private String jobDirectory;
  private String nodePlaceholder = "";
  private int cluster = 1;
  private int proc;
  private int row;
  private int step;
  private int dependencyFlags;

  public SubmitMacroTable(SubmitEnvironment submitEnvironment) {
    this.submitEnvironment = submitEnvironment;
    this.jobDirectory = FileNames.toString(submitEnvironment.submitDirectory());
    this.expander = new MacroExpander(this);
  }

  public void assign(Macro macro) {
    entries.put(MacroCharacterClasses.toKey(macro.name()), new Entry(macro, false));
  }

  /** Returns the macro whose lower-case name is {@code key}, without marking it as used. */
  public @Nullable Macro peekMacro(String key) {
    Entry entry = entries.get(key);
    return entry == null ? null : entry.macro;
  }

  /**
   * Returns the macro that sets {@code command} under any of its names, without marking it as used.
   */
  public @Nullable Macro peekMacro(Command command) {
    Entry entry = findEntry(command);
    return entry == null ? null : entry.macro;
  }

  /** Whether the macro's present value has been read. */
  public boolean isUsed(String key) {
    Entry entry = entries.get(key);
    return entry != null && entry.used;
  }

  /** Whether any value that the macro has had was read. */
  public boolean wasEverUsed(String key) {
    return everUsed.contains(key);
  }

  public List<Macro> getAll() {
    List<Macro> macros = new ArrayList<>();
    for (Entry entry : entries.values()) {
      macros.add(entry.macro);
    }
    return macros;
  }

  /** A command's expanded text, or null if it is missing or empty. */
  public @Nullable String getExpandedText(Command command) {
    return getExpandedText(findEntry(command));
  }

  /** A macro's expanded text, or null if it is missing or empty. */
  public @Nullable String getExpandedText(String key) {
    return getExpandedText(entries.get(key));
  }

  /** Whether a command's text is white space, as when several macros in it are all empty. */
  public boolean expandsToWhitespace(Command command) {
    Entry entry = findEntry(command);
    return entry != null
        && getExpandedText(entry) == null
        && !expand(entry.value, entry.macro.line()).isEmpty();
  }

  public String expand(String text, LogicalLine line) {
    return expander.expand(text, line);
  }

  /** Defines a queue statement's variables, shadowing any macros with the same names. */
  public void bindItemVariables(List<String> variables, LogicalLine line) {
    for (String variable : variables) {
      Entry entry = new Entry(new Macro(variable, "", line), true);
      Entry earlier = entries.put(MacroCharacterClasses.toKey(variable), entry);
      if (earlier != null && !earlier.isItemVariable) {
        shadowedEntries.put(MacroCharacterClasses.toKey(variable), earlier);
      }
      itemVariables.add(entry);
    }
  }

  public void setItem(int index, List<String> fields) {
    row = index;
    for (int i = 0; i < itemVariables.size(); i++) {
      itemVariables.get(i).value = i < fields.size() ? fields.get(i) : "";
    }
  }

  public void unbindItemVariables() {
    for (Entry entry : itemVariables) {
      entries.remove(MacroCharacterClasses.toKey(entry.macro.name()));
    }
    entries.putAll(shadowedEntries);
    shadowedEntries.clear();
    itemVariables.clear();
  }

  public void setJob(int clusterId, int procId, int stepOfItem) {
    cluster = clusterId;
    proc = procId;
    step = stepOfItem;
  }

  public void setNodePlaceholder(String placeholder) {
    nodePlaceholder = placeholder;
  }

  public void setJobDirectory(String directory) {
    jobDirectory = directory;
  }

  /** Returns and clears the dependency flags of the values read since the last call. */
  public int takeDependencyFlags() {
    int flags = dependencyFlags;
    dependencyFlags = 0;
    return flags;
  }

  @Override
  public @Nullable String getRawValue(String key) {
    Entry entry = entries.get(key);
    return entry == null ? getBuiltInValue(key) : readAndMarkUsed(entry);
  }

  @Override
  public @Nullable String getEnvironmentVariable(String name) {
    return submitEnvironment.environment().get(name);
  }

  @Override
  public long nextRandom(long bound) {
    dependencyFlags |= VARIES_PER_JOB;
    return submitEnvironment.random().nextLong(bound);
  }

  @Override
  public Path getWorkingDirectory() {
    dependencyFlags |= VARIES_PER_JOB;
    return FileNames.toPath(jobDirectory);
  }

  private @Nullable Entry findEntry(Command command) {
    List<String> keys = command.getKeys();
    for (int i = 0; i < keys.size(); i++) {
      Entry entry = entries.get(keys.get(i));
      if (entry != null) {
        return entry;
      }
    }
    return null;
  }

  private @Nullable String getExpandedText(@Nullable Entry entry) {
    String text =
        entry == null ? "" : expander.expand(readAndMarkUsed(entry), entry.macro.line()).trim();
    return text.isEmpty() ? null : text;
  }

  private String readAndMarkUsed(Entry entry) {
    if (!entry.used) {
      entry.used = true;
      everUsed.add(MacroCharacterClasses.toKey(entry.macro.name()));
    }
    dependencyFlags |= entry.isItemVariable ? VARIES_PER_ITEM : 0;
    return entry.value;
  }

  private @Nullable String getBuiltInValue(String key) {
    return switch (key) {
      case "process", "procid" -> readVaryingValue(VARIES_PER_JOB, proc);
      case "step" -> readVaryingValue(VARIES_PER_JOB, step);
      case "row", "itemindex" -> readVaryingValue(VARIES_PER_ITEM, row);
      case "cluster", "clusterid" -> Integer.toString(cluster);
      case "jobid" -> "$(ClusterId).$(ProcId)";
      case "node" -> nodePlaceholder;
      case "request_cpus" -> "$(RequestCpus)";
      case "request_memory" -> "$(RequestMemory)";
      case "submit_file" -> submitEnvironment.submitFile();
      case "submit_time" -> Long.toString(submitEnvironment.submitTime().getEpochSecond());
      case "year" -> formatSubmitDate().substring(0, 4);
      case "month" -> formatSubmitDate().substring(5, 7);
      case "day" -> formatSubmitDate().substring(8);
      case "arch", "opsys", "opsysandver", "opsysmajorver", "opsysver", "spool" ->
          submitEnvironment.config().getString(key).orElse("");
      case "islinux" -> "1";
      case "iswindows" -> "0";
      default -> null;
    };
  }

  private String readVaryingValue(int dependencyFlag, int value) {
    dependencyFlags |= dependencyFlag;
    return Integer.toString(value);
  }

  private String formatSubmitDate() {
    return LocalDate.ofInstant(submitEnvironment.submitTime(), ZoneId.systemDefault()).toString();
  }
}
