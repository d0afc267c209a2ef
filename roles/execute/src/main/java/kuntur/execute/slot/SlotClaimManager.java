package kuntur.execute.slot;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.CommonAttributes;
import kuntur.classad.attributes.JobAttributes;
import kuntur.classad.attributes.MachineAttributes;
import kuntur.execute.attempt.ExecuteAttempt;
import kuntur.execute.attempt.ExecuteAttemptTable;
import kuntur.execute.resources.MachineSettings;
import kuntur.execute.resources.ResourceQuantities;
import kuntur.execute.resources.SlotSpec;
import kuntur.pool.HoldOrEvictReason;
import kuntur.pool.VacateMode;
import kuntur.pool.messaging.AttemptResult;
import kuntur.pool.messaging.EventLoop;
import kuntur.pool.messaging.ExecuteMessage;
import kuntur.pool.messaging.MessageBus;
import kuntur.pool.messaging.QueueMessage;
import kuntur.pool.slot.ConsumptionPolicy;
import kuntur.pool.slot.DeviceAttributes;
import kuntur.pool.slot.PreemptingJobAttributes;
import kuntur.pool.slot.RetirementTime;

/** Grants, activates, preempts and ends the claims on a machine's slots. */
final class SlotClaimManager {
  private final EventLoop loop;
  private final MessageBus messageBus;
  private final String machine;
  private final ExecuteAttemptTable attemptTable;
  private final SlotReconciler reconciler;
  private final Runnable onEmpty;
  private final Map<String, ExecuteSlot> slotsByName = new LinkedHashMap<>();
  private final Map<String, ExecuteSlot> slotsByClaimId = new LinkedHashMap<>();
  private final Map<String, SlotClaim> pendingClaims = new LinkedHashMap<>();

  SlotClaimManager(
      EventLoop loop,
      MessageBus messageBus,
      MachineSettings settings,
      ExecuteAttemptTable attemptTable,
      SlotReconciler reconciler,
      Runnable onEmpty) {
    this.loop = loop;
    this.messageBus = messageBus;
    this.attemptTable = attemptTable;
    this.reconciler = reconciler;
    this.onEmpty = onEmpty;
    machine = settings.name();
    for (SlotSpec slotSpec : settings.layout().slots()) {
      ExecuteSlot slot = new ExecuteSlot(slotSpec, machine, loop.getEpochSeconds());
      slotsByName.put(slot.name, slot);
    }
  }

  List<ExecuteSlot> listSlots() {
    return List.copyOf(slotsByName.values());
  }

  void handleClaimRequest(ExecuteMessage.Claim request) {
    reconciler.getPublisher().markClaimProcessed(request.claim());
    SlotClaim claim = new SlotClaim(request);
    ExecuteSlot slot = slotsByName.get(request.slot());
    List<ExecuteSlot> victims =
        request.victims().stream()
            .map(slotsByClaimId::get)
            .filter(Objects::nonNull)
            .distinct()
            .toList();
    boolean isAccepted =
        slot != null
            && !slotsByClaimId.containsKey(claim.id)
            && !pendingClaims.containsKey(claim.id)
            && reconciler.getMachineEviction() == null
            && (victims.isEmpty()
                ? tryGrantClaim(slot, claim)
                : tryPreempt(victims, getRootSlot(slot), claim));
    if (!isAccepted) {
      messageBus.sendToQueue(claim.queue, new QueueMessage.ClaimEnded(machine, claim.id));
    }
  }

  private boolean tryGrantClaim(ExecuteSlot slot, SlotClaim claim) {
    if (slot.claim != null
        || slot.preemptingClaim != null
        || !loop.getEvaluator().matches(claim.job, reconciler.refreshAd(slot))) {
      return false;
    }
    ExecuteSlot granted = slot;
    if (slot.isPartitionable()) {
      Optional<Map<String, Long>> amounts =
          ConsumptionPolicy.computeAmounts(claim.job, slot.ad, loop.getEvaluator());
      if (amounts.isEmpty()) {
        return false;
      }
      granted =
          slot.createDynamicSlot(
              slot.resources.selectSubset(amounts.get(), createDeviceFilter(claim, slot)),
              loop.getEpochSeconds());
      slotsByName.put(granted.name, granted);
      reconciler.markDirty(slot);
    }
    claim.startSnapshot = new StartSnapshot(slot, slot.ad, claim.job);
    granted.claim = claim;
    claim.grantTime = loop.getEpochSeconds();
    slotsByClaimId.put(claim.id, granted);
    reconciler.markDirty(granted);
    messageBus.sendToQueue(
        claim.queue,
        new QueueMessage.ClaimGranted(machine, claim.id, reconciler.refreshAd(granted)));
    return true;
  }

  private boolean tryPreempt(List<ExecuteSlot> victims, ExecuteSlot rootSlot, SlotClaim claim) {
    List<SlotClaim> replacedClaims =
        victims.stream()
            .map(victim -> victim.preemptingClaim)
            .filter(Objects::nonNull)
            .distinct()
            .toList();
    ResourceQuantities freed =
        victims.stream()
            .map(victim -> victim.resources)
            .reduce(ResourceQuantities.NONE, ResourceQuantities::plus);
    ClassAd.Builder candidateAd = reconciler.refreshAd(victims.getFirst()).toBuilder();
    ResourceQuantities availableResources =
        replacedClaims.stream()
            .map(SlotClaim::getReservedResources)
            .reduce(
                rootSlot.isPartitionable() ? freed.plus(rootSlot.resources) : freed,
                ResourceQuantities::plus);
    availableResources.addAmounts(candidateAd, "");
    availableResources.addDeviceLists(candidateAd, "Available");
    Optional<Map<String, Long>> amounts =
        ConsumptionPolicy.computeAmounts(claim.job, candidateAd.build(), loop.getEvaluator());
    if (amounts.isEmpty()
        || !loop.getEvaluator()
            .evaluate(CommonAttributes.REQUIREMENTS, candidateAd.build(), claim.job)
            .isTrue()
        || !victims.stream()
            .allMatch(
                victim -> getRootSlot(victim).equals(rootSlot) && canPreempt(victim, claim))) {
      return false;
    }
    replacedClaims.forEach(this::cancelPendingClaim);
    if (!replacedClaims.isEmpty() && rootSlot.isPartitionable() && tryGrantClaim(rootSlot, claim)) {
      // The resources that were reserved for replacedClaims suffice, so no job is preempted.
      return true;
    }
    if (rootSlot.isPartitionable()) {
      // Reserve the free resources too, or a small job could take them and the preemption would be
      // useless.
      Map<String, Long> shortfall = new HashMap<>();
      ResourceQuantities usableResources =
          freed.selectSubset(amounts.get(), createDeviceFilter(claim, rootSlot));
      amounts
          .get()
          .forEach((name, amount) -> shortfall.put(name, amount - usableResources.getAmount(name)));
      claim.withheldResources =
          rootSlot.resources.selectSubset(shortfall, createDeviceFilter(claim, rootSlot));
      rootSlot.resources = rootSlot.resources.minus(claim.withheldResources);
      reconciler.markDirty(rootSlot);
    }
    pendingClaims.put(claim.id, claim);
    claim.hasPreempted = true;
    claim.victims.addAll(victims);
    for (ExecuteSlot victim : victims) {
      HoldOrEvictReason cause =
          computeRankGain(victim, claim) > 0
              ? new HoldOrEvictReason(
                  HoldOrEvictReason.PREEMPTED_BY_RANK,
                  "The machine ranks a job of " + claim.submitter + " higher")
              : new HoldOrEvictReason(
                  HoldOrEvictReason.PREEMPTED_BY_PRIORITY,
                  claim.submitter + " has a better user priority");
      victim.preemptingClaim = claim;
      victim.preemptionRequest = new EvictionRequest(cause, VacateMode.GRACEFUL);
      reconciler.markDirty(victim);
    }
    endIdleClaims(victims::contains);
    return true;
  }

  private BiPredicate<String, String> createDeviceFilter(SlotClaim claim, ExecuteSlot slot) {
    return (resource, id) ->
        DeviceAttributes.isSuitable(
            claim.job,
            slot.ad,
            resource,
            DeviceAttributes.createReference(resource, id),
            loop.getEvaluator());
  }

  /** An equal rank may preempt the running job, but only a higher one replaces a waiting job. */
  private boolean canPreempt(ExecuteSlot victim, SlotClaim claim) {
    reconciler.refreshAd(victim);
    return victim.preemptingClaim == null
        ? computeRankGain(victim, claim) >= 0
        : computeRankGain(victim, claim) > 0;
  }

  private double computeRankGain(ExecuteSlot victim, SlotClaim claim) {
    return PreemptingJobAttributes.evaluateRank(victim.ad, claim.job, loop.getEvaluator())
        - PreemptingJobAttributes.getRankThreshold(victim.ad);
  }

  private static ExecuteSlot getRootSlot(ExecuteSlot slot) {
    return requireNonNullElse(slot.parent, slot);
  }

  void activateClaim(ExecuteMessage.Activate command) {
    ExecuteSlot slot = slotsByClaimId.get(command.claim());
    SlotClaim claim = slot == null ? null : slot.claim;
    if (slot == null
        || claim == null
        || claim.attempt != null
        || !claim.queue.equals(command.queue())) {
      attemptTable.rejectActivation(command, "The claim had ended");
    } else if (claim.activationCount > 0
        && !loop.getEvaluator()
            .evaluate(CommonAttributes.REQUIREMENTS, slot.ad, command.job())
            .isTrue()) {
      attemptTable.rejectActivation(command, slot.name + " would no longer start the job");
      endClaim(slot, claim);
    } else {
      if (claim.activationCount++ > 0) {
        claim.startSnapshot = new StartSnapshot(slot, slot.ad, command.job());
      }
      getRootSlot(slot).startCounter.recordStart(loop.getEpochSeconds());
      claim.job = command.job();
      claim.hasMetRequirements = false;
      reconciler.adjustJobCount(1);
      claim.attempt = attemptTable.startAttempt(command, slot.ad, new ClaimActivation(slot, claim));
      slot.enterState("Claimed", "Busy", loop.getEpochSeconds());
      if (claim.activationCount == 1) {
        reconciler.markDirty(slot);
      } else {
        reconciler.markDirtyDeferred(slot);
      }
    }
  }

  void releaseClaim(String queue, String claimId) {
    ExecuteSlot slot = slotsByClaimId.get(claimId);
    SlotClaim pendingClaim = pendingClaims.get(claimId);
    SlotClaim claim = slot == null ? pendingClaim : slot.claim;
    if (claim == null || !claim.queue.equals(queue)) {
      return;
    } else if (pendingClaim != null) {
      removePendingClaim(pendingClaim);
    } else if (slot != null && slot.claim != null && slot.claim.attempt == null) {
      endClaim(slot, slot.claim);
    } else if (slot != null && slot.claim != null) {
      slot.claim.isReusable = false;
    }
  }

  /**
   * Ends the idle and pending claims of {@code queues}, and marks their other claims as not
   * reusable. A queue that has restarted or disconnected does not track idle claims.
   */
  void retireClaimsOf(Predicate<String> queues) {
    for (SlotClaim claim : List.copyOf(pendingClaims.values())) {
      if (queues.test(claim.queue)) {
        cancelPendingClaim(claim);
      }
    }
    for (ExecuteSlot slot : slotsByClaimId.values()) {
      SlotClaim claim = requireNonNull(slot.claim);
      claim.isReusable &= !queues.test(claim.queue);
    }
    endIdleClaims(slot -> !requireNonNull(slot.claim).isReusable);
  }

  void endIdleClaims(Predicate<ExecuteSlot> filter) {
    for (ExecuteSlot slot : List.copyOf(slotsByClaimId.values())) {
      if (slot.claim != null && slot.claim.attempt == null && filter.test(slot)) {
        endClaim(slot, slot.claim);
      }
    }
  }

  private void endClaim(ExecuteSlot slot, SlotClaim claim) {
    slotsByClaimId.remove(claim.id);
    slot.claim = null;
    messageBus.sendToQueue(claim.queue, new QueueMessage.ClaimEnded(machine, claim.id));
    SlotClaim successor = slot.preemptingClaim;
    if (successor == null) {
      freeSlot(slot);
    } else if (successor.victims.stream().allMatch(victim -> victim.claim == null)) {
      removePendingClaim(successor);
      if (!tryGrantClaim(getRootSlot(slot), successor)) {
        messageBus.sendToQueue(successor.queue, new QueueMessage.ClaimEnded(machine, successor.id));
      }
    } else {
      // The other victims advertise this slot's resources as reserved.
      successor.victims.forEach(reconciler::markDirty);
    }
  }

  /** Ends a waiting claim, so that its queue has the job matched again. */
  private void cancelPendingClaim(SlotClaim claim) {
    removePendingClaim(claim);
    messageBus.sendToQueue(claim.queue, new QueueMessage.ClaimEnded(machine, claim.id));
  }

  private void removePendingClaim(SlotClaim claim) {
    pendingClaims.remove(claim.id);
    ExecuteSlot rootSlot = getRootSlot(claim.victims.getFirst());
    rootSlot.resources = rootSlot.resources.plus(claim.withheldResources);
    reconciler.markDirty(rootSlot);
    for (ExecuteSlot victim : claim.victims) {
      victim.preemptingClaim = null;
      victim.preemptionRequest = null;
      reconciler.markDirty(victim);
      if (victim.claim == null) {
        freeSlot(victim);
      }
    }
    claim.victims.clear();
  }

  private void freeSlot(ExecuteSlot slot) {
    if (slot.parent != null) {
      slot.parent.removeDynamicSlot(slot);
      slotsByName.remove(slot.name);
      reconciler.removeSlot(slot);
    }
    reconciler.markDirty(getRootSlot(slot));
  }

  /** One job's activation of a claim. */
  private final class ClaimActivation implements ExecuteAttempt.Host {
    private final ExecuteSlot slot;
    private final SlotClaim claim;

    ClaimActivation(ExecuteSlot slot, SlotClaim claim) {
      this.slot = slot;
      this.claim = claim;
    }

    @Override
    public void onAttemptChanged(ExecuteAttempt attempt) {
      boolean isJobStart =
          claim.job.getLong(JobAttributes.NUM_JOB_STARTS, 0)
              != attempt.getJob().getLong(JobAttributes.NUM_JOB_STARTS, 0);
      claim.job = attempt.getJob();
      if (isJobStart) {
        reconciler.markDirtyDeferred(slot);
      } else {
        reconciler.markDirty(slot);
      }
    }

    @Override
    public long getVacateSeconds(ExecuteAttempt attempt) {
      long remainingSeconds =
          RetirementTime.computeRemainingSeconds(
              slot.ad, attempt.getJob(), attempt.getRunSeconds(), loop.getEvaluator());
      return RetirementTime.computeVacateSeconds(
          slot.ad, attempt.getJob(), remainingSeconds, loop.getEvaluator());
    }

    @Override
    public Optional<ClassAd> onAttemptEnded(ExecuteAttempt attempt, AttemptResult result) {
      claim.attempt = null;
      long worklife = slot.ad.getLong(MachineAttributes.CLAIM_WORKLIFE, -1);
      boolean isClaimReusable =
          claim.isReusable
              && result.interruption().isEmpty()
              && reconciler.findEvictionRequest(slot) == null
              && (worklife < 0 || loop.getEpochSeconds() - claim.grantTime < worklife);
      if (isClaimReusable) {
        reconciler.markDirtyDeferred(slot);
      } else {
        endClaim(slot, claim);
      }
      if (reconciler.adjustJobCount(-1)) {
        onEmpty.run();
      }
      return isClaimReusable ? Optional.of(reconciler.refreshAd(slot)) : Optional.empty();
    }
  }
}
