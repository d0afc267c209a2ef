package kuntur.pool;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import kuntur.classad.AttributeName;
import kuntur.classad.ClassAd;
import kuntur.classad.Expr;
import kuntur.classad.attributes.DagAttributes;
import kuntur.classad.attributes.JobAttributes;
import kuntur.classad.attributes.ProtocolAttributes;
import org.jspecify.annotations.Nullable;

/**
 * Aggregates jobs into the rows of {@code condor_q}'s default view. A batch is an owner's jobs with
 * one {@code JobBatchName}, or else a DAG, or else a cluster. Jobs must be added in id order.
 */
public final class BatchSummarizer {
  /** The option of a query that asks for these rows in place of jobs. */
  public static final String QUERY_OPTION = "SumBatches";

  private static final AttributeName BATCH_NAME = AttributeName.of(JobAttributes.JOB_BATCH_NAME);

  private record Key(String owner, String name) {}

  private static final class Row {
    final JobStatusCounts statusCounts = new JobStatusCounts();
    final long submitTime;
    JobId firstJob;
    JobId lastJob;
    long totalCount;
    long doneCount;
    @Nullable ClassAd dagman;

    /**
     * Whether a cluster's jobs have several batch names, so that absent jobs cannot be attributed
     * to one.
     */
    boolean sharesCluster;

    Row(ClassAd job, JobId id) {
      submitTime = job.getLong(JobAttributes.Q_DATE, 0);
      firstJob = id;
      lastJob = id;
    }
  }

  private final Map<Key, Row> rows = new LinkedHashMap<>();
  private @Nullable Row row;
  private @Nullable Expr name;
  private JobId previousId = new JobId(-1, -1);
  private boolean isLateMaterialized;

  public void addJob(ClassAd job, JobStatus status) {
    JobId id = JobId.of(job);
    boolean startsCluster = id.cluster() != previousId.cluster();
    if (row == null || startsCluster || !Objects.equals(name, job.lookup(BATCH_NAME))) {
      name = job.lookup(BATCH_NAME);
      Row previousRow = row;
      row = rows.computeIfAbsent(computeKey(job, id), _ -> new Row(job, id));
      if (previousRow != null && !startsCluster) {
        previousRow.sharesCluster = true;
        row.sharesCluster = true;
      }
    }
    if (startsCluster && row.dagman == null && isDagman(job)) {
      row.dagman = job;
    } else {
      countJob(row, job, id, startsCluster);
      row.doneCount -= status == JobStatus.COMPLETED ? 0 : 1;
      row.statusCounts.add(status, 1);
    }
    previousId = id;
  }

  /**
   * Adds an entire cluster to the batch of its first job.
   *
   * @param remaining the number of its jobs that have not left the queue, materialized or not
   */
  public void addCluster(ClassAd firstJob, JobStatusCounts visibleCounts, long remaining) {
    JobId id = JobId.of(firstJob);
    Row batch = rows.computeIfAbsent(computeKey(firstJob, id), _ -> new Row(firstJob, id));
    if (batch.dagman == null && isDagman(firstJob)) {
      batch.dagman = firstJob;
      return;
    }
    long size = Math.max(remaining, firstJob.getLong(JobAttributes.TOTAL_SUBMIT_PROCS, 0));
    batch.totalCount += size;
    batch.doneCount += size - remaining + visibleCounts.getCount(JobStatus.COMPLETED);
    batch.statusCounts.addAll(visibleCounts);
    batch.lastJob = new JobId(id.cluster(), (int) size - 1);
  }

  /** An absent job counts as done, unless it has not been materialized yet. */
  private void countJob(Row row, ClassAd job, JobId id, boolean startsCluster) {
    if (startsCluster) {
      long size = job.getLong(JobAttributes.TOTAL_SUBMIT_PROCS, 0);
      isLateMaterialized =
          job.has(JobAttributes.JOB_MATERIALIZE_MAX_IDLE)
              || job.has(JobAttributes.JOB_MATERIALIZE_LIMIT);
      row.totalCount += size;
      row.doneCount += isLateMaterialized ? id.proc() + 1 : size;
      row.firstJob = row.statusCounts.getTotal() == 0 ? id : row.firstJob;
    } else if (isLateMaterialized) {
      row.doneCount += id.proc() - previousId.proc();
    }
    row.lastJob = id;
  }

  private static Key computeKey(ClassAd job, JobId id) {
    long dag = job.getLong(JobAttributes.DAGMAN_JOB_ID, isDagman(job) ? id.cluster() : -1);
    return new Key(
        job.getString(JobAttributes.OWNER, ""),
        job.getString(
            JobAttributes.JOB_BATCH_NAME, dag < 0 ? "ID: " + id.cluster() : "DAG: " + dag));
  }

  private static boolean isDagman(ClassAd job) {
    return job.has(DagAttributes.DAG_NODES_TOTAL)
        || job.getString(JobAttributes.CMD, "").endsWith("/condor_dagman");
  }

  /**
   * An ad for each batch: {@code Owner}, {@code JobBatchName}, {@code QDate}, {@code JobIds},
   * {@code FirstCluster}, {@code LastCluster}, {@code Done}, {@code Total}, a {@link
   * JobStatusCounts}, and for a DAG its {@code DAGManJobId}.
   */
  public List<ClassAd> toAds() {
    List<ClassAd> ads = new ArrayList<>();
    rows.forEach((key, row) -> {
      ClassAd.Builder ad =
          ClassAd.builder()
              .set(JobAttributes.OWNER, key.owner())
              .set(JobAttributes.JOB_BATCH_NAME, key.name())
              .set(JobAttributes.Q_DATE, row.submitTime);
      row.statusCounts.writeTo(ad, "");
      ClassAd dagman = requireNonNullElse(row.dagman, ClassAd.EMPTY);
      ad.set(
          ProtocolAttributes.DONE,
          dagman.getLong(
              DagAttributes.DAG_NODES_DONE,
              row.sharesCluster ? row.statusCounts.getCount(JobStatus.COMPLETED) : row.doneCount));
      ad.set(
          ProtocolAttributes.TOTAL,
          dagman.getLong(
              DagAttributes.DAG_NODES_TOTAL,
              row.sharesCluster ? row.statusCounts.getTotal() : row.totalCount));
      if (row.dagman != null) {
        ad.set(JobAttributes.DAGMAN_JOB_ID, JobId.of(dagman).cluster());
      }
      if (row.sharesCluster) {
        ad.set(ProtocolAttributes.SHARES_CLUSTER, true);
      }
      ad.set(ProtocolAttributes.FIRST_CLUSTER, row.firstJob.cluster())
          .set(ProtocolAttributes.LAST_CLUSTER, row.lastJob.cluster());
      ads.add(ad.set(ProtocolAttributes.JOB_IDS, formatIdRange(row.firstJob, row.lastJob)).build());
    });
    return ads;
  }

  private static String formatIdRange(JobId firstJob, JobId lastJob) {
    if (firstJob.equals(lastJob)) {
      return firstJob.toString();
    }
    return firstJob.cluster() == lastJob.cluster()
        ? firstJob + "-" + lastJob.proc()
        : firstJob + " ... " + lastJob;
  }

  /** Returns the rows for {@code jobs}, which must be in id order. */
  public static List<ClassAd> of(List<ClassAd> jobs) {
    BatchSummarizer summarizer = new BatchSummarizer();
    jobs.forEach(job -> summarizer.addJob(job, JobStatus.of(job)));
    return summarizer.toAds();
  }
}
