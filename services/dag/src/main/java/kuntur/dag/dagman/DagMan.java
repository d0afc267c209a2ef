package kuntur.dag.dagman;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import kuntur.cedar.PoolClient;
import kuntur.cedar.QueueClient;
import kuntur.classad.FileNames;
import kuntur.classad.attributes.JobAttributes;
import kuntur.config.Config;
import kuntur.config.DiagnosticException;
import kuntur.dag.engine.RecoveredDagState;
import kuntur.dag.engine.WorkflowStateMachine;
import kuntur.dag.launch.DagConfig;
import kuntur.dag.launch.DagFiles;
import kuntur.dag.launch.DagLockFile;
import kuntur.dag.launch.DagOptions;
import kuntur.dag.launch.RescueFileSet;
import kuntur.dag.parser.Dag;
import kuntur.dag.parser.DagNodeDefinition;
import kuntur.dag.progress.Progress;
import kuntur.dag.report.BufferedLineWriter;
import kuntur.dag.report.DagMetricsFile;
import kuntur.dag.report.DebugLog;
import kuntur.os.HeapTrimmer;
import kuntur.os.PosixSignals;
import kuntur.pool.ErrorCode;
import kuntur.pool.Refusal;

/**
 * Runs one workflow to completion: from the beginning, from a rescue file, or in recovery after a
 * crash.
 */
public final class DagMan {
  private static final int MIN_EVENT_LOGGING_VERBOSITY = 3;

  private final DagFiles files;
  private final Map<String, String> env;
  private final QueueClient queue;
  private final DebugLog log;
  private final DagManJob dagManJob;
  private final Instant startTime = Instant.now();

  private DagMan(DagFiles files, Map<String, String> env, QueueClient queue, DebugLog log)
      throws IOException {
    this.files = files;
    this.env = env;
    this.queue = queue;
    this.log = log;
    dagManJob = new DagManJob(queue, env);
  }

  /**
   * Runs the workflow and returns its exit code. Any exception is also logged to {@code
   * dagman.out}.
   */
  public static int run(DagFiles files, Map<String, String> env) throws IOException {
    HeapTrimmer.start();
    QueueClient queue = PoolClient.forLocalPool(Config.load(env, files.directory())).queue();
    try (BufferedLineWriter debugLogWriter =
        new BufferedLineWriter(
            files
                .directory()
                .resolve(
                    FileNames.toPath(
                        env.getOrDefault("_CONDOR_DAGMAN_LOG", files.getDebugLogName()))))) {
      return new DagMan(files, env, queue, new DebugLog(debugLogWriter, InstantSource.system()))
          .runAndLog();
    }
  }

  /**
   * Sends SIGKILL to this process, so that the queue restarts the job. An exit code cannot request
   * a restart, because ABORT-DAG-ON may use any code.
   */
  static void killSelfForRestart() {
    PosixSignals.send((int) ProcessHandle.current().pid(), PosixSignals.KILL);
  }

  private int runAndLog() throws IOException {
    log.logStartup(dagManJob.getId());
    int exitCode = 1;
    try (DagLockFile lock = acquireLock()) {
      exitCode = runWithLock(lock);
      lock.markFinished();
      return exitCode;
    } catch (IOException | RuntimeException e) {
      if (e instanceof QueueConnectionLostException
          || (e instanceof Refusal refusal && refusal.code() == ErrorCode.DATABASE_UNAVAILABLE)) {
        log.logMessage("ERROR: lost the queue connection: " + e.getMessage());
        log.flush();
        if (dagManJob.isQueued()) {
          killSelfForRestart();
        }
        throw new IOException(e.getMessage(), e);
      }
      log.logMessage(
          "ERROR: "
              + (e instanceof DiagnosticException ? "Failed to parse:\n" : "")
              + (e instanceof IOException io
                  ? BufferedLineWriter.describeError(io)
                  : e.getMessage()));
      throw e;
    } finally {
      log.logExit(dagManJob.getId(), exitCode);
    }
  }

  /**
   * Acquires the lock file. After a standby has taken over the queue, this job's previous run may
   * still hold the lock; in that case, waits for it.
   */
  private DagLockFile acquireLock() throws IOException {
    try {
      return DagLockFile.acquire(files, false);
    } catch (Refusal e) {
      if (!new Progress(files.resolvePath(DagFiles.PROGRESS_SUFFIX))
          .refresh()
          .getRunId()
          .equals(Progress.computeRunId(dagManJob.getAd()))) {
        throw e;
      }
      log.logMessage("Waiting for this job's previous run to release " + files.getLockFileName());
      log.flush();
      return DagLockFile.acquire(files, true);
    }
  }

  private int runWithLock(DagLockFile lock) throws IOException {
    Path progressFile = files.resolvePath(DagFiles.PROGRESS_SUFFIX);
    Progress previousProgress = new Progress(progressFile).refresh();
    String runId = Progress.computeRunId(dagManJob.getAd());
    boolean isSameJob = previousProgress.getRunId().equals(runId);
    if (isSameJob && previousProgress.getExit().isPresent()) {
      log.logMessage("This workflow has already ended, but the queue did not record DAGMan's exit");
      return previousProgress.getExit().get().exitCode();
    }
    boolean isRecovering =
        isSameJob || lock.hasUnfinishedRun() || files.options().has(DagOptions.Option.RECOVER);
    DagManContext context = loadContext();
    int rescueNumber = loadRescueFile(context, isRecovering);
    Path logFile = NodeLog.resolvePath(files, dagManJob.getAd(), context.config());
    if (!isRecovering) {
      Files.deleteIfExists(logFile);
      BufferedLineWriter.replaceAtomically(
          progressFile, file -> file.append(Progress.formatRunLine(runId)));
    }
    lock.markStarted();
    try (NodeLog nodeLog = new NodeLog(logFile);
        BufferedLineWriter progress = new BufferedLineWriter(progressFile);
        DagReportWriter reportWriter = new DagReportWriter(context, nodeLog, progress)) {
      reportWriter.logMilestone("DAGMAN_STARTED " + dagManJob.getId());
      RecoveredDagState recoveredState = RecoveredDagState.empty();
      if (isRecovering) {
        log.logMessage("Running in RECOVERY mode...");
        reportWriter.logMilestone("RECOVERY_STARTED");
        recoveredState =
            DagRecovery.recoverState(queue, dagManJob, nodeLog, previousProgress, isSameJob);
        progress.append(isSameJob ? "\n" : Progress.formatRunLine(runId));
        reportWriter.logMilestone("RECOVERY_FINISHED");
        log.logMessage("...done with RECOVERY mode");
      }
      dagManJob.publishInitialAttributes(files, logFile, context.getThrottles());
      WorkflowStateMachine workflow =
          new DagManEventLoop(context, dagManJob, nodeLog, reportWriter, isRecovering)
              .run(recoveredState);
      Progress.WorkflowExit exit = workflow.getExit().orElseThrow();
      reportWriter.writeFinalReports(
          workflow,
          exit,
          new DagMetricsFile(
              dagManJob.getId().cluster(),
              (int) dagManJob.getAd().getLong(JobAttributes.DAGMAN_JOB_ID, 0),
              rescueNumber,
              startTime));
      return exit.exitCode();
    }
  }

  private DagManContext loadContext() {
    log.logMessage("Parsing " + files.options().getFiles().size() + " dagfiles");
    files.options().getFiles().forEach(file -> log.logMessage("Parsing " + file + " ..."));
    log.flush();
    Dag dag = files.readDag();
    dag.findCycle()
        .ifPresent(cycle -> {
          throw cycle.toException();
        });
    log.logMessage("Dag contains " + dag.getNodes().size() + " total nodes");
    Config config = DagConfig.load(env, files.directory(), DagConfig.findConfigFile(files, dag));
    Map<String, String> childEnv = new HashMap<>(env);
    childEnv.keySet().removeAll(List.of("_CONDOR_DAGMAN_LOG", "_CONDOR_DAGMAN_CONFIG_FILE"));
    DagManContext context = new DagManContext(files, dag, config, childEnv, queue, log);
    log.setEventLoggingEnabled(
        context.getIntSetting(DagOptions.Option.DEBUG, "DAGMAN_VERBOSITY")
            >= MIN_EVENT_LOGGING_VERBOSITY);
    return context;
  }

  /** Reads the rescue or save file, if there is one, and returns its rescue number, or 0. */
  private int loadRescueFile(DagManContext context, boolean isRecovering) throws IOException {
    RescueFileSet rescueFiles = new RescueFileSet(files, context.config());
    int rescueNumber = rescueFiles.getResumeNumber();
    Optional<Path> file = rescueFiles.findResumeFile();
    boolean isSpecified =
        files.options().has(DagOptions.Option.RESCUE_FILE)
            || files.options().has(DagOptions.Option.RESCUE_FROM);
    if (file.isPresent()) {
      log.logMessage(
          (isSpecified
                  ? "Rescue DAG file specified: "
                  : rescueNumber > 0
                      ? "Found rescue DAG number " + rescueNumber + "; running "
                      : "Loading saved progress from ")
              + file.get());
      context
          .dag()
          .applyRescueFile(
              file.get(), !context.config().getBoolean("DAGMAN_RESET_RETRIES_UPON_RESCUE"));
      if (isSpecified) {
        files.options().propagateRescueNumber(rescueNumber);
      }
      if (isSpecified && !isRecovering) {
        rescueFiles.archiveFilesAfter(rescueNumber);
      }
    }
    context.dag().getWarnings().forEach(warning -> log.logMessage("Warning: " + warning));
    log.logMessage(
        "Number of pre-completed nodes: "
            + context.dag().getNodes().stream().filter(DagNodeDefinition::isDone).count());
    return rescueNumber;
  }
}
