package kuntur.dag.launch;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import kuntur.pool.ErrorCode;
import kuntur.pool.Refusal;

/** The command-line options of {@code condor_submit_dag} and {@code condor_dagman}. */
public final class DagOptions {
  /** The programs to which an option is passed. */
  public enum OptionScope {
    /** Affects only the generated submit file. */
    SUBMIT,
    /** Passed to DAGMan. */
    DAGMAN,
    /** Passed to DAGMan, and by it to the DAGMans of its SUBDAG nodes. */
    DEEP
  }

  /** An option. Its canonical name is the one used in DAGMan's arguments. */
  public enum Option {
    FORCE(
        "force",
        "f|orce",
        "",
        OptionScope.DEEP,
        "start from the beginning, and replace an earlier run's files"),
    UPDATE_SUBMIT(
        "update_submit",
        "up|date_submit",
        "",
        OptionScope.DEEP,
        "replace an earlier run's submit file"),
    MAX_JOBS(
        "MaxJobs",
        "maxj|obs",
        "N",
        OptionScope.DAGMAN,
        "the maximum number of nodes in the queue at once"),
    MAX_IDLE(
        "MaxIdle",
        "maxi|dle",
        "N",
        OptionScope.DAGMAN,
        "submit nothing while this many jobs are idle or held"),
    MAX_PRE(
        "MaxPre", "maxpr|e", "N", OptionScope.DAGMAN, "the maximum number of PRE scripts at once"),
    MAX_POST(
        "MaxPost",
        "maxpo|st",
        "N",
        OptionScope.DAGMAN,
        "the maximum number of POST scripts at once"),
    MAX_HOLD(
        "MaxHold",
        "maxh|old",
        "N",
        OptionScope.DAGMAN,
        "the maximum number of HOLD scripts at once"),
    PRIORITY("Priority", "pr|iority", "N", OptionScope.DAGMAN, "add this to every node's priority"),
    ALWAYS_RUN_POST(
        "AlwaysRunPost",
        "alw|aysrunpost",
        "",
        OptionScope.DAGMAN,
        "run a POST script even if the PRE script failed"),
    DONT_ALWAYS_RUN_POST(
        "DontAlwaysRunPost",
        "donta|lwaysrunpost",
        "",
        OptionScope.DAGMAN,
        "skip the POST script if the PRE script failed"),
    AUTO_RESCUE(
        "AutoRescue",
        "au|torescue",
        "0|1",
        OptionScope.DEEP,
        "whether to resume from the newest rescue file"),
    RESCUE_FROM(
        "DoRescueFrom",
        "dores|cuefrom",
        "N",
        OptionScope.DEEP,
        "resume from the rescue file with this number"),
    RESCUE_FILE(
        "RescueFile", "res|cuefile", "FILE", OptionScope.DAGMAN, "resume from this rescue file"),
    LOAD_SAVE("load_save", "loa|d_save", "FILE", OptionScope.DAGMAN, "start from a save point"),
    RECOVER(
        "DoRecovery",
        "dorec|overy",
        "",
        OptionScope.DAGMAN,
        "recover an interrupted run from its node log"),
    ALWAYS_RESCUE(
        "AlwaysRescue",
        "alwaysres|cue",
        "",
        OptionScope.DAGMAN,
        "write a rescue file after a failure even if FINAL succeeds"),
    USE_DAG_DIR(
        "UseDagDir",
        "us|edagdir",
        "",
        OptionScope.DEEP,
        "resolve paths in each DAG file against that file's directory"),
    CONFIG("config", "con|fig", "FILE", OptionScope.SUBMIT, "DAGMAN_* knobs for this workflow"),
    BATCH_NAME(
        "batch-name",
        "bat|ch-name batch_name",
        "NAME",
        OptionScope.SUBMIT,
        "the name that condor_q shows"),
    APPEND("append", "a|ppend", "LINE", OptionScope.SUBMIT, "add a line to DAGMan's submit file"),
    INSERT_FILE(
        "insert_sub_file",
        "insert_s|ub_file",
        "FILE",
        OptionScope.SUBMIT,
        "add a file's lines to DAGMan's submit file"),
    IMPORT_ENV(
        "import_env",
        "im|port_env",
        "",
        OptionScope.DEEP,
        "pass your entire environment to DAGMan"),
    INCLUDE_ENV(
        "include_env",
        "inc|lude_env",
        "NAMES",
        OptionScope.DEEP,
        "pass these environment variables to DAGMan"),
    INSERT_ENV(
        "insert_env",
        "insert_e|nv",
        "A=1;B=2",
        OptionScope.DEEP,
        "set environment variables for DAGMan"),
    OUT_DIR(
        "outfile_dir",
        "ou|tfile_dir",
        "DIRECTORY",
        OptionScope.DEEP,
        "the directory for the dagman.out file"),
    DAGMAN("dagman", "dagm|an", "PROGRAM", OptionScope.DEEP, "another DAGMan to run"),
    RECURSE(
        "do_recurse",
        "do_r|ecurse",
        "",
        OptionScope.SUBMIT,
        "also write the submit files of SUBDAG nodes now"),
    NO_RECURSE(
        "no_recurse",
        "no_r|ecurse",
        "",
        OptionScope.SUBMIT,
        "write a SUBDAG's submit file when its node starts, which is the default"),
    DEBUG(
        "Debug",
        "de|bug",
        "LEVEL",
        OptionScope.DAGMAN,
        "verbosity; below 3, dagman.out omits job events"),
    LOCK_FILE(
        "Lockfile",
        "loc|kfile",
        "FILE",
        OptionScope.SUBMIT,
        "the lock file that prevents a second DAGMan"),
    NOTIFICATION(
        "notification",
        "not|ification",
        "WHEN",
        OptionScope.DEEP,
        "set DAGMan's job's notification; Kuntur sends no mail"),
    SUPPRESS_NOTIFICATION(
        "suppress_notification",
        "sup|press_notification",
        "",
        OptionScope.DEEP,
        "set the nodes' notification to never"),
    DONT_SUPPRESS_NOTIFICATION(
        "dont_suppress_notification",
        "dont_|suppress_notification",
        "",
        OptionScope.DEEP,
        "keep the nodes' notification"),
    SUBMIT_METHOD(
        "SubmitMethod",
        "sub|mitmethod",
        "0|1",
        OptionScope.SUBMIT,
        "no effect: DAGMan always submits directly"),
    ALLOW_MISMATCH(
        "AllowVersionMismatch",
        "all|owversionmismatch",
        "",
        OptionScope.DEEP,
        "no effect: versions are never compared"),
    VERBOSE(
        "verbose",
        "v|erbose",
        "",
        OptionScope.DEEP,
        "no effect: errors are always reported in full");

    public final String canonicalName;

    /**
     * The option's names for the parser: in lower case, with a bar after the shortest abbreviation.
     */
    public final String namePatterns;

    /** The placeholder for its value in the help text, or empty for a flag. */
    public final String valueName;

    public final String help;
    final OptionScope scope;

    Option(
        String canonicalName,
        String namePatterns,
        String valueName,
        OptionScope scope,
        String help) {
      this.canonicalName = canonicalName;
      this.namePatterns = namePatterns;
      this.valueName = valueName;
      this.scope = scope;
      this.help = help;
    }
  }

  private static final List<List<Option>> MUTUALLY_EXCLUSIVE_OPTIONS =
      List.of(
          List.of(Option.LOAD_SAVE, Option.RECOVER), List.of(Option.LOAD_SAVE, Option.RESCUE_FROM),
          List.of(Option.LOAD_SAVE, Option.RESCUE_FILE),
              List.of(Option.RESCUE_FILE, Option.RESCUE_FROM),
          List.of(Option.ALWAYS_RUN_POST, Option.DONT_ALWAYS_RUN_POST),
              List.of(Option.RECURSE, Option.NO_RECURSE));

  private final List<String> files = new ArrayList<>();
  private final Map<Option, List<String>> values = new EnumMap<>(Option.class);

  public DagOptions addFile(String file) {
    files.add(file);
    return this;
  }

  /**
   * Throws {@link Refusal} for an invalid value, or an option that conflicts with an earlier one.
   */
  public DagOptions set(Option option, String value) {
    boolean isNumber = List.of("N", "LEVEL", "0|1").contains(option.valueName);
    if (isNumber && !value.matches(option == Option.PRIORITY ? "-?\\d{1,9}" : "\\d{1,9}")) {
      throw new Refusal(
          ErrorCode.INVALID_ARGUMENT,
          "-" + option.canonicalName + " takes an integer, not \"" + value + "\"");
    } else if (value.contains("\n")) {
      throw new Refusal(
          ErrorCode.INVALID_ARGUMENT,
          "the value of -" + option.canonicalName + " must be one line");
    } else if (option == Option.RESCUE_FROM && Integer.parseInt(value) == 0) {
      return this;
    }
    values.computeIfAbsent(option, _ -> new ArrayList<>()).add(value);
    for (List<Option> pair : MUTUALLY_EXCLUSIVE_OPTIONS) {
      if (pair.stream().allMatch(this::has)) {
        throw new Refusal(
            ErrorCode.INVALID_ARGUMENT,
            "-"
                + pair.getFirst().canonicalName
                + " can not be used with the following flag: -"
                + pair.getLast().canonicalName
                + ". Omit one of them");
      }
    }
    return this;
  }

  public DagOptions set(Option flag) {
    return set(flag, "");
  }

  void unset(Option option) {
    values.remove(option);
  }

  public List<String> getFiles() {
    return files;
  }

  public boolean has(Option option) {
    return values.containsKey(option);
  }

  public List<String> getValues(Option option) {
    return values.getOrDefault(option, List.of());
  }

  public Optional<String> findValue(Option option) {
    return has(option) ? Optional.of(getValues(option).getLast()) : Optional.empty();
  }

  public int getInt(Option option, int defaultValue) {
    return findValue(option).map(Integer::parseInt).orElse(defaultValue);
  }

  /**
   * Returns true if {@code enableFlag} is set, else false if {@code disableFlag} is set, else
   * {@code defaultValue}.
   */
  public boolean resolveFlagPair(Option enableFlag, Option disableFlag, boolean defaultValue) {
    return has(enableFlag) || (defaultValue && !has(disableFlag));
  }

  /**
   * Makes SUBDAGs resume from their rescue files of this number, whichever option selected this
   * DAG's rescue file.
   */
  public void propagateRescueNumber(int number) {
    if (number > 0) {
      values.put(Option.RESCUE_FROM, List.of(Integer.toString(number)));
    }
  }

  /**
   * Returns the options of a SUBDAG node's DAGMan. {@code -force} and {@code -DoRescueFrom} apply
   * only to its first run.
   */
  public DagOptions forSubdag(String file, int priority, boolean isFirstRun) {
    DagOptions subdagOptions = new DagOptions().addFile(file);
    values.forEach((option, optionValues) -> {
      if (option.scope == OptionScope.DEEP
          && (isFirstRun || (option != Option.FORCE && option != Option.RESCUE_FROM))) {
        subdagOptions.values.put(option, List.copyOf(optionValues));
      }
    });
    subdagOptions.values.put(Option.UPDATE_SUBMIT, List.of(""));
    return priority == 0
        ? subdagOptions
        : subdagOptions.set(Option.PRIORITY, Integer.toString(priority));
  }

  /** Returns the command-line arguments to pass to DAGMan. */
  List<String> toDagManArguments() {
    List<String> arguments = new ArrayList<>();
    files.forEach(file -> arguments.addAll(List.of("-Dag", file)));
    values.forEach((option, optionValues) -> {
      for (String value : option.scope == OptionScope.SUBMIT ? List.<String>of() : optionValues) {
        arguments.addAll(
            option.valueName.isEmpty()
                ? List.of("-" + option.canonicalName)
                : List.of("-" + option.canonicalName, value));
      }
    });
    return arguments;
  }
}
