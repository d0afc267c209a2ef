package kuntur.match;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.ToDoubleFunction;
import kuntur.classad.Expr;
import kuntur.classad.Literal;
import kuntur.config.Config;
import kuntur.match.fairshare.ConcurrencyLimitTracker;
import kuntur.match.fairshare.GroupQuotas;
import kuntur.match.index.SlotSearch;

/**
 * The matchmaker's configuration.
 *
 * @param preferences the criteria that order slots, including the job's own {@code Rank}
 * @param preemptionRequirements present if priority preemption is enabled
 * @param considersEarlyPreemption whether a slot may be matched while its job has retirement time
 *     remaining
 * @param allowsPslotPreemption whether one job may preempt several dynamic slots
 * @param concurrencyLimits the maximum of each concurrency limit, by name
 * @param maxReservedFraction the fraction of the pool's weight above which no further reservation
 *     is made
 */
public record MatchPolicy(
    List<SlotSearch.Preference> preferences,
    Optional<Expr> preJobRank,
    boolean considersPreemption,
    Optional<Expr> preemptionRequirements,
    Optional<Expr> preemptionRank,
    boolean considersEarlyPreemption,
    boolean allowsPslotPreemption,
    boolean usesMeasuredReliability,
    GroupQuotas quotas,
    ToDoubleFunction<String> concurrencyLimits,
    double maxReservedFraction) {

  private static final String POST_JOB_RANK = "NEGOTIATOR_POST_JOB_RANK";

  public static MatchPolicy from(Config config) {
    boolean usesMeasuredReliability =
        config.getBoolean("NEGOTIATOR_USE_MEASURED_RELIABILITY", true);
    return new MatchPolicy(
        readPreferences(config, usesMeasuredReliability),
        config.expression("NEGOTIATOR_PRE_JOB_RANK"),
        config.getBoolean("NEGOTIATOR_CONSIDER_PREEMPTION"),
        config
            .expression("PREEMPTION_REQUIREMENTS")
            .filter(
                requirements -> !(requirements instanceof Literal constant) || constant.isTrue()),
        config.expression("PREEMPTION_RANK"),
        config.getBoolean("NEGOTIATOR_CONSIDER_EARLY_PREEMPTION"),
        config.getBoolean("ALLOW_PSLOT_PREEMPTION"),
        usesMeasuredReliability,
        GroupQuotas.from(config),
        ConcurrencyLimitTracker.readLimits(config),
        config.getDouble("NEGOTIATOR_MAX_RESERVED_FRACTION"));
  }

  /**
   * The sort keys of slots, most significant first. Free before claimed is not among them, because
   * free and claimed slots are searched separately.
   */
  private static List<SlotSearch.Preference> readPreferences(
      Config config, boolean usesReliability) {
    List<SlotSearch.Preference> preferences = new ArrayList<>();
    Consumer<Expr> addSlotRank = rank -> preferences.add(new SlotSearch.Preference.OfSlot(rank));
    Optional<Expr> postJobRank = config.expression(POST_JOB_RANK);
    // The default post-job rank is only a tie-breaker. A configured one is the site's policy.
    boolean isPostJobRankDefault =
        config.findDefinition(POST_JOB_RANK).equals(config.findDefaultDefinition(POST_JOB_RANK));
    config.expression("NEGOTIATOR_PRE_JOB_RANK").ifPresent(addSlotRank);
    preferences.add(new SlotSearch.Preference.OfJob(Expr.parse("MY.Rank")));
    if (!isPostJobRankDefault) {
      postJobRank.ifPresent(addSlotRank);
    }
    if (usesReliability) {
      addSlotRank.accept(Expr.parse("MY.MeasuredReliability ?: 10"));
    }
    config.expression("NEGOTIATOR_PACKING_RANK").ifPresent(addSlotRank);
    if (isPostJobRankDefault) {
      postJobRank.ifPresent(addSlotRank);
    }
    return preferences;
  }

  /** Returns every expression of this policy that may reference a job. */
  List<Expr> getJobReferencingExpressions() {
    List<Expr> result = new ArrayList<>();
    for (SlotSearch.Preference preference : preferences) {
      if (preference instanceof SlotSearch.Preference.OfSlot(Expr rank)) {
        result.add(rank);
      }
    }
    preemptionRequirements.ifPresent(result::add);
    preemptionRank.ifPresent(result::add);
    return result;
  }
}
