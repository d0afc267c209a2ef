package kuntur.queue.jobs;

import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import kuntur.queue.store.QueueStore;
import org.jspecify.annotations.Nullable;

/** The queue's jobs in memory, with the counters that follow from them. */
public final class JobRegistry {
  private final JobTable table = new JobTable();
  private final FactoryClusterTracker factoryClusters = new FactoryClusterTracker();
  private final OwnerJobCounts ownerCounts = new OwnerJobCounts();
  private final AtomicInteger nextClusterId = new AtomicInteger();

  public JobTable getTable() {
    return table;
  }

  /** Returns the number of {@code owner}'s jobs that count towards MAX_JOBS_PER_OWNER. */
  public long getOwnerJobCount(String owner) {
    return ownerCounts.getCount(owner);
  }

  /** Thread-safe. */
  public int allocateClusterId() {
    return nextClusterId.getAndIncrement();
  }

  /** Thread-safe. */
  int getNextClusterId() {
    return nextClusterId.get();
  }

  /** Adds the jobs that the store holds, and returns them. */
  List<QueuedJob> recover(QueueStore.Contents contents) {
    nextClusterId.set(contents.nextClusterId());
    List<QueuedJob> jobs = contents.jobs().stream().map(QueuedJob::new).toList();
    jobs.forEach(job -> ownerCounts.addJob(job, 1));
    addJobs(jobs);
    return jobs;
  }

  /** Counts submitted jobs towards their owner's limit before they are committed. */
  void reserveJobs(List<PendingJobUpdate> submitted) {
    submitted.forEach(entry -> ownerCounts.addJob(entry.job(), 1));
  }

  void cancelReservation(List<PendingJobUpdate> submitted) {
    submitted.forEach(entry -> ownerCounts.addJob(entry.job(), -1));
  }

  /** Adds committed jobs, of which each cluster's are consecutive and in order. */
  void addJobs(List<QueuedJob> jobs) {
    for (int start = 0, end = 1; start < jobs.size(); end++) {
      if (end == jobs.size()
          || jobs.get(end).getId().cluster() != jobs.get(start).getId().cluster()) {
        table.addCluster(jobs.subList(start, end));
        factoryClusters.addCluster(jobs.subList(start, end));
        start = end;
      }
    }
  }

  /** Applies {@code update} to {@code job}, and returns the entry to commit. */
  PendingJobUpdate applyUpdate(
      QueuedJob job, JobUpdate update, Instant now, @Nullable Runnable onCommitted) {
    JobUpdate completed = factoryClusters.appendClusterRemoveEvent(job, update, now);
    ownerCounts.addJob(job, -1);
    int version = job.applyUpdate(completed);
    ownerCounts.addJob(job, 1);
    return new PendingJobUpdate(job, completed, version, onCommitted);
  }
}
