package kuntur.web.api;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import kuntur.cedar.Query;
import kuntur.classad.Expr;
import kuntur.classad.attributes.DagAttributes;
import kuntur.classad.attributes.JobAttributes;
import kuntur.classad.attributes.ProtocolAttributes;
import kuntur.pool.JobId;

/** The workflows in the queue, and those among the most recent jobs of the history. */
record WorkflowList(BatchPage running, List<EndedWorkflow> ended) {
  private static final int MAX_ENDED_WORKFLOWS = 20;
  private static final int HISTORY_SCAN_LIMIT = 1_000;
  private static final List<String> ATTRIBUTES =
      List.of(
          JobAttributes.CLUSTER_ID,
          JobAttributes.PROC_ID,
          JobAttributes.OWNER,
          JobAttributes.JOB_BATCH_NAME,
          JobAttributes.ENTERED_CURRENT_STATUS,
          DagAttributes.DAG_NODES_TOTAL,
          DagAttributes.DAG_NODES_DONE,
          DagAttributes.DAG_NODES_FAILED);

  record EndedWorkflow(
      String id, String name, String owner, long time, long total, long done, long failed) {}

  static WorkflowList listWorkflows(ApiRequest request) throws IOException {
    List<EndedWorkflow> ended = new ArrayList<>();
    Query query =
        Query.where(Expr.parse("DAG_NodesTotal > 0"))
            .select(ATTRIBUTES)
            .withLimit(MAX_ENDED_WORKFLOWS);
    request
        .pool()
        .queue()
        .queryHistory(
            query.withOption(ProtocolAttributes.SCAN_LIMIT, Expr.of(HISTORY_SCAN_LIMIT)),
            job ->
                ended.add(
                    new EndedWorkflow(
                        JobId.of(job).toString(),
                        WorkflowGraph.getDisplayName(job),
                        job.getString(JobAttributes.OWNER, ""),
                        job.getLong(JobAttributes.ENTERED_CURRENT_STATUS, 0),
                        job.getLong(DagAttributes.DAG_NODES_TOTAL, 0),
                        job.getLong(DagAttributes.DAG_NODES_DONE, 0),
                        job.getLong(DagAttributes.DAG_NODES_FAILED, 0))));
    return new WorkflowList(
        BatchPage.getPage(request, batch -> batch.has(JobAttributes.DAGMAN_JOB_ID)), ended);
  }
}
