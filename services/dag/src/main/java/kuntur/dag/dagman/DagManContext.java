package kuntur.dag.dagman;

import java.util.Map;
import kuntur.cedar.QueueClient;
import kuntur.config.Config;
import kuntur.dag.engine.DagThrottles;
import kuntur.dag.engine.WorkflowSettings;
import kuntur.dag.launch.DagFiles;
import kuntur.dag.launch.DagOptions;
import kuntur.dag.parser.Dag;
import kuntur.dag.report.DebugLog;

/**
 * The runtime environment of a workflow.
 *
 * @param env the environment variables for its scripts and its nodes' submissions
 */
record DagManContext(
    DagFiles files,
    Dag dag,
    Config config,
    Map<String, String> env,
    QueueClient queue,
    DebugLog log) {
  DagThrottles getThrottles() {
    return new DagThrottles(
        getIntSetting(DagOptions.Option.MAX_JOBS, "DAGMAN_MAX_JOBS_SUBMITTED"),
        getIntSetting(DagOptions.Option.MAX_IDLE, "DAGMAN_MAX_JOBS_IDLE"),
        getIntSetting(DagOptions.Option.MAX_PRE, "DAGMAN_MAX_PRE_SCRIPTS"),
        getIntSetting(DagOptions.Option.MAX_POST, "DAGMAN_MAX_POST_SCRIPTS"),
        getIntSetting(DagOptions.Option.MAX_HOLD, "DAGMAN_MAX_HOLD_SCRIPTS"));
  }

  /**
   * Returns the value of {@code option} if it was specified, and otherwise that of {@code knob}.
   */
  int getIntSetting(DagOptions.Option option, String knob) {
    return files.options().getInt(option, WorkflowSettings.getNonNegativeInt(config, knob));
  }

  WorkflowSettings createSettings(int dagManClusterId) {
    return WorkflowSettings.from(
        config,
        dagManClusterId,
        files
            .options()
            .resolveFlagPair(
                DagOptions.Option.ALWAYS_RUN_POST,
                DagOptions.Option.DONT_ALWAYS_RUN_POST,
                config.getBoolean("DAGMAN_ALWAYS_RUN_POST")));
  }
}
