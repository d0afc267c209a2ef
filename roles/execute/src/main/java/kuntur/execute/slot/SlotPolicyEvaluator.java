package kuntur.execute.slot;

import java.util.List;
import java.util.Set;
import kuntur.classad.ClassAd;
import kuntur.classad.Evaluator;
import kuntur.classad.Expr;
import kuntur.classad.Value;
import kuntur.classad.attributes.CommonAttributes;
import kuntur.classad.attributes.JobAttributes;
import kuntur.classad.attributes.MachineAttributes;
import kuntur.execute.attempt.ExecuteAttempt;
import kuntur.pool.HoldOrEvictReason;
import kuntur.pool.NameLists;
import kuntur.pool.TimeDependencyTracker;
import kuntur.pool.VacateMode;
import kuntur.pool.slot.RetirementTime;
import org.jspecify.annotations.Nullable;

/** One evaluation of a machine's policy for a running job. It has no side effects. */
final class SlotPolicyEvaluator {
  /** The attributes that change with time, so that a policy which reads them needs a timer. */
  static final Set<String> TIME_ATTRIBUTES =
      NameLists.toCaseInsensitiveSet(
          List.of(
              MachineAttributes.TOTAL_JOB_RUN_TIME,
              MachineAttributes.TOTAL_JOB_SUSPEND_TIME,
              MachineAttributes.TOTAL_CLAIM_RUN_TIME,
              MachineAttributes.RETIREMENT_TIME_REMAINING,
              CommonAttributes.MY_CURRENT_TIME,
              MachineAttributes.CPU_BUSY_TIME));

  /**
   * The minimum interval between suspending and continuing a job whose SUSPEND and CONTINUE are
   * both true.
   */
  private static final long MIN_SUSPEND_TOGGLE_SECONDS = 1;

  /**
   * How many times a job is moved because {@code START} became false. The cause may be the job's
   * own effect on a value that a script publishes, and then the job would be moved from every
   * machine.
   */
  private static final int MAX_START_MOVES = 3;

  private static final Expr START_MOVE_COUNT =
      Expr.parse(
          "MY.NumVacatesByReason[\"%s\"]"
              .formatted(new HoldOrEvictReason(HoldOrEvictReason.START_EXPRESSION, "").getLabel()));

  sealed interface Decision {
    record KeepRunning() implements Decision {}

    record Suspend() implements Decision {}

    record Continue() implements Decision {}

    /** The job must be evicted when its retirement time allows. */
    record RequestEviction(EvictionRequest evictionRequest) implements Decision {}

    record Vacate(HoldOrEvictReason cause) implements Decision {}

    record Kill(HoldOrEvictReason cause) implements Decision {}

    record KillVacatingJob() implements Decision {}
  }

  private final ClassAd slot;
  private final SlotAdBuilder adBuilder;
  private final SlotClaim claim;
  private final ExecuteAttempt attempt;
  private final Evaluator evaluator;
  private final TimeDependencyTracker timeTracker;
  private final long now;
  private boolean hasDeadline;

  SlotPolicyEvaluator(
      ClassAd slot,
      SlotAdBuilder adBuilder,
      SlotClaim claim,
      ExecuteAttempt attempt,
      Evaluator evaluator,
      long now) {
    this.slot = slot;
    this.adBuilder = adBuilder;
    this.claim = claim;
    this.attempt = attempt;
    this.evaluator = evaluator;
    this.now = now;
    timeTracker = new TimeDependencyTracker(evaluator, TIME_ATTRIBUTES);
  }

  /**
   * Returns the next action. {@code evictionRequest} is the most urgent one for the job, if any.
   */
  Decision decideNextAction(@Nullable EvictionRequest evictionRequest) {
    if (evictionRequest != null
        && evictionRequest.vacateMode() == VacateMode.FAST
        && attempt.getPhase().compareTo(ExecuteAttempt.Phase.KILLING) < 0) {
      return new Decision.Kill(evictionRequest.cause());
    }
    return switch (attempt.getPhase()) {
      case RUNNING, SUSPENDED -> decideForActiveJob(evictionRequest);
      case VACATING ->
          isPolicyTrue(MachineAttributes.KILL)
              ? new Decision.KillVacatingJob()
              : new Decision.KeepRunning();
      case KILLING, ENDED -> new Decision.KeepRunning();
    };
  }

  /** Returns whether the policy must be evaluated again when only the time has changed. */
  boolean isTimeDependent() {
    return hasDeadline || timeTracker.isTimeDependent();
  }

  private Decision decideForActiveJob(@Nullable EvictionRequest evictionRequest) {
    if (evictionRequest != null && isRetirementOver(evictionRequest.vacateMode())) {
      return isPolicyTrue(MachineAttributes.WANT_VACATE)
          ? new Decision.Vacate(evictionRequest.cause())
          : new Decision.Kill(evictionRequest.cause());
    } else if (haveRequirementsBecomeFalse()) {
      return new Decision.Vacate(
          new HoldOrEvictReason(
              HoldOrEvictReason.JOB_POLICY_VACATE,
              "The job's Requirements no longer hold on "
                  + slot.getString(CommonAttributes.NAME, "")
                  + ", and it asked to move"));
    } else if (isRejectedByStart()) {
      return new Decision.Vacate(
          new HoldOrEvictReason(
              HoldOrEvictReason.START_EXPRESSION,
              "The START expression of "
                  + slot.getString(CommonAttributes.NAME, "")
                  + " no longer accepts the job, which has move_when_unfit set"));
    }
    boolean isSuspended = attempt.getPhase() == ExecuteAttempt.Phase.SUSPENDED;
    // If WANT_SUSPEND is true, PREEMPT is evaluated only while the job is suspended.
    if (!isSuspended && isPolicyTrue(MachineAttributes.WANT_SUSPEND)) {
      return isPolicyTrue(MachineAttributes.SUSPEND) && canToggleSuspension()
          ? new Decision.Suspend()
          : new Decision.KeepRunning();
    } else if (claim.evictionRequest == null && isPolicyTrue(MachineAttributes.PREEMPT)) {
      return new Decision.RequestEviction(
          new EvictionRequest(createPreemptionReason(), VacateMode.GRACEFUL));
    }
    return isSuspended
            && !attempt.isSuspendedByOwner()
            && isPolicyTrue(MachineAttributes.CONTINUE)
            && canToggleSuspension()
        ? new Decision.Continue()
        : new Decision.KeepRunning();
  }

  /** The job is vacated early enough for its vacate time to end with its retirement time. */
  private boolean isRetirementOver(VacateMode vacateMode) {
    if (vacateMode != VacateMode.GRACEFUL) {
      return vacateMode != VacateMode.PEACEFUL;
    }
    hasDeadline = true;
    long remainingSeconds =
        RetirementTime.computeRemainingSeconds(
            slot, attempt.getJob(), attempt.getRunSeconds(), evaluator);
    return remainingSeconds
        <= (isPolicyTrue(MachineAttributes.WANT_VACATE)
            ? RetirementTime.computeVacateSeconds(
                slot, attempt.getJob(), remainingSeconds, evaluator)
            : 0);
  }

  private boolean haveRequirementsBecomeFalse() {
    ClassAd job = attempt.getJob();
    return isMoveRequested()
        && claim.hasMetRequirements
        && !timeTracker.evaluate(job.lookup(CommonAttributes.REQUIREMENTS), job, slot).isTrue();
  }

  private boolean isRejectedByStart() {
    StartSnapshot snapshot = claim.startSnapshot;
    if (snapshot == null
        || !isMoveRequested()
        || evaluator.evaluate(START_MOVE_COUNT, attempt.getJob()).asLong().orElse(0)
            >= MAX_START_MOVES) {
      return false;
    }
    ClassAd slotAd = snapshot.buildSlotAd(adBuilder.getCommonAd(snapshot.slot()), now);
    return !timeTracker
        .evaluate(
            slotAd.lookup(MachineAttributes.START), slotAd, snapshot.buildJobAd(attempt.getJob()))
        .isTrue();
  }

  private boolean isMoveRequested() {
    return timeTracker
        .evaluate(attempt.getJob().lookup(JobAttributes.MOVE_WHEN_UNFIT), attempt.getJob(), slot)
        .isTrue();
  }

  private HoldOrEvictReason createPreemptionReason() {
    if (!isPolicyTrue(MachineAttributes.WANT_HOLD)) {
      return new HoldOrEvictReason(
          HoldOrEvictReason.PREEMPT_EXPRESSION,
          "The PREEMPT expression of "
              + slot.getString(CommonAttributes.NAME, "")
              + " became true");
    }
    String reason =
        evaluatePolicy(MachineAttributes.WANT_HOLD_REASON)
            .asString()
            .orElse("The machine's WANT_HOLD expression became true");
    int subcode = (int) evaluatePolicy(MachineAttributes.WANT_HOLD_SUBCODE).asLong().orElse(0);
    return new HoldOrEvictReason(
        HoldOrEvictReason.MACHINE_POLICY,
        subcode,
        "Error from " + slot.getString(CommonAttributes.NAME, "") + ": " + reason);
  }

  private boolean canToggleSuspension() {
    boolean isConflicting =
        isPolicyTrue(MachineAttributes.SUSPEND) && isPolicyTrue(MachineAttributes.CONTINUE);
    hasDeadline |= isConflicting;
    return !isConflicting
        || now - slot.getLong(MachineAttributes.ENTERED_CURRENT_ACTIVITY, 0)
            >= MIN_SUSPEND_TOGGLE_SECONDS;
  }

  private boolean isPolicyTrue(String policy) {
    return evaluatePolicy(policy).isTrue();
  }

  private Value evaluatePolicy(String policy) {
    return timeTracker.evaluate(slot.lookup(policy), slot, attempt.getJob());
  }
}
