package kuntur.dag.launch;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import kuntur.classad.Bytes;
import kuntur.classad.Expr;
import kuntur.classad.FileNames;
import kuntur.classad.V2ArgumentSyntax;
import kuntur.config.Config;
import kuntur.config.ConfigSourceCache;
import kuntur.config.DiagnosticException;
import kuntur.config.EnvironmentSyntax;
import kuntur.config.syntax.DelimitedLists;
import kuntur.dag.parser.Dag;
import kuntur.dag.parser.DagNodeDefinition;
import kuntur.pool.CondorVersion;
import kuntur.pool.ErrorCode;
import kuntur.pool.Refusal;
import kuntur.submit.queue.QueueStatement;

/**
 * Validates a workflow, cleans up after previous runs, and writes the submit file of its DAGMan.
 */
public final class DagSubmitPreparer {
  private static final int MAX_SUBDAG_DEPTH = 100;
  private static final String DEFAULT_GETENV =
      "CONDOR_CONFIG,_CONDOR_*,PATH,PYTHONPATH,PERL*,PEGASUS_*,TZ,HOME,USER,LANG,LC_ALL,ASAN_OPTIONS,LSAN_OPTIONS,"
          + "BEARER_TOKEN,BEARER_TOKEN_FILE,XDG_RUNTIME_DIR";

  private final DagFiles files;
  private final DagOptions options;
  private final Map<String, String> env;
  private final Dag dag;
  private final Optional<Path> configFile;
  private final Config config;

  /** Throws {@link DiagnosticException} if the DAG has an error or a cycle. */
  public DagSubmitPreparer(DagFiles files, Map<String, String> env) {
    this.files = files;
    this.env = env;
    options = files.options();
    dag = files.readDag();
    dag.findCycle()
        .ifPresent(cycle -> {
          throw cycle.toException();
        });
    configFile = DagConfig.findConfigFile(files, dag);
    config = DagConfig.load(env, files.directory(), configFile);
  }

  public Dag getDag() {
    return dag;
  }

  /** The rescue or save file that the run will start from. */
  public Optional<Path> findResumeFile() {
    return new RescueFileSet(files, config).findResumeFile();
  }

  /** Writes DAGMan's submit file, and returns its name. */
  public String prepareSubmitFile() throws IOException {
    return prepareSubmitFile(0);
  }

  private String prepareSubmitFile(int depth) throws IOException {
    if (depth == MAX_SUBDAG_DEPTH) {
      throw new Refusal(
          ErrorCode.INVALID_ARGUMENT,
          files.getFileName("") + " is a SUBDAG of itself. Omit -do_recurse");
    }
    try (DagLockFile lock = DagLockFile.acquire(files)) {
      if (options.has(DagOptions.Option.FORCE)) {
        lock.markFinished();
        new RescueFileSet(files, config).archiveFilesAfter(0);
        for (String suffix :
            List.of(DagFiles.DAGMAN_LOG_SUFFIX, DagFiles.STDOUT_SUFFIX, DagFiles.STDERR_SUFFIX)) {
          Files.deleteIfExists(files.resolvePath(suffix));
        }
      } else if (Files.exists(files.resolvePath(DagFiles.SUBMIT_SUFFIX))
          && findResumeFile().isEmpty()
          && !options.has(DagOptions.Option.UPDATE_SUBMIT)
          && !options.has(DagOptions.Option.RECOVER)) {
        throw new Refusal(
            ErrorCode.FAILED_PRECONDITION,
            "\""
                + files.getFileName(DagFiles.SUBMIT_SUFFIX)
                + "\" already exists, from an earlier run. Add -force to run the whole DAG again");
      }
    }
    Optional<Path> resumeFile = findResumeFile();
    if (resumeFile.isPresent() && !Files.exists(resumeFile.get())) {
      throw new NoSuchFileException(resumeFile.get().toString());
    }
    Files.deleteIfExists(files.resolvePath(DagFiles.HALT_SUFFIX));
    Files.write(files.resolvePath(DagFiles.SUBMIT_SUFFIX), Bytes.encode(formatSubmitFile()));
    for (DagNodeDefinition node :
        options.has(DagOptions.Option.RECURSE) ? dag.getNodes() : List.<DagNodeDefinition>of()) {
      if (node.getType() == DagNodeDefinition.NodeType.SUBDAG && !node.isNoop()) {
        DagOptions subdagOptions =
            options
                .forSubdag(node.getDescriptionSource().file(), node.getPriority(), true)
                .set(DagOptions.Option.RECURSE);
        new DagSubmitPreparer(new DagFiles(node.getDirectory(), subdagOptions), env)
            .prepareSubmitFile(depth + 1);
      }
    }
    return files.getFileName(DagFiles.SUBMIT_SUFFIX);
  }

  private String formatSubmitFile() {
    List<String> arguments =
        new ArrayList<>(List.of("-p", "0", "-f", "-l", ".", "-Lockfile", files.getLockFileName()));
    arguments.addAll(options.toDagManArguments());
    arguments.addAll(List.of("-CsdVersion", CondorVersion.CONDOR));
    List<String> lines =
        new ArrayList<>(
            List.of(
                "# Written by condor_submit_dag for " + String.join(" ", options.getFiles()),
                "universe = scheduler",
                "executable = "
                    + options
                        .findValue(DagOptions.Option.DAGMAN)
                        .orElseGet(() -> config.getPath("BIN").resolve("condor_dagman").toString()),
                "getenv = " + formatGetenv(),
                "output = " + escapeMacros(files.getFileName(DagFiles.STDOUT_SUFFIX)),
                "error = " + escapeMacros(files.getFileName(DagFiles.STDERR_SUFFIX)),
                "log = " + escapeMacros(files.getFileName(DagFiles.DAGMAN_LOG_SUFFIX)),
                "remove_kill_sig = SIGUSR1",
                "My.OtherJobRemoveRequirements = \"DAGManJobId =?= $(cluster)\"",
                "# A DAGMan that is killed is restarted, and recovers its state.",
                "on_exit_remove = " + config.getString("DAGMAN_ON_EXIT_REMOVE").orElse("true"),
                "arguments = " + quoteValue(V2ArgumentSyntax.join(arguments)),
                "environment = " + quoteValue(EnvironmentSyntax.joinV2(buildEnvironment()))));
    options
        .findValue(DagOptions.Option.BATCH_NAME)
        .ifPresent(name -> lines.add("My.JobBatchName = " + Expr.of(name)));
    options
        .findValue(DagOptions.Option.NOTIFICATION)
        .ifPresent(notification -> lines.add("notification = " + notification));
    options
        .findValue(DagOptions.Option.INSERT_FILE)
        .or(() -> config.getString("DAGMAN_INSERT_SUB_FILE"))
        .ifPresent(file ->
            lines.add(new ConfigSourceCache(files.directory(), env).readTopLevelFile(file)));
    dag.getDirectives().getJobAttributes().forEach(attribute -> lines.add("My." + attribute));
    lines.addAll(options.getValues(DagOptions.Option.APPEND));
    if (lines.stream()
        .flatMap(String::lines)
        .anyMatch(line -> QueueStatement.isQueueStatement(line.strip()))) {
      throw new Refusal(
          ErrorCode.INVALID_ARGUMENT,
          "a line that is added to DAGMan's submit file cannot be a queue statement. Remove it");
    }
    return String.join("\n", lines) + "\nqueue\n";
  }

  private String formatGetenv() {
    List<String> configuredNames = config.getList("DAGMAN_MANAGER_JOB_APPEND_GETENV");
    if (options.has(DagOptions.Option.IMPORT_ENV)
        || configuredNames.stream().anyMatch("true"::equalsIgnoreCase)) {
      return "true";
    }
    return Stream.of(
            List.of(DEFAULT_GETENV),
            options.getValues(DagOptions.Option.INCLUDE_ENV),
            dag.getDirectives().getInheritedVariables(),
            configuredNames)
        .flatMap(List::stream)
        .collect(Collectors.joining(","));
  }

  private Map<String, String> buildEnvironment() {
    Map<String, String> variables = new LinkedHashMap<>();
    variables.put("_CONDOR_DAGMAN_LOG", files.getDebugLogName());
    // These three are for HTCondor's DAGMan, and for scripts that use HTCondor's tools.
    variables.put("_CONDOR_MAX_DAGMAN_LOG", "0");
    for (String knob : List.of("SCHEDD_ADDRESS_FILE", "SCHEDD_DAEMON_AD_FILE")) {
      config.getString(knob).ifPresent(file -> variables.put("_CONDOR_" + knob, file));
    }
    configFile.ifPresent(
        file -> variables.put("_CONDOR_" + DagConfig.FILE_KNOB, FileNames.toString(file)));
    for (List<String> assignments :
        List.of(
            dag.getDirectives().getEnvironmentAssignments(),
            options.getValues(DagOptions.Option.INSERT_ENV))) {
      assignments.forEach(assignment -> variables.putAll(parseVariables(assignment.strip())));
    }
    return variables;
  }

  /**
   * Parses assignments that are separated by semicolons, or by the delimiter with which {@code
   * text} starts.
   */
  private static Map<String, String> parseVariables(String text) {
    if (!text.matches("[^\\w\"].*")) {
      return EnvironmentSyntax.parse(text);
    }
    return EnvironmentSyntax.splitV2(
        V2ArgumentSyntax.join(DelimitedLists.split(text, text.substring(0, 1))));
  }

  private static String quoteValue(String text) {
    return '"' + escapeMacros(text).replace("\"", "\"\"") + '"';
  }

  /** Escapes {@code text} so that it is not expanded as a macro. */
  public static String escapeMacros(String text) {
    return text.replace("$(", "$(DOLLAR)(");
  }
}
