package kuntur.match;

import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import kuntur.classad.AttributeName;
import kuntur.classad.AttributeReadListener;
import kuntur.classad.ClassAd;
import kuntur.classad.Evaluator;
import kuntur.classad.Expr;
import kuntur.classad.Value;
import kuntur.classad.attributes.SubmitterAttributes;
import kuntur.match.fairshare.AccountingGroupNode;
import kuntur.match.fairshare.SubmitterShare;
import kuntur.match.index.RankOrder;
import kuntur.match.index.SlotSearch;
import kuntur.pool.AccountingGroupNames;
import org.jspecify.annotations.Nullable;

/**
 * Evaluates PREEMPTION_REQUIREMENTS and PREEMPTION_RANK, which can also reference the priority and
 * usage of both submitters.
 */
final class PreemptionRules {
  /** The names of the attributes that describe one submitter's priority, usage and group. */
  private record SubmitterAttributeNames(
      AttributeName priority,
      AttributeName inUse,
      AttributeName negotiatingGroup,
      AttributeName quota,
      AttributeName groupInUse,
      AttributeName group) {
    static SubmitterAttributeNames of(String prefix) {
      return new SubmitterAttributeNames(
          AttributeName.of(prefix + "UserPrio"),
          AttributeName.of(prefix + "UserResourcesInUse"),
          AttributeName.of(prefix + "NegotiatingGroup"),
          AttributeName.of(prefix + "GroupQuota"),
          AttributeName.of(prefix + "GroupResourcesInUse"),
          AttributeName.of(prefix + "Group"));
    }

    ClassAd.Builder addAttributes(SubmitterShare share, ClassAd.Builder ad) {
      AccountingGroupNode accountingGroup = share.getGroup();
      ad.set(priority, Expr.of(share.getPriority()))
          .set(inUse, Expr.of(share.getUsage()))
          .set(negotiatingGroup, Expr.of(accountingGroup.getName()))
          .set(quota, Expr.of(accountingGroup.getQuota()))
          .set(groupInUse, Expr.of(accountingGroup.getUsage()));
      return accountingGroup.getName().equals(AccountingGroupNames.NONE)
          ? ad
          : ad.set(group, Expr.of(accountingGroup.getName()));
    }
  }

  /**
   * Records whether a value depends on the job, or on anything that changes during a negotiation
   * cycle.
   */
  private static final class DependencyRecorder implements AttributeReadListener {
    boolean isVariable;
    boolean readsSubmitter;

    @Override
    public void onAttributeRead(Side side, AttributeName name) {
      isVariable |= side == Side.TARGET || name.getKey().endsWith("resourcesinuse");
      readsSubmitter |= name.getKey().startsWith("submitt");
    }

    @Override
    public void onEntireAdRead(Side side) {
      isVariable = true;
    }

    @Override
    public void onRandomRead() {
      isVariable = true;
    }
  }

  private static final SubmitterAttributeNames SUBMITTER = SubmitterAttributeNames.of("Submitter");
  private static final SubmitterAttributeNames REMOTE = SubmitterAttributeNames.of("Remote");
  private static final int MAX_SUBMITTER_ATTRIBUTES = 13;

  private final MatchmakerState state;
  private final MatchPolicy policy;
  private final Evaluator evaluator;
  private final RankOrder rankOrder;

  /** The rows that the requirements deny to all of a submitter's jobs. */
  private final Map<SubmitterState, BitSet> deniedRows = new HashMap<>();

  PreemptionRules(MatchmakerState state, MatchPolicy policy, Evaluator evaluator) {
    this.state = state;
    this.policy = policy;
    this.evaluator = evaluator;
    rankOrder = new RankOrder(state.index, this::getJobIndependentRank);
  }

  /**
   * Clears cached results. Priorities and the time are treated as constant for one negotiation
   * cycle.
   */
  void beginCycle() {
    rankOrder.invalidate();
    deniedRows.clear();
  }

  boolean allowsPreemption(ResourceRequest request, PoolSlot slot) {
    DependencyRecorder dependencies = new DependencyRecorder();
    boolean isAllowed =
        evaluateRule(policy.preemptionRequirements(), request, slot, dependencies).isTrue();
    if (!isAllowed && !dependencies.isVariable) {
      deniedRows.computeIfAbsent(request.submitter, _ -> new BitSet()).set(slot.row);
    }
    return isAllowed;
  }

  void removeDeniedRows(ResourceRequest request, BitSet rows) {
    rows.andNot(deniedRows.getOrDefault(request.submitter, new BitSet(0)));
  }

  SlotSearch.Preference createRankPreference(ResourceRequest request) {
    return new SlotSearch.Preference.Ordered(
        row -> toScore(evaluateRule(policy.preemptionRank(), request, state.getSlotAt(row), null)),
        rankOrder);
  }

  private double getJobIndependentRank(int row) {
    SubmitterState claimant =
        state.rankPreemptibleRows.get(row) ? state.getSlotAt(row).chargedSubmitter : null;
    if (claimant == null) {
      return Double.NaN;
    }
    ClassAd slot =
        REMOTE
            .addAttributes(claimant.share, ClassAd.builder(MAX_SUBMITTER_ATTRIBUTES))
            .parent(state.getSlotAt(row).ad)
            .build();
    DependencyRecorder dependencies = new DependencyRecorder();
    Value rank =
        evaluator.evaluate(
            policy.preemptionRank().orElse(Value.UNDEFINED), slot, ClassAd.EMPTY, dependencies);
    return dependencies.isVariable || dependencies.readsSubmitter ? Double.NaN : toScore(rank);
  }

  private static double toScore(Value rank) {
    double number = rank.asDouble().orElse(0);
    return Double.isNaN(number) ? 0 : number;
  }

  private Value evaluateRule(
      Optional<Expr> rule,
      ResourceRequest request,
      PoolSlot slot,
      @Nullable DependencyRecorder dependencies) {
    SubmitterState claimant = slot.chargedSubmitter;
    if (rule.isEmpty() || claimant == null) {
      return Value.UNDEFINED;
    }
    SubmitterShare requesterShare = request.submitter.share;
    ClassAd.Builder submitterAttributes =
        SUBMITTER
            .addAttributes(requesterShare, ClassAd.builder(MAX_SUBMITTER_ATTRIBUTES))
            .set(SubmitterAttributes.SUBMITTOR_PRIO, requesterShare.getPriority());
    ClassAd job = submitterAttributes.parent(request.job).build();
    return evaluator.evaluate(
        rule.get(),
        REMOTE.addAttributes(claimant.share, submitterAttributes).parent(slot.ad).build(),
        job,
        dependencies);
  }
}
