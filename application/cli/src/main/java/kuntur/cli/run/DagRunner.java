package kuntur.cli.run;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import kuntur.cedar.PoolClient;
import kuntur.cedar.Query;
import kuntur.classad.ClassAd;
import kuntur.classad.Expr;
import kuntur.classad.attributes.JobAttributes;
import kuntur.cli.framework.CommandContext;
import kuntur.dag.launch.DagFiles;
import kuntur.dag.launch.DagOptions;
import kuntur.dag.launch.DagSubmitPreparer;
import kuntur.dag.progress.NodeState;
import kuntur.dag.progress.Progress;
import kuntur.pool.JobId;
import kuntur.pool.JobStatus;
import kuntur.pool.JobStatusDescriber;
import kuntur.pool.Selector;

/** Runs a workflow until it ends, or can make no progress without intervention. */
final class DagRunner {
  private static final long INITIAL_POLL_INTERVAL_MILLIS = 10;
  private static final long MAX_POLL_INTERVAL_MILLIS = 100;
  private static final long STALL_CHECK_INTERVAL_MILLIS = 2000;

  private final CommandContext context;
  private final DagFiles files;
  private final DagSubmitPreparer preparer;
  private final Progress progress;

  /** A workflow that failed is resumed, and one that succeeded starts from the beginning. */
  DagRunner(CommandContext context, String file, boolean force) throws IOException {
    this.context = context;
    progress = new Progress(context.resolvePath(file + DagFiles.PROGRESS_SUFFIX));
    DagOptions options =
        new DagOptions()
            .addFile(file)
            .set(DagOptions.Option.UPDATE_SUBMIT)
            .set(DagOptions.Option.ALWAYS_RESCUE);
    if (force || progress.refresh().getExit().filter(DagRunSummary::isSuccess).isPresent()) {
      options.set(DagOptions.Option.FORCE);
    }
    files = new DagFiles(context.workingDirectory(), options);
    preparer = new DagSubmitPreparer(files, context.env());
    preparer
        .getDag()
        .getWarnings()
        .forEach(warning -> context.printError(warning.formatAsWarning()));
  }

  /** Returns the name of DAGMan's submit file. */
  String prepareSubmitFile() throws IOException {
    String file = preparer.prepareSubmitFile();
    preparer
        .findResumeFile()
        .ifPresent(resumeFile ->
            context.println(
                "Resuming from "
                    + context.workingDirectory().relativize(resumeFile)
                    + ". With -force it would start from the beginning."));
    return file;
  }

  int awaitCompletion(PoolClient pool, JobId id) throws IOException {
    int nodeCount = preparer.getDag().getNodes().size();
    ProgressLine progressLine = new ProgressLine(context, nodeCount);
    Query dagManQuery = Query.where(Selector.createConstraint(id));
    long nextStallCheckNanos = System.nanoTime();
    List<String> previousStallReasons = List.of();
    for (long pollIntervalMillis = INITIAL_POLL_INTERVAL_MILLIS;
        ;
        pollIntervalMillis = Math.min(2 * pollIntervalMillis, MAX_POLL_INTERVAL_MILLIS)) {
      List<ClassAd> matches = new ArrayList<>();
      pool.queue().query(dagManQuery, false, matches::add);
      boolean hasEnded = matches.isEmpty() || JobStatus.of(matches.getFirst()) == JobStatus.HELD;
      if (matches.isEmpty()) {
        pool.queue().queryHistory(dagManQuery.withLimit(1), matches::add);
      }
      ClassAd dagManAd = matches.isEmpty() ? ClassAd.EMPTY : matches.getFirst();
      boolean hasStarted = progress.refresh().getRunId().equals(Progress.computeRunId(dagManAd));
      if (hasStarted) {
        progressLine.update(progress.countNodes(NodeState.DONE), formatCounts(nodeCount), hasEnded);
      }
      DagRunSummary summary =
          new DagRunSummary(context, pool, files.getFileName(""), preparer.getDag());
      if (hasEnded) {
        return hasStarted && progress.getExit().isPresent()
            ? summary.printResult(progress)
            : summary.printAbnormalExit(dagManAd);
      } else if (System.nanoTime() - nextStallCheckNanos > 0) {
        List<String> stallReasons = findStallReasons(pool, id);
        if (!stallReasons.isEmpty() && stallReasons.equals(previousStallReasons)) {
          progressLine.update(progress.countNodes(NodeState.DONE), formatCounts(nodeCount), true);
          return summary.printStalled(progress, stallReasons, id);
        }
        previousStallReasons = stallReasons;
        nextStallCheckNanos =
            System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(STALL_CHECK_INTERVAL_MILLIS);
      }
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(pollIntervalMillis));
    }
  }

  private String formatCounts(int nodeCount) {
    int activeCount =
        progress.countNodes(NodeState.PRERUN)
            + progress.countNodes(NodeState.SUBMITTED)
            + progress.countNodes(NodeState.POSTRUN);
    int failedCount = progress.countNodes(NodeState.ERROR);
    return "%d of %d done, %d active"
            .formatted(progress.countNodes(NodeState.DONE), nodeCount, activeCount)
        + (failedCount > 0 ? ", " + failedCount + " failed" : "");
  }

  /**
   * Returns why no job of the workflow or its SUBDAGs can make progress, or an empty list if one
   * still can.
   */
  private static List<String> findStallReasons(PoolClient pool, JobId id) throws IOException {
    String batchConstraintPrefix = "JobBatchId == \"" + id + "\" && DAGLifetimeJob =!= true && ";
    List<ClassAd> matches = new ArrayList<>();
    pool.queue()
        .query(
            Query.where(
                    Expr.parse(
                        batchConstraintPrefix
                            + "(DAG_NodesPrerun + DAG_NodesPostrun + DAG_NodesHoldrun > 0"
                            + " || (JobStatus == 5 && HoldReasonCode != 1 && PeriodicRelease isnt undefined && unparse(PeriodicRelease) != \"false\"))"))
                .withLimit(1),
            false,
            matches::add);
    SubmittedBatch jobs =
        new SubmittedBatch(
            pool, Map.of(), Expr.parse(batchConstraintPrefix + "DAG_NodesTotal is undefined"));
    SubmittedBatch.BatchJobCounts counts = jobs.fetchCounts();
    if (!matches.isEmpty() || counts.running() > 0) {
      return List.of();
    }
    List<String> reasons =
        new ArrayList<>(
            counts.idle() == 0
                ? List.of()
                : jobs.explainIfAllIdleJobsUnmatchable().orElse(List.of()));
    if (counts.idle() == 0 || !reasons.isEmpty()) {
      pool.queue()
          .query(
              Query.where(Expr.parse(batchConstraintPrefix + "JobStatus == 5"))
                  .withLimit(DagRunSummary.MAX_REPORTED_NODES),
              false,
              job ->
                  reasons.add(
                      "Job "
                          + JobId.of(job)
                          + " of node "
                          + job.getString(JobAttributes.DAG_NODE_NAME, "")
                          + " "
                          + JobStatusDescriber.describeOutcome(job)));
    }
    return List.copyOf(reasons);
  }
}
