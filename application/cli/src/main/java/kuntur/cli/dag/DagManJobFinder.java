package kuntur.cli.dag;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import kuntur.cedar.PoolClient;
import kuntur.cedar.Query;
import kuntur.classad.BinaryOp;
import kuntur.classad.ClassAd;
import kuntur.classad.Expr;
import kuntur.classad.attributes.DagAttributes;
import kuntur.cli.framework.CommandException;
import kuntur.dag.launch.DagFiles;
import kuntur.pool.JobId;
import kuntur.pool.JobStatus;

/** Finds a workflow's DAGMan in the queue. */
public final class DagManJobFinder {
  private DagManJobFinder() {}

  /**
   * Returns the DAGMan job that has started on {@code dagFile} and has not ended. It may be held,
   * or about to restart.
   */
  public static Optional<ClassAd> findByDagFile(PoolClient pool, Path dagFile) throws IOException {
    return findByConstraint(
        pool,
        new Expr.Binary(
            BinaryOp.IS,
            Expr.ofAttribute(DagAttributes.DAG_PROGRESS_FILE),
            Expr.of(dagFile.normalize() + DagFiles.PROGRESS_SUFFIX)));
  }

  static Optional<ClassAd> findByConstraint(PoolClient pool, Expr constraint) throws IOException {
    List<ClassAd> matches = new ArrayList<>();
    pool.queue().query(Query.where(constraint), false, matches::add);
    return matches.stream()
        .filter(job -> job.has(DagAttributes.DAG_PROGRESS_FILE) && !JobStatus.of(job).isTerminal())
        .findFirst();
  }

  /**
   * Fails if {@code dagFile} has a DAGMan in the queue: two would each treat the other's node jobs
   * as their own.
   */
  public static void requireNotQueued(PoolClient pool, Path dagFile) throws IOException {
    Optional<ClassAd> existingJob = findByDagFile(pool, dagFile);
    if (existingJob.isPresent()) {
      int clusterId = JobId.of(existingJob.get()).cluster();
      throw new CommandException(
          dagFile.getFileName()
              + " is running already, as job "
              + clusterId
              + ". Wait for it, or remove it: kuntur rm "
              + clusterId);
    }
  }
}
