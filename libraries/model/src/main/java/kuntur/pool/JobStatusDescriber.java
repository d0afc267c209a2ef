package kuntur.pool;

import java.time.Instant;
import java.util.Optional;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.JobAttributes;

/** Describes a job's status from its ad alone. */
public final class JobStatusDescriber {
  private JobStatusDescriber() {}

  /**
   * Returns a sentence to print after the job's id, or nothing if the job is waiting for a match.
   */
  public static Optional<String> describeUnlessAwaitingMatch(ClassAd job) {
    String host = job.getString(JobAttributes.REMOTE_HOST, "");
    long secondsUntilStart =
        job.getLong(JobAttributes.DEFERRAL_TIME, 0) - Instant.now().getEpochSecond();
    if (secondsUntilStart > 0
        && (JobStatus.of(job) == JobStatus.IDLE || JobStatus.of(job) == JobStatus.RUNNING)) {
      return Optional.of(
          "waits"
              + (host.isEmpty() ? "" : " on " + host)
              + " for its start time, which is in "
              + secondsUntilStart
              + " seconds.");
    }
    return switch (JobStatus.of(job)) {
      case RUNNING -> Optional.of("is running on " + host + ".");
      case TRANSFERRING_OUTPUT ->
          Optional.of(
              "has run, and is transferring its outputs from "
                  + job.getString(JobAttributes.RETAINED_SANDBOX, host)
                  + ".");
      case SUSPENDED ->
          Optional.of("is suspended on " + host + ", by its owner or by that machine's policy.");
      case REMOVED, COMPLETED -> Optional.of(describeOutcome(job) + ".");
      case HELD ->
          Optional.of(
              describeOutcome(job) + ".\nWhen that is fixed: condor_release " + JobId.of(job));
      case IDLE ->
          Universe.of(job).isLocal()
              ? Optional.of("needs no slot, and waits for other jobs of its universe to end.")
              : Optional.empty();
    };
  }

  /** Describes why a job is held or has ended, such as "exited with code 2". */
  public static String describeOutcome(ClassAd job) {
    return switch (JobStatus.of(job)) {
      case HELD -> "is held: " + job.getString(JobAttributes.HOLD_REASON, "no reason was given");
      case REMOVED ->
          "was removed: " + job.getString(JobAttributes.REMOVE_REASON, "no reason was given");
      default ->
          job.getBoolean(JobAttributes.EXIT_BY_SIGNAL, false)
              ? "was killed by signal " + job.getLong(JobAttributes.EXIT_SIGNAL, 0)
              : "exited with code " + job.getLong(JobAttributes.EXIT_CODE, 0);
    };
  }

  /**
   * Explains why {@code jobCount} jobs of a cluster are neither in the queue nor in the history.
   */
  public static String describeMissingRecords(long jobCount) {
    return "There is no record of "
        + jobCount
        + " of the jobs: the history keeps only its newest MAX_HISTORY_RECORDS, and none for a job that is removed before it is materialized.";
  }
}
