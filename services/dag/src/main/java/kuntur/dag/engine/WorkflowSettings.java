package kuntur.dag.engine;

import kuntur.config.Config;

/**
 * The settings that are fixed for a workflow run.
 *
 * @param dagManClusterId the cluster id of DAGMan's own job, or 0
 * @param jobFailureTolerance how many of a node's jobs may fail without failing the node
 * @param maxJobHolds how often a node's jobs may be held before they are removed; 0 means unlimited
 */
public record WorkflowSettings(
    int dagManClusterId,
    boolean alwaysRunPost,
    boolean submitDepthFirst,
    boolean retryNodeFirst,
    int jobFailureTolerance,
    int maxJobHolds,
    int maxSubmitAttempts) {
  public static WorkflowSettings from(Config config, int dagManClusterId, boolean alwaysRunPost) {
    return new WorkflowSettings(
        dagManClusterId,
        alwaysRunPost,
        config.getBoolean("DAGMAN_SUBMIT_DEPTH_FIRST"),
        config.getBoolean("DAGMAN_RETRY_NODE_FIRST"),
        getNonNegativeInt(config, "DAGMAN_NODE_JOB_FAILURE_TOLERANCE"),
        getNonNegativeInt(config, "DAGMAN_MAX_JOB_HOLDS"),
        getNonNegativeInt(config, "DAGMAN_MAX_SUBMIT_ATTEMPTS"));
  }

  public static int getNonNegativeInt(Config config, String knob) {
    return Math.clamp(config.integer(knob), 0, Integer.MAX_VALUE);
  }
}
