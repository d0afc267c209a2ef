package kuntur.match;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.MachineAttributes;
import org.jspecify.annotations.Nullable;

/**
 * A slot as its machine last reported it, and the matches on it that the machine has not yet
 * received.
 */
final class PoolSlot {
  final String name;
  final String machine;
  final List<SlotMatch> pendingMatches = new ArrayList<>(0);
  int row = -1;
  ClassAd reportedAd = ClassAd.EMPTY;
  Optional<ClassAd> job = Optional.empty();

  /** The reported ad, minus the resources that pending matches will consume. */
  ClassAd ad = ClassAd.EMPTY;

  /** The id of the slot's claim, or an empty string. */
  String claimId = "";

  double weight;

  /**
   * The submitter charged for the slot: the claimant or, during a preemption, the preempting
   * submitter.
   */
  @Nullable SubmitterState chargedSubmitter;

  /** The request that is expected to get the slot when its current job ends. */
  @Nullable ResourceRequest awaitedBy;

  /** The concurrency limit usage of its running job and its preempting job. */
  Map<String, Double> concurrencyLimits = Map.of();

  /**
   * Its contribution to the pool's weight. Zero for a dynamic slot, which is counted in its parent.
   */
  double totalWeight;

  ReservationManager.@Nullable Reservation reservation;

  boolean isRemoved;
  private boolean partitionable;
  private String parentName = "";

  PoolSlot(String name, String machine) {
    this.name = name;
    this.machine = machine;
  }

  void updateAd(ClassAd latestAd, Optional<ClassAd> runningJob) {
    reportedAd = latestAd;
    job = runningJob;
    claimId = latestAd.getString(MachineAttributes.CLAIM_NAME, "");
    partitionable = latestAd.getBoolean(MachineAttributes.PARTITIONABLE_SLOT, false);
    parentName = latestAd.getString(MachineAttributes.PARENT_SLOT_NAME, "");
  }

  boolean isPartitionable() {
    return partitionable;
  }

  /** Returns the partitionable parent's name, or an empty string unless this is a dynamic slot. */
  String getParentName() {
    return parentName;
  }

  boolean isFree() {
    String state = reportedAd.getString(MachineAttributes.STATE, "Unclaimed");
    return (state.equals("Unclaimed") || state.equals("Owner") || state.equals("Backfill"))
        && (isPartitionable()
            ? ad.getLong(MachineAttributes.CPUS, 0) > 0
            : pendingMatches.isEmpty());
  }

  /** The id of the claim that waits for this slot, or the empty string. */
  String getPreemptingClaim() {
    return reportedAd.getString(MachineAttributes.PREEMPTING_CLAIM_NAME, "");
  }

  /**
   * Returns whether a job with a higher machine rank may preempt the slot's job, or replace its
   * preempting job.
   */
  boolean isPreemptibleByRank() {
    return isPreemptible() || (pendingMatches.isEmpty() && !getPreemptingClaim().isEmpty());
  }

  /**
   * Returns whether the slot is claimed and has no preempting match yet. Each claim has at most
   * one.
   */
  boolean isPreemptible() {
    return !claimId.isEmpty()
        && pendingMatches.isEmpty()
        && !reportedAd.has(MachineAttributes.PREEMPTING_CLAIM_NAME)
        && reportedAd.getString(MachineAttributes.STATE, "").equals("Claimed");
  }
}
