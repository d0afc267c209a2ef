package kuntur.cli.dag;

import java.io.IOException;
import java.time.Duration;
import java.util.EnumSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import kuntur.cedar.PoolClient;
import kuntur.classad.ClassAd;
import kuntur.cli.framework.CliCommand;
import kuntur.cli.framework.CommandContext;
import kuntur.cli.framework.CommandException;
import kuntur.cli.framework.OptionParser;
import kuntur.cli.framework.PoolOptions;
import kuntur.dag.dagman.NodeLog;
import kuntur.dag.launch.DagFiles;
import kuntur.dag.progress.NodeState;
import kuntur.dag.progress.Progress;
import kuntur.pool.HaltFile;
import kuntur.pool.JobId;
import kuntur.pool.JobStatus;
import kuntur.pool.Selector;

/**
 * {@code kuntur dag}: shows the status of a workflow, retries its nodes, or halts or resumes it.
 */
public final class DagCommand implements CliCommand {
  private static final Duration RETRY_ACK_TIMEOUT = Duration.ofSeconds(20);
  private static final long POLL_INTERVAL_NANOS = 10_000_000;

  @Override
  public int run(CommandContext context, List<String> arguments) throws IOException {
    OptionParser parser =
        new OptionParser(
            "kuntur dag status|retry|halt|resume FILE.dag|ID [NODE...]",
            """
            status  lists the nodes that are active or have failed
            retry   runs these failed nodes again, or all of them, while the others continue
            halt    starts nothing more; the workflow ends, with a rescue file, when nothing is running
            resume  cancels a halt before the workflow has ended\
            """);
    List<String> operands = parser.parse(arguments);
    if (operands.size() < 2
        || !List.of("status", "retry", "halt", "resume").contains(operands.getFirst())
        || (operands.size() > 2 && !operands.getFirst().equals("retry"))) {
      throw parser.createUsageError("specify an action and a workflow");
    }
    String name = operands.get(1);
    if (operands.getFirst().equals("status")) {
      return printStatus(context, name);
    }
    ClassAd dagManAd = requireRunningDagMan(context, name);
    switch (operands.getFirst()) {
      case "halt" -> {
        HaltFile.writeState(dagManAd, HaltFile.HaltState.HALTED);
        context.println("Halted " + name + ". It ends when its running nodes have finished.");
      }
      case "resume" -> {
        HaltFile.writeState(dagManAd, HaltFile.HaltState.RUNNING);
        context.println(name + " has resumed.");
      }
      default -> retryNodes(context, dagManAd, operands.subList(2, operands.size()));
    }
    return 0;
  }

  private static ClassAd requireRunningDagMan(CommandContext context, String name)
      throws IOException {
    PoolClient pool = new PoolOptions(context).connect();
    Optional<JobId> id = JobId.parse(name);
    return (id.isPresent()
            ? DagManJobFinder.findByConstraint(pool, Selector.createConstraint(id.get()))
            : DagManJobFinder.findByDagFile(pool, context.resolvePath(name)))
        .filter(job -> JobStatus.of(job) == JobStatus.RUNNING)
        .orElseThrow(() ->
            new CommandException(
                "no workflow "
                    + name
                    + " is running. To resume one that has ended: kuntur run FILE.dag"));
  }

  private static int printStatus(CommandContext context, String name) throws IOException {
    Progress progress =
        JobId.parse(name).isPresent()
            ? Progress.of(requireRunningDagMan(context, name)).orElseThrow()
            : new Progress(context.resolvePath(name + DagFiles.PROGRESS_SUFFIX));
    if (progress.refresh().getRunId().isEmpty()) {
      throw new CommandException(name + " has not been run. To run it: kuntur run " + name);
    }
    progress
        .getNodes()
        .forEach((nodeName, entry) -> {
          if (EnumSet.range(NodeState.PRERUN, NodeState.ERROR).contains(entry.state())
              && entry.state() != NodeState.DONE) {
            context.println(
                "%-9s %s  %s"
                    .formatted(
                        entry.state(),
                        nodeName,
                        entry.state() == NodeState.SUBMITTED
                            ? "cluster " + entry.cluster()
                            : entry.detail())
                    .stripTrailing());
          }
        });
    context.println(
        "%d done, %d ready, %d failed, %d futile%s"
            .formatted(
                progress.countNodes(NodeState.DONE),
                progress.countNodes(NodeState.READY),
                progress.countNodes(NodeState.ERROR),
                progress.countNodes(NodeState.FUTILE),
                progress
                    .getExit()
                    .map(exit -> "; it ended with code " + exit.exitCode())
                    .orElse("")));
    return 0;
  }

  private static void retryNodes(
      CommandContext context, ClassAd dagManAd, List<String> requestedNodes) throws IOException {
    Progress progress = Progress.of(dagManAd).orElseThrow().refresh();
    List<String> failedNodes =
        progress.getNodes().keySet().stream()
            .filter(nodeName -> progress.getNode(nodeName).state() == NodeState.ERROR)
            .toList();
    for (String nodeName : requestedNodes) {
      if (!failedNodes.contains(nodeName)) {
        throw new CommandException(
            nodeName + " is not among the failed nodes, which kuntur dag status lists");
      }
    }
    if (failedNodes.isEmpty()) {
      throw new CommandException("no node has failed");
    }
    for (String nodeName :
        requestedNodes.isEmpty() ? failedNodes : new LinkedHashSet<>(requestedNodes)) {
      int previousRetryCount = progress.getRequestedRetryCount();
      NodeLog.requestRetry(dagManAd, nodeName);
      long deadlineNanos = System.nanoTime() + RETRY_ACK_TIMEOUT.toNanos();
      while (progress.refresh().getRequestedRetryCount() == previousRetryCount) {
        if (progress.getExit().isPresent()
            || progress.getAbort().isPresent()
            || System.nanoTime() - deadlineNanos > 0) {
          throw new CommandException(
              "the workflow is ending, and did not retry "
                  + nodeName
                  + ". When it has ended, resume it with: kuntur run FILE.dag");
        }
        LockSupport.parkNanos(POLL_INTERVAL_NANOS);
      }
      context.println("Running " + nodeName + " again.");
    }
  }
}
