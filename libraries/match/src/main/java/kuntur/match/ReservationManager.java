package kuntur.match;

import static java.util.Objects.requireNonNull;

import java.time.InstantSource;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.DoublePredicate;
import java.util.function.Predicate;
import kuntur.classad.ClassAd;
import kuntur.classad.Evaluator;
import kuntur.classad.attributes.JobAttributes;
import kuntur.classad.attributes.MachineAttributes;
import kuntur.match.fairshare.SubmitterShare;
import kuntur.match.index.SlotIndex;
import kuntur.match.index.SlotSearch;
import kuntur.pool.slot.ConsumptionPolicy;

/**
 * Reserves machines for a wide job or a gang that fair share entitles to run, so that small jobs
 * cannot starve it. A job is wide if no single claim on a machine would release enough cores for
 * it. A gang reserves all its machines or none, and no machine has two reservations, so gangs
 * cannot deadlock.
 */
final class ReservationManager {
  private static final long RECHECK_SECONDS = 30;

  /** Static or partitionable slots that are being drained for one job. */
  record Reservation(ResourceRequest request, List<PoolSlot> slots, double weight) {}

  private final MatchmakerState state;
  private final Evaluator evaluator;
  private final InstantSource clock;

  /** An index of the slots as they would be with no claims. It is updated lazily. */
  private final SlotIndex emptySlotIndex;

  private final Map<PoolSlot, Integer> rowBySlot = new HashMap<>();
  private final Map<Integer, PoolSlot> slotByRow = new HashMap<>();
  private final BitSet unreservedRows = new BitSet();
  private final BitSet partitionableRows = new BitSet();
  private double reservedWeight;

  ReservationManager(MatchmakerState state, Evaluator evaluator, InstantSource clock) {
    this.state = state;
    this.evaluator = evaluator;
    this.clock = clock;
    emptySlotIndex = new SlotIndex(evaluator);
  }

  /**
   * Returns whether another reservation may be made: the first always may, and further ones only up
   * to {@code maxFraction} of the pool's weight.
   */
  boolean hasCapacity(double maxFraction) {
    return maxFraction > 0 && reservedWeight <= maxFraction * state.totalWeight;
  }

  /** Returns whether any of the submitter's requests is due for a reservation attempt. */
  boolean isAnyRecheckDue(SubmitterState submitterState) {
    long now = clock.millis() / 1000;
    for (ResourceRequest request : submitterState.getAllRequests()) {
      if (now >= request.nextReservationTime) {
        return true;
      }
    }
    return false;
  }

  /**
   * Reserves slots for one job of {@code request}, if the job is wide and {@code isEntitled}
   * accepts its weight.
   */
  boolean reserveSlots(
      ResourceRequest request,
      Predicate<PoolSlot> isEligible,
      DoublePredicate isEntitled,
      NegotiationResult result) {
    long now = clock.instant().getEpochSecond();
    if (now < request.nextReservationTime) {
      return false;
    }
    // Most jobs are clearly not wide, which a test against any busy machine shows without a search.
    boolean isNarrow =
        request.nodeCount == 1
            && request.job.getLong(JobAttributes.REQUEST_CPUS, 1) <= 1
            && !isWide(
                request,
                state.getRootSlot(state.getSlotAt(state.preemptibleRows.nextSetBit(0))),
                _ -> true);
    List<PoolSlot> slots = isNarrow ? List.of() : selectSlotsFairly(request, isEligible);
    double weight =
        slots.isEmpty()
            ? 0
            : request.nodeCount
                * state.getPartialSlotWeight(
                    slots.getFirst(), getRequiredResources(request, slots.getFirst()), request.job);
    if (slots.isEmpty()
        || !request.submitter.share.hasCapacityFor(weight)
        || !isEntitled.test(weight)) {
      request.nextReservationTime = now + RECHECK_SECONDS;
      return false;
    }
    Reservation reservation = new Reservation(request, slots, weight);
    request.reservations.add(reservation);
    request.submitter.share.addUsage(0, weight);
    reservedWeight += slots.stream().mapToDouble(slot -> slot.totalWeight).sum();
    for (PoolSlot slot : slots) {
      slot.reservation = reservation;
      unreservedRows.clear(requireNonNull(rowBySlot.get(slot)));
      state
          .getClaimedSlots(slot)
          .forEach(claimed -> result.revocations().add(NegotiationResult.Revocation.of(claimed)));
    }
    return true;
  }

  /**
   * A submitter that is below its share prefers machines that run small jobs of submitters above
   * theirs. The slots of its own earlier jobs would also fit this job, but would never increase its
   * share.
   */
  private List<PoolSlot> selectSlotsFairly(
      ResourceRequest request, Predicate<PoolSlot> isEligible) {
    synchronizeIndex();
    if (request.nodeCount == 1 && !unreservedRows.intersects(partitionableRows)) {
      // A job can be wide only relative to a partitionable slot.
      return List.of();
    }
    SubmitterShare ownShare = request.submitter.share;
    Predicate<SubmitterShare> isOverShare =
        other ->
            ownShare.isEntitledToTake(1, other, SubmitterShare.ReassignmentMethod.CLAIM_RELEASE);
    if (request.nodeCount == 1
        && state.shares.getHighestUsageShares(true).stream().anyMatch(isOverShare)) {
      Predicate<PoolSlot> isClaimOverShare =
          claim -> claim.chargedSubmitter != null && isOverShare.test(claim.chargedSubmitter.share);
      List<PoolSlot> overShareSlots =
          selectSlots(request, isEligible.and(slot -> isWide(request, slot, isClaimOverShare)));
      if (!overShareSlots.isEmpty()) {
        return overShareSlots;
      }
    }
    List<PoolSlot> bestSlots = selectSlots(request, isEligible);
    return request.nodeCount > 1
            || bestSlots.stream().allMatch(slot -> isWide(request, slot, _ -> true))
        ? bestSlots
        : List.of();
  }

  /**
   * Returns the slots with the largest free fraction of the job's resources, or an empty list if
   * there are too few.
   */
  private List<PoolSlot> selectSlots(ResourceRequest request, Predicate<PoolSlot> isEligible) {
    BitSet candidateRows = (BitSet) unreservedRows.clone();
    SlotSearch.Preference byFreeFraction =
        new SlotSearch.Preference.Computed(row -> getFreeFraction(request.job, getSlotAt(row)));
    SlotSearch search =
        emptySlotIndex.createSearch(
            new SlotSearch.SearchCriteria(
                request.job,
                candidateRows,
                List.of(),
                _ -> true,
                row -> isEligible.test(getSlotAt(row)),
                List.of(byFreeFraction)));
    List<PoolSlot> selected = new ArrayList<>();
    long capacity = 0;
    for (int row = search.findBestRow(request.nodeCount);
        row >= 0 && capacity < request.nodeCount;
        row = search.findBestRow(request.nodeCount)) {
      PoolSlot slot = getSlotAt(row);

      candidateRows.clear(row);
      long jobCapacity =
          ConsumptionPolicy.computeCapacity(
              request.job, ConsumptionPolicy.withAllResourcesFree(slot.reportedAd), evaluator);
      capacity += jobCapacity;
      selected.addAll(jobCapacity > 0 ? List.of(slot) : List.of());
    }
    return capacity < request.nodeCount ? List.of() : selected;
  }

  /**
   * Returns the minimum, over the job's requested resources, of the fraction that is already free
   * in {@code slot}.
   */
  private static double getFreeFraction(ClassAd job, PoolSlot slot) {
    if (!slot.isPartitionable()) {
      return slot.isFree() ? 1 : 0;
    }
    double minFraction = 1;
    for (String resource : ConsumptionPolicy.getResourceNames(slot.ad)) {
      double requestedAmount = job.getDouble("Request" + resource, 0);
      minFraction =
          requestedAmount <= 0
              ? minFraction
              : Math.min(minFraction, slot.ad.getDouble(resource, 0) / requestedAmount);
    }
    return minFraction;
  }

  /**
   * Returns whether no single claim on {@code slot} that passes {@code claimFilter} would release
   * enough cores for the job. Free cores are ignored, since other jobs take them.
   */
  private boolean isWide(ResourceRequest request, PoolSlot slot, Predicate<PoolSlot> claimFilter) {
    List<PoolSlot> claims =
        slot.isPartitionable()
            ? state.getClaimedSlots(slot).stream().filter(claimFilter).toList()
            : List.of();
    return !claims.isEmpty()
        && claims.stream()
            .noneMatch(child ->
                ConsumptionPolicy.computeAmounts(
                        request.job,
                        ConsumptionPolicy.addResources(
                            slot.ad.with(MachineAttributes.CPUS, 0), child.ad),
                        evaluator)
                    .isPresent());
  }

  private Map<String, Long> getRequiredResources(ResourceRequest request, PoolSlot slot) {
    return slot.isPartitionable()
        ? ConsumptionPolicy.computeAmounts(
                request.job, ConsumptionPolicy.withAllResourcesFree(slot.reportedAd), evaluator)
            .orElse(Map.of())
        : Map.of();
  }

  /**
   * Releases the reservations that are no longer needed, after a job of {@code request} was matched
   * to {@code matchedSlots} or its job count decreased.
   */
  void releaseUnneeded(ResourceRequest request, List<PoolSlot> matchedSlots) {
    for (Reservation reservation : List.copyOf(request.reservations)) {
      boolean isUsed = !Collections.disjoint(reservation.slots(), matchedSlots);
      if (isUsed || reservation.slots().stream().anyMatch(slot -> slot.isRemoved)) {
        releaseReservation(reservation);
      }
    }
    while (request.reservations.size() > request.idleCount) {
      releaseReservation(request.reservations.getLast());
    }
  }

  /**
   * Releases a reservation that cannot succeed: one of its slots is removed or draining, or all are
   * empty and the job still does not match.
   */
  void releaseIfUnusable(Reservation reservation) {
    if (reservation.slots().stream()
            .anyMatch(slot -> slot.isRemoved || slot.reportedAd.has(MachineAttributes.DRAINING))
        || reservation.slots().stream()
            .allMatch(
                slot -> slot.pendingMatches.isEmpty() && state.getClaimedSlots(slot).isEmpty())) {
      reservation.request().nextReservationTime =
          clock.instant().getEpochSecond() + RECHECK_SECONDS;
      releaseReservation(reservation);
    }
  }

  void releaseAll(ResourceRequest request) {
    while (!request.reservations.isEmpty()) {
      releaseReservation(request.reservations.getLast());
    }
  }

  private void releaseReservation(Reservation reservation) {
    reservation.request().reservations.remove(reservation);
    reservation.request().submitter.share.addUsage(0, -reservation.weight());
    reservedWeight =
        Math.max(
            0,
            reservedWeight
                - reservation.slots().stream().mapToDouble(slot -> slot.totalWeight).sum());
    for (PoolSlot slot : reservation.slots()) {
      slot.reservation = null;
      if (!slot.isRemoved) {
        state.changedRootSlots.add(slot);
        state.index.markChanged(slot.row);
      }
    }
  }

  private PoolSlot getSlotAt(int row) {
    return requireNonNull(slotByRow.get(row));
  }

  private void synchronizeIndex() {
    emptySlotIndex.compactIfNeeded();
    emptySlotIndex.expireTimeDependentResults();
    for (PoolSlot slot : state.changedRootSlots) {
      Integer oldRow = rowBySlot.remove(slot);
      if (oldRow != null) {
        emptySlotIndex.removeSlot(oldRow);
        slotByRow.remove(oldRow);
        unreservedRows.clear(oldRow);
      }
      if (!slot.isRemoved) {
        int row = emptySlotIndex.addSlot(ConsumptionPolicy.withAllResourcesFree(slot.reportedAd));
        rowBySlot.put(slot, row);
        slotByRow.put(row, slot);
        unreservedRows.set(row, slot.reservation == null);
        partitionableRows.set(row, slot.isPartitionable());
      }
    }
    state.changedRootSlots.clear();
  }
}
