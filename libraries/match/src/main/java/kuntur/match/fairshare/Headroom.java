package kuntur.match.fairshare;

import java.util.HashMap;
import java.util.Map;

/**
 * How many more jobs the concurrency limits, ceilings and quotas allow in a pool of unlimited size.
 * Allocations are recorded only in this object.
 */
public final class Headroom {
  private final ConcurrencyLimitTracker limits;

  /**
   * The unallocated amount, by {@link SubmitterShare}, {@link AccountingGroupNode} or name of a
   * concurrency limit.
   */
  private final Map<Object, Double> remaining = new HashMap<>();

  public Headroom(ConcurrencyLimitTracker limits) {
    this.limits = limits;
  }

  /**
   * Allocates up to {@code jobCount} jobs, and returns how many it allocated.
   *
   * @param slotWeight what each job is charged to {@code share} and its groups
   * @param limitWeights what each job uses of each concurrency limit
   */
  public int allocateJobs(
      SubmitterShare share, double slotWeight, Map<String, Double> limitWeights, int jobCount) {
    Map<Object, Double> costs = new HashMap<>(limitWeights);
    limitWeights.keySet().forEach(name -> remaining.putIfAbsent(name, limits.getHeadroom(name)));
    costs.put(share, slotWeight);
    remaining.putIfAbsent(share, share.entitlement.ceiling() - share.usage);
    for (AccountingGroupNode group = share.group; group != null; group = group.parent) {
      costs.put(group, slotWeight);
      remaining.putIfAbsent(group, group.computeHeadroom(group.maximumQuota));
    }
    int allocatedCount =
        costs.entrySet().stream()
            .filter(cost -> cost.getValue() > 0)
            .mapToInt(cost ->
                (int) Math.max(0, remaining.getOrDefault(cost.getKey(), 0.0) / cost.getValue()))
            .reduce(jobCount, Math::min);
    costs.forEach((key, cost) -> remaining.merge(key, -cost * allocatedCount, Double::sum));
    return allocatedCount;
  }
}
