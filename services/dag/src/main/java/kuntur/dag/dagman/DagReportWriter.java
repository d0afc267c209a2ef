package kuntur.dag.dagman;

import static java.util.Objects.requireNonNull;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import kuntur.dag.engine.NodeExecution;
import kuntur.dag.engine.WorkflowListener;
import kuntur.dag.engine.WorkflowStateMachine;
import kuntur.dag.launch.DagFiles;
import kuntur.dag.launch.DagOptions;
import kuntur.dag.launch.RescueFileSet;
import kuntur.dag.parser.DagDirectives;
import kuntur.dag.parser.DagNodeDefinition;
import kuntur.dag.parser.NodeScript;
import kuntur.dag.progress.NodeState;
import kuntur.dag.progress.Progress;
import kuntur.dag.report.BufferedLineWriter;
import kuntur.dag.report.DagMetricsFile;
import kuntur.dag.report.DotFile;
import kuntur.dag.report.JobStateLog;
import kuntur.dag.report.NodeStatusFile;
import kuntur.dag.report.RescueFile;
import kuntur.pool.log.JobEvent;

/** Updates a workflow's report files. Writes of the files that list every node are rate-limited. */
final class DagReportWriter implements WorkflowListener, Closeable {
  private static final long MIN_UPDATE_INTERVAL_MILLIS = 1000;

  /**
   * The update interval is at least this multiple of the time that the last update took, which
   * bounds the cost for a large DAG.
   */
  private static final int INTERVAL_TO_WRITE_TIME_RATIO = 10;

  private final DagManContext context;
  private final DagDirectives directives;
  private final NodeLog nodeLog;
  private final BufferedLineWriter progressWriter;
  private final Optional<JobStateLog> stateLog;
  private final List<DagNodeDefinition> pendingSavePoints = new ArrayList<>();
  private long changeCount = 1;
  private long writtenChangeCount;
  private long nextWriteMillis;

  DagReportWriter(DagManContext context, NodeLog nodeLog, BufferedLineWriter progressWriter)
      throws IOException {
    this.context = context;
    this.nodeLog = nodeLog;
    this.progressWriter = progressWriter;
    directives = context.dag().getDirectives();
    Optional<Path> file = directives.getJobStateLog();
    stateLog =
        file.isEmpty()
            ? Optional.empty()
            : Optional.of(new JobStateLog(file.get(), InstantSource.system()));
  }

  WorkflowListener createCompositeListener() {
    List<WorkflowListener> listeners = new ArrayList<>(List.of(this, context.log()));
    stateLog.ifPresent(listeners::add);
    return new WorkflowListener.CompositeWorkflowListener(listeners);
  }

  /** Returns a counter that increases with every node change, job event and script exit. */
  long getChangeCount() {
    return changeCount;
  }

  void logMilestone(String text) {
    stateLog.ifPresent(log -> log.logInternalEvent(text));
  }

  @Override
  public void onNodeStateChanged(NodeExecution node) {
    changeCount++;
    progressWriter.append(Progress.formatNodeLine(node.getName(), node.toProgressEntry()));
  }

  @Override
  public void onJobEvent(NodeExecution node, JobEvent event) {
    changeCount++;
  }

  @Override
  public void onAttemptStarting(NodeExecution node) {
    if (node.getDefinition().getSaveFile() != null
        && node.getCluster() == 0
        && node.getRetryCount() == 0) {
      pendingSavePoints.add(node.getDefinition());
    }
  }

  @Override
  public void onScriptEnded(NodeExecution node, NodeScript.ScriptType type, int code) {
    changeCount++;
    if (type == NodeScript.ScriptType.POST && node.getLastJobId().cluster() > 0) {
      tryWrite(() -> nodeLog.writePostScriptEvent(node, code));
    }
  }

  @Override
  public void onAborted(Progress.WorkflowExit exit) {
    progressWriter.append(Progress.formatAbortLine(exit));
  }

  /**
   * Flushes the logs and writes pending save points. Must precede any action that depends on the
   * recorded state.
   */
  void flush(WorkflowStateMachine workflow) {
    progressWriter.flush();
    context.log().flush();
    stateLog.ifPresent(JobStateLog::flush);
    for (DagNodeDefinition node : pendingSavePoints) {
      Path file = requireNonNull(node.getSaveFile());
      tryWrite(() -> {
        Files.createDirectories(file.getParent());
        RescueFileSet.archiveFile(file);
        RescueFile.write(file, context.files().options().getFiles(), workflow, false);
      });
    }
    pendingSavePoints.clear();
  }

  /** Returns the time at which {@link #updateReports} next has something to write. */
  long getNextUpdateMillis() {
    boolean hasPeriodicReport =
        directives.getStatusFile().isPresent()
            || directives.getDot().filter(DagDirectives.DotDirective::isUpdated).isPresent();
    boolean isStale =
        changeCount != writtenChangeCount
            || directives
                .getStatusFile()
                .filter(DagDirectives.StatusFileDirective::alwaysUpdate)
                .isPresent();
    return writtenChangeCount == 0 || (hasPeriodicReport && isStale)
        ? nextWriteMillis
        : Long.MAX_VALUE;
  }

  void updateReports(WorkflowStateMachine workflow) {
    Instant now = Instant.now();
    if (now.toEpochMilli() >= getNextUpdateMillis() || workflow.getExit().isPresent()) {
      directives
          .getStatusFile()
          .ifPresent(file ->
              tryWrite(() ->
                  NodeStatusFile.write(
                      file, context.files().options().getFiles(), workflow, now.getEpochSecond())));
      directives
          .getDot()
          .filter(dot -> dot.isUpdated() || writtenChangeCount == 0)
          .ifPresent(dot -> tryWrite(() -> DotFile.write(dot, context.dag(), workflow, now)));
      writtenChangeCount = changeCount;
      long minIntervalMillis =
          Math.max(
              MIN_UPDATE_INTERVAL_MILLIS,
              1000L
                  * directives
                      .getStatusFile()
                      .map(DagDirectives.StatusFileDirective::intervalSeconds)
                      .orElse(0));
      nextWriteMillis =
          now.toEpochMilli()
              + Math.max(
                  minIntervalMillis,
                  INTERVAL_TO_WRITE_TIME_RATIO * (System.currentTimeMillis() - now.toEpochMilli()));
    }
  }

  /**
   * Writes the rescue file, the final status and the metrics, and then the end record of the
   * progress file.
   */
  void writeFinalReports(
      WorkflowStateMachine workflow, Progress.WorkflowExit exit, DagMetricsFile metrics)
      throws IOException {
    DagFiles files = context.files();
    boolean isIncomplete =
        workflow.getStateCounts().countNodes(NodeState.DONE)
            < workflow.getStateCounts().getTotalNodeCount();
    Optional<Path> rescueFile = new RescueFileSet(files, context.config()).findNextFile();
    if (rescueFile.isPresent()
        && (exit.exitCode() != 0
            || (isIncomplete
                && exit.status() != 0
                && files.options().has(DagOptions.Option.ALWAYS_RESCUE)))) {
      context.log().logMessage("Writing Rescue DAG to " + rescueFile.get() + "...");
      RescueFile.write(
          rescueFile.get(),
          files.options().getFiles(),
          workflow,
          !context.config().getBoolean("DAGMAN_RESET_RETRIES_UPON_RESCUE"));
    }
    updateReports(workflow);
    tryWrite(() ->
        metrics.write(
            files.resolvePath(DagFiles.METRICS_SUFFIX),
            workflow.getNodes(),
            workflow.getStateCounts(),
            exit,
            Instant.now()));
    context.log().logStateCounts(workflow);
    if (exit.exitCode() == 0) {
      context.log().logMessage("All jobs Completed!");
    }
    logMilestone("DAGMAN_FINISHED " + exit.exitCode());
    progressWriter.append(Progress.formatEndLine(exit));
    flush(workflow);
  }

  private interface ReportWriteTask {
    void run() throws IOException;
  }

  /**
   * Runs {@code task} and logs a failure as a warning: an unwritable report must not stop the
   * workflow.
   */
  private void tryWrite(ReportWriteTask task) {
    try {
      task.run();
    } catch (IOException e) {
      context.log().logMessage("Warning: cannot write " + BufferedLineWriter.describeError(e));
    }
  }

  @Override
  public void close() throws IOException {
    if (stateLog.isPresent()) {
      stateLog.get().close();
    }
  }
}
