package kuntur.queue.dispatch;

import java.time.Instant;
import java.util.Optional;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.EventAttributes;
import kuntur.classad.attributes.JobAttributes;
import kuntur.pool.JobStatus;
import kuntur.pool.log.EventType;
import kuntur.pool.messaging.QueueMessage;
import kuntur.queue.jobs.JobEventFactory;
import kuntur.queue.jobs.JobStateTransitions;
import kuntur.queue.jobs.JobUpdate;

/**
 * Maps a running attempt's status messages to job updates. Machines repeat these messages after a
 * reconnection.
 */
final class AttemptUpdateHandler {
  /** An image size event is logged each time memory usage grows by this factor. */
  private static final double IMAGE_SIZE_EVENT_FACTOR = 1.25;

  private AttemptUpdateHandler() {}

  static Optional<JobUpdate> toJobUpdate(
      ClassAd job, QueueMessage.AttemptUpdate message, Instant now) {
    long seconds = now.getEpochSecond();
    JobStatus status = JobStatus.of(job);
    return Optional.ofNullable(
        switch (message) {
          case QueueMessage.Started started when !JobStateTransitions.hasStarted(job) ->
              JobUpdate.of(
                  JobStateTransitions.recordExecutionStart(job, seconds),
                  JobEventFactory.createEvent(EventType.EXECUTE, job, now, started.details()));
          case QueueMessage.Suspended suspended when status == JobStatus.RUNNING ->
              JobUpdate.of(
                  JobStateTransitions.suspendJob(job, seconds),
                  JobEventFactory.createEvent(
                      EventType.SUSPENDED,
                      job,
                      now,
                      ClassAd.EMPTY.with(
                          EventAttributes.NUMBER_OF_PIDS, suspended.processCount())));
          case QueueMessage.Resumed _ when status == JobStatus.SUSPENDED ->
              JobUpdate.of(
                  JobStateTransitions.resumeJob(job, seconds),
                  JobEventFactory.createEvent(EventType.UNSUSPENDED, job, now, ClassAd.EMPTY));
          case QueueMessage.AttemptProgress progress -> {
            ClassAd updated = job.toBuilder().setAll(progress.values()).build();
            boolean isCheckpoint = progress.values().has(JobAttributes.JOB_LAST_CHECKPOINT_TIME);
            yield createUsageUpdate(
                job,
                isCheckpoint ? JobStateTransitions.recordCheckpoint(updated, seconds) : updated,
                now);
          }
          case QueueMessage.Started _,
              QueueMessage.Suspended _,
              QueueMessage.Resumed _,
              QueueMessage.Ended _ ->
              null;
        });
  }

  private static JobUpdate createUsageUpdate(ClassAd before, ClassAd after, Instant now) {
    boolean hasGrown =
        getMemoryBucket(after) > getMemoryBucket(before) && JobStatus.of(after).isActive();
    return hasGrown
        ? JobUpdate.of(after, JobEventFactory.createImageSizeEvent(after, now))
        : JobUpdate.of(after);
  }

  private static int getMemoryBucket(ClassAd job) {
    return (int)
        (Math.log1p((double) job.getLong(JobAttributes.RESIDENT_SET_SIZE, 0))
            / Math.log(IMAGE_SIZE_EVENT_FACTOR));
  }
}
