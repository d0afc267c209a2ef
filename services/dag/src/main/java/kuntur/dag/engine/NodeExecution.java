package kuntur.dag.engine;

import kuntur.classad.ClassAd;
import kuntur.classad.attributes.EventAttributes;
import kuntur.dag.parser.DagNodeDefinition;
import kuntur.dag.progress.NodeProgressEntry;
import kuntur.dag.progress.NodeState;
import kuntur.os.ProcessExit;
import kuntur.pool.JobId;
import kuntur.pool.log.JobEvent;
import org.jspecify.annotations.Nullable;

/** The runtime state of one node. */
public final class NodeExecution {
  /** Values of {@code $RETURN} for a node whose jobs produced no exit code. */
  static final int SUBMIT_FAILED_CODE = -1001;

  static final int REMOVED_CODE = -1002;
  static final int SKIPPED_CODE = -1004;

  /** The PRE script exit code of a node that has no PRE script. */
  static final int NO_SCRIPT_CODE = -1;

  private final DagNodeDefinition definition;
  NodeState state = NodeState.NOT_READY;

  /** The number of its dependencies that have an unfinished parent. */
  int pendingDependencyCount;

  /** Orders ready nodes of equal priority. */
  long readySequence;

  int retryCount;
  int cluster;
  int submitFailureCount;
  int preScriptExitCode = NO_SCRIPT_CODE;
  int exitCode;
  String failureDetail = "";

  /** The jobs of the current attempt, until the attempt ends. */
  @Nullable NodeClusterState clusterState;

  NodeExecution(DagNodeDefinition definition) {
    this.definition = definition;
    pendingDependencyCount = definition.getParentDependencies().size();
  }

  public DagNodeDefinition getDefinition() {
    return definition;
  }

  public String getName() {
    return definition.getName();
  }

  public NodeState getState() {
    return state;
  }

  public int getRetryCount() {
    return retryCount;
  }

  /** Returns the cluster id of its most recent jobs, or 0 if it has had none. */
  public int getCluster() {
    return cluster;
  }

  /**
   * Returns the result of the last script or jobs that ran: 0, an exit code, or a negated signal
   * number.
   */
  public int getExitCode() {
    return exitCode;
  }

  /** Returns why the node, or its last attempt, failed. */
  public String getFailureDetail() {
    return failureDetail;
  }

  public int getQueuedJobCount() {
    return clusterState == null ? 0 : clusterState.getQueuedCount();
  }

  public boolean isRunning() {
    return clusterState != null && clusterState.countJobs(NodeClusterState.Phase.RUNNING) > 0;
  }

  public int getHeldJobCount() {
    return clusterState == null ? 0 : clusterState.countJobs(NodeClusterState.Phase.HELD);
  }

  /** Returns the id of the last proc in the current cluster. */
  public JobId getLastJobId() {
    return definition.isNoop()
        ? new JobId(0, definition.getIndex())
        : clusterState == null
            ? new JobId(-1, -1)
            : new JobId(cluster, clusterState.getJobCount() - 1);
  }

  public NodeProgressEntry toProgressEntry() {
    return new NodeProgressEntry(state, retryCount, cluster, failureDetail);
  }

  boolean hasType(DagNodeDefinition.NodeType type) {
    return definition.getType() == type;
  }

  boolean isActive() {
    return state != NodeState.NOT_READY && state.compareTo(NodeState.DONE) < 0;
  }

  /** Returns text such as "exited with code 2". */
  public static String describeExitCode(int exitCode) {
    return new ProcessExit(exitCode < 0, Math.abs(exitCode), 0, 0).describe();
  }

  /** Returns the exit code in {@code terminatedEvent}, or the negated signal number. */
  public static int getExitCodeFromEvent(JobEvent terminatedEvent) {
    ClassAd details = terminatedEvent.details();
    return (int)
        (details.getBoolean(EventAttributes.TERMINATED_NORMALLY, true)
            ? details.getLong(EventAttributes.RETURN_VALUE, 0)
            : -details.getLong(EventAttributes.TERMINATED_BY_SIGNAL, 1));
  }
}
