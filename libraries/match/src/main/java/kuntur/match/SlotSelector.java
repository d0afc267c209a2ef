package kuntur.match;

import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import kuntur.classad.ClassAd;
import kuntur.classad.Evaluator;
import kuntur.classad.Literal;
import kuntur.classad.Value;
import kuntur.classad.attributes.JobAttributes;
import kuntur.match.fairshare.SubmitterShare;
import kuntur.match.index.SlotSearch;
import kuntur.pool.ConcurrencyLimits;
import kuntur.pool.NameLists;
import kuntur.pool.slot.ConsumptionPolicy;
import kuntur.pool.slot.PreemptingJobAttributes;
import org.jspecify.annotations.Nullable;

/** Selects a slot for one job of a resource request, using a given placement strategy. */
final class SlotSelector {
  private final MatchmakerState state;
  private final MatchPolicy policy;
  private final Evaluator evaluator;
  private final PreemptionPlanner preemptionPlanner;
  private final BackfillPolicy backfill;
  private final ReservationManager reservations;

  /** Whether an idle job could be matched through the passage of time alone. */
  boolean hasTimeDependentRequests;

  /** Whether an idle job could be matched through a gradual change in priorities. */
  boolean hasPriorityDependentRequests;

  SlotSelector(
      MatchmakerState state,
      MatchPolicy policy,
      ReservationManager reservations,
      Evaluator evaluator,
      InstantSource clock) {
    this.state = state;
    this.policy = policy;
    this.reservations = reservations;
    this.evaluator = evaluator;
    backfill = new BackfillPolicy(state, evaluator, clock);
    preemptionPlanner = new PreemptionPlanner(state, policy, evaluator, clock);
  }

  void beginCycle() {
    preemptionPlanner.rules.beginCycle();
  }

  /**
   * Returns whether {@code strategy} could yield any slot for the submitter, so that a search is
   * worthwhile.
   */
  boolean isStrategyApplicable(
      ResourceRequest.PlacementStrategy strategy,
      SubmitterState submitterState,
      List<SubmitterShare> highestUsageShares) {
    return switch (strategy) {
      case FREE_SLOT -> !state.freeRows.isEmpty();
      case RANK_PREEMPTION ->
          policy.considersPreemption() && state.rankingRows.intersects(state.rankPreemptibleRows);
      case PRIORITY_PREEMPTION ->
          policy.considersPreemption()
              && policy.preemptionRequirements().isPresent()
              && isEntitledToAnySlot(
                  submitterState, highestUsageShares, SubmitterShare.ReassignmentMethod.PREEMPTION);
      case AFTER_CURRENT_JOB ->
          isEntitledToAnySlot(
              submitterState, highestUsageShares, SubmitterShare.ReassignmentMethod.CLAIM_RELEASE);
      case RESERVATION -> mayReserve(submitterState);
    };
  }

  private boolean mayReserve(SubmitterState submitterState) {
    boolean isPossible =
        !state.preemptibleRows.isEmpty() && reservations.hasCapacity(policy.maxReservedFraction());
    hasPriorityDependentRequests |= isPossible;
    return isPossible && reservations.isAnyRecheckDue(submitterState);
  }

  private boolean isEntitledToAnySlot(
      SubmitterState submitterState,
      List<SubmitterShare> highestUsageShares,
      SubmitterShare.ReassignmentMethod method) {
    hasPriorityDependentRequests |= !highestUsageShares.isEmpty();
    for (SubmitterShare other : highestUsageShares) {
      if (submitterState.share.isEntitledToTake(1, other, method)) {
        return true;
      }
    }
    return false;
  }

  /**
   * Tries to place one job of {@code request} using {@code strategy}. Returns whether it succeeded.
   */
  boolean placeJob(
      ResourceRequest request,
      ResourceRequest.PlacementStrategy strategy,
      NegotiationResult result) {
    boolean limitsAreConstant =
        request.job.lookup(JobAttributes.CONCURRENCY_LIMITS) instanceof Literal;
    if ((strategy == ResourceRequest.PlacementStrategy.FREE_SLOT
            && !request.submitter.share.hasCapacityFor(Double.MIN_NORMAL))
        || (limitsAreConstant
            && state.limits.findExceededLimit(getConcurrencyLimits(request, null)).isPresent())) {
      // Do not keep machines reserved for a job that could not start on them.
      reservations.releaseAll(request);
      return false;
    } else if (strategy == ResourceRequest.PlacementStrategy.RESERVATION) {
      return reservations.hasCapacity(policy.maxReservedFraction())
          && reservations.reserveSlots(
              request,
              slot -> isMachineUnblocked(request, slot),
              weight -> isEntitledToReserve(request, weight),
              result);
    }
    SlotSearch search =
        request.searches.computeIfAbsent(
            strategy, _ -> state.index.createSearch(createSearchCriteria(request, strategy)));
    boolean placed =
        strategy == ResourceRequest.PlacementStrategy.FREE_SLOT
            ? matchFreeSlots(request, search, result)
            : matchClaimedSlot(request, search, strategy, result);
    if (!placed) {
      // Retirement times expire and priorities change without any event being raised.
      hasTimeDependentRequests |=
          search.isTimeDependent()
              || !request.rejectingSlots.isEmpty()
              || strategy == ResourceRequest.PlacementStrategy.RANK_PREEMPTION
              || strategy == ResourceRequest.PlacementStrategy.PRIORITY_PREEMPTION;
    }
    return placed;
  }

  /**
   * Returns whether the submitter would not exceed its share with {@code weight} more, or only its
   * own later jobs compete for the slots.
   */
  private boolean isEntitledToReserve(ResourceRequest request, double weight) {
    SubmitterShare ownShare = request.submitter.share;
    Stream<SubmitterState> competitors =
        state.submitters.values().stream()
            .filter(other -> !other.equals(request.submitter) && !other.requestsByQueue.isEmpty());
    return state.shares.getHighestUsageShares(true).stream()
            .anyMatch(other ->
                ownShare.isEntitledToTake(
                    weight, other, SubmitterShare.ReassignmentMethod.CLAIM_RELEASE))
        || competitors.noneMatch(other ->
            other.share.isEntitledToTake(
                1, ownShare, SubmitterShare.ReassignmentMethod.CLAIM_RELEASE));
  }

  /** Matches every node of one job to free slots, or none of them. */
  private boolean matchFreeSlots(
      ResourceRequest request, SlotSearch search, NegotiationResult result) {
    // A job that preempts a slot instead of using a free one must not move to a free slot once its
    // victim is vacating.
    if (request.idleCount == 0 && request.submitter.isWaitingForPreferredSlot()) {
      return false;
    }
    if (request.nodeCount > 1
        && state.index.getVersion() == request.failedGangSlotVersion
        && !search.isTimeDependent()) {
      return false;
    }
    List<SlotMatch> matches = new ArrayList<>();
    int expectedCount =
        (int)
            Math.min(
                Integer.MAX_VALUE,
                (long) request.nodeCount
                    * request.getUnplacedCount(ResourceRequest.PlacementStrategy.FREE_SLOT));
    for (int row = search.findBestRow(expectedCount);
        row >= 0;
        row = search.findBestRow(expectedCount)) {
      PoolSlot slot = state.getSlotAt(row);
      Optional<Map<String, Long>> consumedResources =
          slot.isPartitionable()
              ? ConsumptionPolicy.computeAmounts(request.job, slot.ad, evaluator)
              : Optional.of(Map.of());
      if (consumedResources.isEmpty() || !evaluator.matches(request.job, slot.ad)) {
        request.rejectingSlots.add(slot);
        continue;
      }
      if (tryPreemptInsteadOf(request, slot, result)) {
        return true;
      }
      double weight = state.getPartialSlotWeight(slot, consumedResources.get(), request.job);
      SlotMatch match =
          new SlotMatch(
              request,
              matches.size(),
              slot,
              List.of(),
              consumedResources.get(),
              weight,
              getConcurrencyLimits(request, slot.ad));
      if (!tryBeginMatch(match)) {
        break;
      }
      matches.add(match);
      if (matches.size() == request.nodeCount) {
        commitMatches(request, matches, result);
        return true;
      }
    }
    matches.forEach(state::rollBackMatch);
    request.failedGangSlotVersion = matches.isEmpty() ? -1 : state.index.getVersion();
    List.copyOf(request.reservations).forEach(reservations::releaseIfUnusable);
    return false;
  }

  /**
   * Matches a claimed slot instead of {@code freeSlot} if its machine ranks the job higher. Returns
   * whether it did.
   */
  private boolean tryPreemptInsteadOf(
      ResourceRequest request, PoolSlot freeSlot, NegotiationResult result) {
    ResourceRequest.PlacementStrategy strategy = ResourceRequest.PlacementStrategy.RANK_PREEMPTION;
    if (request.getUnplacedCount(strategy) == 0
        || !isStrategyApplicable(strategy, request.submitter, List.of())) {
      return false;
    }
    SlotSearch search =
        request.searches.computeIfAbsent(
            strategy, _ -> state.index.createSearch(createSearchCriteria(request, strategy)));
    int row = search.findBestRow(1);
    if (row < 0
        || !isClaimedSlotPreferred(request, state.getSlotAt(row), freeSlot)
        || !matchClaimedSlot(request, search, strategy, result)) {
      return false;
    }
    request.submitter.preferredSlots.add(state.getSlotAt(row));
    return true;
  }

  private boolean isClaimedSlotPreferred(ResourceRequest request, PoolSlot claimed, PoolSlot free) {
    return PreemptingJobAttributes.evaluateRank(claimed.ad, request.job, evaluator)
            > PreemptingJobAttributes.evaluateRank(free.ad, request.job, evaluator)
        && computePreJobRank(request, claimed) > computePreJobRank(request, free)
        && preemptionPlanner
            .selectVictims(request, claimed, ResourceRequest.PlacementStrategy.RANK_PREEMPTION)
            .stream()
            .allMatch(victim -> preemptionPlanner.hasNoRetirementTimeLeft(request, victim));
  }

  private double computePreJobRank(ResourceRequest request, PoolSlot slot) {
    return evaluator
        .evaluate(policy.preJobRank().orElse(Value.UNDEFINED), slot.ad, request.job)
        .asDouble()
        .orElse(0);
  }

  private boolean matchClaimedSlot(
      ResourceRequest request,
      SlotSearch search,
      ResourceRequest.PlacementStrategy strategy,
      NegotiationResult result) {
    // Most cycles reassign only one or two claims, and cached candidates quickly become stale.
    int reassignedCount = result.matches().size() + result.revocations().size();
    int row = search.findBestRow(Math.min(request.getUnplacedCount(strategy), 1 + reassignedCount));
    List<PoolSlot> victims =
        row < 0
            ? List.of()
            : preemptionPlanner.selectVictims(request, state.getSlotAt(row), strategy);
    double weight = victims.stream().mapToDouble(victim -> victim.weight).sum();
    if (victims.isEmpty()) {
      return false;
    } else if (strategy == ResourceRequest.PlacementStrategy.AFTER_CURRENT_JOB) {
      state.startAwaiting(victims.getFirst(), request);
      return result.revocations().add(NegotiationResult.Revocation.of(victims.getFirst()));
    }
    SlotMatch match =
        new SlotMatch(
            request,
            0,
            state.getRootSlot(state.getSlotAt(row)),
            victims,
            Map.of(),
            weight,
            getConcurrencyLimits(request, state.getSlotAt(row).ad));
    if (!tryBeginMatch(match)) {
      return false;
    }
    commitMatches(request, List.of(match), result);
    return true;
  }

  private boolean tryBeginMatch(SlotMatch match) {
    boolean isAllowed =
        (!match.victims.isEmpty() || match.request.submitter.share.hasCapacityFor(match.weight))
            && state.limits.findExceededLimit(match.concurrencyLimits).isEmpty();
    if (isAllowed) {
      state.beginMatch(match);
    }
    return isAllowed;
  }

  private void commitMatches(
      ResourceRequest request, List<SlotMatch> matches, NegotiationResult result) {
    request.decrementCount();
    result.matches().addAll(matches);
    for (SlotMatch match : matches) {
      // A backfill job's claim must not be reused for another job.
      if (match.slot.reservation != null && !match.slot.reservation.request().equals(request)) {
        match.isSingleJobClaim = true;
      }
    }
    if (!request.reservations.isEmpty()) {
      reservations.releaseUnneeded(request, matches.stream().map(match -> match.slot).toList());
    }
  }

  private Map<String, Double> getConcurrencyLimits(
      ResourceRequest request, @Nullable ClassAd slot) {
    return ConcurrencyLimits.of(request.job, slot, evaluator);
  }

  private SlotSearch.SearchCriteria createSearchCriteria(
      ResourceRequest request, ResourceRequest.PlacementStrategy strategy) {
    // A released slot goes to whichever submitter is next at that time, so ranks are not evaluated.
    List<SlotSearch.Preference> preferences =
        new ArrayList<>(
            strategy == ResourceRequest.PlacementStrategy.AFTER_CURRENT_JOB
                ? List.of()
                : policy.preferences());
    List<String> failedMachines = NameLists.getNames(request.job, NameLists.FAILED_MACHINES);
    if (!failedMachines.isEmpty() && policy.usesMeasuredReliability()) {
      preferences.addFirst(
          new SlotSearch.Preference.Computed(
              row -> failedMachines.contains(state.getSlotAt(row).machine) ? 0 : 1));
    }
    if (strategy == ResourceRequest.PlacementStrategy.FREE_SLOT) {
      return new SlotSearch.SearchCriteria(
          request.job,
          state.freeRows,
          List.of(),
          _ -> true,
          row -> isSlotEligible(request, state.getSlotAt(row)),
          preferences);
    } else if (strategy != ResourceRequest.PlacementStrategy.AFTER_CURRENT_JOB) {
      preferences.add(preemptionPlanner.rules.createRankPreference(request));
    }
    return new SlotSearch.SearchCriteria(
        request.job,
        state.getCandidateRows(strategy),
        PreemptionPlanner.getSlotConstraints(strategy),
        row -> PreemptionPlanner.isAllowedByFairShare(request, state.getSlotAt(row), strategy, 0),
        row ->
            state.getRootSlot(state.getSlotAt(row)).reservation == null
                && isSlotEligible(request, state.getSlotAt(row))
                && !preemptionPlanner
                    .selectVictims(request, state.getSlotAt(row), strategy)
                    .isEmpty(),
        preferences,
        rows -> preemptionPlanner.removeIneligibleRows(request, strategy, rows));
  }

  private boolean isSlotEligible(ResourceRequest request, PoolSlot slot) {
    return !request.rejectingSlots.contains(slot)
        && isMachineUnblocked(request, slot)
        && backfill.allowsStart(request, slot);
  }

  private boolean isMachineUnblocked(ResourceRequest request, PoolSlot slot) {
    return !state.blockedMachines.contains(slot.machine)
        && !request.submitter.blockedMachines.contains(slot.machine);
  }
}
