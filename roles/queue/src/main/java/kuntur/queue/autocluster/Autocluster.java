package kuntur.queue.autocluster;

import java.util.Comparator;
import java.util.Set;
import java.util.TreeSet;
import kuntur.classad.attributes.JobAttributes;
import kuntur.pool.JobId;
import kuntur.queue.jobs.QueuedJob;

/** A submitter's idle jobs with equal significant attributes, oldest first. */
final class Autocluster {
  private static final Comparator<QueuedJob> BY_AGE = Comparator.comparing(QueuedJob::getId);

  /**
   * Highest priority first. The comparator reads only fields that are constant while the
   * autocluster is in a sorted set.
   */
  static final Comparator<Autocluster> PRIORITY_ORDER =
      (a, b) ->
          a.priority != b.priority
              ? Long.compare(b.priority, a.priority)
              : a.oldestJobId.compareTo(b.oldestJobId);

  final long id;
  final Object key;
  final SubmitterAutoclusters submitter;

  private final long priority;
  JobId oldestJobId;

  /**
   * If all jobs differ, each has its own autocluster, so a TreeSet is allocated only for a second
   * job.
   */
  private Set<QueuedJob> jobs = Set.of();

  /** The number of jobs that wait for a victim to vacate. */
  int preemptingCount;

  Autocluster(long id, Object key, SubmitterAutoclusters submitter, QueuedJob firstJob) {
    this.id = id;
    this.key = key;
    this.submitter = submitter;
    priority = firstJob.getAd().getLong(JobAttributes.JOB_PRIO, 0);
    oldestJobId = firstJob.getId();
  }

  /** Oldest first. */
  Set<QueuedJob> getJobs() {
    return jobs;
  }

  QueuedJob getFirstJob() {
    return jobs.iterator().next();
  }

  void addJob(QueuedJob job) {
    if (jobs.isEmpty()) {
      jobs = Set.of(job);
      return;
    } else if (!(jobs instanceof TreeSet)) {
      QueuedJob onlyJob = getFirstJob();
      jobs = new TreeSet<>(BY_AGE);
      jobs.add(onlyJob);
    }
    jobs.add(job);
  }

  /** Removes {@code job}, which must belong to this autocluster. */
  void removeJob(QueuedJob job) {
    if (jobs.size() == 1) {
      jobs = Set.of();
    } else {
      jobs.remove(job);
    }
  }
}
