package kuntur.cli.watch;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import kuntur.classad.ClassAd;
import kuntur.classad.Evaluator;
import kuntur.classad.attributes.EventAttributes;
import kuntur.classad.attributes.JobAttributes;
import kuntur.cli.output.AdSource;
import kuntur.pool.JobId;
import kuntur.pool.JobStatus;
import kuntur.pool.log.EventType;
import kuntur.pool.log.JobEvent;
import kuntur.pool.log.LogReader;

/** Builds job ads from an event log, ordered by each job's latest event. */
public final class EventLogJobTracker {
  private final Map<JobId, ClassAd> jobs = new LinkedHashMap<>();

  /** Returns a source of the jobs in the current contents of the log {@code file}. */
  public static AdSource createAdSource(Path file) {
    return (query, sink) -> {
      EventLogJobTracker tracker = new EventLogJobTracker();
      try (LogReader log = new LogReader(file)) {
        tracker.readNewEvents(log);
      }
      long sentCount = 0;
      for (ClassAd job : tracker.getAds()) {
        if (sentCount != query.limit()
            && Evaluator.SYSTEM.evaluate(query.constraint(), job).isTrue()) {
          sink.accept(job);
          sentCount++;
        }
      }
    };
  }

  Collection<ClassAd> getAds() {
    return jobs.values();
  }

  /** Reads to the end of {@code log}, and returns whether there was a new job event. */
  boolean readNewEvents(LogReader log) throws IOException {
    boolean changed = false;
    for (JobEvent event = log.poll(); event != null; event = log.poll()) {
      if (!event.job().isCluster()) {
        jobs.put(
            event.job(),
            applyEvent(requireNonNullElse(jobs.remove(event.job()), ClassAd.EMPTY), event));
        changed = true;
      }
    }
    return changed;
  }

  private static ClassAd applyEvent(ClassAd job, JobEvent event) {
    long timeSeconds = event.time().getEpochSecond();
    ClassAd details = event.details();
    ClassAd.Builder updatedAd =
        job.toBuilder()
            .set(JobAttributes.CLUSTER_ID, event.job().cluster())
            .set(JobAttributes.PROC_ID, event.job().proc());
    updatedAd.setAll(
        details.project(
            List.of(
                JobAttributes.HOLD_REASON,
                JobAttributes.HOLD_REASON_CODE,
                JobAttributes.HOLD_REASON_SUB_CODE,
                JobAttributes.MEMORY_USAGE,
                JobAttributes.REQUEST_CPUS,
                JobAttributes.REQUEST_MEMORY,
                JobAttributes.REQUEST_DISK)));
    switch (event.type()) {
      case SUBMIT -> updatedAd.set(JobAttributes.Q_DATE, timeSeconds);
      case EXECUTE ->
          updatedAd
              .set(JobAttributes.SHADOW_BDAY, timeSeconds)
              .set(JobAttributes.REMOTE_HOST, details.getString(EventAttributes.SLOT_NAME, ""))
              .set(JobAttributes.NUM_JOB_STARTS, job.getLong(JobAttributes.NUM_JOB_STARTS, 0) + 1);
      case TERMINATED -> {
        boolean exitedNormally = details.getBoolean(EventAttributes.TERMINATED_NORMALLY, false);
        updatedAd
            .set(JobAttributes.COMPLETION_DATE, timeSeconds)
            .set(JobAttributes.EXIT_BY_SIGNAL, !exitedNormally);
        updatedAd.set(
            exitedNormally ? JobAttributes.EXIT_CODE : JobAttributes.EXIT_SIGNAL,
            details.getLong(
                exitedNormally
                    ? EventAttributes.RETURN_VALUE
                    : EventAttributes.TERMINATED_BY_SIGNAL,
                0));
      }
      case ABORTED ->
          updatedAd.set(JobAttributes.REMOVE_REASON, details.getString(EventAttributes.REASON, ""));
      case RELEASED ->
          updatedAd
              .remove(JobAttributes.HOLD_REASON)
              .remove(JobAttributes.HOLD_REASON_CODE)
              .remove(JobAttributes.HOLD_REASON_SUB_CODE);
      default -> {}
    }
    JobStatus status = getStatusAfter(event.type(), JobStatus.of(job));
    if (job.has(JobAttributes.SHADOW_BDAY) && !status.isActive()) {
      updatedAd.set(
          JobAttributes.REMOTE_WALL_CLOCK_TIME,
          job.getLong(JobAttributes.REMOTE_WALL_CLOCK_TIME, 0)
              + timeSeconds
              - job.getLong(JobAttributes.SHADOW_BDAY, timeSeconds));
      updatedAd
          .set(JobAttributes.LAST_REMOTE_HOST, job.getString(JobAttributes.REMOTE_HOST, ""))
          .remove(JobAttributes.REMOTE_HOST)
          .remove(JobAttributes.SHADOW_BDAY);
    }
    return updatedAd
        .set(JobAttributes.JOB_STATUS, status.code)
        .set(
            JobAttributes.ENTERED_CURRENT_STATUS,
            status == JobStatus.of(job)
                ? job.getLong(JobAttributes.ENTERED_CURRENT_STATUS, timeSeconds)
                : timeSeconds)
        .build();
  }

  private static JobStatus getStatusAfter(EventType type, JobStatus previousStatus) {
    return switch (type) {
      case SUBMIT, EVICTED, RELEASED -> JobStatus.IDLE;
      case EXECUTE, UNSUSPENDED -> JobStatus.RUNNING;
      case SUSPENDED -> JobStatus.SUSPENDED;
      case HELD -> JobStatus.HELD;
      case TERMINATED -> JobStatus.COMPLETED;
      case ABORTED -> JobStatus.REMOVED;
      default -> previousStatus;
    };
  }
}
