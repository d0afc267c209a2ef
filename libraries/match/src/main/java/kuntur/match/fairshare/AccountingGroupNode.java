package kuntur.match.fairshare;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A node of the accounting group tree. Besides its subgroups, each group has an implicit leaf child
 * for its own submitters, whose quota is the remainder after the subgroups.
 */
public final class AccountingGroupNode {
  /** The divisor for a group without a quota, which orders it after all groups that have one. */
  private static final double MIN_QUOTA = 1e-9;

  final String name;
  final @Nullable AccountingGroupNode parent;
  final List<AccountingGroupNode> children = new ArrayList<>();
  private final GroupQuotas.Quota configuredQuota;
  double quota;

  /** The quota that it would have in a pool of unlimited size. */
  double maximumQuota;

  /**
   * The current usage, in slot weight. This and {@code expectedChange} are defined as in {@link
   * SubmitterShare}.
   */
  double usage;

  double expectedChange;

  AccountingGroupNode(
      String name, @Nullable AccountingGroupNode parent, GroupQuotas.Quota configuredQuota) {
    this.name = name;
    this.parent = parent;
    this.configuredQuota = configuredQuota;
    if (parent != null) {
      parent.children.add(this);
    }
  }

  public String getName() {
    return name;
  }

  public double getQuota() {
    return quota;
  }

  public double getUsage() {
    return usage;
  }

  /**
   * Sets this group's quota to {@code amount} and distributes it among the children. The first
   * child is the implicit leaf.
   */
  void distributeQuota(double amount, boolean allowsOversubscription) {
    quota = amount;
    if (children.isEmpty()) {
      return;
    }
    List<AccountingGroupNode> subgroups = children.subList(1, children.size());
    double staticTotal =
        subgroups.stream()
            .filter(child -> !child.configuredQuota.isFraction())
            .mapToDouble(child -> child.configuredQuota.amount())
            .sum();
    double fractionTotal =
        subgroups.stream()
            .filter(child -> child.configuredQuota.isFraction())
            .mapToDouble(child -> child.configuredQuota.amount())
            .sum();
    double staticScale = staticTotal > amount && !allowsOversubscription ? amount / staticTotal : 1;
    double perFraction = Math.max(0, amount - staticTotal) / Math.max(1, fractionTotal);
    subgroups.forEach(child ->
        child.distributeQuota(
            child.configuredQuota.amount()
                * (child.configuredQuota.isFraction() ? perFraction : staticScale),
            allowsOversubscription));
    children
        .getFirst()
        .distributeQuota(
            Math.max(
                0, amount - subgroups.stream().mapToDouble(AccountingGroupNode::getQuota).sum()),
            allowsOversubscription);
  }

  /** Returns usage as a fraction of the quota, counting half of {@code change}. */
  double getNormalizedUsage(double change, boolean includeExpected) {
    return (usage + (includeExpected ? expectedChange : 0) + change / 2)
        / Math.max(quota, MIN_QUOTA);
  }

  /**
   * Returns this group or the ancestor whose quota an additional {@code weight} would exceed.
   *
   * @param commonAncestor if the weight comes from another submitter, the group that contains both,
   *     whose usage does not change
   */
  Optional<AccountingGroupNode> findExceededGroup(
      double weight, @Nullable AccountingGroupNode commonAncestor) {
    if (equals(commonAncestor)) {
      return Optional.empty();
    }
    if (weight > computeHeadroom(quota)) {
      return Optional.of(this);
    }
    return parent == null ? Optional.empty() : parent.findExceededGroup(weight, commonAncestor);
  }

  /** How much more weight it may be charged under a quota of {@code amount}. */
  double computeHeadroom(double amount) {
    // A fractional quota is rounded to the nearest slot.
    return configuredQuota.acceptsSurplus()
        ? Double.POSITIVE_INFINITY
        : Math.floor(amount + 0.5) + MIN_QUOTA - usage;
  }

  /**
   * Returns this group or its ancestor whose parent is the lowest common ancestor with {@code
   * other}.
   */
  AccountingGroupNode getCompetingAncestor(AccountingGroupNode other) {
    for (AccountingGroupNode ancestor = this; ; ancestor = requireNonNull(ancestor.parent)) {
      for (AccountingGroupNode otherAncestor = other;
          otherAncestor != null;
          otherAncestor = otherAncestor.parent) {
        if (Objects.equals(ancestor.parent, otherAncestor.parent)) {
          return ancestor;
        }
      }
    }
  }
}
