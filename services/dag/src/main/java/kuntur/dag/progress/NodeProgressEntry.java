package kuntur.dag.progress;

/**
 * The latest recorded state of a node.
 *
 * @param retryCount 0 on its first attempt
 * @param cluster the cluster id of its most recent jobs, or 0
 * @param detail why it failed, if it did
 */
public record NodeProgressEntry(NodeState state, int retryCount, int cluster, String detail) {
  public static final NodeProgressEntry NONE = new NodeProgressEntry(NodeState.NOT_READY, 0, 0, "");
}
