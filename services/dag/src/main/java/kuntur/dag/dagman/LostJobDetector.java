package kuntur.dag.dagman;

import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import kuntur.classad.attributes.JobAttributes;
import kuntur.dag.engine.WorkflowSettings;
import kuntur.dag.engine.WorkflowStateMachine;
import kuntur.pool.JobId;

/**
 * Detects clusters that left the queue without a terminal event, for example because the node log
 * could not be written.
 */
final class LostJobDetector {
  /**
   * A cluster is lost only if two checks this far apart miss it, since its events may be pending.
   */
  private static final long RECHECK_DELAY_MILLIS = 5000;

  private final DagManContext context;
  private final NodeLog log;
  private final long intervalMillis;
  private Set<Integer> previouslyMissingClusters = Set.of();
  private long nextCheckMillis;

  LostJobDetector(DagManContext context, NodeLog log) {
    this.context = context;
    this.log = log;
    intervalMillis =
        1000L
            * Math.max(
                1,
                WorkflowSettings.getNonNegativeInt(
                    context.config(), "DAGMAN_CHECK_QUEUE_INTERVAL"));
  }

  /**
   * Reports lost clusters to {@code workflow}, if a check is due. The node log must have been read
   * to its end.
   */
  void detectLostClusters(WorkflowStateMachine workflow, long nowMillis) throws IOException {
    if (nowMillis < nextCheckMillis) {
      return;
    }
    Set<Integer> missingClusters = new HashSet<>(workflow.getQueuedClusters());
    if (!missingClusters.isEmpty()) {
      context
          .queue()
          .query(
              DagRecovery.createNodeJobsQuery(log)
                  .select(List.of(JobAttributes.CLUSTER_ID, JobAttributes.PROC_ID)),
              false,
              job -> missingClusters.remove(JobId.of(job).cluster()));
    }
    missingClusters.stream()
        .filter(previouslyMissingClusters::contains)
        .forEach(workflow::handleLostCluster);
    previouslyMissingClusters = missingClusters;
    nextCheckMillis =
        nowMillis + (missingClusters.isEmpty() ? intervalMillis : RECHECK_DELAY_MILLIS);
  }
}
