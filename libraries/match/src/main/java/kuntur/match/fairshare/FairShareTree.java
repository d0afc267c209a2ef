package kuntur.match.fairshare;

import static java.util.Objects.requireNonNull;

import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import kuntur.pool.AccountingGroupNames;
import org.jspecify.annotations.Nullable;

/** All submitters' usage accounts, in the accounting group tree. */
public final class FairShareTree {
  private static final GroupQuotas.Quota UNLIMITED = new GroupQuotas.Quota(0, false, true);

  private static final double UNLIMITED_POOL_WEIGHT = 1e12;

  private final Map<String, SubmitterShare> byName = new LinkedHashMap<>();
  private final Map<String, AccountingGroupNode> groups = new LinkedHashMap<>();
  private GroupQuotas quotas;
  private AccountingGroupNode root;

  public FairShareTree(GroupQuotas quotas) {
    this.quotas = quotas;
    root = buildTree();
  }

  public void reconfigure(GroupQuotas newQuotas) {
    quotas = newQuotas;
    root = buildTree();
    for (SubmitterShare share : byName.values()) {
      double usage = share.usage;
      double expectedChange = share.expectedChange;
      share.addUsage(-usage, -expectedChange);
      share.group = getLeafGroup(share.name);
      share.addUsage(usage, expectedChange);
    }
  }

  private AccountingGroupNode buildTree() {
    groups.clear();
    AccountingGroupNode newRoot = addGroup(AccountingGroupNames.NONE, null, UNLIMITED);
    // A parent's name sorts before its children's.
    quotas
        .byGroup()
        .forEach((name, quota) ->
            addGroup(name, groups.get(quotas.groups().findParentGroup(name)), quota));
    newRoot.distributeQuota(UNLIMITED_POOL_WEIGHT, quotas.allowsOversubscription());
    groups.values().forEach(group -> group.maximumQuota = group.quota);
    newRoot.distributeQuota(0, quotas.allowsOversubscription());
    return newRoot;
  }

  private AccountingGroupNode addGroup(
      String name, @Nullable AccountingGroupNode parent, GroupQuotas.Quota quota) {
    AccountingGroupNode group = new AccountingGroupNode(name, parent, quota);
    groups.put(name, group);
    // A group's own submitters may always use what its subgroups do not.
    new AccountingGroupNode(name, group, UNLIMITED);
    return group;
  }

  private AccountingGroupNode getLeafGroup(String submitter) {
    return requireNonNull(groups.get(quotas.groups().findParentGroup(submitter)))
        .children
        .getFirst();
  }

  public SubmitterShare getOrCreateShare(String submitter) {
    return byName.computeIfAbsent(submitter, name -> new SubmitterShare(name, getLeafGroup(name)));
  }

  /** Returns the root group, which represents the whole pool, followed by the named groups. */
  public Collection<AccountingGroupNode> getGroups() {
    return Collections.unmodifiableCollection(groups.values());
  }

  /** Updates quotas and priorities for a negotiation cycle. */
  public void updateEntitlements(
      double poolWeight, Function<String, SubmitterEntitlement> entitlements) {
    root.distributeQuota(poolWeight, quotas.allowsOversubscription());
    byName.values().forEach(share -> share.entitlement = entitlements.apply(share.name));
  }

  /**
   * Returns, for each group, the submitter that is furthest above its share. A submitter that is
   * entitled to any slot is entitled to a slot of one of these.
   */
  public List<SubmitterShare> getHighestUsageShares(boolean includeExpected) {
    Map<AccountingGroupNode, SubmitterShare> highestByGroup = new LinkedHashMap<>();
    for (SubmitterShare share : byName.values()) {
      if (share.usage > 0) {
        highestByGroup.merge(
            share.group,
            share,
            (a, b) ->
                a.getNormalizedUsage(-1, includeExpected)
                        >= b.getNormalizedUsage(-1, includeExpected)
                    ? a
                    : b);
      }
    }
    return List.copyOf(highestByGroup.values());
  }

  /**
   * Returns an empty queue that yields first the group, and then the submitter, furthest below its
   * share.
   */
  public <T> FairShareQueue<T> createQueue(boolean includeExpected) {
    return new FairShareQueue<>(root, includeExpected);
  }
}
