package kuntur.pilots;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import kuntur.classad.ClassAd;
import kuntur.classad.Evaluator;
import kuntur.classad.attributes.MachineAttributes;
import kuntur.pool.GangAttributes;
import kuntur.pool.messaging.ManagerMessage;
import kuntur.pool.slot.ConsumptionPolicy;

/** Bin-packs idle jobs into one pilot after another. */
final class JobBinPacker {
  private static final class PendingJobs {
    final ClassAd job;
    long remainingNodes;

    PendingJobs(ManagerMessage.Request request) {
      job = request.job();
      remainingNodes = (long) request.count() * GangAttributes.getNodeCount(job);
    }
  }

  private final Evaluator evaluator;
  private final List<PendingJobs> pendingJobs;
  private final Map<String, List<PendingJobs>> matchingJobsByType = new HashMap<>();

  JobBinPacker(List<ManagerMessage.Request> requests, Evaluator evaluator) {
    this.evaluator = evaluator;
    pendingJobs = requests.stream().map(PendingJobs::new).toList();
  }

  /** Fills one pilot of {@code type} with unassigned jobs, and returns whether it received any. */
  boolean fillPilot(PilotType type) {
    List<PendingJobs> matchingJobs =
        matchingJobsByType.computeIfAbsent(
            type.name(),
            _ ->
                new ArrayList<>(
                    pendingJobs.stream()
                        .filter(jobs -> type.canRunJob(jobs.job, evaluator))
                        .toList()));
    boolean isUsed = false;
    for (ClassAd slot : type.slots()) {
      matchingJobs.removeIf(jobs -> jobs.remainingNodes == 0);
      isUsed |= fillSlot(slot, matchingJobs);
    }
    return isUsed;
  }

  private boolean fillSlot(ClassAd slot, List<PendingJobs> matchingJobs) {
    ClassAd remainder = slot;
    boolean isUsed = false;
    for (PendingJobs jobs : matchingJobs) {
      while (jobs.remainingNodes > 0 && evaluator.matches(jobs.job, remainder)) {
        Optional<Map<String, Long>> amounts =
            ConsumptionPolicy.computeAmounts(jobs.job, remainder, evaluator);
        if (amounts.isEmpty()) {
          break;
        }
        jobs.remainingNodes--;
        isUsed = true;
        remainder =
            ConsumptionPolicy.subtractResources(remainder, jobs.job, amounts.get(), evaluator);
        if (!slot.getBoolean(MachineAttributes.PARTITIONABLE_SLOT, false)
            || remainder.getLong(MachineAttributes.CPUS, 0) == 0) {
          return true;
        }
      }
    }
    return isUsed;
  }
}
