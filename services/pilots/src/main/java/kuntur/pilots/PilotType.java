package kuntur.pilots;

import java.util.List;
import kuntur.classad.ClassAd;
import kuntur.classad.Evaluator;
import kuntur.pool.GangAttributes;
import kuntur.pool.slot.ConsumptionPolicy;

/**
 * A configured type of pilot machine: one entry of {@code PILOT_KINDS}.
 *
 * @param configuration the configuration text that each of its pilots reads
 * @param slots the slots that one pilot is expected to advertise
 */
public record PilotType(
    String name,
    PilotProviderSettings provider,
    PilotResources resources,
    int maxPilots,
    PilotLifetimePolicy.PilotLifetimeLimits lifetimeLimits,
    String configuration,
    List<ClassAd> slots) {
  /**
   * The resources that a pilot offers to jobs.
   *
   * @param diskMib 0 to use all free disk space
   */
  public record PilotResources(long cpus, long memoryMib, long diskMib, long gpus) {
    private static final long OVERHEAD_MEMORY_MIB = 256;

    /**
     * Returns the memory to request from the backend, including that of the pilot's own process.
     */
    public long getTotalMemoryMib() {
      return memoryMib + OVERHEAD_MEMORY_MIB;
    }
  }

  /**
   * Returns a placeholder for a type that is no longer configured, used until its last pilots exit.
   */
  PilotType toRetiredType(String formerName) {
    return new PilotType(
        formerName, provider, resources, 0, lifetimeLimits, configuration, List.of());
  }

  /** Returns whether {@code maxPilots} pilots could run all nodes of {@code job}. */
  boolean canRunJob(ClassAd job, Evaluator evaluator) {
    long capacityPerPilot =
        slots.stream()
            .filter(slot -> evaluator.matches(job, slot))
            .mapToLong(slot -> ConsumptionPolicy.computeCapacity(job, slot, evaluator))
            .sum();
    return capacityPerPilot * maxPilots >= GangAttributes.getNodeCount(job);
  }
}
