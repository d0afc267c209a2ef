package kuntur.dag.engine;

import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import kuntur.dag.parser.Dag;
import kuntur.dag.parser.DagDependency;
import kuntur.dag.parser.DagNodeDefinition;
import kuntur.dag.progress.NodeState;

/**
 * Tracks every node's state, and derives from the dependencies which nodes are ready and which are
 * futile.
 */
final class NodeStateTable {
  final List<NodeExecution> nodes;
  final DagStateCounts stateCounts = new DagStateCounts();
  private final WorkflowListener listener;
  private final int[] pendingParentCounts;
  private final BitSet failedDependencies = new BitSet();

  NodeStateTable(Dag dag, WorkflowListener listener) {
    this.listener = listener;
    nodes = dag.getNodes().stream().map(NodeExecution::new).toList();
    nodes.forEach(node -> stateCounts.adjustNodeCount(node, 1));
    pendingParentCounts =
        dag.getDependencies().stream()
            .mapToInt(dependency -> dependency.parents().size())
            .toArray();
  }

  NodeExecution getExecution(DagNodeDefinition node) {
    return nodes.get(node.getIndex());
  }

  void setState(NodeExecution node, NodeState state) {
    stateCounts.adjustNodeCount(node, -1);
    node.state = state;
    stateCounts.adjustNodeCount(node, 1);
    listener.onNodeStateChanged(node);
  }

  /**
   * Marks {@code node} done, and passes each child with no other unfinished parent to {@code
   * onChildReady}.
   */
  void markSucceeded(NodeExecution node, Consumer<NodeExecution> onChildReady) {
    node.failureDetail = "";
    setState(node, NodeState.DONE);
    for (DagDependency dependency : node.getDefinition().getChildDependencies()) {
      if (--pendingParentCounts[dependency.index()] == 0) {
        for (DagNodeDefinition child : dependency.children()) {
          if (--getExecution(child).pendingDependencyCount == 0
              && getExecution(child).state == NodeState.NOT_READY) {
            onChildReady.accept(getExecution(child));
          }
        }
      }
    }
  }

  void markFailed(NodeExecution node) {
    setState(node, NodeState.ERROR);
    markDescendantsFutile(node);
  }

  /** Each dependency is traversed once, however many of its parents fail. */
  private void markDescendantsFutile(NodeExecution failedNode) {
    Deque<DagNodeDefinition> nodesToVisit = new ArrayDeque<>(List.of(failedNode.getDefinition()));
    while (!nodesToVisit.isEmpty()) {
      for (DagDependency dependency : nodesToVisit.remove().getChildDependencies()) {
        if (!failedDependencies.get(dependency.index())) {
          failedDependencies.set(dependency.index());
          for (DagNodeDefinition child : dependency.children()) {
            if (getExecution(child).state == NodeState.NOT_READY) {
              setState(getExecution(child), NodeState.FUTILE);
              nodesToVisit.add(child);
            }
          }
        }
      }
    }
  }

  /** Recomputes which nodes are futile, after a failed node has been restarted. */
  void recomputeFutileNodes() {
    failedDependencies.clear();
    nodes.stream()
        .filter(node -> node.state == NodeState.FUTILE)
        .forEach(node -> setState(node, NodeState.NOT_READY));
    nodes.stream()
        .filter(node -> node.state == NodeState.ERROR)
        .forEach(this::markDescendantsFutile);
  }
}
