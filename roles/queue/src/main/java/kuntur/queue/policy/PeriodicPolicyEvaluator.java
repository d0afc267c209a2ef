package kuntur.queue.policy;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import kuntur.classad.ClassAd;
import kuntur.classad.Evaluator;
import kuntur.classad.Expr;
import kuntur.classad.attributes.JobAttributes;
import kuntur.classad.attributes.ProtocolAttributes;
import kuntur.pool.DurationFormat;
import kuntur.pool.HoldOrEvictReason;
import kuntur.pool.JobAction;
import kuntur.pool.JobStatus;
import kuntur.pool.NameLists;
import kuntur.pool.TimeDependencyTracker;
import kuntur.queue.jobs.JobStateTransitions;
import kuntur.queue.jobs.QueuedJob;

/**
 * One evaluation of a job's periodic policy. It also detects whether the result depends on the
 * time.
 */
public final class PeriodicPolicyEvaluator {
  /** The action that the policy selects, and its reason. */
  public record PolicyDecision(JobAction action, HoldOrEvictReason cause) {}

  private static final Set<String> TIME_DEPENDENT_ATTRIBUTES =
      NameLists.toCaseInsensitiveSet(
          List.of(JobAttributes.REMOTE_WALL_CLOCK_TIME, ProtocolAttributes.SERVER_TIME));

  /** A deferred job needs time to get from the queue to a slot, even with no deferral window. */
  private static final long DEFERRAL_GRACE_SECONDS = 2;

  private final ClassAd job;
  private final JobStatus status;
  private final long now;
  private final Evaluator evaluator;
  private final TimeDependencyTracker timeTracker;
  private boolean hasDeadline;
  private boolean isStatusStale;

  public PeriodicPolicyEvaluator(ClassAd job, long now, Evaluator evaluator) {
    this.job = job;
    this.now = now;
    this.evaluator = evaluator;
    status = JobStatus.of(job);
    timeTracker = new TimeDependencyTracker(evaluator, TIME_DEPENDENT_ATTRIBUTES);
  }

  /** Postpones the duration limits, because the job may have ended without the queue knowing. */
  public void markStatusStale() {
    isStatusStale = true;
  }

  /**
   * Returns the action to apply, if any.
   *
   * @param maxReleaseDelay the maximum backoff before a repeatedly held job is released
   */
  public Optional<PolicyDecision> evaluatePolicy(
      SystemPolicy systemPolicy, Duration maxReleaseDelay) {
    Optional<PolicyDecision> decision = status.isTerminal() ? Optional.empty() : checkDeadlines();
    if (decision.isEmpty() && !status.isTerminal() && status != JobStatus.HELD) {
      decision =
          findFirstTrueRule(
              JobAttributes.PERIODIC_HOLD,
              systemPolicy.hold(),
              JobAction.HOLD,
              HoldOrEvictReason.JOB_POLICY,
              HoldOrEvictReason.SYSTEM_POLICY);
    }
    if (decision.isEmpty() && status != JobStatus.REMOVED) {
      decision =
          findFirstTrueRule(
              JobAttributes.PERIODIC_REMOVE,
              systemPolicy.remove(),
              JobAction.REMOVE,
              HoldOrEvictReason.JOB_REMOVED,
              HoldOrEvictReason.JOB_REMOVED);
    }
    if (decision.isEmpty() && isReleasableByPolicy()) {
      decision =
          findFirstTrueRule(
                  JobAttributes.PERIODIC_RELEASE, systemPolicy.release(), JobAction.RELEASE, 0, 0)
              .filter(_ -> hasReleaseBackoffElapsed(maxReleaseDelay));
    }
    if (decision.isEmpty() && status.isActive()) {
      decision =
          findFirstTrueRule(
              JobAttributes.PERIODIC_VACATE,
              systemPolicy.vacate(),
              JobAction.VACATE,
              HoldOrEvictReason.JOB_POLICY_VACATE,
              HoldOrEvictReason.SYSTEM_POLICY_VACATE);
    }
    return decision;
  }

  /** Whether an ended job stays in the queue. */
  public boolean shouldLeaveJobInQueue() {
    Expr leaveInQueue = job.lookup(JobAttributes.LEAVE_JOB_IN_QUEUE);
    return leaveInQueue != null && timeTracker.evaluate(leaveInQueue, job, null).isTrue();
  }

  /** Returns whether the policy must be evaluated again even if only the time changes. */
  public boolean isTimeDependent() {
    return hasDeadline || timeTracker.isTimeDependent();
  }

  private Optional<PolicyDecision> checkDeadlines() {
    if (job.has(JobAttributes.TIMER_REMOVE)
        && isPast(job.getLong(JobAttributes.TIMER_REMOVE, Long.MAX_VALUE))) {
      return Optional.of(
          new PolicyDecision(
              JobAction.REMOVE,
              new HoldOrEvictReason(
                  HoldOrEvictReason.JOB_REMOVED, "The job attribute TimerRemove has passed")));
    }
    if (status == JobStatus.IDLE
        && job.has(JobAttributes.DEFERRAL_TIME)
        && !CronSchedule.isCronJob(job)) {
      long deferralTime = job.getLong(JobAttributes.DEFERRAL_TIME, 0);
      if (isPast(
          deferralTime + job.getLong(JobAttributes.DEFERRAL_WINDOW, 0) + DEFERRAL_GRACE_SECONDS)) {
        return Optional.of(
            new PolicyDecision(JobAction.HOLD, HoldOrEvictReason.ofMissedDeferral(deferralTime)));
      }
    }
    return checkDurationLimit(
            JobAttributes.ALLOWED_JOB_DURATION,
            JobAttributes.JOB_CURRENT_START_DATE,
            HoldOrEvictReason.JOB_DURATION_EXCEEDED,
            "job")
        .or(() ->
            checkDurationLimit(
                JobAttributes.ALLOWED_EXECUTE_DURATION,
                JobAttributes.JOB_CURRENT_START_EXECUTING_DATE,
                HoldOrEvictReason.EXECUTE_DURATION_EXCEEDED,
                "execute"));
  }

  private boolean hasStoppedRunning() {
    return status == JobStatus.TRANSFERRING_OUTPUT || job.has(QueuedJob.PENDING_RESULT);
  }

  private Optional<PolicyDecision> checkDurationLimit(
      String limitAttribute, String startAttribute, int code, String limitLabel) {
    if (!status.isActive()
        || hasStoppedRunning()
        || !job.has(limitAttribute)
        || !job.has(startAttribute)) {
      return Optional.empty();
    }
    long allowedSeconds = job.getLong(limitAttribute, Integer.MAX_VALUE);
    long startTime = job.getLong(startAttribute, now);
    if (code == HoldOrEvictReason.EXECUTE_DURATION_EXCEEDED) {
      startTime = Math.max(startTime, job.getLong(JobAttributes.JOB_LAST_CHECKPOINT_TIME, 0));
    }
    if (!isPast(startTime + allowedSeconds) || isStatusStale) {
      return Optional.empty();
    }
    String text =
        "The job exceeded allowed %s duration of %s"
            .formatted(limitLabel, DurationFormat.formatSeconds(allowedSeconds));
    return Optional.of(new PolicyDecision(JobAction.HOLD, new HoldOrEvictReason(code, text)));
  }

  private boolean isPast(long deadline) {
    hasDeadline = true;
    return now > deadline;
  }

  private boolean isReleasableByPolicy() {
    long code = job.getLong(JobAttributes.HOLD_REASON_CODE, 0);
    return status == JobStatus.HELD
        && code != HoldOrEvictReason.USER_REQUEST
        && code != HoldOrEvictReason.SPOOLING_INPUT;
  }

  /** Without an exponential backoff, a job that is held as soon as it is released would spin. */
  private boolean hasReleaseBackoffElapsed(Duration maxReleaseDelay) {
    long backoffSeconds =
        (1L << Math.clamp(job.getLong(JobAttributes.NUM_HOLDS, 0) - 1, 0, 20)) - 1;
    return isPast(
        job.getLong(JobAttributes.ENTERED_CURRENT_STATUS, 0)
            + Math.min(backoffSeconds, maxReleaseDelay.toSeconds())
            - 1);
  }

  private Optional<PolicyDecision> findFirstTrueRule(
      String attribute,
      List<JobPolicyExpression> systemRules,
      JobAction action,
      int jobCode,
      int systemCode) {
    for (JobPolicyExpression rule : JobPolicyExpression.listJobRules(job, attribute, systemRules)) {
      ClassAd currentAd = createCurrentAd();
      if (timeTracker.evaluate(rule.condition(), currentAd, null).isTrue()) {
        HoldOrEvictReason cause =
            rule.createReason(
                rule.isSystemRule() ? systemCode : jobCode, currentAd, evaluator, "TRUE");
        return Optional.of(
            new PolicyDecision(
                action,
                action == JobAction.REMOVE
                    ? new HoldOrEvictReason(
                        cause.code(), HoldOrEvictReason.REMOVED_BY_POLICY, cause.message())
                    : cause));
      }
    }
    return Optional.empty();
  }

  /** The stored wall-clock time excludes the current attempt, but a policy must see it. */
  private ClassAd createCurrentAd() {
    ClassAd.Builder currentAd = job.toBuilder().set(ProtocolAttributes.SERVER_TIME, now);
    if (status.isActive()) {
      currentAd.set(
          JobAttributes.REMOTE_WALL_CLOCK_TIME,
          job.getDouble(JobAttributes.REMOTE_WALL_CLOCK_TIME, 0)
              + JobStateTransitions.getAttemptSeconds(job, now));
    }
    return currentAd.build();
  }
}
