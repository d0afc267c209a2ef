package kuntur.pool.messaging;

import java.time.Duration;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.JobAttributes;

/** How long a job may run while its machine and its queue cannot reach each other. */
public final class JobLease {
  private static final long DEFAULT_SECONDS = 2400;

  private JobLease() {}

  /**
   * Returns the time after a disconnection at which the machine kills the job. Each side measures
   * it on its own clock.
   */
  public static Duration getDuration(ClassAd job) {
    return Duration.ofSeconds(
        Math.clamp(
            job.getLong(JobAttributes.JOB_LEASE_DURATION, DEFAULT_SECONDS), 0, Integer.MAX_VALUE));
  }

  /**
   * Returns the time after which the queue may run the job elsewhere. The margin covers later
   * detection and a slower clock on the machine.
   */
  public static Duration getDurationWithMargin(ClassAd job) {
    return getDuration(job).multipliedBy(11).dividedBy(10).plusSeconds(30);
  }
}
