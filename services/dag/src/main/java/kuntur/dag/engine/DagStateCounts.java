package kuntur.dag.engine;

import java.util.Arrays;
import kuntur.dag.parser.DagNodeDefinition;
import kuntur.dag.progress.NodeState;

/** The number of nodes and jobs in each state. SERVICE nodes are excluded from the node counts. */
public final class DagStateCounts {
  private final int[] nodeCountsByState = new int[NodeState.values().length];
  private int submittedJobCount;
  private int idleJobCount;
  private int heldJobCount;
  private int runningJobCount;
  private int succeededJobCount;

  void adjustNodeCount(NodeExecution node, int sign) {
    nodeCountsByState[node.state.code] +=
        node.hasType(DagNodeDefinition.NodeType.SERVICE) ? 0 : sign;
  }

  void adjustJobCounts(NodeClusterState jobs, int sign) {
    submittedJobCount += sign * jobs.getJobCount();
    idleJobCount += sign * jobs.getIdleCount();
    heldJobCount += sign * jobs.countJobs(NodeClusterState.Phase.HELD);
    runningJobCount += sign * jobs.countJobs(NodeClusterState.Phase.RUNNING);
    succeededJobCount += sign * jobs.getSucceededCount();
  }

  public int countNodes(NodeState state) {
    return nodeCountsByState[state.code];
  }

  public int getTotalNodeCount() {
    return Arrays.stream(nodeCountsByState).sum();
  }

  public int getSubmittedJobCount() {
    return submittedJobCount;
  }

  public int getIdleJobCount() {
    return idleJobCount;
  }

  public int getHeldJobCount() {
    return heldJobCount;
  }

  public int getRunningJobCount() {
    return runningJobCount;
  }

  public int getSucceededJobCount() {
    return succeededJobCount;
  }
}
