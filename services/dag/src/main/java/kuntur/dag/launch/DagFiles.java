package kuntur.dag.launch;

import java.nio.file.Path;
import kuntur.classad.FileNames;
import kuntur.dag.parser.Dag;

/** The files of one workflow, which are named after its first DAG file. */
public record DagFiles(Path directory, DagOptions options) {
  public static final String SUBMIT_SUFFIX = ".condor.sub";
  public static final String STDOUT_SUFFIX = ".lib.out";
  public static final String STDERR_SUFFIX = ".lib.err";
  public static final String DAGMAN_LOG_SUFFIX = ".dagman.log";
  public static final String METRICS_SUFFIX = ".metrics";
  public static final String PROGRESS_SUFFIX = ".progress";
  public static final String HALT_SUFFIX = ".halt";

  /** Returns the first DAG file's name, as the user specified it, followed by {@code suffix}. */
  public String getFileName(String suffix) {
    return options.getFiles().getFirst() + suffix;
  }

  public Path resolvePath(String suffix) {
    return directory.resolve(FileNames.toPath(getFileName(suffix)));
  }

  /**
   * With -UseDagDir, HTCondor stores rescue files in the directory that the DAG was submitted from.
   */
  Path resolveRescueFile(int number) {
    Path primary =
        options.has(DagOptions.Option.USE_DAG_DIR)
            ? directory.resolve(resolvePath("").getFileName())
            : resolvePath("");
    return FileNames.toPath(
        FileNames.toString(primary)
            + (options.getFiles().size() > 1 ? "_multi" : "")
            + ".rescue%03d".formatted(number));
  }

  public String getDebugLogName() {
    return options
            .findValue(DagOptions.Option.OUT_DIR)
            .map(outputDirectory -> outputDirectory + "/" + resolvePath("").getFileName())
            .orElse(getFileName(""))
        + ".dagman.out";
  }

  public String getLockFileName() {
    return options.findValue(DagOptions.Option.LOCK_FILE).orElse(getFileName(".lock"));
  }

  public Dag readDag() {
    return Dag.read(directory, options.getFiles(), options.has(DagOptions.Option.USE_DAG_DIR));
  }
}
