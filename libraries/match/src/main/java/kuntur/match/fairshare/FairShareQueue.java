package kuntur.match.fairshare;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.Map;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/** A priority queue of submitters in fair-share order, each with an associated item. */
public final class FairShareQueue<T> {
  private record FairShareQueueEntry<T>(double normalizedUsage, String name, T item) {}

  private final AccountingGroupNode root;
  private final boolean includeExpected;
  private final Map<AccountingGroupNode, PriorityQueue<FairShareQueueEntry<T>>> byLeaf =
      new HashMap<>();

  FairShareQueue(AccountingGroupNode root, boolean includeExpected) {
    this.root = root;
    this.includeExpected = includeExpected;
  }

  public void add(SubmitterShare share, T item) {
    byLeaf
        .computeIfAbsent(share.group, _ -> new PriorityQueue<>(FairShareQueue::compareEntries))
        .add(
            new FairShareQueueEntry<>(
                share.getNormalizedUsage(1, includeExpected), share.name, item));
  }

  private static int compareEntries(FairShareQueueEntry<?> a, FairShareQueueEntry<?> b) {
    return a.normalizedUsage != b.normalizedUsage
        ? Double.compare(a.normalizedUsage, b.normalizedUsage)
        : a.name.compareTo(b.name);
  }

  /** Removes and returns the next item, or null if the queue is empty. */
  public @Nullable T poll() {
    AccountingGroupNode leaf = findLeastUsedLeaf(root);
    return leaf == null ? null : requireNonNull(byLeaf.get(leaf)).remove().item();
  }

  private @Nullable AccountingGroupNode findLeastUsedLeaf(AccountingGroupNode group) {
    if (group.children.isEmpty()) {
      PriorityQueue<FairShareQueueEntry<T>> entries = byLeaf.get(group);
      return entries == null || entries.isEmpty() ? null : group;
    }
    AccountingGroupNode best = null;
    double minUsage = Double.POSITIVE_INFINITY;
    for (AccountingGroupNode child : group.children) {
      AccountingGroupNode leaf =
          child.getNormalizedUsage(1, includeExpected) < minUsage ? findLeastUsedLeaf(child) : null;
      if (leaf != null) {
        best = leaf;
        minUsage = child.getNormalizedUsage(1, includeExpected);
      }
    }
    return best;
  }
}
