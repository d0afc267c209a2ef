package kuntur.dag.report;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import kuntur.dag.engine.DagStateCounts;
import kuntur.dag.engine.NodeExecution;
import kuntur.dag.engine.WorkflowStateMachine;
import kuntur.dag.parser.DagNodeDefinition;
import kuntur.dag.progress.NodeState;

/** A rescue or save file: the nodes that need not run again. */
public final class RescueFile {
  private RescueFile() {}

  /**
   * Writes the file. With {@code keepRetries}, it also records each unfinished node's remaining
   * retries.
   */
  public static void write(
      Path path, List<String> dagFiles, WorkflowStateMachine workflow, boolean keepRetries)
      throws IOException {
    DagStateCounts stateCounts = workflow.getStateCounts();
    BufferedLineWriter.replaceAtomically(
        path,
        writer -> {
          writer.append(
              "# Rescue DAG file, created after running\n#   the "
                  + dagFiles.getFirst()
                  + " DAG file\n# Rescue DAG version: 2.0.1 (partial)\n#\n");
          writer.append(
              "# Total number of Nodes: "
                  + stateCounts.getTotalNodeCount()
                  + "\n# Nodes premarked DONE: "
                  + stateCounts.countNodes(NodeState.DONE)
                  + "\n");
          writer.append(
              "# Nodes that failed: " + stateCounts.countNodes(NodeState.ERROR) + "\n#   ");
          workflow.getNodes().stream()
              .filter(node ->
                  node.getState() == NodeState.ERROR
                      && node.getDefinition().getType() != DagNodeDefinition.NodeType.SERVICE)
              .forEach(node -> writer.append(node.getName() + ","));
          writer.append("<ENDLIST>\n\n");
          for (NodeExecution node : workflow.getNodes()) {
            DagNodeDefinition.RetryPolicy retryPolicy = node.getDefinition().getRetryPolicy();
            if (node.getState() == NodeState.DONE && node.getDefinition().isOrdinary()) {
              writer.append("DONE " + node.getName() + "\n");
            } else if (keepRetries && retryPolicy.maxRetries() > 0) {
              writer.append(
                  "RETRY "
                      + node.getName()
                      + " "
                      + (retryPolicy.maxRetries() - node.getRetryCount())
                      + (retryPolicy.unlessExitCode() == null
                          ? ""
                          : " UNLESS-EXIT " + retryPolicy.unlessExitCode())
                      + "\n");
            }
          }
        });
  }
}
