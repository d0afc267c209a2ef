package kuntur.cli.run;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import kuntur.cedar.PoolClient;
import kuntur.cedar.Query;
import kuntur.classad.ClassAd;
import kuntur.classad.Expr;
import kuntur.classad.Value;
import kuntur.classad.attributes.JobAttributes;
import kuntur.classad.attributes.ProtocolAttributes;
import kuntur.cli.analysis.MatchAnalysisFormatter;
import kuntur.pool.JobId;
import kuntur.pool.JobStatus;
import kuntur.pool.JobStatusCounts;
import kuntur.pool.MatchAnalysis;
import kuntur.pool.Selector;
import kuntur.pool.Universe;

/** The jobs of one submission, whose current state is queried from the pool. */
final class SubmittedBatch {
  private static final int MAX_ANALYZED_JOBS = 200;
  private static final int MAX_EMPTY_POLLS = 20;
  private static final List<String> OUTCOME_ATTRIBUTES =
      List.of(
          JobAttributes.CLUSTER_ID,
          JobAttributes.PROC_ID,
          JobAttributes.JOB_STATUS,
          JobAttributes.EXIT_CODE,
          JobAttributes.EXIT_BY_SIGNAL,
          JobAttributes.EXIT_SIGNAL,
          JobAttributes.JOB_SUCCESS_EXIT_CODE,
          JobAttributes.HOLD_REASON,
          JobAttributes.REMOVE_REASON,
          JobAttributes.UNTRANSFERRED_DIRECTORIES,
          JobAttributes.STDERR_TAIL);

  /** {@code unmaterialized} counts the jobs that late materialization has not created yet. */
  record BatchJobCounts(long running, long idle, long held, long unmaterialized) {
    long countUnfinished() {
      return running + idle + held + unmaterialized;
    }
  }

  private final PoolClient pool;
  private final Map<Integer, Integer> clusterSizes;
  private final Expr constraint;
  private int emptyPollCount;

  SubmittedBatch(PoolClient pool, Map<Integer, Integer> clusterSizes) {
    this(
        pool,
        clusterSizes,
        Expr.anyOf(
            clusterSizes.keySet().stream()
                .map(cluster -> Selector.createConstraint(new JobId(cluster, -1)))
                .toList()));
  }

  SubmittedBatch(PoolClient pool, Map<Integer, Integer> clusterSizes, Expr constraint) {
    this.pool = pool;
    this.clusterSizes = clusterSizes;
    this.constraint = constraint;
  }

  JobId getFirstJobId() {
    return new JobId(clusterSizes.keySet().iterator().next(), 0);
  }

  long getJobCount() {
    return clusterSizes.values().stream().mapToLong(Integer::longValue).sum();
  }

  String formatClusterIds() {
    return clusterSizes.keySet().stream().map(String::valueOf).collect(Collectors.joining(" "));
  }

  String formatDetachMessage() {
    return "\nStopped watching. The jobs continue in your pool:\n  kuntur q %1$s    shows them\n  kuntur rm %1$s   removes them"
        .formatted(formatClusterIds());
  }

  /** Searches the history too, so it costs more than {@link #fetchCounts}. */
  long countRemovedJobs() throws IOException {
    Expr isRemoved = Expr.allOf(List.of(constraint, Expr.parse("JobStatus == 3")));
    return pool.queue()
        .queryQueueAndHistory(
            Query.where(isRemoved).select(List.of(JobAttributes.CLUSTER_ID, JobAttributes.PROC_ID)))
        .size();
  }

  BatchJobCounts fetchCounts() throws IOException {
    ClassAd summary =
        pool.queue()
            .query(
                Query.where(constraint)
                    .withOption(ProtocolAttributes.SUMMARY_ONLY, Value.TRUE)
                    .withOption(JobStatusCounts.UNMATERIALIZED_COUNT_ATTRIBUTE, Value.TRUE),
                false,
                _ -> {});
    JobStatusCounts statusCounts = JobStatusCounts.read(summary, "");
    return new BatchJobCounts(
        statusCounts.getCount(JobStatus.RUNNING) + statusCounts.getCount(JobStatus.SUSPENDED),
        statusCounts.getCount(JobStatus.IDLE),
        statusCounts.getCount(JobStatus.HELD),
        summary.getLong(JobStatusCounts.UNMATERIALIZED_COUNT_ATTRIBUTE, 0));
  }

  /**
   * Given that no job is running or idle, returns whether no job is about to be materialized or
   * released by its own policy.
   */
  boolean isQuiescent(BatchJobCounts counts) throws IOException {
    Expr hasPeriodicRelease =
        Expr.parse("JobStatus == 5 && HoldReasonCode != 1 && PeriodicRelease");
    List<ClassAd> releasableJobs = new ArrayList<>();
    pool.queue()
        .query(
            Query.where(Expr.allOf(List.of(constraint, hasPeriodicRelease))).withLimit(1),
            false,
            releasableJobs::add);
    return releasableJobs.isEmpty()
        && (counts.held() > 0
            || fetchOutcomes().size() >= getJobCount()
            || (counts.unmaterialized() == 0 && recordEmptyPollAndCheckLimit()));
  }

  /**
   * Jobs that are removed before materialization leave no record, so they are presumed removed
   * after {@code MAX_EMPTY_POLLS} polls.
   */
  private boolean recordEmptyPollAndCheckLimit() {
    return ++emptyPollCount > MAX_EMPTY_POLLS;
  }

  /** Returns why the idle jobs cannot match, or empty if some idle job may still run. */
  Optional<List<String>> explainIfAllIdleJobsUnmatchable() throws IOException {
    List<ClassAd> idleJobs = new ArrayList<>();
    Expr isIdle = Expr.allOf(List.of(constraint, Expr.parse("JobStatus == 1")));
    pool.queue().query(Query.where(isIdle).withLimit(MAX_ANALYZED_JOBS), false, idleJobs::add);
    Map<String, List<JobId>> jobsByReason = new LinkedHashMap<>();
    for (ClassAd job : idleJobs) {
      Optional<MatchAnalysis> explanation =
          Universe.of(job).isLocal()
              ? Optional.empty()
              : pool.manager().analyzeJobIfUnmatchable(job);
      if (explanation.isEmpty()) {
        return Optional.empty();
      }
      jobsByReason
          .computeIfAbsent(
              MatchAnalysisFormatter.formatBrief("", explanation.get()), _ -> new ArrayList<>())
          .add(JobId.of(job));
    }
    List<String> reasons = new ArrayList<>();
    jobsByReason.forEach((reason, ids) -> reasons.add(JobRunSummary.formatSubject(ids) + reason));
    return reasons.isEmpty() ? Optional.empty() : Optional.of(reasons);
  }

  /** Returns each job's ad, projected to the attributes that describe its outcome. */
  Collection<ClassAd> fetchOutcomes() throws IOException {
    return pool.queue()
        .queryQueueAndHistory(Query.where(constraint).select(OUTCOME_ATTRIBUTES))
        .values();
  }
}
