package kuntur.queue;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.SequencedSet;
import java.util.Set;
import java.util.function.Supplier;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.JobAttributes;
import kuntur.pool.JobStatus;
import kuntur.pool.messaging.CoalescingTimer;
import kuntur.pool.messaging.EventLoop;
import kuntur.queue.dispatch.AttemptRegistry;
import kuntur.queue.dispatch.JobScheduler;
import kuntur.queue.jobs.JobCommitPipeline;
import kuntur.queue.jobs.JobUpdate;
import kuntur.queue.jobs.PendingEvents;
import kuntur.queue.jobs.QueueEvent;
import kuntur.queue.jobs.QueuedJob;
import kuntur.queue.jobs.Retention;
import kuntur.queue.policy.CronSchedule;
import kuntur.queue.policy.PeriodicPolicyEvaluator;
import kuntur.queue.settings.QueueSettings;

/**
 * Reviews a job whenever it has changed: applies its policy, and schedules it if it is runnable.
 * Only a job whose policy reads the clock is reviewed on a timer too.
 */
final class JobReconciler {
  /** Many jobs are reviewed in several batches, so that other tasks can run in between. */
  private static final int MAX_BATCH_SIZE = 2_000;

  /** The review interval grows, up to PERIODIC_EXPR_INTERVAL, so that this rate is not exceeded. */
  private static final int PERIODIC_REVIEWS_PER_SECOND = 5_000;

  private static final int MAX_EVICTIONS_WITHOUT_BACKOFF = 3;
  private static final int MAX_EXITS_WITHOUT_BACKOFF = 10;
  private static final long SHORT_ATTEMPT_SECONDS = 2;
  private static final long MAX_BACKOFF_SECONDS = 60;

  /**
   * A timer that fires this late means that the process was paused, so results from machines may be
   * unread.
   */
  private static final long STALL_SECONDS = 3;

  private static final long CATCH_UP_SECONDS = 15;

  private static final QueueEvent REVIEW_DUE = new QueueEvent.ReviewDue();

  private final EventLoop loop;
  private final JobCommitPipeline commits;
  private final PendingEvents events;
  private final AttemptRegistry attempts;
  private final JobScheduler scheduler;
  private final JobActionHandler actions;
  private final JobFactoryManager factories;
  private final Supplier<QueueSettings> settings;
  private final SequencedSet<QueuedJob> changedJobs = new LinkedHashSet<>();
  private final Deque<QueuedJob> backlog = new ArrayDeque<>();
  private final Set<QueuedJob> periodicJobs = new LinkedHashSet<>();
  private final CoalescingTimer batchTimer;
  private final CoalescingTimer periodicTimer;
  private int remainingBatchSize;
  private long timerDueSeconds = Long.MAX_VALUE;
  private long catchUpEndSeconds;

  JobReconciler(
      EventLoop loop,
      JobCommitPipeline commits,
      PendingEvents events,
      AttemptRegistry attempts,
      JobScheduler scheduler,
      JobActionHandler actions,
      JobFactoryManager factories,
      Supplier<QueueSettings> settings) {
    this.loop = loop;
    this.commits = commits;
    this.events = events;
    this.attempts = attempts;
    this.scheduler = scheduler;
    this.actions = actions;
    this.factories = factories;
    this.settings = settings;
    batchTimer = new CoalescingTimer(loop, this::startBatch);
    periodicTimer = new CoalescingTimer(loop, this::requestPeriodicReviews);
  }

  /** The job must not start in its old state, so it is unscheduled until its review. */
  void requestReview(QueuedJob job) {
    scheduler.unscheduleJob(job);
    changedJobs.add(job);
    batchTimer.scheduleNow();
  }

  /**
   * Queues {@code jobs} for review after the changed jobs, so that a large submission does not
   * delay those.
   */
  void addToBacklog(Collection<QueuedJob> jobs) {
    if (!jobs.isEmpty()) {
      backlog.addAll(jobs);
      batchTimer.scheduleNow();
    }
  }

  /**
   * Reviews one job. Each review is a separate event, so its updates are handled before the next
   * review.
   */
  void reviewNextJob() {
    boolean hasWaitingJobs = !changedJobs.isEmpty() || !backlog.isEmpty();
    if (hasWaitingJobs && remainingBatchSize > 0) {
      remainingBatchSize--;
      events.add(REVIEW_DUE);
      reviewJob(changedJobs.isEmpty() ? backlog.remove() : changedJobs.removeFirst());
      return;
    }
    if (hasWaitingJobs) {
      batchTimer.scheduleNow();
    }
    schedulePeriodicReviews();
  }

  private void startBatch() {
    remainingBatchSize = MAX_BATCH_SIZE;
    events.add(REVIEW_DUE);
  }

  private void detectStall() {
    if (loop.getEpochSeconds() - STALL_SECONDS > timerDueSeconds) {
      catchUpEndSeconds = loop.getEpochSeconds() + CATCH_UP_SECONDS;
    }
  }

  private void requestPeriodicReviews() {
    detectStall();
    timerDueSeconds = Long.MAX_VALUE;
    if (backlog.isEmpty()) {
      addToBacklog(periodicJobs);
    }
    schedulePeriodicReviews();
  }

  private void schedulePeriodicReviews() {
    if (!periodicJobs.isEmpty()) {
      long maxSeconds = settings.get().policyInterval().toSeconds();
      long seconds = Math.clamp(periodicJobs.size() / PERIODIC_REVIEWS_PER_SECOND, 1, maxSeconds);
      timerDueSeconds = Math.min(timerDueSeconds, loop.getEpochSeconds() + seconds);
      periodicTimer.scheduleWithin(Duration.ofSeconds(seconds).minusMillis(loop.millis() % 1000));
    }
  }

  private void reviewJob(QueuedJob job) {
    boolean wasUnmaterialized = job.isUnmaterialized();
    factories.reviewJob(job);
    periodicJobs.remove(job);
    // A job that has just been materialized is reviewed again for that update.
    if (job.hasLeftQueue() || wasUnmaterialized) {
      return;
    }
    ClassAd ad = job.getAd();
    boolean hasAttempt = attempts.hasAttempt(job);
    boolean isIdle = !hasAttempt && job.getStatus() == JobStatus.IDLE;
    PeriodicPolicyEvaluator policy =
        new PeriodicPolicyEvaluator(ad, loop.getEpochSeconds(), loop.getEvaluator());
    detectStall();
    if (loop.getEpochSeconds() < catchUpEndSeconds || attempts.isDisconnected(job)) {
      policy.markStatusStale();
    }
    Optional<PeriodicPolicyEvaluator.PolicyDecision> decision =
        policy.evaluatePolicy(settings.get().policy(), settings.get().policyInterval());
    if (decision.isPresent()) {
      actions.applyAction(decision.get().action(), job, decision.get().cause());
    } else if (!hasAttempt && job.getStatus().isTerminal() && !policy.shouldLeaveJobInQueue()) {
      commits.recordUpdate(job, JobUpdate.of(ad).withQueueExit());
    } else if (isIdle && CronSchedule.hasMissedStartTime(ad, loop.getEpochSeconds())) {
      commits.recordUpdate(job, JobUpdate.of(CronSchedule.scheduleNextRun(ad, loop.instant())));
    } else if (isIdle && isBackingOff(ad)) {
      periodicJobs.add(job);
    } else {
      if (policy.isTimeDependent() || (isIdle && CronSchedule.isCronJob(ad))) {
        periodicJobs.add(job);
      }
      if (isIdle) {
        scheduler.scheduleJob(job);
      }
    }
  }

  /**
   * Returns whether the job's next start is delayed. Without a backoff, a job that is evicted or
   * requeued as soon as it starts would restart in a tight loop.
   */
  private boolean isBackingOff(ClassAd job) {
    long excessEvictions =
        job.getLong(JobAttributes.NUM_VACATES, 0) - MAX_EVICTIONS_WITHOUT_BACKOFF;
    long excessExits =
        job.getLong(JobAttributes.NUM_JOB_COMPLETIONS, 0) - MAX_EXITS_WITHOUT_BACKOFF;
    return isBackingOff(job, excessEvictions, JobAttributes.LAST_VACATE_TIME)
        || (isBackingOff(job, excessExits, JobAttributes.ENTERED_CURRENT_STATUS)
            && !CronSchedule.isCronJob(job));
  }

  private boolean isBackingOff(ClassAd job, long excessCount, String startTimeAttribute) {
    return excessCount > 0
        && (job.getLong(JobAttributes.LAST_REMOTE_WALL_CLOCK_TIME, 0) < SHORT_ATTEMPT_SECONDS
            || Retention.isRetained(job))
        && loop.getEpochSeconds()
            < job.getLong(startTimeAttribute, 0) + Math.min(excessCount, MAX_BACKOFF_SECONDS);
  }
}
