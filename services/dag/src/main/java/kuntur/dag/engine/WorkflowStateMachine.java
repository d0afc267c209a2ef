package kuntur.dag.engine;

import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import kuntur.dag.parser.Dag;
import kuntur.dag.parser.DagNodeDefinition;
import kuntur.dag.parser.NodeScript;
import kuntur.dag.progress.NodeState;
import kuntur.dag.progress.Progress;
import kuntur.pool.log.JobEvent;
import org.jspecify.annotations.Nullable;

/**
 * Decides when a workflow's nodes may start, and how the workflow ends. Events only change state;
 * {@link #advance} starts the work that they have enabled.
 */
public final class WorkflowStateMachine {
  private final Dag dag;
  private final WorkflowListener listener;
  private final NodeLifecycle lifecycle;
  private final NodeStateTable stateTable;
  private final ScriptScheduler scripts;
  private final QueuedNodes queuedNodes;
  private DagThrottles throttles;
  private Progress.@Nullable WorkflowExit abort;
  private Progress.@Nullable WorkflowExit exit;
  private boolean isHalted;
  private boolean isProvisioned;

  public WorkflowStateMachine(
      Dag dag,
      WorkflowSettings settings,
      DagThrottles throttles,
      InstantSource clock,
      WorkflowEffects effects,
      WorkflowListener listener) {
    this.dag = dag;
    this.throttles = throttles;
    this.listener = listener;
    lifecycle =
        new NodeLifecycle(new WorkflowContextAdapter(), dag, settings, clock, effects, listener);
    stateTable = lifecycle.stateTable;
    scripts = lifecycle.scripts;
    queuedNodes = lifecycle.queuedNodes;
  }

  private final class WorkflowContextAdapter implements NodeLifecycle.WorkflowContext {
    @Override
    public DagStatus getStatus() {
      return WorkflowStateMachine.this.getStatus();
    }

    @Override
    public boolean isAborted() {
      return abort != null;
    }

    @Override
    public void abort(Progress.WorkflowExit abortExit, Runnable beforeCancel) {
      WorkflowStateMachine.this.abort(abortExit, beforeCancel);
    }

    @Override
    public void markProvisioned() {
      WorkflowStateMachine.this.markProvisioned();
    }
  }

  /** Starts the workflow from {@code recoveredState}, which is empty for a new run. */
  public void start(RecoveredDagState recoveredState) {
    lifecycle.restoreState(recoveredState);
    NodeExecution provisioner = findSingletonNode(DagNodeDefinition.NodeType.PROVISIONER);
    if (recoveredState.getAbort() != null && hasFinalNodeStarted()) {
      abort = recoveredState.getAbort();
    } else if (recoveredState.getAbort() != null) {
      abort(recoveredState.getAbort());
    } else if (provisioner == null || provisioner.state == NodeState.DONE) {
      markProvisioned();
    } else if (provisioner.state == NodeState.NOT_READY) {
      lifecycle.startAttempt(provisioner, false);
    }
    queuedNodes.getNodes().forEach(lifecycle::advanceIfJobsEnded);
  }

  /**
   * Records that the PROVISIONER node, if any, has completed provisioning, and starts the nodes
   * that are ready.
   */
  public void markProvisioned() {
    if (!isProvisioned && abort == null) {
      isProvisioned = true;
      for (NodeExecution node : stateTable.nodes) {
        if (node.state == NodeState.NOT_READY
            && node.pendingDependencyCount == 0
            && !node.hasType(DagNodeDefinition.NodeType.FINAL)) {
          lifecycle.startAttempt(node, false);
        }
      }
    }
  }

  /** Returns the cluster of the PROVISIONER node, while the other nodes are waiting for it. */
  public OptionalInt findPendingProvisionerCluster() {
    NodeExecution node = findSingletonNode(DagNodeDefinition.NodeType.PROVISIONER);
    return isProvisioned || node == null || node.state != NodeState.SUBMITTED
        ? OptionalInt.empty()
        : OptionalInt.of(node.cluster);
  }

  private @Nullable NodeExecution findSingletonNode(DagNodeDefinition.NodeType type) {
    DagNodeDefinition node = dag.findSingletonNode(type);
    return node == null ? null : stateTable.getExecution(node);
  }

  /**
   * Starts all work that can start now. Returns whether an immediate second call could start more.
   */
  public boolean advance() {
    lifecycle.timers.runDueTasks();
    boolean canStartNodes = !isHalted || hasFinalNodeStarted();
    boolean submitted = canStartNodes && lifecycle.submitNextBatch(throttles);
    if (canStartNodes) {
      scripts.startWaitingScripts(NodeScript.ScriptType.PRE, throttles);
    }
    scripts.startWaitingScripts(NodeScript.ScriptType.POST, throttles);
    scripts.startWaitingScripts(NodeScript.ScriptType.HOLD, throttles);
    return submitted || (exit == null && isQuiescent(canStartNodes) && startFinalNodeOrExit());
  }

  /** Handles an event from the node log. */
  public void handleEvent(JobEvent event) {
    lifecycle.handleEvent(event);
  }

  /** The clusters that should be in the queue. */
  public Set<Integer> getQueuedClusters() {
    return queuedNodes.getClusters();
  }

  /** Handles a cluster that left the queue without a terminal event in the node log. */
  public void handleLostCluster(int cluster) {
    queuedNodes
        .markClusterRemoved(
            cluster,
            "DAGMan lost track of node's cluster "
                + cluster
                + ", which left the queue with no terminal event")
        .ifPresent(lifecycle::advanceIfJobsEnded);
  }

  /** Restarts a failed node with its retry count reset. Returns whether the node was restarted. */
  public boolean retryNode(String name) {
    DagNodeDefinition definition = dag.findNode(name);
    if (definition == null
        || stateTable.getExecution(definition).state != NodeState.ERROR
        || abort != null
        || hasFinalNodeStarted()) {
      return false;
    }
    stateTable.getExecution(definition).retryCount = 0;
    lifecycle.startAttempt(stateTable.getExecution(definition), true);
    stateTable.recomputeFutileNodes();
    return true;
  }

  /** While it is halted no PRE script and no job starts, and it ends when nothing is running. */
  public void setHalted(boolean halted) {
    isHalted = halted;
  }

  public void setThrottles(DagThrottles newThrottles) {
    throttles = newThrottles;
  }

  /** Handles the removal of DAGMan's own job, which also aborts a FINAL node that has started. */
  public void handleRemoval() {
    if (getStatus() != DagStatus.RM) {
      abort(new Progress.WorkflowExit(2, DagStatus.RM.code, "the workflow was removed"));
    }
  }

  private void abort(Progress.WorkflowExit abortExit) {
    abort(abortExit, () -> {});
  }

  private void abort(Progress.WorkflowExit abortExit, Runnable beforeCancel) {
    abort = abortExit;
    // Record the abort first, so that recovery never finds the result of the causing node without
    // it.
    listener.onAborted(abortExit);
    beforeCancel.run();
    String cause = abortExit.cause();
    scripts.cancelAll();
    lifecycle.timers.clear();
    lifecycle.readyQueue.clear();
    queuedNodes.removeJobs(
        queuedNodes.getNodes().stream()
            .filter(node -> !node.hasType(DagNodeDefinition.NodeType.SERVICE))
            .toList(),
        "the DAG was stopped: " + cause);
    for (NodeExecution node : stateTable.nodes) {
      if (node.isActive() && node.state != NodeState.SUBMITTED) {
        node.failureDetail = cause;
        stateTable.setState(
            node,
            node.hasType(DagNodeDefinition.NodeType.FINAL) ? NodeState.ERROR : NodeState.NOT_READY);
      }
    }
  }

  private boolean hasFinalNodeStarted() {
    NodeExecution finalNode = findSingletonNode(DagNodeDefinition.NodeType.FINAL);
    return finalNode != null && finalNode.state != NodeState.NOT_READY;
  }

  /**
   * Whether no job, script or timer that the workflow waits for is pending. SERVICE nodes are
   * ignored.
   */
  private boolean isQuiescent(boolean canStartNodes) {
    DagStateCounts stateCounts = stateTable.stateCounts;
    if (abort != null && findSingletonNode(DagNodeDefinition.NodeType.FINAL) == null) {
      return true; // Jobs that are being removed can take long to leave.
    } else if (stateCounts.countNodes(NodeState.SUBMITTED)
                + stateCounts.countNodes(NodeState.POSTRUN)
            > 0
        || scripts.hasActiveScripts(NodeScript.ScriptType.HOLD)) {
      return false;
    } else if (!canStartNodes) {
      return scripts.countRunning(NodeScript.ScriptType.PRE) == 0;
    }
    return stateCounts.countNodes(NodeState.PRERUN) == 0
        && (stateCounts.countNodes(NodeState.READY) == 0
            || (lifecycle.readyQueue.peek() == null && lifecycle.timers.isEmpty()));
  }

  /** Starts the FINAL node and returns true, or else ends the workflow and returns false. */
  private boolean startFinalNodeOrExit() {
    DagStateCounts stateCounts = stateTable.stateCounts;
    NodeExecution finalNode = findSingletonNode(DagNodeDefinition.NodeType.FINAL);
    boolean isComplete =
        stateCounts.countNodes(NodeState.DONE)
            == stateCounts.getTotalNodeCount() - (finalNode == null ? 0 : 1);
    if (abort == null
        && !isComplete
        && !hasFinalNodeStarted()
        && (isHalted || stateCounts.countNodes(NodeState.READY) > 0)) {
      abort(
          isHalted
              ? new Progress.WorkflowExit(1, DagStatus.HALTED.code, "the workflow was halted")
              : new Progress.WorkflowExit(
                  1, DagStatus.ERROR.code, "nodes are ready, but their category's MAXJOBS is 0"));
    }
    if (finalNode != null && !hasFinalNodeStarted()) {
      lifecycle.startAttempt(finalNode, true);
      return true;
    }
    Progress.WorkflowExit result =
        abort != null
            ? abort
            : new Progress.WorkflowExit(getStatus() == DagStatus.OK ? 0 : 1, getStatus().code, "");
    if (finalNode != null && getStatus() != DagStatus.RM) {
      result =
          new Progress.WorkflowExit(
              finalNode.state == NodeState.DONE ? 0 : 1, result.status(), result.cause());
    }
    queuedNodes.removeJobs(
        queuedNodes.getNodes().stream()
            .filter(node -> node.hasType(DagNodeDefinition.NodeType.SERVICE))
            .toList(),
        "the DAG has ended");
    for (NodeExecution node : queuedNodes.getNodes()) {
      node.failureDetail =
          node.hasType(DagNodeDefinition.NodeType.SERVICE)
              ? ""
              : "its jobs were removed: " + result.cause();
      stateTable.setState(
          node,
          node.hasType(DagNodeDefinition.NodeType.SERVICE) ? NodeState.DONE : NodeState.ERROR);
    }
    scripts.cancelAll();
    exit = result;
    return false;
  }

  public DagStatus getStatus() {
    if (abort != null) {
      return DagStatus.of(abort.status());
    }
    return stateTable.stateCounts.countNodes(NodeState.ERROR) > 0
        ? DagStatus.NODE_FAILED
        : DagStatus.OK;
  }

  public Optional<Progress.WorkflowExit> getExit() {
    return Optional.ofNullable(exit);
  }

  /** Returns the time at which {@link #advance} next has work, if no event arrives first. */
  public long getNextTimerMillis() {
    return lifecycle.timers.getNextDueMillis();
  }

  public List<NodeExecution> getNodes() {
    return stateTable.nodes;
  }

  public DagStateCounts getStateCounts() {
    return stateTable.stateCounts;
  }

  public int countRunningScripts(NodeScript.ScriptType type) {
    return scripts.countRunning(type);
  }
}
