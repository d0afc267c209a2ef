package kuntur.execute.slot;

import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.SequencedSet;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.CommonAttributes;
import kuntur.classad.attributes.MachineAttributes;
import kuntur.execute.attempt.ExecuteAttempt;
import kuntur.pool.HoldOrEvictReason;
import kuntur.pool.TimeDependencyTracker;
import kuntur.pool.messaging.CoalescingTimer;
import kuntur.pool.messaging.EventLoop;
import kuntur.pool.messaging.MessageBus;
import org.jspecify.annotations.Nullable;

/**
 * Reconciles each slot's state, ad and job with the policy. A slot is evaluated when an attribute
 * that it can read has changed, and every second only if its policy depends on the time.
 */
final class SlotReconciler {
  private static final Duration POLICY_INTERVAL = Duration.ofSeconds(1);

  private final EventLoop loop;
  private final SlotAdBuilder adBuilder;
  private final SlotAdPublisher publisher;
  private final SequencedSet<ExecuteSlot> dirtySlots = new LinkedHashSet<>();
  private final CoalescingTimer reconcileTimer;
  private final Runnable afterReconcile;
  private @Nullable EvictionRequest machineEviction;
  private int runningJobCount;

  SlotReconciler(
      EventLoop loop,
      MessageBus messageBus,
      String machine,
      SlotAdBuilder adBuilder,
      Runnable afterReconcile) {
    this.loop = loop;
    this.afterReconcile = afterReconcile;
    this.adBuilder = adBuilder;
    reconcileTimer = new CoalescingTimer(loop, this::reconcileDirtySlots);
    publisher =
        new SlotAdPublisher(loop, messageBus, machine, adBuilder, this::reconcileDirtySlots);
  }

  SlotAdPublisher getPublisher() {
    return publisher;
  }

  /** Returns the drain or shutdown request for the entire machine, if any. */
  @Nullable EvictionRequest getMachineEviction() {
    return machineEviction;
  }

  void setMachineEviction(@Nullable EvictionRequest evictionRequest) {
    machineEviction = evictionRequest;
  }

  /** Returns whether the machine has just become empty. */
  boolean adjustJobCount(int delta) {
    runningJobCount += delta;
    return runningJobCount == 0;
  }

  boolean isEmpty() {
    return runningJobCount == 0;
  }

  void markDirty(ExecuteSlot slot) {
    dirtySlots.add(slot);
    publisher.markChanged(slot, false);
  }

  /** Like {@link #markDirty}, for a change that need not be published immediately. */
  void markDirtyDeferred(ExecuteSlot slot) {
    dirtySlots.add(slot);
    reconcileTimer.scheduleNow();
    publisher.markChanged(slot, true);
  }

  void removeSlot(ExecuteSlot slot) {
    dirtySlots.remove(slot);
    stopTimer(slot);
    publisher.markRemoved(slot);
  }

  /** The most urgent reason for a slot's claim to end. */
  @Nullable EvictionRequest findEvictionRequest(ExecuteSlot slot) {
    return EvictionRequest.selectMoreUrgent(
        slot.claim == null ? null : slot.claim.evictionRequest,
        EvictionRequest.selectMoreUrgent(machineEviction, slot.preemptionRequest));
  }

  /** Brings a slot's state and ad up to date, and returns the ad. */
  ClassAd refreshAd(ExecuteSlot slot) {
    ExecuteAttempt attempt = slot.getAttempt();
    boolean needsRebuild;
    if (slot.claim == null && slot.preemptingClaim == null) {
      slot.ad = adBuilder.build(slot);
      needsRebuild = enterFreeState(slot);
    } else {
      ExecuteAttempt.Phase phase =
          attempt == null ? ExecuteAttempt.Phase.ENDED : attempt.getPhase();
      String activity =
          switch (phase) {
            case RUNNING -> findEvictionRequest(slot) == null ? "Busy" : "Retiring";
            case SUSPENDED -> "Suspended";
            case VACATING -> "Vacating";
            case KILLING -> "Killing";
            case ENDED -> "Idle";
          };
      boolean isPreempting =
          phase == ExecuteAttempt.Phase.VACATING || phase == ExecuteAttempt.Phase.KILLING;
      slot.enterState(
          isPreempting ? "Preempting" : slot.claim == null ? "Matched" : "Claimed",
          activity,
          loop.getEpochSeconds());
      needsRebuild = true;
    }
    if (needsRebuild) {
      slot.ad = adBuilder.build(slot);
    }
    return slot.ad;
  }

  private boolean enterFreeState(ExecuteSlot slot) {
    if (machineEviction != null) {
      return slot.enterState("Drained", isEmpty() ? "Idle" : "Retiring", loop.getEpochSeconds());
    }
    TimeDependencyTracker timeTracker =
        new TimeDependencyTracker(loop.getEvaluator(), SlotPolicyEvaluator.TIME_ATTRIBUTES);
    boolean isOwnerState =
        timeTracker.evaluate(slot.ad.lookup(MachineAttributes.IS_OWNER), slot.ad, null).isTrue();
    if (timeTracker.isTimeDependent()) {
      startTimer(slot);
    }
    return slot.enterState(isOwnerState ? "Owner" : "Unclaimed", "Idle", loop.getEpochSeconds());
  }

  private void reconcileDirtySlots() {
    while (!dirtySlots.isEmpty()) {
      reconcileSlot(dirtySlots.removeFirst());
      afterReconcile.run();
    }
  }

  private void reconcileSlot(ExecuteSlot slot) {
    stopTimer(slot);
    String previousState = slot.state + slot.activity;
    ClassAd ad = refreshAd(slot);
    if (!previousState.equals(slot.state + slot.activity)) {
      publisher.markChanged(slot, false);
    }
    SlotClaim claim = slot.claim;
    ExecuteAttempt attempt = slot.getAttempt();
    if (claim == null || attempt == null) {
      return;
    }
    claim.hasMetRequirements |=
        loop.getEvaluator().evaluate(CommonAttributes.REQUIREMENTS, attempt.getJob(), ad).isTrue();
    SlotPolicyEvaluator policy =
        new SlotPolicyEvaluator(
            ad, adBuilder, claim, attempt, loop.getEvaluator(), loop.getEpochSeconds());
    switch (policy.decideNextAction(findEvictionRequest(slot))) {
      case SlotPolicyEvaluator.Decision.KeepRunning _ -> {}
      case SlotPolicyEvaluator.Decision.Suspend _ -> attempt.suspend();
      case SlotPolicyEvaluator.Decision.Continue _ -> attempt.resume();
      case SlotPolicyEvaluator.Decision.RequestEviction(EvictionRequest evictionRequest) -> {
        claim.evictionRequest = evictionRequest;
        markDirty(slot);
      }
      case SlotPolicyEvaluator.Decision.Vacate(HoldOrEvictReason cause) -> attempt.vacate(cause);
      case SlotPolicyEvaluator.Decision.Kill(HoldOrEvictReason cause) -> attempt.kill(cause);
      case SlotPolicyEvaluator.Decision.KillVacatingJob _ -> attempt.killVacatingJob();
    }
    if (policy.isTimeDependent()) {
      startTimer(slot);
    }
  }

  private void startTimer(ExecuteSlot slot) {
    stopTimer(slot);
    slot.timer =
        loop.schedule(
            POLICY_INTERVAL,
            () -> {
              dirtySlots.add(slot);
              reconcileDirtySlots();
            });
  }

  private static void stopTimer(ExecuteSlot slot) {
    if (slot.timer != null) {
      slot.timer.cancel();
      slot.timer = null;
    }
  }
}
