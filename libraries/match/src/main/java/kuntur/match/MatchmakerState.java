package kuntur.match;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import kuntur.classad.ClassAd;
import kuntur.classad.Evaluator;
import kuntur.classad.Expr;
import kuntur.classad.Literal;
import kuntur.classad.attributes.CommonAttributes;
import kuntur.classad.attributes.JobAttributes;
import kuntur.classad.attributes.MachineAttributes;
import kuntur.match.fairshare.ConcurrencyLimitTracker;
import kuntur.match.fairshare.FairShareTree;
import kuntur.match.index.SlotIndex;
import kuntur.pool.ConcurrencyLimits;
import kuntur.pool.slot.ConsumptionPolicy;
import org.jspecify.annotations.Nullable;

/** The slots and submitters, kept consistent with the slot index and the fair-share accounts. */
final class MatchmakerState {
  final SlotIndex index;
  final FairShareTree shares;
  final ConcurrencyLimitTracker limits;
  final BitSet freeRows = new BitSet();
  final BitSet preemptibleRows = new BitSet();

  /** The preemptible rows, and the rows for which a preempting job already waits. */
  final BitSet rankPreemptibleRows = new BitSet();

  final Map<String, SubmitterState> submitters = new LinkedHashMap<>();

  /** Machines that are temporarily blocked for all submitters. */
  final Set<String> blockedMachines = new HashSet<>();

  /** The rows whose {@code Rank} is not a constant, and so can distinguish jobs. */
  final BitSet rankingRows = new BitSet();

  /**
   * Static and partitionable slots that have changed since the reservation manager last
   * synchronized.
   */
  final Set<PoolSlot> changedRootSlots = new LinkedHashSet<>();

  /** The total weight of all slots. */
  double totalWeight;

  private final Evaluator evaluator;
  private final Map<String, PoolSlot> byName = new HashMap<>();
  private final Map<String, Set<PoolSlot>> byMachine = new HashMap<>();
  private final List<@Nullable PoolSlot> byRow = new ArrayList<>();
  private final Set<String> seenMachineResources = new HashSet<>();

  MatchmakerState(Evaluator evaluator, FairShareTree shares, ConcurrencyLimitTracker limits) {
    this.shares = shares;
    this.limits = limits;
    this.evaluator = evaluator;
    index = new SlotIndex(evaluator);
  }

  SubmitterState getOrCreateSubmitter(String name) {
    return submitters.computeIfAbsent(
        name, _ -> new SubmitterState(name, shares.getOrCreateShare(name)));
  }

  Stream<ResourceRequest> streamRequests() {
    return submitters.values().stream()
        .flatMap(submitterState -> submitterState.getAllRequests().stream());
  }

  /**
   * Returns the rows that a job may be matched with using {@code strategy}. The caller must not
   * modify them.
   */
  BitSet getCandidateRows(ResourceRequest.PlacementStrategy strategy) {
    return switch (strategy) {
      case FREE_SLOT -> freeRows;
      case RANK_PREEMPTION -> rankPreemptibleRows;
      case PRIORITY_PREEMPTION, AFTER_CURRENT_JOB, RESERVATION -> preemptibleRows;
    };
  }

  PoolSlot getSlotAt(int row) {
    return requireNonNull(byRow.get(row));
  }

  @Nullable PoolSlot findSlot(String name) {
    return byName.get(name);
  }

  Set<PoolSlot> getMachineSlots(String machine) {
    return byMachine.getOrDefault(machine, Set.of());
  }

  void putSlot(String machine, ClassAd ad, Optional<ClassAd> job) {
    String name = ad.getString(CommonAttributes.NAME, "");
    PoolSlot slot = byName.get(name);
    if (slot == null) {
      slot = new PoolSlot(name, machine);
      byName.put(name, slot);
      byMachine.computeIfAbsent(machine, _ -> new LinkedHashSet<>()).add(slot);
    }
    if (!ad.getString(MachineAttributes.CLAIM_NAME, "").equals(slot.claimId)) {
      stopAwaiting(slot);
    }
    slot.updateAd(ad, job);
    updateWeightAndLimits(slot, ad);
    if (seenMachineResources.add(ad.getString(MachineAttributes.MACHINE_RESOURCES, ""))) {
      for (String resource : ConsumptionPolicy.getResourceNames(ad)) {
        index.registerReferences(Expr.ofAttribute("Request" + resource));
        index.registerReferences(Expr.ofAttribute("Require" + resource));
      }
    }
    refreshSlot(slot, true);
  }

  void removeSlot(String name) {
    PoolSlot slot = byName.remove(name);
    if (slot != null) {
      stopAwaiting(slot);
      chargeSlot(slot, null, 0);
      slot.isRemoved = true;
      updateWeightAndLimits(slot, ClassAd.EMPTY);
      byMachine.computeIfPresent(
          slot.machine, (_, slots) -> slots.remove(slot) && slots.isEmpty() ? null : slots);
      List.of(freeRows, preemptibleRows, rankPreemptibleRows, rankingRows)
          .forEach(rows -> rows.clear(slot.row));
      index.removeSlot(slot.row);
      byRow.set(slot.row, null);
    }
  }

  /**
   * Replaces the slot's contribution to the pool weight and the concurrency limits with that of
   * {@code ad}.
   */
  private void updateWeightAndLimits(PoolSlot slot, ClassAd ad) {
    limits.addSlotUsage(slot.concurrencyLimits, -1);
    String limitNames =
        ad.getString(JobAttributes.CONCURRENCY_LIMITS, "")
            + " "
            + ad.getString(MachineAttributes.PREEMPTING_CONCURRENCY_LIMITS, "");
    slot.concurrencyLimits = limitNames.isBlank() ? Map.of() : ConcurrencyLimits.parse(limitNames);
    limits.addSlotUsage(slot.concurrencyLimits, 1);
    if (slot.getParentName().isEmpty()) {
      totalWeight -= slot.totalWeight;
      slot.totalWeight =
          slot.isRemoved ? 0 : getSlotWeight(ConsumptionPolicy.withAllResourcesFree(ad), null);
      totalWeight += slot.totalWeight;
      changedRootSlots.add(slot);
    }
  }

  /** Returns the partitionable parent of a dynamic slot, or else {@code slot} itself. */
  PoolSlot getRootSlot(PoolSlot slot) {
    return slot.getParentName().isEmpty() ? slot : byName.getOrDefault(slot.getParentName(), slot);
  }

  /** Returns the claimed slots among {@code rootSlot} and its dynamic slots. */
  List<PoolSlot> getClaimedSlots(PoolSlot rootSlot) {
    return getMachineSlots(rootSlot.machine).stream()
        .filter(slot -> !slot.claimId.isEmpty() && getRootSlot(slot).equals(rootSlot))
        .toList();
  }

  /** Accounts for {@code match} as if it had succeeded. */
  void beginMatch(SlotMatch match) {
    match.request.submitter.share.addUsage(match.weight, 0);
    limits.addSlotUsage(match.concurrencyLimits, 1);
    limits.addQueueUsage(match.getQueueName(), match.concurrencyLimits, 1);
    for (PoolSlot slot : getAffectedSlots(match)) {
      slot.pendingMatches.add(match);
      refreshSlot(slot, slot.isPartitionable());
    }
  }

  /** Reverts a match that has not been sent to a queue. */
  void rollBackMatch(SlotMatch match) {
    limits.addQueueUsage(match.getQueueName(), match.concurrencyLimits, -1);
    endMatch(match);
  }

  /**
   * Removes the tentative accounting of {@code match}, since the slot ads now reflect its success
   * or failure.
   */
  void endMatch(SlotMatch match) {
    match.request.submitter.share.addUsage(-match.weight, 0);
    limits.addSlotUsage(match.concurrencyLimits, -1);
    for (PoolSlot slot : getAffectedSlots(match)) {
      slot.pendingMatches.remove(match);
      if (!slot.isRemoved) {
        refreshSlot(slot, slot.isPartitionable());
      }
    }
  }

  private static List<PoolSlot> getAffectedSlots(SlotMatch match) {
    return match.victims.isEmpty() ? List.of(match.slot) : match.victims;
  }

  void startAwaiting(PoolSlot slot, ResourceRequest request) {
    slot.awaitedBy = request;
    request.awaitedSlots.add(slot);
    transferExpectedWeight(slot, request, slot.weight);
  }

  void stopAwaiting(PoolSlot slot) {
    ResourceRequest request = slot.awaitedBy;
    if (request != null) {
      transferExpectedWeight(slot, request, -slot.weight);
      request.awaitedSlots.remove(slot);
      slot.awaitedBy = null;
    }
  }

  private static void transferExpectedWeight(
      PoolSlot slot, ResourceRequest request, double weight) {
    request.submitter.share.addUsage(0, weight);
    if (slot.chargedSubmitter != null) {
      slot.chargedSubmitter.share.addUsage(0, -weight);
    }
  }

  /**
   * Returns the weight of {@code slot}, or of the given {@code amounts} of a partitionable slot.
   */
  double getPartialSlotWeight(PoolSlot slot, Map<String, Long> amounts, ClassAd job) {
    return computeWeight(slot.ad, amounts, job);
  }

  /** The {@code SlotWeight} of {@code slot} with its resources replaced by {@code amounts}. */
  double computeWeight(ClassAd slot, Map<String, Long> amounts, ClassAd job) {
    ClassAd.Builder partialSlot = ClassAd.builder().parent(slot);
    amounts.forEach(partialSlot::set);
    return getSlotWeight(partialSlot.build(), job);
  }

  private double getSlotWeight(ClassAd slot, @Nullable ClassAd job) {
    double weight =
        evaluator
            .evaluate(MachineAttributes.SLOT_WEIGHT, slot, job)
            .asDouble()
            .orElse(slot.getDouble(MachineAttributes.CPUS, 1));
    return weight >= 0 && Double.isFinite(weight) ? weight : 1;
  }

  private void refreshSlot(PoolSlot slot, boolean adMayHaveChanged) {
    if (adMayHaveChanged) {
      slot.ad = slot.reportedAd;
      for (SlotMatch match : slot.pendingMatches) {
        slot.ad =
            ConsumptionPolicy.subtractResources(
                slot.ad, match.request.job, match.consumedResources, evaluator);
      }
      reindexSlot(slot);
    }
    freeRows.set(slot.row, slot.isFree());
    preemptibleRows.set(slot.row, slot.isPreemptible());
    rankPreemptibleRows.set(slot.row, slot.isPreemptibleByRank());
    if (!adMayHaveChanged && (freeRows.get(slot.row) || rankPreemptibleRows.get(slot.row))) {
      // Searches need no notification when a slot becomes unavailable, since they recheck each
      // candidate before returning it.
      index.markChanged(slot.row);
    }
    // Until the machine has received a preemption, the weight is charged through the pending match.
    String claimant =
        slot.pendingMatches.isEmpty()
            ? slot.reportedAd.getString(
                MachineAttributes.PREEMPTING_SUBMITTER,
                slot.reportedAd.getString(MachineAttributes.REMOTE_SUBMITTER, ""))
            : "";
    chargeSlot(
        slot,
        claimant.isEmpty() ? null : getOrCreateSubmitter(claimant),
        claimant.isEmpty() ? 0 : getSlotWeight(slot.reportedAd, null));
  }

  private void reindexSlot(PoolSlot slot) {
    ClassAd indexed = slot.ad;
    if (!slot.getParentName().isEmpty()) {
      // Preempting this slot, and possibly its siblings, could free up to the whole machine's
      // resources.
      indexed = ConsumptionPolicy.withTotalResources(slot.ad, "Total");
    }
    if (slot.row < 0) {
      slot.row = index.addSlot(indexed);
      if (slot.row == byRow.size()) {
        byRow.add(null);
      }
      byRow.set(slot.row, slot);
    } else {
      index.replaceSlot(slot.row, indexed);
    }
    Expr rank = slot.ad.lookup(CommonAttributes.RANK);
    rankingRows.set(slot.row, rank != null && !(rank instanceof Literal));
  }

  private void chargeSlot(PoolSlot slot, @Nullable SubmitterState submitterState, double weight) {
    if (!Objects.equals(submitterState, slot.chargedSubmitter) || weight != slot.weight) {
      stopAwaiting(slot);
      if (slot.chargedSubmitter != null) {
        slot.chargedSubmitter.share.addUsage(-slot.weight, 0);
        slot.chargedSubmitter.chargedRows.clear(slot.row);
      }
      slot.chargedSubmitter = submitterState;
      slot.weight = weight;
      if (submitterState != null) {
        submitterState.share.addUsage(weight, 0);
        submitterState.minSlotWeight =
            submitterState.chargedRows.isEmpty()
                ? weight
                : Math.min(weight, submitterState.minSlotWeight);
        submitterState.chargedRows.set(slot.row);
      }
    }
  }
}
