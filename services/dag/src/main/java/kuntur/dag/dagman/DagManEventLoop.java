package kuntur.dag.dagman;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import kuntur.classad.attributes.EventAttributes;
import kuntur.classad.attributes.JobAttributes;
import kuntur.dag.engine.DagStatus;
import kuntur.dag.engine.NodeExecution;
import kuntur.dag.engine.RecoveredDagState;
import kuntur.dag.engine.WorkflowEffects;
import kuntur.dag.engine.WorkflowSettings;
import kuntur.dag.engine.WorkflowStateMachine;
import kuntur.dag.launch.DagFiles;
import kuntur.dag.parser.NodeScript;
import kuntur.os.OsException;
import kuntur.os.PosixSignals;
import kuntur.pool.HaltFile;
import kuntur.pool.HoldOrEvictReason;
import kuntur.pool.JobAction;
import kuntur.pool.JobId;
import kuntur.pool.JobStatus;
import kuntur.pool.Refusal;
import kuntur.pool.Selector;
import kuntur.pool.log.EventType;
import kuntur.pool.log.JobEvent;

/** Dispatches events to a workflow and performs its effects, until the workflow ends. */
final class DagManEventLoop implements WorkflowEffects {
  private static final long PUBLISH_INTERVAL_MILLIS = 1000;
  private static final int MAX_EVENTS_PER_ITERATION = 5000;
  private static final int PROVISIONER_STATE_COMPLETE = 2;

  private final DagManContext context;
  private final DagManJob dagManJob;
  private final NodeLog nodeLog;
  private final DagReportWriter reportWriter;
  private final NodeSubmitter submitter;
  private final ScriptRunner scriptRunner;
  private final LostJobDetector lostJobDetector;
  private final BlockingQueue<Runnable> taskQueue = new LinkedBlockingQueue<>();
  private final long idleSyncIntervalMillis;
  private final WorkflowStateMachine workflow;
  private long lastSyncMillis;
  private long publishedChangeCount;
  private HaltFile.HaltState haltState = HaltFile.HaltState.RUNNING;

  DagManEventLoop(
      DagManContext context,
      DagManJob dagManJob,
      NodeLog nodeLog,
      DagReportWriter reportWriter,
      boolean isRecovering)
      throws IOException {
    this.context = context;
    this.dagManJob = dagManJob;
    this.nodeLog = nodeLog;
    this.reportWriter = reportWriter;
    submitter = new NodeSubmitter(context, dagManJob.getAd(), nodeLog.path, isRecovering);
    scriptRunner = new ScriptRunner(context, taskQueue::add);
    lostJobDetector = new LostJobDetector(context, nodeLog);
    idleSyncIntervalMillis =
        1000L
            * Math.max(
                1,
                WorkflowSettings.getNonNegativeInt(
                    context.config(), "DAGMAN_USER_LOG_SCAN_INTERVAL"));
    workflow =
        new WorkflowStateMachine(
            context.dag(),
            context.createSettings(dagManJob.getId().cluster()),
            dagManJob.fetchThrottles(),
            InstantSource.system(),
            this,
            reportWriter.createCompositeListener());
    if (isRecovering) {
      scriptRunner.killOrphanedScripts();
    }
  }

  WorkflowStateMachine run(RecoveredDagState recoveredState) throws IOException {
    Thread.ofPlatform().daemon().name("signal-handler").start(this::awaitSignals);
    try {
      nodeLog.watchForChanges(
          context.files().resolvePath(DagFiles.HALT_SUFFIX), () -> taskQueue.add(() -> {}));
    } catch (IOException e) {
      context
          .log()
          .logMessage(
              "Warning: steps will wait for DAGMAN_USER_LOG_SCAN_INTERVAL, as the log cannot be watched: "
                  + e.getMessage());
    }
    workflow.start(recoveredState);
    if (JobStatus.of(dagManJob.getAd()) == JobStatus.REMOVED) {
      workflow.handleRemoval();
    }
    try {
      while (workflow.getExit().isEmpty()) {
        runIteration();
      }
    } finally {
      scriptRunner.killAll();
    }
    executeQueueRequest(() -> dagManJob.publishProgress(workflow, Instant.now().getEpochSecond()));
    return workflow;
  }

  private void runIteration() throws IOException {
    for (Runnable task = taskQueue.poll(); task != null; task = taskQueue.poll()) {
      task.run();
    }
    boolean isAtEndOfLog = readEvents();
    HaltFile.HaltState currentHaltState =
        HaltFile.readState(context.files().resolvePath(DagFiles.HALT_SUFFIX));
    if (currentHaltState != haltState) {
      haltState = currentHaltState;
      workflow.setHalted(haltState != HaltFile.HaltState.RUNNING);
      context
          .log()
          .logMessage(
              haltState == HaltFile.HaltState.RUNNING
                  ? "DAG is no longer halted"
                  : "DAG is halted because the halt file exists");
    }
    reportWriter.flush(workflow);
    boolean isPaused =
        haltState == HaltFile.HaltState.PAUSED && workflow.getStatus() != DagStatus.RM;
    boolean hasMoreWork = !isPaused && workflow.advance();
    if (workflow.getExit().isPresent()) {
      return;
    }
    reportWriter.updateReports(workflow);
    if (System.currentTimeMillis() >= getNextSyncMillis()) {
      syncWithQueue(isAtEndOfLog);
    } else if (isAtEndOfLog && !hasMoreWork) {
      reportWriter.flush(workflow);
      awaitTask(
          Math.min(
              getNextSyncMillis(),
              Math.min(
                  isPaused ? Long.MAX_VALUE : workflow.getNextTimerMillis(),
                  reportWriter.getNextUpdateMillis())));
    }
  }

  /** Dispatches a batch of node log events. Returns whether the end of the log was reached. */
  private boolean readEvents() throws IOException {
    for (int count = 0; count < MAX_EVENTS_PER_ITERATION; count++) {
      JobEvent event = nodeLog.pollEvent();
      if (event == null) {
        return true;
      }
      // When DAGMan's job is removed, the nodes' abort events can arrive before SIGUSR1. They are
      // not node failures.
      if (event.type() == EventType.ABORTED
          && event
              .details()
              .getString(EventAttributes.REASON, "")
              .startsWith(HoldOrEvictReason.formatRemovedWithPrefix(dagManJob.getId()))) {
        workflow.handleRemoval();
      }
      NodeLog.parseRetryRequest(event, dagManJob.getId())
          .ifPresent(node ->
              context
                  .log()
                  .logMessage(
                      workflow.retryNode(node)
                          ? "Running node " + node + " again on request"
                          : "Node " + node + " cannot be run again now"));
      workflow.handleEvent(event);
    }
    return false;
  }

  private long getNextSyncMillis() {
    boolean isSyncUrgent =
        reportWriter.getChangeCount() != publishedChangeCount
            || workflow.findPendingProvisionerCluster().isPresent();
    return lastSyncMillis + (isSyncUrgent ? PUBLISH_INTERVAL_MILLIS : idleSyncIntervalMillis);
  }

  /**
   * Publishes progress to DAGMan's job ad, reads the throttles and the provisioner's state, and
   * checks for lost clusters.
   */
  private void syncWithQueue(boolean isAtEndOfLog) {
    lastSyncMillis = System.currentTimeMillis();
    executeQueueRequest(() -> {
      workflow.setThrottles(dagManJob.fetchThrottles());
      if (publishedChangeCount != reportWriter.getChangeCount()) {
        publishedChangeCount = reportWriter.getChangeCount();
        dagManJob.publishProgress(workflow, lastSyncMillis / 1000);
      }
      OptionalInt provisioner = workflow.findPendingProvisionerCluster();
      if (provisioner.isPresent()
          && context
              .queue()
              .findJob(new JobId(provisioner.getAsInt(), 0))
              .filter(job ->
                  job.getLong(JobAttributes.PROVISIONER_STATE, 0) == PROVISIONER_STATE_COMPLETE)
              .isPresent()) {
        workflow.markProvisioned();
      }
      if (isAtEndOfLog) {
        lostJobDetector.detectLostClusters(workflow, lastSyncMillis);
      }
    });
  }

  private void awaitTask(long deadlineMillis) throws InterruptedIOException {
    try {
      Runnable task =
          taskQueue.poll(deadlineMillis - System.currentTimeMillis(), TimeUnit.MILLISECONDS);
      if (task != null) {
        task.run();
      }
    } catch (InterruptedException _) {
      throw new InterruptedIOException("interrupted");
    }
  }

  /** Waits for the signals that the launcher script has blocked, and enqueues their handlers. */
  private void awaitSignals() {
    try {
      while (PosixSignals.awaitSignal(
              PosixSignals.USR1,
              PosixSignals.TERM,
              PosixSignals.QUIT,
              PosixSignals.INT,
              PosixSignals.HUP)
          == PosixSignals.USR1) {
        taskQueue.add(() -> {
          context.log().logMessage("Received SIGUSR1");
          workflow.handleRemoval();
        });
      }
      taskQueue.add(() -> {
        context.log().logMessage("Stopping; the workflow will be recovered at the next start");
        reportWriter.flush(workflow);
        scriptRunner.killAll();
        DagMan.killSelfForRestart();
      });
    } catch (OsException _) {
      awaitSignals(); // Suspending the process interrupts the wait.
    }
  }

  private interface QueueRequest {
    void execute() throws IOException;
  }

  private void executeQueueRequest(QueueRequest request) {
    try {
      request.execute();
    } catch (Refusal e) {
      context.log().logMessage("Warning: the queue rejected a request: " + e.getMessage());
    } catch (IOException e) {
      throw new QueueConnectionLostException(e);
    }
  }

  @Override
  public List<SubmitResult> submitNodes(List<NodeExecution> nodes) {
    reportWriter.flush(workflow);
    try {
      return submitter.submitNodes(nodes, workflow);
    } catch (IOException e) {
      throw new QueueConnectionLostException(e);
    }
  }

  @Override
  public void removeClusters(List<Integer> clusters, String reason) {
    reportWriter.flush(workflow);
    executeQueueRequest(() ->
        context
            .queue()
            .act(
                JobAction.REMOVE,
                Selector.of(clusters.stream().map(cluster -> new JobId(cluster, -1)).toList()),
                reason,
                0));
  }

  @Override
  public void startScript(
      NodeExecution node,
      NodeScript script,
      List<String> commandLine,
      ScriptExitHandler exitHandler) {
    reportWriter.flush(workflow);
    scriptRunner.startScript(node, script, commandLine, exitHandler);
  }

  @Override
  public void killScripts() {
    scriptRunner.killAll();
  }
}
