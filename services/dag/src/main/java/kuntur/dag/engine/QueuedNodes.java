package kuntur.dag.engine;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import kuntur.pool.log.JobEvent;
import org.jspecify.annotations.Nullable;

/** The nodes that have jobs in the queue. */
final class QueuedNodes {
  private final WorkflowSettings settings;
  private final WorkflowEffects effects;
  private final WorkflowListener listener;
  private final DagStateCounts stateCounts;
  private final Map<Integer, NodeExecution> nodesByCluster = new LinkedHashMap<>();

  QueuedNodes(
      WorkflowSettings settings,
      WorkflowEffects effects,
      WorkflowListener listener,
      DagStateCounts stateCounts) {
    this.settings = settings;
    this.effects = effects;
    this.listener = listener;
    this.stateCounts = stateCounts;
  }

  void addNode(NodeExecution node, NodeClusterState clusterState) {
    node.clusterState = clusterState;
    node.cluster = clusterState.cluster;
    nodesByCluster.put(clusterState.cluster, node);
  }

  List<NodeExecution> getNodes() {
    return List.copyOf(nodesByCluster.values());
  }

  Set<Integer> getClusters() {
    return Set.copyOf(nodesByCluster.keySet());
  }

  /** Returns the node whose jobs the event has changed, if any. */
  @Nullable NodeExecution applyEvent(JobEvent event) {
    NodeExecution node = nodesByCluster.get(event.job().cluster());
    if (node == null) {
      return null;
    }
    NodeClusterState clusterState = requireNonNull(node.clusterState);
    stateCounts.adjustJobCounts(clusterState, -1);
    boolean hasChanged = clusterState.applyEvent(event);
    stateCounts.adjustJobCounts(clusterState, 1);
    listener.onJobEvent(node, event);
    return hasChanged ? node : null;
  }

  Optional<NodeExecution> markClusterRemoved(int cluster, String cause) {
    NodeExecution node = nodesByCluster.get(cluster);
    if (node != null) {
      NodeClusterState clusterState = requireNonNull(node.clusterState);
      stateCounts.adjustJobCounts(clusterState, -1);
      clusterState.markRemainingJobsRemoved(cause);
      stateCounts.adjustJobCounts(clusterState, 1);
    }
    return Optional.ofNullable(node);
  }

  /**
   * Returns whether all of a node's jobs have ended. If so, copies their result to {@code node} and
   * stops tracking it.
   */
  boolean completeIfJobsEnded(NodeExecution node) {
    NodeClusterState clusterState = node.clusterState;
    if (clusterState == null || !nodesByCluster.containsKey(clusterState.cluster)) {
      return false;
    }
    boolean hasFailed = clusterState.failureCount > settings.jobFailureTolerance();
    if (hasFailed) {
      removeJobs(List.of(node), "DAG node " + node.getName() + " has failed");
    } else if (settings.maxJobHolds() > 0 && clusterState.holdCount >= settings.maxJobHolds()) {
      removeJobs(
          List.of(node),
          "DAG node "
              + node.getName()
              + " was held "
              + clusterState.holdCount
              + " times, which is DAGMAN_MAX_JOB_HOLDS");
    }
    // Jobs that are removed before they are materialized produce no event.
    boolean onlyUnmaterializedRemain =
        clusterState.getQueuedCount() > 0
            && clusterState.getQueuedCount()
                == clusterState.countJobs(NodeClusterState.Phase.NO_EVENTS);
    if (onlyUnmaterializedRemain && clusterState.isBeingRemoved) {
      markClusterRemoved(clusterState.cluster, "its jobs were removed");
      hasFailed = true;
    }
    if (clusterState.getQueuedCount() > 0) {
      return false;
    }
    nodesByCluster.remove(clusterState.cluster);
    node.exitCode = hasFailed ? clusterState.firstFailureCode : 0;
    node.failureDetail = hasFailed ? clusterState.firstFailureCause : "";
    return true;
  }

  void removeJobs(List<NodeExecution> nodes, String reason) {
    List<Integer> clusters = new ArrayList<>();
    for (NodeExecution node : nodes) {
      NodeClusterState clusterState = node.clusterState;
      if (clusterState != null
          && !clusterState.isBeingRemoved
          && clusterState.getQueuedCount() > 0) {
        clusterState.isBeingRemoved = true;
        clusters.add(clusterState.cluster);
      }
    }
    if (!clusters.isEmpty()) {
      effects.removeClusters(clusters, reason);
    }
  }
}
