package kuntur.queue.jobs;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import kuntur.classad.AttributeName;
import kuntur.classad.ClassAd;
import kuntur.classad.Expr;
import kuntur.classad.attributes.JobAttributes;
import kuntur.pool.BatchSummarizer;
import kuntur.pool.JobId;
import kuntur.pool.JobStatus;
import kuntur.pool.JobStatusCounts;
import org.jspecify.annotations.Nullable;

/** Every job in the queue, by id. The loop changes it; any thread may read it. */
public final class JobTable {
  private static final AttributeName BATCH_NAME = AttributeName.of(JobAttributes.JOB_BATCH_NAME);

  private static final class Cluster {
    final @Nullable QueuedJob[] jobs;
    final JobStatusCounts visibleCounts = new JobStatusCounts();
    final AtomicInteger jobCount = new AtomicInteger();
    @Nullable Expr firstBatchName;
    volatile boolean hasSeveralBatchNames;

    Cluster(int size) {
      jobs = new QueuedJob[size];
    }
  }

  private final NavigableMap<Integer, Cluster> clusters = new ConcurrentSkipListMap<>();

  /** Adds the jobs of one cluster, which are in order. */
  void addCluster(List<QueuedJob> jobs) {
    Cluster cluster = new Cluster(jobs.getLast().getId().proc() + 1);
    jobs.forEach(job -> cluster.jobs[job.getId().proc()] = job);
    cluster.jobCount.set(jobs.size());
    cluster.firstBatchName = jobs.getFirst().getAd().lookup(BATCH_NAME);
    clusters.put(jobs.getFirst().getId().cluster(), cluster);
  }

  void removeJob(QueuedJob job) {
    Cluster cluster = requireNonNull(clusters.get(job.getId().cluster()));
    cluster.jobs[job.getId().proc()] = null;
    if (cluster.jobCount.decrementAndGet() == 0) {
      clusters.remove(job.getId().cluster());
    }
  }

  public @Nullable QueuedJob findJob(JobId id) {
    Cluster cluster = clusters.get(id.cluster());
    return cluster == null || id.isCluster() || id.proc() >= cluster.jobs.length
        ? null
        : cluster.jobs[id.proc()];
  }

  /** Visits these jobs and clusters, or all if there are none, until the visitor returns false. */
  public void visitJobs(List<JobId> ids, Predicate<QueuedJob> visitor) {
    if (ids.isEmpty()) {
      for (Cluster cluster : clusters.values()) {
        if (!visitCluster(cluster, visitor)) {
          return;
        }
      }
    }
    Set<JobId> distinct = new TreeSet<>(ids);
    for (JobId id : distinct) {
      QueuedJob job = distinct.contains(new JobId(id.cluster(), -1)) ? null : findJob(id);
      Cluster cluster = id.isCluster() ? clusters.get(id.cluster()) : null;
      if ((job != null && !visitor.test(job))
          || (cluster != null && !visitCluster(cluster, visitor))) {
        return;
      }
    }
  }

  private static boolean visitCluster(Cluster cluster, Predicate<QueuedJob> visitor) {
    for (QueuedJob job : cluster.jobs) {
      if (job != null && !visitor.test(job)) {
        return false;
      }
    }
    return true;
  }

  /**
   * Returns the jobs with these ids, or all if {@code ids} is empty, that have not left the queue.
   * Call it only on the loop.
   */
  public List<QueuedJob> listJobs(List<JobId> ids) {
    List<QueuedJob> jobs = new ArrayList<>();
    visitJobs(ids, job -> job.hasLeftQueue() || jobs.add(job));
    return jobs;
  }

  /**
   * Updates the cluster's status counts when a job's visible ad changes from {@code before} to
   * {@code after}.
   */
  void updateCounts(JobId id, @Nullable ClassAd before, @Nullable ClassAd after) {
    Cluster cluster = clusters.get(id.cluster());
    if (cluster != null && before != null) {
      cluster.visibleCounts.add(JobStatus.of(before), -1);
    }
    if (cluster != null && after != null) {
      cluster.visibleCounts.add(JobStatus.of(after), 1);
      if (!Objects.equals(cluster.firstBatchName, after.lookup(BATCH_NAME))) {
        cluster.hasSeveralBatchNames = true;
      }
    }
  }

  /** Summarizes the queue from one job of each cluster, or from all if their batch names differ. */
  public BatchSummarizer summarizeClusters() {
    BatchSummarizer summarizer = new BatchSummarizer();
    for (Cluster cluster : clusters.values()) {
      visitCluster(
          cluster,
          job -> {
            ClassAd visibleAd = job.getVisibleAd();
            if (visibleAd != null && cluster.hasSeveralBatchNames) {
              summarizer.addJob(visibleAd, JobStatus.of(visibleAd));
              return true;
            } else if (visibleAd != null) {
              summarizer.addCluster(visibleAd, cluster.visibleCounts, cluster.jobCount.get());
            }
            return visibleAd == null;
          });
    }
    return summarizer;
  }
}
