package kuntur.match.fairshare;

import java.util.Optional;

/** A submitter's usage account. Amounts are sums of slot weights. */
public final class SubmitterShare {
  /**
   * How a slot would be reassigned to another submitter. The margin is a hysteresis that prevents
   * oscillation as priorities change.
   */
  public enum ReassignmentMethod {
    /** Preemption discards work, so it requires a large imbalance. */
    PREEMPTION(1.2),
    /**
     * The claim is released when its job ends. Expected reassignments of this type count as done.
     */
    CLAIM_RELEASE(1.01);

    private final double margin;

    ReassignmentMethod(double margin) {
      this.margin = margin;
    }
  }

  final String name;
  AccountingGroupNode group;
  SubmitterEntitlement entitlement = SubmitterEntitlement.EQUAL;

  /** The current usage, counting every pending match and preemption as complete. */
  double usage;

  /** The expected gain minus the expected loss, as claims end and reserved machines drain. */
  double expectedChange;

  SubmitterShare(String name, AccountingGroupNode group) {
    this.name = name;
    this.group = group;
  }

  public double getUsage() {
    return usage;
  }

  public double getExpectedChange() {
    return expectedChange;
  }

  public double getPriority() {
    return entitlement.priority();
  }

  /** Returns the leaf node for the submitters of its group. */
  public AccountingGroupNode getGroup() {
    return group;
  }

  public void addUsage(double weight, double expectedWeight) {
    usage += weight;
    expectedChange += expectedWeight;
    for (AccountingGroupNode ancestor = group; ancestor != null; ancestor = ancestor.parent) {
      ancestor.usage += weight;
      ancestor.expectedChange += expectedWeight;
    }
  }

  /**
   * Returns usage scaled by priority. Shares are inversely proportional to priorities, so the value
   * is equal for all submitters that have their fair share. Counting half of {@code change} rounds
   * each share to the nearest slot.
   */
  double getNormalizedUsage(double change, boolean includeExpected) {
    double amount = usage + (includeExpected ? expectedChange : 0) + change / 2;
    return amount < entitlement.floor()
        ? amount / entitlement.floor() - 1
        : amount * entitlement.priority();
  }

  /**
   * Returns whether moving {@code weight} from {@code other} to this submitter would bring usage
   * closer to the fair shares.
   */
  public boolean isEntitledToTake(double weight, SubmitterShare other, ReassignmentMethod method) {
    boolean includeExpected = method == ReassignmentMethod.CLAIM_RELEASE;
    if (equals(other)) {
      return false;
    } else if (group.equals(other.group)) {
      double ownUsage = getNormalizedUsage(weight, includeExpected);
      return Math.max(ownUsage, ownUsage * method.margin)
          < other.getNormalizedUsage(-weight, includeExpected);
    }
    AccountingGroupNode otherGroup = other.group.getCompetingAncestor(group);
    return group.getCompetingAncestor(other.group).getNormalizedUsage(weight, includeExpected)
                * ReassignmentMethod.CLAIM_RELEASE.margin
            < otherGroup.getNormalizedUsage(-weight, includeExpected)
        && otherGroup.getNormalizedUsage(-weight, includeExpected) > 1;
  }

  /**
   * Returns whether this submitter may take precedence over {@code other}: it is in another group,
   * where quotas decide, or has a better priority.
   */
  public boolean hasPriorityOver(SubmitterShare other) {
    return !group.equals(other.group) || getPriority() < other.getPriority();
  }

  /**
   * Returns a description of the ceiling or quota that an additional {@code weight} would exceed.
   */
  public Optional<String> describeExceededQuota(double weight) {
    if (usage + weight > entitlement.ceiling()) {
      return Optional.of(
          "its user's ceiling: %s uses %s of %s"
              .formatted(
                  name,
                  ConcurrencyLimitTracker.formatAmount(usage),
                  ConcurrencyLimitTracker.formatAmount(entitlement.ceiling())));
    }
    return group
        .findExceededGroup(weight, null)
        .map(exceeded ->
            "a quota: the group %s uses %s of %s, and the job needs %s"
                .formatted(
                    exceeded.name,
                    ConcurrencyLimitTracker.formatAmount(exceeded.usage),
                    ConcurrencyLimitTracker.formatAmount(exceeded.quota),
                    ConcurrencyLimitTracker.formatAmount(weight)));
  }

  public boolean hasCapacityFor(double weight) {
    return usage + weight <= entitlement.ceiling()
        && group.findExceededGroup(weight, null).isEmpty();
  }

  /**
   * Returns whether taking {@code weight} from {@code from} stays within the ceiling and quotas.
   * The usage of a group that contains both does not change.
   */
  public boolean hasCapacityFor(double weight, SubmitterShare from) {
    return usage + weight <= entitlement.ceiling()
        && group.findExceededGroup(weight, group.getCompetingAncestor(from.group).parent).isEmpty();
  }
}
