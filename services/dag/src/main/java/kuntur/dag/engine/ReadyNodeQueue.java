package kuntur.dag.engine;

import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.PriorityQueue;
import kuntur.dag.parser.Dag;
import org.jspecify.annotations.Nullable;

/** The nodes that are ready to submit, in priority order, subject to each category's MAXJOBS. */
final class ReadyNodeQueue {
  private static final Comparator<NodeExecution> ORDER =
      Comparator.<NodeExecution, Boolean>comparing(node -> node.getDefinition().isOrdinary())
          .thenComparingLong(node -> -(long) node.getDefinition().getPriority())
          .thenComparingLong(node -> node.readySequence);

  /**
   * Holds the nodes of a category that is at its limit, so that they are not examined repeatedly.
   */
  private static final class CategoryState {
    final PriorityQueue<NodeExecution> blockedNodes = new PriorityQueue<>(ORDER);
    int activeCount;
  }

  private final Dag dag;
  private final PriorityQueue<NodeExecution> queue = new PriorityQueue<>(ORDER);
  private final Map<String, CategoryState> categories = new HashMap<>();
  private long lastSequence;

  ReadyNodeQueue(Dag dag) {
    this.dag = dag;
  }

  void add(NodeExecution node, boolean atFront) {
    node.readySequence = atFront ? - ++lastSequence : ++lastSequence;
    queue.add(node);
  }

  /** Returns the highest-priority node whose category is below its limit, or null. */
  @Nullable NodeExecution peek() {
    while (!queue.isEmpty() && isBlocked(queue.element())) {
      NodeExecution node = queue.remove();
      getCategoryState(node).blockedNodes.add(node);
    }
    return queue.peek();
  }

  private boolean isBlocked(NodeExecution node) {
    return getCategoryState(node).activeCount
        >= dag.getCategoryLimit(node.getDefinition().getCategory());
  }

  /** Removes the node that {@link #peek} returned, and counts it against its category's limit. */
  void removeHead() {
    acquireCategorySlot(queue.remove());
  }

  void acquireCategorySlot(NodeExecution node) {
    getCategoryState(node).activeCount++;
  }

  void releaseCategorySlot(NodeExecution node) {
    CategoryState category = getCategoryState(node);
    category.activeCount--;
    if (!category.blockedNodes.isEmpty()) {
      queue.add(category.blockedNodes.remove());
    }
  }

  void clear() {
    queue.clear();
    categories.values().forEach(category -> category.blockedNodes.clear());
  }

  private CategoryState getCategoryState(NodeExecution node) {
    return categories.computeIfAbsent(node.getDefinition().getCategory(), _ -> new CategoryState());
  }
}
