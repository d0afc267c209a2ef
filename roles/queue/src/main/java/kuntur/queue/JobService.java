package kuntur.queue;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.function.Supplier;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.JobAttributes;
import kuntur.pool.BatchSummarizer;
import kuntur.pool.CallerIdentity;
import kuntur.pool.DatabaseOutageErrors;
import kuntur.pool.ErrorCode;
import kuntur.pool.HoldOrEvictReason;
import kuntur.pool.JobAction;
import kuntur.pool.JobId;
import kuntur.pool.JobStatusCounts;
import kuntur.pool.NewCluster;
import kuntur.pool.Refusal;
import kuntur.pool.Selector;
import kuntur.pool.messaging.EventLoop;
import kuntur.queue.jobs.FactoryClusterTracker;
import kuntur.queue.jobs.JobChangeFeed;
import kuntur.queue.jobs.JobCommitPipeline;
import kuntur.queue.jobs.JobRegistry;
import kuntur.queue.jobs.JobUpdate;
import kuntur.queue.jobs.QueuedJob;
import kuntur.queue.settings.QueueSettings;
import kuntur.queue.store.HistoryQuery;
import kuntur.queue.store.QueueStore;

/**
 * The job operations that the CEDAR and REST servers offer. Thread-safe. A future completes when
 * the change is durable, or fails with a {@link Refusal}.
 */
public final class JobService {
  private static final Duration OUTAGE_CHECK_INTERVAL = Duration.ofSeconds(5);
  private static final long MAX_FACTORY_JOBS = 2_000_000;

  private static final Set<JobAction> UNMATERIALIZED_JOB_ACTIONS =
      Set.of(JobAction.REMOVE, JobAction.HOLD, JobAction.RELEASE);

  private final EventLoop loop;
  private final JobCommitPipeline commits;
  private final JobRegistry registry;
  private final JobChangeFeed feed;
  private final QueueStore store;
  private final JobActionHandler actions;
  private final QueueStatistics statistics;
  private final Supplier<QueueSettings> settings;

  JobService(
      EventLoop loop,
      JobCommitPipeline commits,
      JobRegistry registry,
      JobChangeFeed feed,
      QueueStore store,
      JobActionHandler actions,
      QueueStatistics statistics,
      Supplier<QueueSettings> settings) {
    this.loop = loop;
    this.commits = commits;
    this.registry = registry;
    this.feed = feed;
    this.store = store;
    this.actions = actions;
    this.statistics = statistics;
    this.settings = settings;
  }

  public QueueSettings getSettings() {
    return settings.get();
  }

  public int allocateClusterId() {
    return registry.allocateClusterId();
  }

  /**
   * Rejects a submission of {@code jobCount} jobs, the last of them in {@code cluster}, if it
   * exceeds the limit.
   */
  public void requireWithinSubmissionLimit(long jobCount, ClassAd cluster) {
    long maxJobs = settings.get().maxJobsPerSubmission();
    if (jobCount > maxJobs
        && (jobCount > MAX_FACTORY_JOBS || !FactoryClusterTracker.usesFactory(cluster))) {
      throw new Refusal(
          ErrorCode.INVALID_ARGUMENT,
          "one submission may have at most %d jobs, or %d with max_idle. Split it, or raise MAX_JOBS_PER_SUBMISSION"
              .formatted(maxJobs, Math.max(maxJobs, MAX_FACTORY_JOBS)));
    }
  }

  /**
   * Atomically adds clusters whose ids came from {@link #allocateClusterId}. The result is the list
   * of warnings.
   */
  public CompletableFuture<List<String>> submitClusters(
      CallerIdentity caller, List<NewCluster> clusters) {
    return editAndSubmit(caller, List.of(), clusters);
  }

  /** Edits jobs and adds others in one commit. If either part is rejected, neither is applied. */
  public CompletableFuture<List<String>> editAndSubmit(
      CallerIdentity caller, List<JobAttributeEditor.Edit> edits, List<NewCluster> clusters) {
    requireStoreAvailable();
    JobAdmissionController admission = new JobAdmissionController(caller, settings.get(), loop);
    long jobCount = 0;
    for (NewCluster cluster : clusters) {
      jobCount += cluster.jobs().size();
      requireWithinSubmissionLimit(jobCount, cluster.ad());
      admission.admitCluster(cluster);
    }
    long visibleCount =
        admission.getUpdates().stream()
            .filter(update -> !update.ad().has(JobAttributes.KUNTUR_UNMATERIALIZED))
            .count();
    boolean hasFactoryJobs = visibleCount < jobCount;
    CompletableFuture<Void> stored =
        commits.submitJobs(
            admission.getClusters(),
            admission.getUpdates(),
            () -> {
              requireOwnerCapacity(caller.user(), visibleCount);
              applyEdits(caller, edits);
            });
    // A factory's first jobs materialize in a later loop task, and the submitter expects to find
    // them.
    return failOnOutage(
            hasFactoryJobs
                ? stored.thenComposeAsync(_ -> loop.composeAsync(commits::flush), loop)
                : stored)
        .thenApply(_ -> admission.getWarnings());
  }

  /** Runs on the loop, so that concurrent submissions see each other's jobs. */
  private void requireOwnerCapacity(String owner, long newJobCount) {
    long limit = settings.get().maxJobsPerOwner();
    if (registry.getOwnerJobCount(owner) + newJobCount > limit) {
      throw new Refusal(
          ErrorCode.LIMIT_EXCEEDED,
          "%s would have more than %d jobs in the queue. Wait for some to end, or ask for a higher MAX_JOBS_PER_OWNER"
              .formatted(owner, limit));
    }
  }

  /**
   * Applies {@code action} to the selected jobs. An id that matches no job has the outcome
   * NOT_FOUND.
   */
  public CompletableFuture<Map<JobId, JobAction.Outcome>> applyAction(
      CallerIdentity caller, JobAction action, Selector selector, String reason, int subcode) {
    HoldOrEvictReason cause = JobActionHandler.createUserReason(action, caller, reason, subcode);
    return runAndCommit(() -> {
      Map<JobId, JobAction.Outcome> outcomes = new LinkedHashMap<>();
      for (QueuedJob job : selectJobs(caller, selector)) {
        // Only hold, release and remove apply to unmaterialized jobs.
        if (!job.isUnmaterialized() || UNMATERIALIZED_JOB_ACTIONS.contains(action)) {
          outcomes.put(
              job.getId(),
              caller.canModify(job.getAd())
                  ? actions.applyAction(action, job, cause)
                  : JobAction.Outcome.DENIED);
        }
      }
      for (JobId id : selector.ids()) {
        if (id.isCluster()
            ? registry.getTable().listJobs(List.of(id)).isEmpty()
                && !hasOutcomeInCluster(outcomes, id)
            : !outcomes.containsKey(id)) {
          outcomes.put(id, JobAction.Outcome.NOT_FOUND);
        }
      }
      return outcomes;
    });
  }

  private static boolean hasOutcomeInCluster(
      Map<JobId, JobAction.Outcome> outcomes, JobId cluster) {
    return outcomes.keySet().stream().anyMatch(cluster::includes);
  }

  /** Applies the edits atomically, and returns the number of jobs that each one changed. */
  public CompletableFuture<List<Integer>> editJobs(
      CallerIdentity caller, List<JobAttributeEditor.Edit> edits) {
    return runAndCommit(() -> applyEdits(caller, edits));
  }

  private List<Integer> applyEdits(CallerIdentity caller, List<JobAttributeEditor.Edit> edits) {
    Map<QueuedJob, ClassAd> edited = new LinkedHashMap<>();
    List<Integer> counts = new ArrayList<>();
    for (JobAttributeEditor.Edit edit : edits) {
      List<QueuedJob> jobs = selectEditableJobs(caller, edit.jobs());
      jobs.forEach(job ->
          edited.put(
              job,
              JobAttributeEditor.applyEdit(
                  edited.getOrDefault(job, job.getAd()),
                  edit.name(),
                  edit.value(),
                  settings.get())));
      counts.add(jobs.size());
    }
    edited.forEach((job, ad) -> commits.recordUpdate(job, JobUpdate.of(ad)));
    return counts;
  }

  private List<QueuedJob> selectEditableJobs(CallerIdentity caller, Selector selector) {
    List<QueuedJob> selected = selectJobs(caller, selector);
    List<QueuedJob> allowed =
        selected.stream().filter(job -> caller.canModify(job.getAd())).toList();
    if (allowed.isEmpty() && !selected.isEmpty()) {
      throw new Refusal(
          ErrorCode.PERMISSION_DENIED,
          "job "
              + selected.getFirst().getId()
              + " is not "
              + caller.user()
              + "'s; only its owner or an administrator may edit it");
    }
    return allowed;
  }

  /** Passes the selected jobs, in order, to a reader until it returns false. */
  public void queryJobs(CallerIdentity caller, Selector selector, Predicate<ClassAd> reader) {
    queryJobs(caller, selector, false, reader);
  }

  /** Like the other overload, but optionally includes unmaterialized jobs. */
  public void queryJobs(
      CallerIdentity caller,
      Selector selector,
      boolean includesUnmaterialized,
      Predicate<ClassAd> reader) {
    registry
        .getTable()
        .visitJobs(
            selector.ids(),
            job -> {
              ClassAd visibleAd = job.getVisibleAd();
              if (visibleAd == null
                  && includesUnmaterialized
                  && job.isUnmaterialized()
                  && !job.hasLeftQueue()) {
                visibleAd = job.getAd();
              } else if (visibleAd == null) {
                return true;
              }
              ClassAd ad = caller.redactJob(visibleAd);
              return !selector.accepts(ad, loop.getEvaluator()) || reader.test(ad);
            });
  }

  /** Returns the number of selected jobs that are not materialized yet. */
  public long countUnmaterializedJobs(CallerIdentity caller, Selector selector) {
    AtomicLong count = new AtomicLong();
    registry
        .getTable()
        .visitJobs(
            selector.ids(),
            job -> {
              if (job.getVisibleAd() == null
                  && job.isUnmaterialized()
                  && !job.hasLeftQueue()
                  && selector.accepts(caller.redactJob(job.getAd()), loop.getEvaluator())) {
                count.incrementAndGet();
              }
              return true;
            });
    return count.get();
  }

  /**
   * Summarizes the queue's batches, in time proportional to the number of clusters, not of jobs.
   */
  public BatchSummarizer summarizeBatches() {
    return registry.getTable().summarizeClusters();
  }

  public JobChangeFeed getChangeFeed() {
    return feed;
  }

  /** Returns the job counts of {@code owner}, or of all jobs if it is empty. */
  public JobStatusCounts getStatusCounts(Optional<String> owner) {
    return statistics.getStatusCounts(owner);
  }

  /** Passes history records to a reader until it returns false. */
  public void readHistory(CallerIdentity caller, HistoryQuery query, Predicate<ClassAd> reader)
      throws IOException {
    Optional<String> outage = store.findOutage();
    if (outage.isPresent()) {
      throw DatabaseOutageErrors.createRefusal(outage.get(), "The history is not lost; try again");
    }
    // A record is committed shortly before the job's events are written and it leaves the job
    // table.
    store.readHistory(
        query,
        ad ->
            (!query.isPerAttempt() && registry.getTable().findJob(JobId.of(ad)) != null)
                || reader.test(caller.redactJob(ad)));
  }

  private List<QueuedJob> selectJobs(CallerIdentity caller, Selector selector) {
    List<QueuedJob> jobs = registry.getTable().listJobs(selector.ids());
    jobs.removeIf(job -> !selector.accepts(caller.redactJob(job.getAd()), loop.getEvaluator()));
    return jobs;
  }

  private <T> CompletableFuture<T> runAndCommit(Supplier<T> operation) {
    requireStoreAvailable();
    return failOnOutage(
        loop.composeAsync(() -> {
          T result = operation.get();
          return commits.flush().thenApply(_ -> result);
        }));
  }

  private void requireStoreAvailable() {
    Optional<String> outage = store.findOutage();
    if (outage.isPresent()) {
      throw DatabaseOutageErrors.createRefusal(
          outage.get(), "Nothing was changed, and running jobs go on. Try again");
    }
  }

  /**
   * Returns {@code future}, and fails it if a database outage begins before it completes. The
   * outcome of the commit is unknown until the outage ends.
   */
  private <T> CompletableFuture<T> failOnOutage(CompletableFuture<T> future) {
    loop.execute(() -> {
      if (!future.isDone()) {
        EventLoop.Timer outageTimer =
            loop.schedule(
                OUTAGE_CHECK_INTERVAL,
                () -> {
                  store
                      .findOutage()
                      .ifPresent(cause ->
                          future.completeExceptionally(
                              DatabaseOutageErrors.createRefusal(
                                  cause, "The change may still be saved; check with condor_q")));
                  var _ = failOnOutage(future);
                });
        var _ = future.whenComplete((_, _) -> loop.execute(outageTimer::cancel));
      }
    });
    return future;
  }
}
