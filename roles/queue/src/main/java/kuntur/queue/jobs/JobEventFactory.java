package kuntur.queue.jobs;

import java.time.Instant;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.EventAttributes;
import kuntur.classad.attributes.JobAttributes;
import kuntur.pool.HoldOrEvictReason;
import kuntur.pool.JobId;
import kuntur.pool.NameLists;
import kuntur.pool.log.EventType;
import kuntur.pool.log.JobEvent;

/** Creates the log events for job updates. */
public final class JobEventFactory {
  private static final String NO_USAGE = JobEvent.formatCpuUsage(0, 0);
  private static final String PROVISIONED_SUFFIX = "Provisioned";

  private JobEventFactory() {}

  public static JobEvent createEvent(EventType type, ClassAd job, Instant now, ClassAd details) {
    return new JobEvent(type, JobId.of(job), now, details);
  }

  public static JobEvent createSubmitEvent(ClassAd job, Instant now, ClassAd baseDetails) {
    ClassAd details = baseDetails;
    if (job.has(JobAttributes.SUBMIT_EVENT_NOTES)) {
      details =
          details.with(
              EventAttributes.LOG_NOTES, job.getString(JobAttributes.SUBMIT_EVENT_NOTES, ""));
    }
    if (job.has(JobAttributes.SUBMIT_EVENT_USER_NOTES)) {
      details =
          details.with(
              EventAttributes.USER_NOTES, job.getString(JobAttributes.SUBMIT_EVENT_USER_NOTES, ""));
    }
    return createEvent(EventType.SUBMIT, job, now, details);
  }

  public static JobEvent createHeldEvent(ClassAd job, Instant now) {
    ClassAd.Builder details =
        ClassAd.builder()
            .set(JobAttributes.HOLD_REASON, job.getString(JobAttributes.HOLD_REASON, ""));
    details.set(JobAttributes.HOLD_REASON_CODE, job.getLong(JobAttributes.HOLD_REASON_CODE, 0));
    details.set(
        JobAttributes.HOLD_REASON_SUB_CODE, job.getLong(JobAttributes.HOLD_REASON_SUB_CODE, 0));
    return createEvent(EventType.HELD, job, now, details.build());
  }

  public static JobEvent createReleasedEvent(ClassAd job, Instant now) {
    return createEvent(
        EventType.RELEASED,
        job,
        now,
        ClassAd.EMPTY.with(
            EventAttributes.REASON, job.getString(JobAttributes.RELEASE_REASON, "")));
  }

  public static JobEvent createAbortedEvent(ClassAd job, Instant now) {
    return createEvent(
        EventType.ABORTED,
        job,
        now,
        ClassAd.EMPTY.with(EventAttributes.REASON, job.getString(JobAttributes.REMOVE_REASON, "")));
  }

  public static JobEvent createImageSizeEvent(ClassAd job, Instant now) {
    ClassAd.Builder details =
        ClassAd.builder().set(EventAttributes.SIZE, job.getLong(JobAttributes.IMAGE_SIZE, 0));
    details.set(JobAttributes.MEMORY_USAGE, job.getLong(JobAttributes.MEMORY_USAGE, 0));
    details.set(JobAttributes.RESIDENT_SET_SIZE, job.getLong(JobAttributes.RESIDENT_SET_SIZE, 0));
    return createEvent(EventType.IMAGE_SIZE, job, now, details.build());
  }

  /** {@code requeued} means that the job ended by itself, and its policy runs it again. */
  public static JobEvent createEvictedEvent(
      ClassAd job, Instant now, HoldOrEvictReason cause, boolean requeued) {
    ClassAd.Builder details =
        createUsageDetails(job)
            .set(EventAttributes.CHECKPOINTED, false)
            .set(EventAttributes.TERMINATED_AND_REQUEUED, requeued);
    details
        .set(EventAttributes.REASON, cause.message())
        .set(EventAttributes.REASON_CODE, cause.code())
        .set(EventAttributes.REASON_SUB_CODE, cause.subcode());
    return createEvent(
        EventType.EVICTED, job, now, (requeued ? addExitStatus(job, details) : details).build());
  }

  public static JobEvent createTerminatedEvent(ClassAd job, Instant now) {
    ClassAd.Builder details = addExitStatus(job, createUsageDetails(job));
    details
        .set(EventAttributes.TOTAL_REMOTE_USAGE, formatCpuUsage(job, "Cumulative"))
        .set(EventAttributes.TOTAL_LOCAL_USAGE, NO_USAGE);
    details.set(EventAttributes.TOTAL_SENT_BYTES, job.getDouble(JobAttributes.BYTES_SENT, 0));
    details.set(EventAttributes.TOTAL_RECEIVED_BYTES, job.getDouble(JobAttributes.BYTES_RECVD, 0));
    return createEvent(EventType.TERMINATED, job, now, details.build());
  }

  private static ClassAd.Builder addExitStatus(ClassAd job, ClassAd.Builder details) {
    boolean bySignal = job.getBoolean(JobAttributes.EXIT_BY_SIGNAL, false);
    details.set(EventAttributes.TERMINATED_NORMALLY, !bySignal);
    return bySignal
        ? details.set(
            EventAttributes.TERMINATED_BY_SIGNAL, job.getLong(JobAttributes.EXIT_SIGNAL, 0))
        : details.set(EventAttributes.RETURN_VALUE, job.getLong(JobAttributes.EXIT_CODE, 0));
  }

  /** Returns the resource usage of the last attempt. */
  private static ClassAd.Builder createUsageDetails(ClassAd job) {
    ClassAd.Builder details = ClassAd.builder();
    details
        .set(EventAttributes.RUN_REMOTE_USAGE, formatCpuUsage(job, ""))
        .set(EventAttributes.RUN_LOCAL_USAGE, NO_USAGE);
    details.set(EventAttributes.SENT_BYTES, job.getDouble(JobAttributes.LAST_BYTES_SENT, 0));
    details.set(EventAttributes.RECEIVED_BYTES, job.getDouble(JobAttributes.LAST_BYTES_RECVD, 0));
    for (String name : NameLists.getNames(job, JobAttributes.PROVISIONED_RESOURCES)) {
      details.set(name, job.getLong(name + PROVISIONED_SUFFIX, 0));
      details.set("Request" + name, job.getLong("Request" + name, 0));
      if (job.has(name + "Usage")) {
        details.set(name + "Usage", job.evaluate(name + "Usage").toExpr());
      }
    }
    return details;
  }

  private static String formatCpuUsage(ClassAd job, String prefix) {
    return JobEvent.formatCpuUsage(
        job.getDouble(prefix + JobAttributes.REMOTE_USER_CPU, 0),
        job.getDouble(prefix + JobAttributes.REMOTE_SYS_CPU, 0));
  }
}
