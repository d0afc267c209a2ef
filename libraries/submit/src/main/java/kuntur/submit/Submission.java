package kuntur.submit;

import java.io.InputStream;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import kuntur.classad.ClassAd;
import kuntur.config.Config;
import kuntur.config.ConfigSourceCache;
import kuntur.config.Diagnostic;
import kuntur.config.DiagnosticException;
import kuntur.submit.macro.SubmitEnvironment;

/**
 * A submit description and everything that its jobs depend on. For example: {@code
 * Submission.ofFile("job.sub", config, env, directory).expand(1)}.
 *
 * <p>An invalid description throws {@link DiagnosticException}.
 */
public final class Submission {
  /** The maximum number of jobs that one description may create. */
  public static final int MAX_JOBS = 10_000_000;

  /** The file name reported for a description from standard input or a program. */
  public static final String STDIN_FILE_NAME = "<stdin>";

  /** The maximum number of jobs of each queue statement that {@link #validate} creates. */
  private static final int MAX_VALIDATED_JOBS = 10_000;

  final String fileName;
  final String text;
  final List<String> prependedLines = new ArrayList<>();
  final List<String> appendedLines = new ArrayList<>();
  final List<Diagnostic> warnings = new ArrayList<>();
  String queueStatement = "";
  InputStream standardInput = InputStream.nullInputStream();
  long maxJobs = MAX_JOBS;
  long maxJobsPerStatement = Long.MAX_VALUE;
  boolean singleCluster;
  boolean warnOfUnused;

  private boolean isForExecution = true;
  private final Config config;
  private final Map<String, String> env;
  private final Path submitDirectory;
  private Instant submitTime = Instant.now();
  private Random random = new Random();
  private boolean requireFiles;
  private boolean allowCrlfScript;

  private Submission(
      String fileName, String text, Config config, Map<String, String> env, Path submitDirectory) {
    this.fileName = fileName;
    this.text = text;
    this.config = config.forSubsystem("SUBMIT");
    this.env = env;
    this.submitDirectory = submitDirectory.toAbsolutePath();
    this.warnOfUnused = this.config.getBoolean("WARN_ON_UNUSED_SUBMIT_FILE_MACROS");
    this.requireFiles = !this.config.getBoolean("SUBMIT_SKIP_FILECHECKS");
  }

  /**
   * Reads a submit file. It and all other relative paths are resolved against {@code
   * submitDirectory}.
   */
  public static Submission ofFile(
      String file, Config config, Map<String, String> env, Path submitDirectory) {
    String text = new ConfigSourceCache(submitDirectory, env).readTopLevelFile(file);
    return new Submission(file, text, config, env, submitDirectory);
  }

  public static Submission ofText(
      String text, Config config, Map<String, String> env, Path submitDirectory) {
    return new Submission(STDIN_FILE_NAME, text, config, env, submitDirectory);
  }

  /** Adds a {@code name=value} line before the description, which may override it. */
  public Submission prependLine(String line) {
    prependedLines.add(line);
    return this;
  }

  /** Adds a line before each queue statement, overriding the description. */
  public Submission appendLine(String line) {
    appendedLines.add(line);
    return this;
  }

  /** Sets the queue statement, including its keyword, for a description that has none. */
  public Submission setQueueStatement(String statement) {
    queueStatement = statement;
    return this;
  }

  /** Sets what {@code queue from -} reads. */
  public Submission setStandardInput(InputStream stream) {
    standardInput = stream;
    return this;
  }

  /** Sets the submission time. The default is the current time. */
  public Submission setSubmitTime(Instant instant) {
    submitTime = instant;
    return this;
  }

  /** Sets the generator for {@code $RANDOM_CHOICE()} and {@code $RANDOM_INTEGER()}. */
  public Submission setRandom(Random source) {
    random = source;
    return this;
  }

  public Submission setMaxJobs(long limit) {
    maxJobs = Math.min(limit, MAX_JOBS);
    return this;
  }

  public Submission requireSingleCluster() {
    singleCluster = true;
    return this;
  }

  /** Reports missing files as warnings, regardless of SUBMIT_SKIP_FILECHECKS. */
  public Submission allowMissingFiles() {
    requireFiles = false;
    return this;
  }

  public Submission allowCrlfScript() {
    allowCrlfScript = true;
    return this;
  }

  /** Reverses WARN_ON_UNUSED_SUBMIT_FILE_MACROS. */
  public Submission toggleUnusedWarnings() {
    warnOfUnused = !warnOfUnused;
    return this;
  }

  /** Streams the jobs into the sink, and commits them. */
  public void sendTo(JobSink sink) {
    warnings.clear();
    String file = fileName.equals(STDIN_FILE_NAME) ? "" : fileName;
    SubmitEnvironment submitEnvironment =
        new SubmitEnvironment(
            config,
            env,
            submitDirectory,
            submitTime,
            random,
            file,
            requireFiles,
            allowCrlfScript,
            isForExecution);
    new SubmitFileInterpreter(this, submitEnvironment, sink).interpret();
    sink.commit();
  }

  /** Collects the jobs, with clusters numbered from the given id. */
  public Expansion expand(int firstClusterId) {
    CollectingJobSink collectingSink = new CollectingJobSink(firstClusterId);
    sendTo(collectingSink);
    return new Expansion(collectingSink.jobs, getWarnings());
  }

  /**
   * Creates and discards enough jobs to find the description's errors. {@link #getWarnings} then
   * returns the warnings.
   */
  public void validate() {
    maxJobsPerStatement = MAX_VALIDATED_JOBS;
    isForExecution = false;
    sendTo(new CollectingJobSink(1));
  }

  /** Returns the warnings of the last expansion, even if it failed. */
  public List<Diagnostic> getWarnings() {
    return Diagnostic.sortAndDeduplicate(warnings);
  }

  private static final class CollectingJobSink implements JobSink {
    final List<ClassAd> jobs = new ArrayList<>();
    private int nextClusterId;

    CollectingJobSink(int firstClusterId) {
      nextClusterId = firstClusterId;
    }

    @Override
    public int newCluster() {
      return nextClusterId++;
    }

    @Override
    public void cluster(int clusterId, ClassAd clusterAd) {}

    @Override
    public void job(int clusterId, int procId, ClassAd job) {
      jobs.add(job);
    }

    @Override
    public void commit() {}
  }
}
