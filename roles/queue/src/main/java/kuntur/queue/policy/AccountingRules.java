package kuntur.queue.policy;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import kuntur.classad.ClassAd;
import kuntur.classad.Expr;
import kuntur.classad.Literal;
import kuntur.classad.attributes.JobAttributes;
import kuntur.config.Config;
import kuntur.config.syntax.DelimitedLists;
import kuntur.pool.AccountingGroupNames;
import kuntur.pool.ErrorCode;
import kuntur.pool.Refusal;

/**
 * Restricts the accounting groups and accounting users that an owner may name.
 *
 * @param membersByGroup patterns for the owners who may name a group. A group without an entry is
 *     unrestricted.
 * @param impersonators patterns for the owners who may name an accounting user other than
 *     themselves
 */
public record AccountingRules(
    AccountingGroupNames groups,
    Map<String, List<String>> membersByGroup,
    List<String> impersonators) {
  private static final String MEMBERS_KNOB_PREFIX = "GROUP_MEMBERS_";
  private static final String IMPERSONATORS_KNOB = "ACCOUNTING_USER_CHOOSERS";

  public static AccountingRules from(Config config) {
    AccountingGroupNames groups = AccountingGroupNames.from(config);
    Map<String, List<String>> members = new TreeMap<>();
    groups.names().stream()
        .filter(name -> config.getString(MEMBERS_KNOB_PREFIX + name).isPresent())
        .forEach(name -> members.put(name, config.getList(MEMBERS_KNOB_PREFIX + name)));
    return new AccountingRules(groups, members, config.getList(IMPERSONATORS_KNOB));
  }

  /** Throws a {@link Refusal} if the job's owner may not use its {@code AccountingGroup}. */
  public void checkAccountingGroup(ClassAd job, String owner) {
    Expr groupExpression = job.lookup(JobAttributes.ACCOUNTING_GROUP);
    boolean isRestricted = !membersByGroup.isEmpty() || !impersonators.contains("*");
    if (groupExpression == null || !isRestricted) {
      return;
    } else if (!(groupExpression instanceof Literal)) {
      throw new Refusal(
          ErrorCode.INVALID_ARGUMENT,
          "this pool restricts accounting names, so AccountingGroup must be a plain string");
    }
    String name = job.getString(JobAttributes.ACCOUNTING_GROUP, owner);
    String group = groups.findParentGroup(name + (name.contains("@") ? "" : "@"));
    // A group's member list also applies to its subgroups.
    for (String ancestor = group;
        !ancestor.equals(AccountingGroupNames.NONE);
        ancestor = groups.findParentGroup(ancestor)) {
      if (!matchesAnyPattern(owner, membersByGroup.getOrDefault(ancestor, List.of("*")))) {
        throw new Refusal(
            ErrorCode.PERMISSION_DENIED,
            "%s may not use the accounting group %s; an administrator can add them to %s"
                .formatted(owner, group, MEMBERS_KNOB_PREFIX + ancestor));
      }
    }
    String user =
        name.substring(
            group.equals(AccountingGroupNames.NONE)
                ? 0
                : Math.min(name.length(), group.length() + 1));
    if (!user.equals(owner)
        && !user.equals("nice-user." + owner)
        && !matchesAnyPattern(owner, impersonators)) {
      throw new Refusal(
          ErrorCode.PERMISSION_DENIED,
          "%s may not have jobs counted as \"%s\"; leave accounting_group_user out, or ask to be added to %s"
              .formatted(owner, user, IMPERSONATORS_KNOB));
    }
  }

  private static boolean matchesAnyPattern(String owner, List<String> patterns) {
    return patterns.stream().anyMatch(pattern -> DelimitedLists.matchesWildcard(pattern, owner));
  }
}
