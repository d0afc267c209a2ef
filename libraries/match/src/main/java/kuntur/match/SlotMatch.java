package kuntur.match;

import java.util.List;
import java.util.Map;

/**
 * A tentative match of one job to a slot. It is accounted as successful until {@link
 * Matchmaker#completeMatch} receives its outcome.
 */
public final class SlotMatch {
  final ResourceRequest request;
  final PoolSlot slot;
  final List<PoolSlot> victims;
  final Map<String, Long> consumedResources;
  final double weight;
  final Map<String, Double> concurrencyLimits;
  boolean isSingleJobClaim;
  private final int nodeIndex;
  private final List<String> victimClaimIds;

  SlotMatch(
      ResourceRequest request,
      int nodeIndex,
      PoolSlot slot,
      List<PoolSlot> victims,
      Map<String, Long> consumedResources,
      double weight,
      Map<String, Double> concurrencyLimits) {
    this.nodeIndex = nodeIndex;
    this.concurrencyLimits = concurrencyLimits;
    this.request = request;
    this.slot = slot;
    this.victims = victims;
    this.consumedResources = consumedResources;
    this.weight = weight;
    victimClaimIds = victims.stream().map(victim -> victim.claimId).toList();
  }

  public String getQueueName() {
    return request.queue;
  }

  public String getSubmitterName() {
    return request.submitter.name;
  }

  public long getAutoclusterId() {
    return request.autoclusterId;
  }

  /** Returns the index of the gang node. A gang's matches are consecutive, starting at node 0. */
  public int getNodeIndex() {
    return nodeIndex;
  }

  /** Returns the amount used of each concurrency limit. */
  public Map<String, Double> getConcurrencyLimits() {
    return concurrencyLimits;
  }

  /** Returns whether the claim must be released after one job. */
  public boolean isSingleJobClaim() {
    return isSingleJobClaim || !concurrencyLimits.isEmpty() || request.nodeCount > 1;
  }

  public String getMachineName() {
    return slot.machine;
  }

  public String getSlotName() {
    return slot.name;
  }

  /** Returns the ids of the claims that must end first. */
  public List<String> getVictimClaimIds() {
    return victimClaimIds;
  }
}
