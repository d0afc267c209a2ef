package kuntur.dag.report;

import java.io.IOException;
import java.util.List;
import java.util.stream.Collectors;
import kuntur.classad.Expr;
import kuntur.classad.attributes.JobAttributes;
import kuntur.dag.engine.DagStateCounts;
import kuntur.dag.engine.NodeExecution;
import kuntur.dag.engine.WorkflowStateMachine;
import kuntur.dag.parser.DagDirectives;
import kuntur.dag.parser.DagNodeDefinition;
import kuntur.dag.progress.NodeState;

/**
 * Writes the file that NODE_STATUS_FILE names: an ad for the workflow, one for each node, and an
 * end ad.
 */
public final class NodeStatusFile {
  private NodeStatusFile() {}

  public static void write(
      DagDirectives.StatusFileDirective directive,
      List<String> dagFiles,
      WorkflowStateMachine workflow,
      long nowSeconds)
      throws IOException {
    DagStateCounts stateCounts = workflow.getStateCounts();
    NodeState dagState =
        workflow
            .getExit()
            .map(exit -> exit.exitCode() == 0 ? NodeState.DONE : NodeState.ERROR)
            .orElse(NodeState.SUBMITTED);
    BufferedLineWriter.replaceAtomically(
        directive.file(),
        writer -> {
          writer.append(
              "[\n  Type = \"DagStatus\";\n  DagFiles = {\n"
                  + dagFiles.stream()
                      .map(name -> "    " + Expr.of(name))
                      .collect(Collectors.joining(",\n"))
                  + "\n  };\n");
          writer.append(
              formatAttribute("Timestamp", nowSeconds)
                  + formatStateAttribute("DagStatus", dagState)
                  + formatAttribute("NodesTotal", stateCounts.getTotalNodeCount()));
          writer.append(
              formatAttribute("NodesDone", stateCounts.countNodes(NodeState.DONE))
                  + formatAttribute("NodesPre", stateCounts.countNodes(NodeState.PRERUN)));
          writer.append(
              formatAttribute("NodesQueued", stateCounts.countNodes(NodeState.SUBMITTED))
                  + formatAttribute("NodesPost", stateCounts.countNodes(NodeState.POSTRUN)));
          writer.append(
              formatAttribute("NodesReady", stateCounts.countNodes(NodeState.READY))
                  + formatAttribute("NodesUnready", stateCounts.countNodes(NodeState.NOT_READY)));
          writer.append(
              formatAttribute("NodesFutile", stateCounts.countNodes(NodeState.FUTILE))
                  + formatAttribute("NodesFailed", stateCounts.countNodes(NodeState.ERROR)));
          writer.append(
              formatAttribute("JobProcsHeld", stateCounts.getHeldJobCount())
                  + formatAttribute(
                      "JobProcsIdle", stateCounts.getIdleJobCount() + stateCounts.getHeldJobCount())
                  + "]\n");
          workflow.getNodes().stream()
              .filter(node -> node.getDefinition().getType() != DagNodeDefinition.NodeType.SERVICE)
              .forEach(node -> writer.append(formatNodeAd(node)));
          writer.append(
              "[\n  Type = \"StatusEnd\";\n"
                  + formatAttribute(JobAttributes.END_TIME, nowSeconds)
                  + formatAttribute(
                      "NextUpdate",
                      dagState == NodeState.SUBMITTED
                          ? nowSeconds + directive.intervalSeconds()
                          : 0)
                  + "]\n");
        });
  }

  private static String formatNodeAd(NodeExecution node) {
    String details =
        switch (node.getState()) {
          case ERROR -> node.getFailureDetail();
          case SUBMITTED -> node.isRunning() ? "not_idle" : "idle";
          default -> "";
        };
    return "[\n  Type = \"NodeStatus\";\n"
        + formatAttribute("Node", Expr.of(node.getName()))
        + formatStateAttribute("NodeStatus", node.getState())
        + formatAttribute("StatusDetails", Expr.of(details))
        + formatAttribute("RetryCount", node.getRetryCount())
        + formatAttribute("JobProcsQueued", node.getQueuedJobCount())
        + formatAttribute("JobProcsHeld", node.getHeldJobCount())
        + "]\n";
  }

  private static String formatAttribute(String name, Object value) {
    return "  " + name + " = " + value + ";\n";
  }

  private static String formatStateAttribute(String name, NodeState state) {
    return "  " + name + " = " + state.code + "; /* \"STATUS_" + state + "\" */\n";
  }
}
