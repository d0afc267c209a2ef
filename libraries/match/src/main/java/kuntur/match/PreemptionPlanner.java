package kuntur.match;

import static java.util.Objects.requireNonNull;

import java.time.InstantSource;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import kuntur.classad.ClassAd;
import kuntur.classad.Evaluator;
import kuntur.classad.Expr;
import kuntur.classad.Literal;
import kuntur.classad.attributes.JobAttributes;
import kuntur.classad.attributes.MachineAttributes;
import kuntur.match.fairshare.SubmitterShare;
import kuntur.pool.HoldOrEvictReason;
import kuntur.pool.slot.ConsumptionPolicy;
import kuntur.pool.slot.PreemptingJobAttributes;
import kuntur.pool.slot.RetirementTime;

/** Decides whether a job may take a claimed slot, and selects the claims to preempt. */
final class PreemptionPlanner {
  private static final Expr HAS_HIGHER_RANK =
      Expr.parse("(real(MY.Rank) ?: 0) > (MY.PreemptingRank ?: MY.CurrentRank)");

  private static final long COOLDOWN_SECONDS = 600;

  final PreemptionRules rules;

  private final MatchmakerState state;
  private final MatchPolicy policy;
  private final Evaluator evaluator;
  private final InstantSource clock;

  PreemptionPlanner(
      MatchmakerState state, MatchPolicy policy, Evaluator evaluator, InstantSource clock) {
    this.state = state;
    this.policy = policy;
    this.evaluator = evaluator;
    this.clock = clock;
    rules = new PreemptionRules(state, policy, evaluator);
  }

  /**
   * Returns the constraints on a slot that the index can evaluate in advance for {@code strategy}.
   */
  static List<Expr> getSlotConstraints(ResourceRequest.PlacementStrategy strategy) {
    return strategy == ResourceRequest.PlacementStrategy.RANK_PREEMPTION
        ? List.of(HAS_HIGHER_RANK)
        : List.of();
  }

  /**
   * Returns the claimed slots that must be vacated for {@code request} to get {@code slot}, or an
   * empty list if it may not have the slot.
   */
  List<PoolSlot> selectVictims(
      ResourceRequest request, PoolSlot slot, ResourceRequest.PlacementStrategy strategy) {
    if (!mayPreempt(request, slot, strategy, 0)) {
      return List.of();
    }
    PoolSlot parent = state.findSlot(slot.getParentName());
    List<PoolSlot> victims = new ArrayList<>(List.of(slot));
    ClassAd available = parent == null ? slot.ad : mergeResources(victims, parent);
    double victimWeight = slot.weight;
    boolean mayPreemptSiblings =
        parent != null
            && policy.allowsPslotPreemption()
            && strategy != ResourceRequest.PlacementStrategy.AFTER_CURRENT_JOB;
    Iterator<PoolSlot> siblings =
        (mayPreemptSiblings ? state.getMachineSlots(slot.machine) : Set.<PoolSlot>of()).iterator();
    while (parent != null
        && ConsumptionPolicy.computeAmounts(request.job, available, evaluator).isEmpty()
        && siblings.hasNext()) {
      PoolSlot sibling = siblings.next();
      if (!sibling.equals(slot)
          && sibling.getParentName().equals(parent.name)
          && state.getCandidateRows(strategy).get(sibling.row)
          && ConsumptionPolicy.providesMissingResource(
              sibling.ad, request.job, available, evaluator)
          && mayPreempt(request, sibling, strategy, victimWeight)) {
        victims.add(sibling);
        victimWeight += sibling.weight;
        available = mergeResources(victims, parent);
      }
    }
    if (victims.size() > 1
        && fitsAfterFreeing(request, requireNonNull(parent), victims.subList(1, victims.size()))) {
      // The siblings suffice, so preempting this slot is unnecessary. The search reaches the
      // siblings as candidates of their own.
      return List.of();
    }
    boolean fits =
        (parent == null
                || ConsumptionPolicy.computeAmounts(request.job, available, evaluator).isPresent())
            && evaluator.matches(request.job, available);
    return fits ? victims : List.of();
  }

  private boolean fitsAfterFreeing(ResourceRequest request, PoolSlot parent, List<PoolSlot> freed) {
    return ConsumptionPolicy.computeAmounts(request.job, mergeResources(freed, parent), evaluator)
        .isPresent();
  }

  /**
   * Returns the first victim's ad with the combined resources of all {@code victims} and {@code
   * parent}, including the resources that are reserved for the victims' preempting jobs.
   */
  private static ClassAd mergeResources(List<PoolSlot> victims, PoolSlot parent) {
    ClassAd merged = ConsumptionPolicy.addResources(victims.getFirst().ad, parent.ad);
    for (PoolSlot victim : victims.subList(1, victims.size())) {
      merged = ConsumptionPolicy.addResources(merged, victim.ad);
    }
    Set<String> countedClaims = new HashSet<>();
    for (PoolSlot victim : victims) {
      if (victim.ad.lookup(PreemptingJobAttributes.RESERVED_RESOURCES)
              instanceof Expr.AdExpr(ClassAd reserved)
          && countedClaims.add(victim.getPreemptingClaim())) {
        merged = ConsumptionPolicy.addResources(merged, reserved);
      }
    }
    return merged;
  }

  /**
   * Returns whether fair share allows reassigning {@code slot} to {@code request}. {@code
   * victimWeight} is the total weight of the victims already selected.
   */
  static boolean isAllowedByFairShare(
      ResourceRequest request,
      PoolSlot slot,
      ResourceRequest.PlacementStrategy strategy,
      double victimWeight) {
    SubmitterShare requesterShare = request.submitter.share;
    SubmitterState claimant = slot.chargedSubmitter;
    return claimant != null
        && (strategy != ResourceRequest.PlacementStrategy.AFTER_CURRENT_JOB
            || slot.awaitedBy == null)
        && isEntitled(requesterShare, victimWeight + slot.weight, claimant.share, strategy)
        && requesterShare.hasCapacityFor(
            victimWeight
                + slot.weight
                + (strategy == ResourceRequest.PlacementStrategy.AFTER_CURRENT_JOB
                    ? requesterShare.getExpectedChange()
                    : 0),
            claimant.share);
  }

  private static boolean isEntitled(
      SubmitterShare requesterShare,
      double weight,
      SubmitterShare claimantShare,
      ResourceRequest.PlacementStrategy strategy) {
    return switch (strategy) {
      case FREE_SLOT, RESERVATION -> false;
      case RANK_PREEMPTION -> true;
      case PRIORITY_PREEMPTION ->
          requesterShare.hasPriorityOver(claimantShare)
              && requesterShare.isEntitledToTake(
                  weight, claimantShare, SubmitterShare.ReassignmentMethod.PREEMPTION);
      case AFTER_CURRENT_JOB ->
          requesterShare.isEntitledToTake(
              weight, claimantShare, SubmitterShare.ReassignmentMethod.CLAIM_RELEASE);
    };
  }

  /**
   * Clears from {@code rows} the slots of each claimant from which the requester is not entitled to
   * even the lowest-weight slot, and the slots that PREEMPTION_REQUIREMENTS is known to deny.
   */
  void removeIneligibleRows(
      ResourceRequest request, ResourceRequest.PlacementStrategy strategy, BitSet rows) {
    if (strategy != ResourceRequest.PlacementStrategy.RANK_PREEMPTION) {
      BitSet eligibleRows = new BitSet();
      for (SubmitterState claimant : state.submitters.values()) {
        if (isEntitled(request.submitter.share, claimant.minSlotWeight, claimant.share, strategy)) {
          eligibleRows.or(claimant.chargedRows);
        }
      }
      rows.and(eligibleRows);
    }
    if (strategy == ResourceRequest.PlacementStrategy.PRIORITY_PREEMPTION) {
      rules.removeDeniedRows(request, rows);
    }
  }

  private boolean mayPreempt(
      ResourceRequest request,
      PoolSlot slot,
      ResourceRequest.PlacementStrategy strategy,
      double victimWeight) {
    return isAllowedByFairShare(request, slot, strategy, victimWeight)
        && switch (strategy) {
          case RANK_PREEMPTION ->
              getRankIncrease(request, slot) > 0 && isRetirementOver(request, slot);
          case PRIORITY_PREEMPTION ->
              isCooldownOver(slot)
                  && getRankIncrease(request, slot) >= 0
                  && rules.allowsPreemption(request, slot)
                  && isRetirementOver(request, slot);
          case FREE_SLOT, AFTER_CURRENT_JOB, RESERVATION -> getRankIncrease(request, slot) >= 0;
        };
  }

  private double getRankIncrease(ResourceRequest request, PoolSlot slot) {
    return PreemptingJobAttributes.evaluateRank(slot.ad, request.job, evaluator)
        - PreemptingJobAttributes.getRankThreshold(slot.ad);
  }

  /**
   * A job that has just preempted another is protected for a cooldown period, since its owner's
   * priority may be changing quickly. A job that has been preempted is protected for a period that
   * doubles with each vacate, which guarantees that it eventually finishes.
   */
  private boolean isCooldownOver(PoolSlot slot) {
    ClassAd job = slot.job.orElse(ClassAd.EMPTY);
    boolean wasPreempted =
        job.getLong(JobAttributes.VACATE_REASON_CODE, 0) == HoldOrEvictReason.PREEMPTED_BY_PRIORITY;
    return (!wasPreempted && !slot.ad.has(MachineAttributes.JOB_HAS_PREEMPTED))
        || getRunSeconds(slot)
            >= COOLDOWN_SECONDS
                << Math.clamp(job.getLong(JobAttributes.NUM_VACATES, 0), 0, Integer.SIZE);
  }

  private long getRunSeconds(PoolSlot slot) {
    long now = clock.instant().getEpochSecond();
    return now
        - slot.ad.getLong(MachineAttributes.JOB_START, now)
        - slot.ad.getLong(MachineAttributes.TOTAL_JOB_SUSPEND_TIME, 0);
  }

  /**
   * Evaluates the retirement time with the preempting job's attributes visible, since a machine's
   * policy may shorten it for that job.
   */
  private boolean isRetirementOver(ResourceRequest request, PoolSlot slot) {
    return policy.considersEarlyPreemption() || hasNoRetirementTimeLeft(request, slot);
  }

  boolean hasNoRetirementTimeLeft(ResourceRequest request, PoolSlot slot) {
    if (slot.job.isEmpty() || slot.ad.getString(MachineAttributes.STATE, "").equals("Preempting")) {
      return true;
    }
    boolean isConstant =
        slot.ad.lookup(MachineAttributes.MAX_JOB_RETIREMENT_TIME) instanceof Literal;
    ClassAd slotWithCandidate =
        isConstant ? slot.ad : PreemptingJobAttributes.addToSlotAd(slot.ad, request.job, evaluator);
    return RetirementTime.computeRemainingSeconds(
            slotWithCandidate, slot.job.get(), getRunSeconds(slot), evaluator)
        == 0;
  }
}
