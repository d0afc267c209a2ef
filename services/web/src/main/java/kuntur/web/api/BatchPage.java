package kuntur.web.api;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import kuntur.cedar.MonitoringClient;
import kuntur.classad.ClassAd;
import kuntur.classad.Expr;
import kuntur.classad.attributes.JobAttributes;
import kuntur.classad.attributes.ProtocolAttributes;
import kuntur.pool.JobStatusCounts;
import kuntur.web.monitoring.PoolSnapshot;
import org.jspecify.annotations.Nullable;

/** A page of batches. */
record BatchPage(List<Batch> batches, int total, @Nullable String next) {
  /**
   * A row of {@code condor_q}.
   *
   * @param constraint a constraint that selects its jobs
   * @param workflow the id of its DAGMan job, if it has one
   */
  record Batch(
      String name,
      String owner,
      long submitted,
      String ids,
      long total,
      long done,
      Map<String, Long> jobs,
      String constraint,
      @Nullable String workflow) {}

  static BatchPage listBatches(ApiRequest request) throws IOException {
    return getPage(request, _ -> true);
  }

  static BatchPage getPage(ApiRequest request, Predicate<ClassAd> filter) throws IOException {
    List<ClassAd> allBatches =
        new MonitoringClient(request.pool())
            .fetchBatches().stream().filter(filter).toList().reversed();
    long cursor = request.getLong(ApiParameter.AFTER, Long.MAX_VALUE, 0, Integer.MAX_VALUE);
    int limit = request.getLimit();
    List<ClassAd> found =
        allBatches.stream()
            .filter(batch -> getFirstCluster(batch) < cursor)
            .limit(limit + 1L)
            .toList();
    return new BatchPage(
        found.stream().limit(limit).map(BatchPage::toBatch).toList(),
        allBatches.size(),
        found.size() > limit ? Long.toString(getFirstCluster(found.get(limit - 1))) : null);
  }

  private static long getFirstCluster(ClassAd batch) {
    return batch.getLong(ProtocolAttributes.FIRST_CLUSTER, 0);
  }

  private static Batch toBatch(ClassAd batch) {
    return new Batch(
        batch.getString(JobAttributes.JOB_BATCH_NAME, ""),
        batch.getString(JobAttributes.OWNER, ""),
        batch.getLong(JobAttributes.Q_DATE, 0),
        batch.getString(ProtocolAttributes.JOB_IDS, ""),
        batch.getLong(ProtocolAttributes.TOTAL, 0),
        batch.getLong(ProtocolAttributes.DONE, 0),
        PoolSnapshot.toCountsByState(JobStatusCounts.read(batch, "")),
        buildConstraint(batch),
        batch.has(JobAttributes.DAGMAN_JOB_ID)
            ? batch.getLong(JobAttributes.DAGMAN_JOB_ID, 0) + ".0"
            : null);
  }

  private static String buildConstraint(ClassAd batch) {
    String name = batch.getString(JobAttributes.JOB_BATCH_NAME, "");
    if (batch.has(JobAttributes.DAGMAN_JOB_ID)) {
      return "DAGManJobId == %1$d || ClusterId == %1$d"
          .formatted(batch.getLong(JobAttributes.DAGMAN_JOB_ID, 0));
    } else if (getFirstCluster(batch) == batch.getLong(ProtocolAttributes.LAST_CLUSTER, 0)) {
      String cluster = "ClusterId == " + getFirstCluster(batch);
      return batch.has(ProtocolAttributes.SHARES_CLUSTER)
          ? cluster
              + " && JobBatchName =?= "
              + (name.matches("(ID|DAG): \\d+") ? "undefined" : Expr.of(name))
          : cluster;
    }
    return "Owner =?= "
        + Expr.of(batch.getString(JobAttributes.OWNER, ""))
        + " && "
        + (name.matches("DAG: \\d+")
            ? "DAGManJobId == " + name.replace("DAG: ", "")
            : "JobBatchName =?= " + Expr.of(name));
  }
}
