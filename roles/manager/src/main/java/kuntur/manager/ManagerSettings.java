package kuntur.manager;

import java.time.Duration;
import java.util.Map;
import java.util.TreeMap;
import kuntur.config.Config;
import kuntur.match.MatchPolicy;
import kuntur.pool.AccountingGroupNames;

/** The manager's configuration. */
public record ManagerSettings(
    MatchPolicy policy,
    Duration priorityHalfLife,
    double defaultPriorityFactor,
    Map<String, Double> priorityFactorsByGroup) {
  public static ManagerSettings from(Config config) {
    Map<String, Double> factors = new TreeMap<>();
    AccountingGroupNames.from(config)
        .names()
        .forEach(group -> factors.put(group, config.getDouble("GROUP_PRIO_FACTOR_" + group, 0)));
    return new ManagerSettings(
        MatchPolicy.from(config),
        Duration.ofSeconds(Math.max(1, (long) config.getDouble("PRIORITY_HALFLIFE"))),
        config.getDouble("DEFAULT_PRIO_FACTOR"),
        factors);
  }

  String getGroupName(String submitter) {
    return policy.quotas().groups().findParentGroup(submitter);
  }
}
