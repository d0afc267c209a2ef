package kuntur.dag.report;

import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import kuntur.config.syntax.DelimitedLists;
import kuntur.dag.engine.DagStateCounts;
import kuntur.dag.engine.NodeExecution;
import kuntur.dag.parser.DagNodeDefinition;
import kuntur.dag.progress.NodeState;
import kuntur.dag.progress.Progress;
import kuntur.pool.CondorVersion;

/**
 * The metrics file, in JSON.
 *
 * @param parentClusterId the cluster id of the parent DAGMan, or 0
 */
public record DagMetricsFile(
    int clusterId, int parentClusterId, int rescueNumber, Instant startTime) {
  public void write(
      Path path,
      List<NodeExecution> nodes,
      DagStateCounts stateCounts,
      Progress.WorkflowExit exit,
      Instant now)
      throws IOException {
    Map<String, Object> fields = new LinkedHashMap<>();
    fields.put("client", "\"condor_dagman\"");
    fields.put("version", '"' + DelimitedLists.split(CondorVersion.CONDOR).get(1) + '"');
    fields.put("type", "\"metrics\"");
    fields.put("metrics_version", 2);
    fields.put("start_time", formatSeconds(startTime.toEpochMilli()));
    fields.put("end_time", formatSeconds(now.toEpochMilli()));
    fields.put("duration", formatSeconds(now.toEpochMilli() - startTime.toEpochMilli()));
    fields.put("exitcode", exit.exitCode());
    fields.put("dagman_id", "\"" + clusterId + '"');
    fields.put("parent_dagman_id", "\"" + (parentClusterId == 0 ? "" : parentClusterId) + '"');
    fields.put("rescue_dag_number", rescueNumber);
    fields.put(
        "has_final_node",
        nodes.stream()
            .anyMatch(node -> node.getDefinition().getType() == DagNodeDefinition.NodeType.FINAL));
    long runCount = 0;
    for (String group : List.of("nodes", "dag_nodes", "service_nodes")) {
      List<NodeExecution> members =
          nodes.stream().filter(node -> getNodeGroup(node).equals(group)).toList();
      long failedCount =
          members.stream().filter(node -> node.getState() == NodeState.ERROR).count();
      long succeededCount =
          members.stream()
              .filter(node -> node.getState() == NodeState.DONE && !node.getDefinition().isDone())
              .count();
      fields.put(group, members.size());
      fields.put(group + "_failed", failedCount);
      fields.put(group + "_succeeded", succeededCount);
      runCount += failedCount + succeededCount;
    }
    fields.put(
        "provisioner_nodes",
        nodes.stream()
            .filter(
                node -> node.getDefinition().getType() == DagNodeDefinition.NodeType.PROVISIONER)
            .count());
    fields.put("total_nodes", nodes.size());
    fields.put("total_nodes_run", runCount);
    fields.put("jobs_submitted", stateCounts.getSubmittedJobCount());
    fields.put("jobs_succeeded", stateCounts.getSucceededJobCount());
    fields.put(
        "jobs_failed", stateCounts.getSubmittedJobCount() - stateCounts.getSucceededJobCount());
    fields.put("DagStatus", exit.status());
    String body =
        fields.entrySet().stream()
            .map(field -> "    \"" + field.getKey() + "\":" + field.getValue())
            .collect(Collectors.joining(",\n"));
    BufferedLineWriter.replaceAtomically(path, writer -> writer.append("{\n" + body + "\n}\n"));
  }

  private static String getNodeGroup(NodeExecution node) {
    return switch (node.getDefinition().getType()) {
      case SUBDAG -> "dag_nodes";
      case SERVICE -> "service_nodes";
      case JOB, FINAL, PROVISIONER -> "nodes";
    };
  }

  private static String formatSeconds(long millis) {
    return BigDecimal.valueOf(millis, 3).toPlainString();
  }
}
