package kuntur.dag.dagman;

import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import kuntur.cedar.AdSink;
import kuntur.cedar.Query;
import kuntur.cedar.QueueClient;
import kuntur.classad.BinaryOp;
import kuntur.classad.Expr;
import kuntur.classad.FileNames;
import kuntur.classad.attributes.JobAttributes;
import kuntur.classad.attributes.ProtocolAttributes;
import kuntur.dag.engine.RecoveredDagState;
import kuntur.dag.progress.Progress;
import kuntur.pool.ErrorCode;
import kuntur.pool.JobId;
import kuntur.pool.Refusal;
import kuntur.pool.log.JobEvent;

/** Recovers the state of a previous DAGMan run, including the result of its last submission. */
final class DagRecovery {
  /**
   * The number of history records to scan for jobs whose events have not been written to the node
   * log.
   */
  private static final int HISTORY_SCAN_LIMIT = QueueClient.MIN_HISTORY_RECORDS;

  private static final Duration EVENT_WAIT_TIMEOUT = Duration.ofSeconds(60);
  private static final long POLL_INTERVAL_NANOS = 20_000_000;

  private DagRecovery() {}

  static RecoveredDagState recoverState(
      QueueClient queue,
      DagManJob dagManJob,
      NodeLog log,
      Progress previousProgress,
      boolean isSameJob)
      throws IOException {
    dagManJob.markRecovering();
    Map<Integer, Integer> clusterSizes = new HashMap<>();
    Set<Integer> pendingClusters = new HashSet<>();
    Query query =
        createNodeJobsQuery(log)
            .select(
                List.of(
                    JobAttributes.CLUSTER_ID,
                    JobAttributes.PROC_ID,
                    JobAttributes.TOTAL_SUBMIT_PROCS,
                    JobAttributes.DAGMAN_JOB_ID));
    AdSink pendingClusterCollector =
        job -> {
          if (dagManJob.isQueued()
              && job.getLong(JobAttributes.DAGMAN_JOB_ID, -1) == dagManJob.getId().cluster()) {
            pendingClusters.add(JobId.of(job).cluster());
          }
        };
    queue.query(
        query,
        false,
        job -> {
          clusterSizes.put(
              JobId.of(job).cluster(), (int) job.getLong(JobAttributes.TOTAL_SUBMIT_PROCS, 0));
          pendingClusterCollector.accept(job);
        });
    queue.queryHistory(
        query.withOption(ProtocolAttributes.SCAN_LIMIT, Expr.of(HISTORY_SCAN_LIMIT)),
        pendingClusterCollector);

    // After a restart, the queue may not yet have written the events of jobs that it has committed.
    RecoveredDagState recoveredState =
        new RecoveredDagState(previousProgress.getNodes(), previousProgress.getAbort(), isSameJob);
    long deadlineNanos = System.nanoTime() + EVENT_WAIT_TIMEOUT.toNanos();
    while (true) {
      for (JobEvent event = log.pollEvent(); event != null; event = log.pollEvent()) {
        recoveredState.applyEvent(event);
      }
      pendingClusters.removeIf(recoveredState::hasCluster);
      if (pendingClusters.isEmpty()) {
        clusterSizes.forEach(recoveredState::ensureJobCount);
        return recoveredState;
      } else if (System.nanoTime() - deadlineNanos > 0) {
        throw new Refusal(
            ErrorCode.FAILED_PRECONDITION,
            log.path
                + " does not have the jobs of cluster "
                + pendingClusters.iterator().next()
                + ", so it is unknown which nodes have run. Restore that file, or submit the DAG again with -force");
      }
      LockSupport.parkNanos(POLL_INTERVAL_NANOS);
    }
  }

  static Query createNodeJobsQuery(NodeLog log) {
    return Query.where(
        new Expr.Binary(
            BinaryOp.IS,
            Expr.ofAttribute(JobAttributes.DAGMAN_NODES_LOG),
            Expr.of(FileNames.toString(log.path))));
  }
}
