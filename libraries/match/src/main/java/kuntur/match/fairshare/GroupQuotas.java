package kuntur.match.fairshare;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Stream;
import kuntur.config.Config;
import kuntur.pool.AccountingGroupNames;

/** The configured accounting group quotas. */
public record GroupQuotas(
    AccountingGroupNames groups, Map<String, Quota> byGroup, boolean allowsOversubscription) {
  /**
   * One group's quota.
   *
   * @param amount a slot weight or, if {@code isFraction}, a fraction of the parent's quota
   * @param acceptsSurplus whether the group may exceed its quota by using other groups' surplus
   */
  public record Quota(double amount, boolean isFraction, boolean acceptsSurplus) {}

  public static GroupQuotas from(Config config) {
    AccountingGroupNames groups = AccountingGroupNames.from(config);
    Map<String, Quota> byGroup = new LinkedHashMap<>();
    for (String name : groups.names()) {
      boolean isFraction = config.getString("GROUP_QUOTA_" + name).isEmpty();
      String knob = (isFraction ? "GROUP_QUOTA_DYNAMIC_" : "GROUP_QUOTA_") + name;
      double amount = config.getDouble(knob, 0);
      if (amount < 0 || (isFraction && amount > 1)) {
        throw config
            .createDiagnostic(
                knob,
                "this is not a quota",
                isFraction ? "write a fraction from 0 to 1" : "write a number of cores")
            .toException();
      }
      boolean acceptsSurplus =
          Stream.of("GROUP_ACCEPT_SURPLUS", "GROUP_AUTOREGROUP")
              .anyMatch(globalKnob ->
                  config.getBoolean(globalKnob + "_" + name, config.getBoolean(globalKnob, false)));
      byGroup.put(name, new Quota(amount, isFraction, acceptsSurplus));
    }
    return new GroupQuotas(
        groups, byGroup, config.getBoolean("NEGOTIATOR_ALLOW_QUOTA_OVERSUBSCRIPTION", false));
  }
}
