package kuntur.queue.jobs;

import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.EventAttributes;
import kuntur.classad.attributes.JobAttributes;
import kuntur.pool.JobId;
import kuntur.pool.log.EventType;
import kuntur.pool.log.JobEvent;

/**
 * Tracks clusters under late materialization. Their event logs record the start and end of each
 * cluster, since a reader cannot otherwise determine whether more jobs will follow.
 */
public final class FactoryClusterTracker {
  private static final int COMPLETION_COMPLETE = 2;

  private final Map<Integer, Integer> remainingJobCounts = new HashMap<>();

  FactoryClusterTracker() {}

  public static boolean usesFactory(ClassAd job) {
    return job.has(JobAttributes.JOB_MATERIALIZE_LIMIT)
        || job.has(JobAttributes.JOB_MATERIALIZE_MAX_IDLE);
  }

  /** Returns the cluster's first event, derived from the submit event of its first job. */
  public static JobEvent createClusterSubmitEvent(JobEvent submitEvent) {
    return new JobEvent(
        EventType.CLUSTER_SUBMIT,
        new JobId(submitEvent.job().cluster(), -1),
        submitEvent.time(),
        submitEvent.details());
  }

  /** Tracks a cluster. {@code jobs} must be all of its jobs. */
  void addCluster(List<QueuedJob> jobs) {
    if (usesFactory(jobs.getFirst().getAd())) {
      remainingJobCounts.put(jobs.getFirst().getId().cluster(), jobs.size());
    }
  }

  /**
   * Appends the cluster remove event if {@code update} takes the cluster's last job out of the
   * queue.
   */
  JobUpdate appendClusterRemoveEvent(QueuedJob job, JobUpdate update, Instant now) {
    int cluster = job.getId().cluster();
    if (!update.leavesQueue()
        || job.hasLeftQueue()
        || !remainingJobCounts.containsKey(cluster)
        || remainingJobCounts.merge(cluster, -1, Integer::sum) > 0) {
      return update;
    }
    remainingJobCounts.remove(cluster);
    long size = update.ad().getLong(JobAttributes.TOTAL_SUBMIT_PROCS, 0);
    ClassAd details =
        ClassAd.EMPTY
            .with(EventAttributes.NEXT_PROC_ID, size)
            .with(EventAttributes.NEXT_ROW, size)
            .with(
                EventAttributes.COMPLETION,
                update.ad().has(JobAttributes.KUNTUR_UNMATERIALIZED) ? 0 : COMPLETION_COMPLETE);
    return update.appendEvent(
        new JobEvent(EventType.CLUSTER_REMOVE, new JobId(cluster, -1), now, details));
  }
}
