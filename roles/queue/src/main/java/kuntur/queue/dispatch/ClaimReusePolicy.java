package kuntur.queue.dispatch;

import java.util.Map;
import kuntur.classad.ClassAd;
import kuntur.classad.Evaluator;
import kuntur.classad.attributes.JobAttributes;
import kuntur.classad.attributes.MachineAttributes;
import kuntur.pool.GangAttributes;
import kuntur.pool.NameLists;
import kuntur.pool.slot.ConsumptionPolicy;

/** Decides whether a job may reuse a claim without a new match from the manager. */
final class ClaimReusePolicy {

  private ClaimReusePolicy() {}

  static boolean canReuseClaim(ClassAd job, ClassAd slot, String machine, Evaluator evaluator) {
    // Only the manager knows a concurrency limit's free capacity, or can allocate all slots of a
    // gang.
    return !job.has(JobAttributes.CONCURRENCY_LIMITS)
        && GangAttributes.getNodeCount(job) == 1
        && !NameLists.getNames(job, NameLists.FAILED_MACHINES).contains(machine)
        && (!slot.getBoolean(MachineAttributes.DYNAMIC_SLOT, false)
            || usesMostOfSlot(job, slot, evaluator))
        && evaluator.matches(job, slot);
  }

  /**
   * Returns whether the job would consume more than half of each of the slot's resources. Otherwise
   * the dynamic slot is released, so that other jobs can use the excess.
   */
  private static boolean usesMostOfSlot(ClassAd job, ClassAd slot, Evaluator evaluator) {
    Map<String, Long> amounts =
        ConsumptionPolicy.computeAmounts(job, slot, evaluator).orElse(Map.of());
    for (Map.Entry<String, Long> amount : amounts.entrySet()) {
      if (2 * amount.getValue() <= slot.getLong(amount.getKey(), 0)
          && slot.getLong(amount.getKey(), 0) > 0) {
        return false;
      }
    }
    return !amounts.isEmpty();
  }
}
