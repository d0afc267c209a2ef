package kuntur.queue.policy;

import java.time.Instant;
import java.util.List;
import kuntur.classad.ClassAd;
import kuntur.classad.Evaluator;
import kuntur.classad.Value;
import kuntur.classad.attributes.JobAttributes;
import kuntur.pool.HoldOrEvictReason;
import kuntur.pool.JobStatus;
import kuntur.pool.NameLists;
import kuntur.pool.Refusal;
import kuntur.queue.jobs.JobEventFactory;
import kuntur.queue.jobs.JobStateTransitions;
import kuntur.queue.jobs.JobUpdate;

/**
 * Decides the next state of a job whose attempt has ended, and returns it as an update with its log
 * events.
 */
public final class ExitPolicy {
  private ExitPolicy() {}

  /** The job exited by itself: it is held, requeued or completed. */
  public static JobUpdate applyAfterExit(ClassAd job, Instant now, Evaluator evaluator) {
    long seconds = now.getEpochSecond();
    for (JobPolicyExpression rule :
        JobPolicyExpression.listJobRules(job, JobAttributes.ON_EXIT_HOLD, List.of())) {
      if (evaluator.evaluate(rule.condition(), job).isTrue()) {
        HoldOrEvictReason cause =
            rule.createReason(HoldOrEvictReason.JOB_POLICY, job, evaluator, "TRUE");
        ClassAd held = JobStateTransitions.holdJob(job, cause, seconds);
        return JobUpdate.of(
            held,
            JobEventFactory.createEvictedEvent(job, now, cause, true),
            JobEventFactory.createHeldEvent(held, now));
      }
    }
    for (JobPolicyExpression rule :
        JobPolicyExpression.listJobRules(job, JobAttributes.ON_EXIT_REMOVE, List.of())) {
      Value shouldRemove = evaluator.evaluate(rule.condition(), job);
      // Only an explicit false requeues the job: an undefined expression must not cause an infinite
      // loop.
      if (!shouldRemove.isTrue()
          && (shouldRemove.asBoolean().isPresent() || shouldRemove.asDouble().isPresent())) {
        HoldOrEvictReason cause =
            rule.createReason(HoldOrEvictReason.JOB_SHOULD_REQUEUE, job, evaluator, "FALSE");
        return JobUpdate.of(
            requeueJob(job, now), JobEventFactory.createEvictedEvent(job, now, cause, true));
      }
    }
    ClassAd completed = JobStateTransitions.completeJob(job, seconds);
    return JobUpdate.of(completed, JobEventFactory.createTerminatedEvent(completed, now));
  }

  /** The attempt was interrupted: the job is requeued or held. */
  public static JobUpdate applyAfterInterruption(
      ClassAd job, HoldOrEvictReason cause, Instant now, Evaluator evaluator) {
    ClassAd evicted = JobStateTransitions.recordEviction(job, cause, now.getEpochSecond());
    ClassAd adjusted = adjustForRetry(evicted, evaluator);
    JobUpdate update;
    if (cause.isHold()
        && adjusted.getLong(JobAttributes.REQUEST_MEMORY, 0)
            <= job.getLong(JobAttributes.REQUEST_MEMORY, 0)) {
      ClassAd held = JobStateTransitions.holdJob(evicted, cause, now.getEpochSecond());
      update = JobUpdate.of(held, JobEventFactory.createHeldEvent(held, now));
    } else {
      update = JobUpdate.of(requeueJob(adjusted, now));
    }
    return JobStateTransitions.hasStarted(job)
        ? update.prependEvent(JobEventFactory.createEvictedEvent(job, now, cause, false))
        : update;
  }

  /** The job exited by itself, but not all of its outputs were published: it is held. */
  public static JobUpdate applyAfterDeliveryFailure(
      ClassAd job, HoldOrEvictReason cause, Instant now) {
    long seconds = now.getEpochSecond();
    ClassAd held =
        JobStateTransitions.holdJob(
            JobStateTransitions.recordEviction(job, cause, seconds), cause, seconds);
    return JobUpdate.of(
        held,
        JobEventFactory.createEvictedEvent(job, now, cause, false),
        JobEventFactory.createHeldEvent(held, now));
  }

  /**
   * Applies the transforms that {@code retry_request_memory} and similar commands have put into the
   * job.
   */
  private static ClassAd adjustForRetry(ClassAd job, Evaluator evaluator) {
    ClassAd adjusted = job;
    for (String name : NameLists.getNames(job, JobAttributes.TRANSFORM_ON_EVICT)) {
      try {
        adjusted =
            JobTransform.parse(job.getString("TransformBody_" + name, ""), null)
                .apply(adjusted, evaluator);
      } catch (Refusal _) {
        // An invalid transform changes nothing, so the job is held for the original reason.
      }
    }
    return adjusted;
  }

  private static ClassAd requeueJob(ClassAd job, Instant now) {
    return CronSchedule.scheduleNextRun(
        JobStateTransitions.enterStatus(job, JobStatus.IDLE, now.getEpochSecond()).build(), now);
  }
}
