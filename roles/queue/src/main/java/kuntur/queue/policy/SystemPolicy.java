package kuntur.queue.policy;

import java.util.List;
import kuntur.config.Config;

/** The SYSTEM_PERIODIC_* expressions, which apply to every job. */
public record SystemPolicy(
    List<JobPolicyExpression> hold,
    List<JobPolicyExpression> release,
    List<JobPolicyExpression> remove,
    List<JobPolicyExpression> vacate) {
  public static SystemPolicy from(Config config) {
    return new SystemPolicy(
        JobPolicyExpression.listSystemRules(config, "SYSTEM_PERIODIC_HOLD"),
        JobPolicyExpression.listSystemRules(config, "SYSTEM_PERIODIC_RELEASE"),
        JobPolicyExpression.listSystemRules(config, "SYSTEM_PERIODIC_REMOVE"),
        JobPolicyExpression.listSystemRules(config, "SYSTEM_PERIODIC_VACATE"));
  }
}
