package kuntur.cli.run;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import kuntur.cedar.PoolClient;
import kuntur.cedar.Query;
import kuntur.classad.ClassAd;
import kuntur.classad.Expr;
import kuntur.classad.attributes.JobAttributes;
import kuntur.cli.framework.CommandContext;
import kuntur.cli.output.TextFormatting;
import kuntur.dag.engine.DagStatus;
import kuntur.dag.launch.DagFiles;
import kuntur.dag.parser.Dag;
import kuntur.dag.parser.DagNodeDefinition;
import kuntur.dag.progress.NodeProgressEntry;
import kuntur.dag.progress.NodeState;
import kuntur.dag.progress.Progress;
import kuntur.os.DirectoryTrees;
import kuntur.pool.JobId;
import kuntur.pool.JobStatus;
import kuntur.pool.JobStatusDescriber;
import kuntur.pool.Selector;

/** The final summary of a workflow run: which nodes failed, why, and how to resume. */
record DagRunSummary(CommandContext context, PoolClient pool, String file, Dag dag) {
  static final int MAX_REPORTED_NODES = 10;
  private static final int STDERR_TAIL_BYTES = 4096;

  /** A FINAL node can make DAGMan's exit code 0 after a failure; that still counts as a failure. */
  static boolean isSuccess(Progress.WorkflowExit exit) {
    return exit.exitCode() == 0 && exit.status() == DagStatus.OK.code;
  }

  /**
   * Prints the result of a finished workflow. Like the other print methods, returns the exit
   * status.
   */
  int printResult(Progress progress) throws IOException {
    Progress.WorkflowExit exit = progress.getExit().orElseThrow();
    if (isSuccess(exit)) {
      int nodeCount = dag.getNodes().size();
      context.println(
          !exit.cause().isEmpty()
              ? "The workflow ended early, with success: " + exit.cause() + "."
              : progress.countNodes(NodeState.DONE) < nodeCount
                  ? "The workflow succeeded."
                  : nodeCount == 1
                      ? "The node succeeded."
                      : "All " + nodeCount + " nodes succeeded.");
      return 0;
    }
    if (!exit.cause().isEmpty()) {
      context.printError("Stopped: " + exit.cause() + ".");
    }
    printFailedNodes(progress, dag, "");
    if (progress.countNodes(NodeState.FUTILE) > 0) {
      context.printError(
          "Nodes that could not run because of that: "
              + progress.countNodes(NodeState.FUTILE)
              + ".");
    }
    return printResumeHint();
  }

  int printAbnormalExit(ClassAd dagManAd) {
    context.printError("DAGMan " + JobStatusDescriber.describeOutcome(dagManAd) + ".");
    JobRunSummary.printStderrTail(
        context,
        "DAGMan",
        DirectoryTrees.readTail(
            context.resolvePath(file + DagFiles.STDERR_SUFFIX), STDERR_TAIL_BYTES));
    if (JobStatus.of(dagManAd) == JobStatus.HELD) {
      context.printError("To continue: kuntur release " + JobId.of(dagManAd));
      return 1;
    }
    return printResumeHint();
  }

  int printStalled(Progress progress, List<String> stallReasons, JobId id) throws IOException {
    printFailedNodes(progress, dag, "");
    stallReasons.stream().limit(MAX_REPORTED_NODES).forEach(context::printError);
    context.printError(
        "The workflow is still in the queue, and continues when those jobs can. To remove it: kuntur rm "
            + id.cluster());
    return 1;
  }

  private int printResumeHint() {
    context.printError(
        "To resume, without running again what is done: kuntur run "
            + (file.matches("[\\w./+-]+") ? file : "'" + file.replace("'", "'\\''") + "'"));
    return 1;
  }

  private void printFailedNodes(Progress progress, Dag graph, String namePrefix)
      throws IOException {
    List<DagNodeDefinition> failedNodes =
        graph.getNodes().stream()
            .filter(node -> progress.getNode(node.getName()).state() == NodeState.ERROR)
            .toList();
    for (DagNodeDefinition node :
        failedNodes.subList(0, Math.min(failedNodes.size(), MAX_REPORTED_NODES))) {
      NodeProgressEntry entry = progress.getNode(node.getName());
      String attemptsText = entry.retryCount() > 0 ? " " + (entry.retryCount() + 1) + " times" : "";
      context.printError(
          "Node "
              + namePrefix
              + node.getName()
              + " failed"
              + attemptsText
              + ": "
              + TextFormatting.sanitize(entry.detail()));
      if (entry.cluster() > 0 && node.getType() == DagNodeDefinition.NodeType.SUBDAG) {
        String subdagFile = node.getDescriptionSource().file();
        printFailedNodes(
            new Progress(node.getDirectory().resolve(subdagFile + DagFiles.PROGRESS_SUFFIX))
                .refresh(),
            Dag.read(node.getDirectory(), List.of(subdagFile), false),
            namePrefix + node.getName() + "/");
      } else if (entry.cluster() > 0) {
        printClusterStderr(entry.cluster());
      }
    }
    if (failedNodes.size() > MAX_REPORTED_NODES) {
      context.printError(
          (failedNodes.size() - MAX_REPORTED_NODES)
              + " more nodes failed, which kuntur dag status lists.");
    }
  }

  private void printClusterStderr(int cluster) throws IOException {
    List<ClassAd> jobs = new ArrayList<>();
    pool.queue()
        .queryHistory(
            Query.where(
                    Expr.allOf(
                        List.of(
                            Selector.createConstraint(new JobId(cluster, -1)),
                            Expr.parse("JobStatus == 4"))))
                .select(
                    List.of(
                        JobAttributes.CLUSTER_ID,
                        JobAttributes.PROC_ID,
                        JobAttributes.EXIT_CODE,
                        JobAttributes.STDERR_TAIL)),
            jobs::add);
    jobs.stream()
        .min(Comparator.comparing(job -> job.getLong(JobAttributes.EXIT_CODE, 1) == 0))
        .ifPresent(job ->
            JobRunSummary.printStderrTail(
                context, JobId.of(job).toString(), job.getString(JobAttributes.STDERR_TAIL, "")));
  }
}
