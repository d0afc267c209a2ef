package kuntur.dag.engine;

import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import kuntur.classad.ClassAd;
import kuntur.dag.parser.Dag;
import kuntur.dag.parser.DagNodeDefinition;
import kuntur.dag.parser.NodeScript;
import kuntur.dag.progress.NodeProgressEntry;
import kuntur.dag.progress.NodeState;
import kuntur.dag.progress.Progress;
import kuntur.pool.log.EventType;
import kuntur.pool.log.JobEvent;

/**
 * The state machine of a node: PRE script, jobs, POST script, and then success, a retry or failure.
 */
final class NodeLifecycle {
  /** The maximum number of nodes submitted in one transaction. */
  private static final int MAX_SUBMIT_BATCH_SIZE = 200;

  private static final int MAX_BACKOFF_SHIFT = 10;

  /** The workflow operations that a node's lifecycle needs. */
  interface WorkflowContext {
    DagStatus getStatus();

    boolean isAborted();

    /**
     * Aborts the workflow. Runs {@code beforeCancel} just before scripts and jobs are cancelled.
     */
    void abort(Progress.WorkflowExit exit, Runnable beforeCancel);

    void markProvisioned();
  }

  final NodeStateTable stateTable;
  final ReadyNodeQueue readyQueue;
  final TimerQueue timers;
  final ScriptScheduler scripts;
  final QueuedNodes queuedNodes;
  private final WorkflowContext workflow;
  private final WorkflowSettings settings;
  private final InstantSource clock;
  private final WorkflowEffects effects;
  private final WorkflowListener listener;

  NodeLifecycle(
      WorkflowContext workflow,
      Dag dag,
      WorkflowSettings settings,
      InstantSource clock,
      WorkflowEffects effects,
      WorkflowListener listener) {
    this.workflow = workflow;
    this.settings = settings;
    this.clock = clock;
    this.effects = effects;
    this.listener = listener;
    stateTable = new NodeStateTable(dag, listener);
    readyQueue = new ReadyNodeQueue(dag);
    timers = new TimerQueue(clock);
    scripts =
        new ScriptScheduler(
            effects,
            listener,
            timers,
            new ScriptMacros(
                settings.dagManClusterId(), stateTable.stateCounts, workflow::getStatus));
    queuedNodes = new QueuedNodes(settings, effects, listener, stateTable.stateCounts);
  }

  /** Restores each node's state from a previous DAGMan run, without starting anything. */
  void restoreState(RecoveredDagState recoveredState) {
    recoveredState
        .getAllClusters()
        .forEach(clusterState -> stateTable.stateCounts.adjustJobCounts(clusterState, 1));
    List<NodeExecution> failedNodes = new ArrayList<>();
    for (NodeExecution node : stateTable.nodes) {
      NodeProgressEntry entry = recoveredState.getProgressEntry(node);
      NodeClusterState clusterState = recoveredState.findCurrentCluster(node);
      node.retryCount = entry.retryCount();
      node.cluster = entry.cluster();
      if (node.getDefinition().isDone() || entry.state() == NodeState.DONE) {
        stateTable.markSucceeded(node, _ -> {});
      } else if (clusterState != null) {
        node.preScriptExitCode =
            node.getDefinition().findScript(NodeScript.ScriptType.PRE) == null
                ? NodeExecution.NO_SCRIPT_CODE
                : 0;
        readyQueue.acquireCategorySlot(node);
        markSubmitted(node, clusterState);
      } else if (entry.state() == NodeState.ERROR) {
        node.failureDetail = entry.detail();
        failedNodes.add(node);
      }
    }
    failedNodes.forEach(stateTable::markFailed);
  }

  void startAttempt(NodeExecution node, boolean atFront) {
    node.clusterState = null;
    node.exitCode = 0;
    node.submitFailureCount = 0;
    listener.onAttemptStarting(node);
    NodeScript preScript = node.getDefinition().findScript(NodeScript.ScriptType.PRE);
    if (preScript == null) {
      markReady(node, atFront);
    } else {
      stateTable.setState(node, NodeState.PRERUN);
      scripts.enqueueScript(
          node,
          preScript,
          (exitCode, lastErrorLine) -> handlePreScriptExit(node, exitCode, lastErrorLine));
    }
  }

  private void markReady(NodeExecution node, boolean atFront) {
    stateTable.setState(node, NodeState.READY);
    readyQueue.add(node, atFront || settings.submitDepthFirst());
  }

  private void handlePreScriptExit(NodeExecution node, int exitCode, String lastErrorLine) {
    node.preScriptExitCode = exitCode;
    if (exitCode != 0 && exitCode == node.getDefinition().getPreSkipCode()) {
      finishAttempt(node);
      return;
    }
    recordScriptResult(node, NodeScript.ScriptType.PRE, exitCode, lastErrorLine);
    if (abortIfRuleMatches(node)) {
      return;
    } else if (exitCode == 0) {
      markReady(node, false);
    } else if (settings.alwaysRunPost()
        && node.getDefinition().findScript(NodeScript.ScriptType.POST) != null) {
      node.exitCode = NodeExecution.SKIPPED_CODE;
      runPostScriptOrFinish(node);
    } else {
      finishAttempt(node);
    }
  }

  private static void recordScriptResult(
      NodeExecution node, NodeScript.ScriptType type, int exitCode, String lastErrorLine) {
    node.exitCode = exitCode;
    if (exitCode != 0) {
      node.failureDetail =
          "its "
              + type
              + " script "
              + NodeExecution.describeExitCode(exitCode)
              + (lastErrorLine.isEmpty() ? "" : ": " + lastErrorLine);
    }
  }

  boolean submitNextBatch(DagThrottles throttles) {
    List<NodeExecution> batch = new ArrayList<>();
    int batchedCount = 0;
    for (NodeExecution node = readyQueue.peek();
        node != null
            && batchedCount < MAX_SUBMIT_BATCH_SIZE
            && isWithinThrottles(node, batch.size(), throttles);
        node = readyQueue.peek()) {
      readyQueue.removeHead();
      batchedCount++;
      if (!node.getDefinition().isNoop()) {
        batch.add(node);
      } else if (!simulateNoopJob(node)) {
        return true;
      }
    }
    List<WorkflowEffects.SubmitResult> results =
        batch.isEmpty() ? List.of() : effects.submitNodes(batch);
    // Track the submitted jobs before handling rejections, so that an abort removes all of them.
    List<Runnable> rejectionHandlers = new ArrayList<>();
    for (int i = 0; i < batch.size(); i++) {
      NodeExecution node = batch.get(i);
      listener.onSubmitResult(node, results.get(i));
      switch (results.get(i)) {
        case WorkflowEffects.Queued(int cluster, int jobCount, _) -> {
          NodeClusterState clusterState = new NodeClusterState(cluster, jobCount);
          stateTable.stateCounts.adjustJobCounts(clusterState, 1);
          markSubmitted(node, clusterState);
        }
        case WorkflowEffects.Rejected rejection ->
            rejectionHandlers.add(() -> handleSubmitRejection(node, rejection));
      }
    }
    rejectionHandlers.forEach(Runnable::run);
    return batchedCount > 0;
  }

  private boolean isWithinThrottles(NodeExecution node, int batchedCount, DagThrottles throttles) {
    DagStateCounts stateCounts = stateTable.stateCounts;
    return !node.getDefinition().isOrdinary()
        || (DagThrottles.isBelowLimit(
                throttles.maxJobs(), stateCounts.countNodes(NodeState.SUBMITTED) + batchedCount)
            && DagThrottles.isBelowLimit(
                throttles.maxIdle(),
                stateCounts.getIdleJobCount() + stateCounts.getHeldJobCount() + batchedCount));
  }

  /**
   * Simulates the submission and termination of a NOOP node's job. Returns false if that aborted
   * the workflow.
   */
  private boolean simulateNoopJob(NodeExecution node) {
    boolean wasAborted = workflow.isAborted();
    for (EventType type : List.of(EventType.SUBMIT, EventType.TERMINATED)) {
      listener.onJobEvent(
          node, new JobEvent(type, node.getLastJobId(), clock.instant(), ClassAd.EMPTY));
    }
    handleJobsEnded(node);
    return wasAborted == workflow.isAborted();
  }

  private void markSubmitted(NodeExecution node, NodeClusterState clusterState) {
    queuedNodes.addNode(node, clusterState);
    stateTable.setState(node, NodeState.SUBMITTED);
  }

  private void handleSubmitRejection(NodeExecution node, WorkflowEffects.Rejected rejection) {
    readyQueue.releaseCategorySlot(node);
    if (node.state != NodeState.READY) {
      return;
    } else if (rejection.isRetryable()
        && ++node.submitFailureCount < settings.maxSubmitAttempts()) {
      timers.schedule(
          1L << Math.min(node.submitFailureCount - 1, MAX_BACKOFF_SHIFT),
          () -> readyQueue.add(node, true));
    } else {
      node.exitCode = NodeExecution.SUBMIT_FAILED_CODE;
      node.failureDetail = "it could not be submitted: " + rejection.cause();
      runPostScriptOrFinish(node);
    }
  }

  /** Handles an event from the node log. */
  void handleEvent(JobEvent event) {
    NodeExecution node = queuedNodes.applyEvent(event);
    if (node != null) {
      NodeScript holdScript = node.getDefinition().findScript(NodeScript.ScriptType.HOLD);
      if (holdScript != null && event.type() == EventType.HELD) {
        scripts.enqueueScript(node, holdScript, (_, _) -> {});
      }
      advanceIfJobsEnded(node);
    }
  }

  void advanceIfJobsEnded(NodeExecution node) {
    if (queuedNodes.completeIfJobsEnded(node)) {
      handleJobsEnded(node);
    }
  }

  private void handleJobsEnded(NodeExecution node) {
    readyQueue.releaseCategorySlot(node);
    listener.onJobsEnded(node);
    if (workflow.isAborted() && !node.hasType(DagNodeDefinition.NodeType.FINAL)) {
      finishAttempt(node);
    } else {
      runPostScriptOrFinish(node);
    }
  }

  private void runPostScriptOrFinish(NodeExecution node) {
    NodeScript postScript = node.getDefinition().findScript(NodeScript.ScriptType.POST);
    if (postScript != null) {
      stateTable.setState(node, NodeState.POSTRUN);
      scripts.enqueueScript(
          node,
          postScript,
          (exitCode, lastErrorLine) -> {
            recordScriptResult(node, NodeScript.ScriptType.POST, exitCode, lastErrorLine);
            if (!abortIfRuleMatches(node)) {
              finishAttempt(node);
            }
          });
    } else if (!abortIfRuleMatches(node)) {
      finishAttempt(node);
    }
  }

  private boolean abortIfRuleMatches(NodeExecution node) {
    DagNodeDefinition.AbortRule rule = node.getDefinition().getAbortRule();
    if (rule == null
        || rule.nodeExitCode() != node.exitCode
        || workflow.isAborted()
        || !node.getDefinition().isOrdinary()) {
      return false;
    }
    Progress.WorkflowExit exit =
        new Progress.WorkflowExit(
            rule.dagExitCode(),
            (rule.dagExitCode() == 0 ? DagStatus.OK : DagStatus.ABORT).code,
            "node " + node.getName() + " returned " + node.exitCode + ", its ABORT-DAG-ON value");
    workflow.abort(exit, () -> finishAttempt(node));
    return true;
  }

  private void finishAttempt(NodeExecution node) {
    DagNodeDefinition.RetryPolicy retryPolicy = node.getDefinition().getRetryPolicy();
    boolean isCancelled = workflow.isAborted() && !node.hasType(DagNodeDefinition.NodeType.FINAL);
    if (node.exitCode == 0) {
      stateTable.markSucceeded(
          node,
          child -> {
            if (!workflow.isAborted()) {
              startAttempt(child, false);
            }
          });
      if (node.hasType(DagNodeDefinition.NodeType.PROVISIONER)) {
        workflow.markProvisioned();
      }
    } else if (!isCancelled
        && node.retryCount < retryPolicy.maxRetries()
        && node.exitCode != NodeExecution.SUBMIT_FAILED_CODE
        && !Objects.equals(retryPolicy.unlessExitCode(), node.exitCode)) {
      node.retryCount++;
      startAttempt(node, settings.retryNodeFirst());
    } else {
      stateTable.markFailed(node);
    }
    node.clusterState = null;
  }
}
