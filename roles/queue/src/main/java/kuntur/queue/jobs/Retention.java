package kuntur.queue.jobs;

import java.util.List;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.JobAttributes;
import kuntur.pool.JobStatus;
import kuntur.pool.NameLists;

/**
 * Reads and writes the job attributes that describe a retained sandbox: one that a machine stores
 * because its outputs could not be delivered. Pure functions.
 */
public final class Retention {

  private static final List<String> ATTRIBUTES =
      List.of(
          JobAttributes.RETAINED_SANDBOX,
          JobAttributes.KUNTUR_RETAINING_MACHINES,
          JobAttributes.KUNTUR_DELIVERY_RETRIES,
          JobAttributes.KUNTUR_UNMET_OUTPUTS);

  private Retention() {}

  /** Records that {@code machines} keep the sandboxes of the job's latest attempt. */
  public static ClassAd startRetention(
      ClassAd job, String machines, String location, boolean isOutputAbsent) {
    ClassAd.Builder builder =
        job.toBuilder()
            .set(JobAttributes.KUNTUR_RETAINING_MACHINES, machines)
            .set(JobAttributes.RETAINED_SANDBOX, location);
    return (isOutputAbsent
            ? builder.set(JobAttributes.KUNTUR_UNMET_OUTPUTS, getOutputList(job))
            : builder.remove(JobAttributes.KUNTUR_UNMET_OUTPUTS))
        .build();
  }

  public static ClassAd endRetention(ClassAd job) {
    ClassAd ended = job;
    for (String name :
        job.has(JobAttributes.KUNTUR_RETAINING_MACHINES) ? ATTRIBUTES : List.<String>of()) {
      ended = ended.without(name);
    }
    return ended;
  }

  /** Returns the machines that are to keep their sandboxes, one for each node. */
  public static List<String> getMachines(ClassAd job) {
    return isRetained(job)
        ? NameLists.getFileNames(job, JobAttributes.KUNTUR_RETAINING_MACHINES)
        : List.of();
  }

  public static boolean isRetained(ClassAd job) {
    return job.has(JobAttributes.KUNTUR_RETAINING_MACHINES)
        && !job.getString(JobAttributes.RETAINED_SANDBOX, "").isEmpty()
        && !JobStatus.of(job).isTerminal();
  }

  /**
   * Returns whether a release can deliver the outputs from the retained sandbox. It cannot if a
   * declared output is absent and the output list is unchanged.
   */
  public static boolean canRetryDelivery(ClassAd job) {
    return isRetained(job)
        && !(job.has(JobAttributes.KUNTUR_UNMET_OUTPUTS)
            && job.getString(JobAttributes.KUNTUR_UNMET_OUTPUTS, "").equals(getOutputList(job)));
  }

  /** Reopens the latest attempt, only to transfer its outputs. */
  public static ClassAd startRetry(ClassAd job, long now) {
    return JobStateTransitions.enterStatus(job, JobStatus.TRANSFERRING_OUTPUT, now)
        .set(
            JobAttributes.KUNTUR_MACHINE,
            job.getString(JobAttributes.KUNTUR_RETAINING_MACHINES, ""))
        .set(JobAttributes.KUNTUR_DELIVERY_RETRIES, getRetryCount(job) + 1)
        .build();
  }

  /** Whether the job's open attempt is one that {@link #startRetry} has reopened. */
  public static boolean isRetrying(ClassAd job) {
    return job.has(JobAttributes.KUNTUR_RETAINING_MACHINES)
        && job.has(JobAttributes.KUNTUR_MACHINE);
  }

  public static long getRetryCount(ClassAd job) {
    return job.getLong(JobAttributes.KUNTUR_DELIVERY_RETRIES, 0);
  }

  private static String getOutputList(ClassAd job) {
    return job.has(JobAttributes.TRANSFER_OUTPUT)
        ? "=" + job.getString(JobAttributes.TRANSFER_OUTPUT, "")
        : "";
  }
}
