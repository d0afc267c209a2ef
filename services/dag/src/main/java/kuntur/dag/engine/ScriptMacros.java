package kuntur.dag.engine;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import kuntur.config.syntax.DelimitedLists;
import kuntur.dag.parser.NodeScript;
import kuntur.dag.progress.NodeState;

/** Expands the macros in a script's arguments. A macro must be an entire argument. */
public final class ScriptMacros {
  private static final List<String> COMMON_MACROS =
      DelimitedLists.split(
          "$NODE $JOB $RETRY $MAX_RETRIES $DAGID $DAG_STATUS $NODE_COUNT $QUEUED_COUNT $DONE_COUNT $FAILED_COUNT $FUTILE_COUNT");
  private static final List<String> JOB_RESULT_MACROS =
      DelimitedLists.split(
          "$JOBID $CLUSTERID $JOB_COUNT $JOB_ABORT_COUNT $SUCCESS $RETURN $PRE_SCRIPT_RETURN $EXIT_CODES $EXIT_CODE_LIST $EXIT_CODE_COUNTS");

  private final int dagId;
  private final DagStateCounts stateCounts;
  private final Supplier<DagStatus> statusSupplier;

  ScriptMacros(int dagId, DagStateCounts stateCounts, Supplier<DagStatus> statusSupplier) {
    this.dagId = dagId;
    this.stateCounts = stateCounts;
    this.statusSupplier = statusSupplier;
  }

  public static boolean isMacro(String argument, NodeScript.ScriptType type) {
    String name = argument.toUpperCase(Locale.ROOT);
    return COMMON_MACROS.contains(name)
        || (type != NodeScript.ScriptType.PRE && JOB_RESULT_MACROS.contains(name));
  }

  List<String> expandArguments(NodeScript script, NodeExecution node) {
    return script.commandLine().stream()
        .map(argument ->
            isMacro(argument, script.type())
                ? getMacroValue(argument.toUpperCase(Locale.ROOT), node).toString()
                : argument)
        .toList();
  }

  private Object getMacroValue(String name, NodeExecution node) {
    NodeClusterState clusterState =
        requireNonNullElse(node.clusterState, new NodeClusterState(0, 0));
    return switch (name) {
      case "$NODE", "$JOB" -> node.getName();
      case "$RETRY" -> node.retryCount;
      case "$MAX_RETRIES" -> node.getDefinition().getRetryPolicy().maxRetries();
      case "$DAGID" -> dagId;
      case "$DAG_STATUS" -> statusSupplier.get().code;
      case "$NODE_COUNT" -> stateCounts.getTotalNodeCount();
      case "$QUEUED_COUNT" -> stateCounts.countNodes(NodeState.SUBMITTED);
      case "$DONE_COUNT" -> stateCounts.countNodes(NodeState.DONE);
      case "$FAILED_COUNT" -> stateCounts.countNodes(NodeState.ERROR);
      case "$FUTILE_COUNT" -> stateCounts.countNodes(NodeState.FUTILE);
      case "$JOBID" -> node.getLastJobId().cluster() + "." + node.getLastJobId().proc();
      case "$CLUSTERID" -> node.getLastJobId().cluster();
      case "$JOB_COUNT" -> clusterState.getJobCount();
      case "$JOB_ABORT_COUNT" -> clusterState.removalCount;
      case "$SUCCESS" -> node.exitCode == 0 ? "True" : "False";
      case "$RETURN" -> node.exitCode;
      case "$PRE_SCRIPT_RETURN" -> node.preScriptExitCode;
      case "$EXIT_CODE_LIST" ->
          joinWithCommas(
              clusterState.getExitCodes().stream()
                  .map(code -> code.map(String::valueOf).orElse("")));
      case "$EXIT_CODES" ->
          joinWithCommas(countExitCodes(clusterState).keySet().stream().map(String::valueOf));
      case "$EXIT_CODE_COUNTS" ->
          joinWithCommas(
              countExitCodes(clusterState).entrySet().stream()
                  .map(code -> code.getKey() + ":" + code.getValue()));
      default -> throw new IllegalArgumentException(name);
    };
  }

  private static Map<Integer, Long> countExitCodes(NodeClusterState clusterState) {
    return clusterState.getExitCodes().stream()
        .flatMap(Optional::stream)
        .collect(Collectors.groupingBy(code -> code, TreeMap::new, Collectors.counting()));
  }

  private static String joinWithCommas(Stream<String> items) {
    return items.collect(Collectors.joining(","));
  }
}
