package kuntur.dag.dagman;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import kuntur.cedar.QueueClient;
import kuntur.classad.ClassAd;
import kuntur.classad.FileNames;
import kuntur.classad.attributes.DagAttributes;
import kuntur.classad.attributes.JobAttributes;
import kuntur.dag.engine.DagStateCounts;
import kuntur.dag.engine.DagThrottles;
import kuntur.dag.engine.WorkflowStateMachine;
import kuntur.dag.launch.DagFiles;
import kuntur.dag.launch.DagOptions;
import kuntur.dag.parser.NodeScript;
import kuntur.dag.progress.NodeState;
import kuntur.pool.JobId;
import kuntur.pool.Selector;

/**
 * DAGMan's own job in the queue. A DAGMan that was started manually has no job, and its cluster id
 * is 0.
 */
final class DagManJob {
  private static final List<String> THROTTLE_ATTRIBUTES =
      List.of(
          "DAGMan_MaxJobs",
          "DAGMan_MaxIdle",
          "DAGMan_MaxPreScripts",
          "DAGMan_MaxPostScripts",
          "DAGMan_MaxHoldScripts");

  private final QueueClient queue;
  private ClassAd ad;

  DagManJob(QueueClient queue, Map<String, String> env) throws IOException {
    this.queue = queue;
    Optional<JobId> id = JobId.parse(env.getOrDefault("CONDOR_ID", ""));
    ad =
        (id.isEmpty() ? Optional.<ClassAd>empty() : queue.findJob(id.get()))
            .orElseGet(() ->
                ClassAd.EMPTY
                    .with(JobAttributes.CLUSTER_ID, 0)
                    .with(JobAttributes.PROC_ID, 0)
                    .with(JobAttributes.Q_DATE, System.currentTimeMillis()));
  }

  ClassAd getAd() {
    return ad;
  }

  JobId getId() {
    return JobId.of(ad);
  }

  boolean isQueued() {
    return getId().cluster() > 0;
  }

  /** Sets the constant attributes, and the throttles unless a previous run has set them. */
  void publishInitialAttributes(DagFiles files, Path nodeLog, DagThrottles throttles)
      throws IOException {
    ClassAd.Builder attributes =
        ClassAd.builder()
            .set(
                DagAttributes.DAG_PROGRESS_FILE,
                FileNames.toString(files.resolvePath(DagFiles.PROGRESS_SUFFIX).normalize()))
            .set(DagAttributes.DAG_FILES, String.join("\n", files.options().getFiles()))
            .set(DagAttributes.DAG_USE_DAG_DIR, files.options().has(DagOptions.Option.USE_DAG_DIR))
            .set(
                DagAttributes.DAG_HALT_FILE,
                FileNames.toString(files.resolvePath(DagFiles.HALT_SUFFIX).normalize()))
            .set(DagAttributes.DAG_NODES_LOG, FileNames.toString(nodeLog))
            .set(
                JobAttributes.JOB_BATCH_ID,
                ad.getString(JobAttributes.JOB_BATCH_ID, getId().toString()))
            .set(
                JobAttributes.JOB_BATCH_NAME,
                ad.getString(
                    JobAttributes.JOB_BATCH_NAME,
                    files.resolvePath("").getFileName() + "+" + getId().cluster()));
    List<Integer> limits =
        List.of(
            throttles.maxJobs(),
            throttles.maxIdle(),
            throttles.maxPreScripts(),
            throttles.maxPostScripts(),
            throttles.maxHoldScripts());
    for (int i = 0; i < limits.size(); i++) {
      attributes.set(
          THROTTLE_ATTRIBUTES.get(i), ad.getLong(THROTTLE_ATTRIBUTES.get(i), limits.get(i)));
    }
    updateAttributes(attributes.build());
  }

  /** Reads the current throttles from the job ad in the queue, where the owner may edit them. */
  DagThrottles fetchThrottles() throws IOException {
    if (isQueued()) {
      ad = queue.findJob(getId()).orElse(ad);
    }
    int[] limits =
        THROTTLE_ATTRIBUTES.stream()
            .mapToInt(name -> Math.clamp(ad.getLong(name, 0), 0, Integer.MAX_VALUE))
            .toArray();
    return new DagThrottles(limits[0], limits[1], limits[2], limits[3], limits[4]);
  }

  void publishProgress(WorkflowStateMachine workflow, long nowSeconds) throws IOException {
    DagStateCounts stateCounts = workflow.getStateCounts();
    ClassAd.Builder attributes =
        ClassAd.builder()
            .set(DagAttributes.DAG_NODES_TOTAL, stateCounts.getTotalNodeCount())
            .set(DagAttributes.DAG_NODES_UNREADY, stateCounts.countNodes(NodeState.NOT_READY))
            .set(DagAttributes.DAG_NODES_READY, stateCounts.countNodes(NodeState.READY))
            .set(DagAttributes.DAG_NODES_PRERUN, stateCounts.countNodes(NodeState.PRERUN))
            .set(DagAttributes.DAG_NODES_QUEUED, stateCounts.countNodes(NodeState.SUBMITTED))
            .set(DagAttributes.DAG_NODES_POSTRUN, stateCounts.countNodes(NodeState.POSTRUN))
            .set(DagAttributes.DAG_NODES_DONE, stateCounts.countNodes(NodeState.DONE))
            .set(DagAttributes.DAG_NODES_FAILED, stateCounts.countNodes(NodeState.ERROR))
            .set(DagAttributes.DAG_NODES_FUTILE, stateCounts.countNodes(NodeState.FUTILE))
            .set(
                DagAttributes.DAG_NODES_HOLDRUN,
                workflow.countRunningScripts(NodeScript.ScriptType.HOLD))
            .set(DagAttributes.DAG_JOBS_SUBMITTED, stateCounts.getSubmittedJobCount())
            .set(DagAttributes.DAG_JOBS_IDLE, stateCounts.getIdleJobCount())
            .set(DagAttributes.DAG_JOBS_HELD, stateCounts.getHeldJobCount())
            .set(DagAttributes.DAG_JOBS_RUNNING, stateCounts.getRunningJobCount())
            .set(DagAttributes.DAG_JOBS_COMPLETED, stateCounts.getSucceededJobCount())
            .set(DagAttributes.DAG_STATUS, workflow.getStatus().code)
            .set(DagAttributes.DAG_IN_RECOVERY, 0)
            .set(DagAttributes.DAG_AD_UPDATE_TIME, nowSeconds);
    updateAttributes(attributes.build());
  }

  /**
   * Sets {@code DAG_InRecovery}. Returns after this edit and all earlier requests to the queue are
   * durable.
   */
  void markRecovering() throws IOException {
    ad = ad.without(DagAttributes.DAG_IN_RECOVERY);
    updateAttributes(ClassAd.EMPTY.with(DagAttributes.DAG_IN_RECOVERY, 1));
  }

  private void updateAttributes(ClassAd attributes) throws IOException {
    List<QueueClient.Edit> edits = new ArrayList<>();
    attributes.forEach((name, value) -> {
      if (!value.equals(ad.lookup(name))) {
        edits.add(new QueueClient.Edit(Selector.createConstraint(getId()), name, value));
      }
    });
    if (isQueued() && !edits.isEmpty()) {
      queue.editJobs(edits);
    }
    ad = ad.toBuilder().setAll(attributes).build();
  }
}
