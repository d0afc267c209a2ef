package kuntur.match;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import kuntur.classad.ClassAd;
import kuntur.classad.Evaluator;
import kuntur.classad.attributes.MachineAttributes;
import kuntur.match.fairshare.Headroom;
import kuntur.match.fairshare.SubmitterShare;
import kuntur.pool.ConcurrencyLimits;
import kuntur.pool.GangAttributes;
import kuntur.pool.messaging.ManagerMessage;
import kuntur.pool.slot.ConsumptionPolicy;

/** The unmatched jobs that lack only a machine. Pilots are requested for these. */
final class UnmetDemand {
  private final MatchmakerState state;
  private final Evaluator evaluator;

  /** The slots that pilots would have, by {@code PilotKind} and {@code SlotID}. */
  private final Map<ClassAd, ClassAd> expectedSlots = new HashMap<>();

  UnmetDemand(MatchmakerState state, Evaluator evaluator) {
    this.state = state;
    this.evaluator = evaluator;
  }

  void addExpectedSlot(ClassAd slot) {
    expectedSlots.put(
        slot.project(List.of(MachineAttributes.PILOT_KIND, MachineAttributes.SLOT_ID)), slot);
  }

  /**
   * Returns as many jobs of each autocluster as the concurrency limits, ceilings and quotas allow
   * together.
   */
  List<ManagerMessage.Request> listRequests() {
    Headroom headroom = new Headroom(state.limits);
    List<ManagerMessage.Request> requests = new ArrayList<>();
    for (ResourceRequest request :
        state.streamRequests().filter(request -> request.idleCount > 0).toList()) {
      Map<String, Double> limitWeights = new HashMap<>();
      ConcurrencyLimits.addWeights(
          limitWeights, ConcurrencyLimits.of(request.job, null, evaluator), request.nodeCount);
      int jobCount =
          headroom.allocateJobs(
              request.submitter.share,
              estimateSlotWeight(request.job),
              limitWeights,
              request.idleCount);
      if (jobCount > 0) {
        requests.add(new ManagerMessage.Request(request.autoclusterId, request.job, jobCount, 0));
      }
    }
    return requests;
  }

  /** Describes the limit that would block {@code job} in a pool of any size. */
  Optional<String> describeLimit(String submitter, ClassAd job) {
    SubmitterShare share = state.getOrCreateSubmitter(submitter).share;
    double slotWeight = estimateSlotWeight(job);
    boolean isShareExhausted =
        new Headroom(state.limits).allocateJobs(share, slotWeight, Map.of(), 1) == 0;
    return MatchBlockers.findBlockingLimit(state, job, evaluator)
        .or(() -> isShareExhausted ? share.describeExceededQuota(slotWeight) : Optional.empty());
  }

  /**
   * Returns the minimum slot weight that all nodes of {@code job} would be charged on a pilot, or 0
   * if the job fits no pilot.
   */
  private double estimateSlotWeight(ClassAd job) {
    return GangAttributes.getNodeCount(job)
        * expectedSlots.values().stream()
            .flatMap(slot ->
                ConsumptionPolicy.computeAmounts(job, slot, evaluator).stream()
                    .map(amounts ->
                        state.computeWeight(
                            slot,
                            slot.getBoolean(MachineAttributes.PARTITIONABLE_SLOT, false)
                                ? amounts
                                : Map.of(),
                            job)))
            .min(Double::compare)
            .orElse(0.0);
  }
}
