package kuntur.queue.jobs;

import java.util.HashMap;
import java.util.Map;
import kuntur.classad.attributes.JobAttributes;

/**
 * Each owner's job count for MAX_JOBS_PER_OWNER. It includes jobs whose commit is pending, and
 * excludes unmaterialized ones. Confined to the queue's loop.
 */
public final class OwnerJobCounts {
  private final Map<String, Long> counts = new HashMap<>();

  OwnerJobCounts() {}

  public long getCount(String owner) {
    return counts.getOrDefault(owner, 0L);
  }

  /** Adds {@code delta} to the owner's count, if the job counts in its current state. */
  void addJob(QueuedJob job, long delta) {
    if (!job.hasLeftQueue() && !job.isUnmaterialized()) {
      counts.merge(job.getAd().getString(JobAttributes.OWNER, ""), delta, Long::sum);
    }
  }
}
