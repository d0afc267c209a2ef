package kuntur.dag.engine;

import kuntur.dag.parser.NodeScript;

/**
 * The maximum numbers of submitted nodes, idle jobs and running scripts of each type. Zero means
 * unlimited.
 */
public record DagThrottles(
    int maxJobs, int maxIdle, int maxPreScripts, int maxPostScripts, int maxHoldScripts) {
  int getScriptLimit(NodeScript.ScriptType type) {
    return switch (type) {
      case PRE -> maxPreScripts;
      case POST -> maxPostScripts;
      case HOLD -> maxHoldScripts;
    };
  }

  static boolean isBelowLimit(int limit, int count) {
    return limit <= 0 || count < limit;
  }
}
