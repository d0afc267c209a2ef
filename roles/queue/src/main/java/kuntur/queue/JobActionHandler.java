package kuntur.queue;

import kuntur.classad.ClassAd;
import kuntur.classad.Expr;
import kuntur.classad.SyntaxException;
import kuntur.classad.attributes.JobAttributes;
import kuntur.pool.CallerIdentity;
import kuntur.pool.HoldOrEvictReason;
import kuntur.pool.JobAction;
import kuntur.pool.JobId;
import kuntur.pool.JobStatus;
import kuntur.pool.Selector;
import kuntur.pool.messaging.EventLoop;
import kuntur.queue.dispatch.AttemptCommandSender;
import kuntur.queue.dispatch.AttemptManager;
import kuntur.queue.dispatch.AttemptRegistry;
import kuntur.queue.jobs.JobCommitPipeline;
import kuntur.queue.jobs.JobEventFactory;
import kuntur.queue.jobs.JobStateTransitions;
import kuntur.queue.jobs.JobTable;
import kuntur.queue.jobs.JobUpdate;
import kuntur.queue.jobs.QueuedJob;
import kuntur.queue.policy.CronSchedule;
import kuntur.queue.policy.PeriodicPolicyEvaluator;

/** Applies hold, release, remove, vacate and suspend actions, for a user or for a policy. */
final class JobActionHandler {

  private final EventLoop loop;
  private final JobCommitPipeline commits;
  private final JobTable jobTable;
  private final AttemptRegistry attempts;
  private final AttemptCommandSender commands;
  private final AttemptManager attemptManager;

  JobActionHandler(
      EventLoop loop,
      JobCommitPipeline commits,
      JobTable jobTable,
      AttemptRegistry attempts,
      AttemptCommandSender commands,
      AttemptManager attemptManager) {
    this.loop = loop;
    this.commits = commits;
    this.jobTable = jobTable;
    this.attempts = attempts;
    this.commands = commands;
    this.attemptManager = attemptManager;
  }

  /** Returns the reason to record for an action that {@code caller} requested. */
  static HoldOrEvictReason createUserReason(
      JobAction action, CallerIdentity caller, String reason, int subcode) {
    int code =
        switch (action) {
          case HOLD -> HoldOrEvictReason.USER_REQUEST;
          case REMOVE, FORCE_REMOVE -> HoldOrEvictReason.JOB_REMOVED;
          case VACATE, VACATE_FAST, RELEASE, SUSPEND, CONTINUE -> HoldOrEvictReason.USER_VACATE;
        };
    return new HoldOrEvictReason(
        code,
        action == JobAction.HOLD ? subcode : 0,
        (reason + " (by user " + caller.user() + ")").strip());
  }

  JobAction.Outcome applyAction(JobAction action, QueuedJob job, HoldOrEvictReason cause) {
    JobAction.Outcome outcome = checkAction(action, job);
    if (outcome == JobAction.Outcome.DONE) {
      switch (action) {
        case HOLD -> holdJob(job, cause);
        case RELEASE -> releaseJob(job, cause);
        case REMOVE -> removeJob(job, cause);
        case FORCE_REMOVE -> forceRemoveJob(job, cause);
        case VACATE, VACATE_FAST -> commands.stopAttempt(job, action == JobAction.VACATE, cause);
        case SUSPEND, CONTINUE -> commands.setSuspended(job, action == JobAction.SUSPEND);
      }
    }
    return outcome;
  }

  private static JobAction.Outcome checkAction(JobAction action, QueuedJob job) {
    JobStatus status = job.getStatus();
    JobStatus targetStatus =
        switch (action) {
          case HOLD -> JobStatus.HELD;
          case REMOVE -> JobStatus.REMOVED;
          case SUSPEND -> JobStatus.SUSPENDED;
          case CONTINUE -> JobStatus.RUNNING;
          case RELEASE, FORCE_REMOVE, VACATE, VACATE_FAST -> null;
        };
    boolean isApplicable =
        switch (action) {
          case HOLD -> !status.isTerminal();
          case RELEASE ->
              status == JobStatus.HELD
                  && job.getAd().getLong(JobAttributes.HOLD_REASON_CODE, 0)
                      != HoldOrEvictReason.SPOOLING_INPUT;
          case REMOVE -> true;
          case FORCE_REMOVE -> status == JobStatus.REMOVED;
          case VACATE, VACATE_FAST, SUSPEND, CONTINUE -> status.isActive();
        };
    if (status == targetStatus) {
      return JobAction.Outcome.ALREADY_DONE;
    }
    return isApplicable ? JobAction.Outcome.DONE : JobAction.Outcome.WRONG_STATUS;
  }

  private void holdJob(QueuedJob job, HoldOrEvictReason cause) {
    ClassAd held = JobStateTransitions.holdJob(job.getAd(), cause, loop.getEpochSeconds());
    // The hold event of a running job is logged when its attempt ends.
    boolean defersHoldEvent = job.getStatus().isActive() || job.isUnmaterialized();
    commits.recordUpdate(
        job,
        defersHoldEvent
            ? JobUpdate.of(held)
            : JobUpdate.of(held, JobEventFactory.createHeldEvent(held, loop.instant())));
    commands.stopAttempt(job, true, cause);
  }

  private void releaseJob(QueuedJob job, HoldOrEvictReason cause) {
    ClassAd idle =
        CronSchedule.scheduleNextRun(
            JobStateTransitions.releaseJob(job.getAd(), cause.message(), loop.getEpochSeconds()),
            loop.instant());
    commits.recordUpdate(
        job,
        job.isUnmaterialized()
            ? JobUpdate.of(idle)
            : attemptManager.prependDeferredEvents(
                job,
                JobUpdate.of(idle, JobEventFactory.createReleasedEvent(idle, loop.instant()))));
  }

  private void removeJob(QueuedJob job, HoldOrEvictReason cause) {
    ClassAd removed =
        JobStateTransitions.removeJob(job.getAd(), cause.message(), loop.getEpochSeconds());
    boolean wasActive = job.getStatus().isActive();
    boolean omitsAbortedEvent = job.getStatus() == JobStatus.COMPLETED || job.isUnmaterialized();
    JobUpdate update = attemptManager.prependDeferredEvents(job, JobUpdate.of(removed));
    if (!omitsAbortedEvent && !job.getStatus().isActive()) {
      update = update.appendEvent(JobEventFactory.createAbortedEvent(removed, loop.instant()));
    }
    boolean staysInQueue =
        attempts.hasAttempt(job)
            || new PeriodicPolicyEvaluator(removed, loop.getEpochSeconds(), loop.getEvaluator())
                .shouldLeaveJobInQueue();
    commits.recordUpdate(
        job, staysInQueue && !job.isUnmaterialized() ? update : update.withQueueExit());
    commands.stopAttempt(job, true, cause);
    if (removed.has(JobAttributes.OTHER_JOB_REMOVE_REQUIREMENTS)) {
      // Deferred, so that a request that also selects the dependent jobs reports their own
      // outcomes.
      loop.execute(() -> removeDependentJobs(removed, wasActive));
    }
  }

  /**
   * Removes the owner's jobs that match the removed job's {@code OtherJobRemoveRequirements}. A
   * running DAGMan removes its SERVICE nodes itself, after its FINAL node has run.
   */
  private void removeDependentJobs(ClassAd removed, boolean wasActive) {
    String constraint = removed.getString(JobAttributes.OTHER_JOB_REMOVE_REQUIREMENTS, "");
    Selector selector;
    try {
      selector = Selector.of(Expr.parse(constraint));
    } catch (SyntaxException _) {
      return;
    }
    HoldOrEvictReason cause =
        new HoldOrEvictReason(
            HoldOrEvictReason.JOB_REMOVED,
            HoldOrEvictReason.formatRemovedWithPrefix(JobId.of(removed))
                + " whose "
                + JobAttributes.OTHER_JOB_REMOVE_REQUIREMENTS
                + " is "
                + constraint);
    for (QueuedJob other : jobTable.listJobs(selector.ids())) {
      ClassAd ad = other.getAd();
      if (!other.hasLeftQueue()
          && ad.getString(JobAttributes.OWNER, "")
              .equals(removed.getString(JobAttributes.OWNER, ""))
          && !(wasActive && ad.getBoolean(JobAttributes.DAG_LIFETIME_JOB, false))
          && selector.accepts(ad, loop.getEvaluator())) {
        applyAction(JobAction.REMOVE, other, cause);
      }
    }
  }

  private void forceRemoveJob(QueuedJob job, HoldOrEvictReason cause) {
    attemptManager.abandonAttempt(job, cause);
    if (!job.hasLeftQueue()) {
      commits.recordUpdate(job, JobUpdate.of(job.getAd()).withQueueExit());
    }
  }
}
