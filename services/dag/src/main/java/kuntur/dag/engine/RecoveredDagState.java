package kuntur.dag.engine;

import static java.util.Objects.requireNonNull;

import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import kuntur.classad.attributes.EventAttributes;
import kuntur.dag.parser.DagNodeDefinition;
import kuntur.dag.progress.NodeProgressEntry;
import kuntur.dag.progress.NodeState;
import kuntur.dag.progress.Progress;
import kuntur.pool.log.EventType;
import kuntur.pool.log.JobEvent;
import org.jspecify.annotations.Nullable;

/**
 * The state that a previous DAGMan run of the same workflow recorded: the nodes' progress entries
 * and their jobs' events. Events take precedence, since a crash may occur after a job is queued and
 * before its entry is written.
 */
public final class RecoveredDagState {
  /** The prefix of the {@code LogNotes} of a node's submit events. */
  public static final String LOG_NOTE_PREFIX = "DAG Node: ";

  private final Map<String, NodeProgressEntry> progressEntries;
  private final Progress.@Nullable WorkflowExit abort;
  private final boolean isSameJob;
  private final Map<String, NodeClusterState> latestClusterByNode = new HashMap<>();
  private final Map<Integer, NodeClusterState> clustersById = new HashMap<>();

  /**
   * If {@code isSameJob} is false, the DAG was resubmitted, and nodes that failed or were removed
   * run again.
   */
  public RecoveredDagState(
      Map<String, NodeProgressEntry> progressEntries,
      Optional<Progress.WorkflowExit> abort,
      boolean isSameJob) {
    this.progressEntries = progressEntries;
    this.abort = isSameJob ? abort.orElse(null) : null;
    this.isSameJob = isSameJob;
  }

  public static RecoveredDagState empty() {
    return new RecoveredDagState(Map.of(), Optional.empty(), true);
  }

  public void applyEvent(JobEvent event) {
    int cluster = event.job().cluster();
    String note = event.details().getString(EventAttributes.LOG_NOTES, "");
    if (event.type() == EventType.SUBMIT
        && note.startsWith(LOG_NOTE_PREFIX)
        && cluster > 0
        && !hasCluster(cluster)) {
      String name = note.substring(LOG_NOTE_PREFIX.length());
      clustersById.put(cluster, new NodeClusterState(cluster, 0));
      // A node's cluster ids increase, and each cluster ends before the next is submitted.
      latestClusterByNode.put(name, requireNonNull(clustersById.get(cluster)));
    }
    NodeClusterState clusterState = clustersById.get(cluster);
    if (clusterState != null) {
      clusterState.applyEvent(event);
    }
  }

  public boolean hasCluster(int cluster) {
    return clustersById.containsKey(cluster);
  }

  /** Records the job count of {@code cluster}, some of whose jobs may have no event yet. */
  public void ensureJobCount(int cluster, int jobCount) {
    NodeClusterState clusterState = clustersById.get(cluster);
    if (clusterState != null) {
      clusterState.ensureJobCount(jobCount);
    }
  }

  Progress.@Nullable WorkflowExit getAbort() {
    return abort;
  }

  Collection<NodeClusterState> getAllClusters() {
    return clustersById.values();
  }

  NodeProgressEntry getProgressEntry(NodeExecution node) {
    NodeProgressEntry entry = progressEntries.getOrDefault(node.getName(), NodeProgressEntry.NONE);
    boolean shouldReset =
        !isSameJob
            && (entry.state() == NodeState.ERROR
                || (node.hasType(DagNodeDefinition.NodeType.FINAL)
                    && entry.state() == NodeState.DONE));
    return shouldReset ? new NodeProgressEntry(NodeState.NOT_READY, 0, entry.cluster(), "") : entry;
  }

  /** Returns the cluster of the node's current attempt, or null if that attempt submitted none. */
  @Nullable NodeClusterState findCurrentCluster(NodeExecution node) {
    NodeClusterState clusterState = latestClusterByNode.get(node.getName());
    NodeProgressEntry entry = getProgressEntry(node);
    if (clusterState == null
        || (!isSameJob && clusterState.removalCount > 0 && clusterState.getQueuedCount() == 0)) {
      return null;
    }
    boolean wasCurrentAttempt =
        entry.state() == NodeState.SUBMITTED || entry.state() == NodeState.POSTRUN;
    return clusterState.cluster != entry.cluster() || wasCurrentAttempt ? clusterState : null;
  }
}
