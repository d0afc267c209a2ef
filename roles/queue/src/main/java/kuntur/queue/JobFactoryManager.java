package kuntur.queue;

import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.EventAttributes;
import kuntur.classad.attributes.JobAttributes;
import kuntur.pool.JobStatus;
import kuntur.pool.messaging.EventLoop;
import kuntur.queue.jobs.FactoryClusterTracker;
import kuntur.queue.jobs.JobCommitPipeline;
import kuntur.queue.jobs.JobEventFactory;
import kuntur.queue.jobs.JobRegistry;
import kuntur.queue.jobs.JobUpdate;
import kuntur.queue.jobs.QueuedJob;
import kuntur.queue.settings.QueueSettings;

/**
 * Late materialization. Every job of a factory cluster is stored at submission, but is neither
 * visible nor matched until {@code max_materialize} and {@code max_idle} allow it and its owner is
 * below MAX_JOBS_PER_OWNER.
 */
final class JobFactoryManager {

  private static final class Factory {
    final NavigableSet<QueuedJob> unmaterializedJobs =
        new TreeSet<>(Comparator.comparing(QueuedJob::getId));
    final Set<QueuedJob> materializedJobs = new HashSet<>();
    final Set<QueuedJob> idleOrHeldJobs = new HashSet<>();
  }

  private final EventLoop loop;
  private final JobCommitPipeline commits;
  private final JobRegistry registry;
  private final Supplier<QueueSettings> settings;
  private final Map<Integer, Factory> factories = new HashMap<>();

  /** By owner, the clusters whose next job waits only for MAX_JOBS_PER_OWNER. */
  private final Map<String, NavigableSet<Integer>> blockedClusters = new HashMap<>();

  JobFactoryManager(
      EventLoop loop,
      JobCommitPipeline commits,
      JobRegistry registry,
      Supplier<QueueSettings> settings) {
    this.loop = loop;
    this.commits = commits;
    this.registry = registry;
    this.settings = settings;
  }

  /** Tracks the job's state, and materializes further jobs if the limits now allow it. */
  void reviewJob(QueuedJob job) {
    int cluster = job.getId().cluster();
    if (job.isUnmaterialized()
        || factories.containsKey(cluster)
        || FactoryClusterTracker.usesFactory(job.getAd())) {
      trackJob(factories.computeIfAbsent(cluster, _ -> new Factory()), job);
      materializeJobs(cluster);
    }
    if (job.hasLeftQueue() && !blockedClusters.isEmpty()) {
      String owner = job.getAd().getString(JobAttributes.OWNER, "");
      NavigableSet<Integer> blocked = blockedClusters.getOrDefault(owner, new TreeSet<>());
      while (!blocked.isEmpty() && !isAtOwnerLimit(owner)) {
        materializeJobs(blocked.removeFirst());
      }
      if (blocked.isEmpty()) {
        blockedClusters.remove(owner);
      }
    }
  }

  private boolean isAtOwnerLimit(String owner) {
    return registry.getOwnerJobCount(owner) >= settings.get().maxJobsPerOwner();
  }

  private void materializeJobs(int cluster) {
    Factory factory = factories.get(cluster);
    if (factory == null) {
      return;
    }
    while (!factory.unmaterializedJobs.isEmpty()
        && isBelowLimits(factory, factory.unmaterializedJobs.first().getAd())) {
      QueuedJob next = factory.unmaterializedJobs.first();
      String owner = next.getAd().getString(JobAttributes.OWNER, "");
      if (isAtOwnerLimit(owner)) {
        blockedClusters.computeIfAbsent(owner, _ -> new TreeSet<>()).add(cluster);
        break;
      }
      if (next.isUnmaterialized() && !next.hasLeftQueue()) {
        ClassAd ad =
            next.getAd().toBuilder()
                .remove(JobAttributes.KUNTUR_UNMATERIALIZED)
                .set(JobAttributes.ENTERED_CURRENT_STATUS, loop.getEpochSeconds())
                .build();
        ClassAd details = ClassAd.EMPTY.with(EventAttributes.SUBMIT_HOST, settings.get().address());
        commits.recordUpdate(
            next, JobUpdate.of(ad, JobEventFactory.createSubmitEvent(ad, loop.instant(), details)));
      }
      trackJob(factory, next);
    }
    if (factory.unmaterializedJobs.isEmpty() && factory.materializedJobs.isEmpty()) {
      factories.remove(cluster);
    }
  }

  private static void trackJob(Factory factory, QueuedJob job) {
    boolean isMaterialized = !job.hasLeftQueue() && !job.isUnmaterialized();
    setMembership(factory.unmaterializedJobs, job, !job.hasLeftQueue() && job.isUnmaterialized());
    setMembership(factory.materializedJobs, job, isMaterialized);
    setMembership(
        factory.idleOrHeldJobs,
        job,
        isMaterialized && (job.getStatus() == JobStatus.IDLE || job.getStatus() == JobStatus.HELD));
  }

  private static void setMembership(Set<QueuedJob> set, QueuedJob job, boolean isMember) {
    if (isMember) {
      set.add(job);
    } else {
      set.remove(job);
    }
  }

  private static boolean isBelowLimits(Factory factory, ClassAd next) {
    return factory.materializedJobs.size()
            < next.getLong(JobAttributes.JOB_MATERIALIZE_LIMIT, Long.MAX_VALUE)
        && factory.idleOrHeldJobs.size()
            < next.getLong(JobAttributes.JOB_MATERIALIZE_MAX_IDLE, Long.MAX_VALUE);
  }
}
