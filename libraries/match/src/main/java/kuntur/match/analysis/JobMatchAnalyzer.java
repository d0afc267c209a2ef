package kuntur.match.analysis;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import kuntur.classad.ClassAd;
import kuntur.classad.Evaluator;
import kuntur.classad.Expr;
import kuntur.classad.attributes.CommonAttributes;
import kuntur.classad.attributes.MachineAttributes;
import kuntur.match.MatchBlockers;
import kuntur.pool.GangAttributes;
import kuntur.pool.MatchAnalysis;
import kuntur.pool.slot.ConsumptionPolicy;

/** Analyzes one job against a pool's slots, each as it would be with no job running. */
public final class JobMatchAnalyzer {
  private static final Expr DEFAULT_REQUIREMENTS = Expr.parse("START && WithinResourceLimits");
  private static final int MAX_LISTED_SUBMITTERS = 3;

  private final ClassAd job;
  private final Evaluator evaluator;

  public JobMatchAnalyzer(ClassAd job, Evaluator evaluator) {
    this.job = job;
    this.evaluator = evaluator;
  }

  /**
   * Returns whether the job could run on {@code slot}, now or later. False for a gang, which one
   * slot cannot decide.
   */
  public boolean canEverMatch(ClassAd slot) {
    return !isDynamic(slot)
        && GangAttributes.getNodeCount(job) == 1
        && (evaluator.matches(job, slot)
            || !AdPairEvaluation.of(job, toUnclaimedSlot(slot), evaluator).failsPermanently());
  }

  public MatchAnalysis analyzeSlots(List<ClassAd> slots, MatchBlockers blockers) {
    ClauseStatistics statistics = new ClauseStatistics("job", "slot");
    slots.stream()
        .filter(slot -> !isDynamic(slot))
        .forEach(
            slot -> statistics.add(AdPairEvaluation.of(job, toUnclaimedSlot(slot), evaluator)));
    Set<String> matchingNames =
        statistics.matchingAds.stream()
            .map(slot -> slot.getString(CommonAttributes.NAME, ""))
            .collect(Collectors.toSet());
    List<ClassAd> freeSlots =
        slots.stream()
            .filter(slot ->
                matchingNames.contains(slot.getString(CommonAttributes.NAME, ""))
                    && !slot.has(MachineAttributes.REMOTE_SUBMITTER)
                    && evaluator.matches(job, slot))
            .toList();
    long availableCount =
        freeSlots.stream()
            .filter(slot -> !blockers.blockedMachines().containsKey(getMachineName(slot)))
            .count();
    int nodeCount = GangAttributes.getNodeCount(job);
    long totalCapacity = getCapacity(statistics.matchingAds.stream());

    MatchAnalysis.MatchAvailability availability = MatchAnalysis.MatchAvailability.LATER;
    String summary;
    if (statistics.totalCount == 0) {
      summary = "waits for a machine: the pool has no slots";
    } else if (matchingNames.isEmpty()) {
      availability =
          statistics.permanentFailureCount == statistics.totalCount
              ? MatchAnalysis.MatchAvailability.NEVER
              : availability;
      summary =
          (availability == MatchAnalysis.MatchAvailability.NEVER
                  ? "matches no slot: "
                  : "matches no slot at present: ")
              + statistics.describeWorstClause();
    } else if (totalCapacity < nodeCount) {
      availability =
          statistics.permanentFailureCount + matchingNames.size() == statistics.totalCount
              ? MatchAnalysis.MatchAvailability.NEVER
              : availability;
      summary =
          "needs %d nodes at once, but the slots that fit it have room for %d"
              .formatted(nodeCount, totalCapacity);
    } else if (blockers.jobBlocker().isPresent()) {
      summary = "waits for " + blockers.jobBlocker().get();
    } else if (!freeSlots.isEmpty() && getCapacity(freeSlots.stream()) < nodeCount) {
      summary =
          "waits until %d nodes can start at once; there is room for %d now"
              .formatted(nodeCount, getCapacity(freeSlots.stream()));
    } else if (availableCount > 0) {
      availability = MatchAnalysis.MatchAvailability.NOW;
      summary =
          "is about to start: it fits "
              + statistics.formatCount(matchingNames.size(), statistics.totalCount)
              + ", with room on "
              + availableCount;
    } else if (!freeSlots.isEmpty()) {
      summary =
          "waits for "
              + getMachineName(freeSlots.getFirst())
              + ", which fits it but "
              + blockers.blockedMachines().get(getMachineName(freeSlots.getFirst()));
    } else {
      summary =
          "waits for a busy pool: it fits "
              + statistics.formatCount(matchingNames.size(), statistics.totalCount)
              + ", but "
              + describeOccupants(slots, matchingNames);
    }
    List<String> suggestions =
        matchingNames.isEmpty()
            ? new MatchSuggestionFinder(evaluator).findSuggestions(statistics.nearestMisses)
            : List.of();
    return new MatchAnalysis(
        availability,
        summary,
        suggestions,
        statistics.toCounts(availableCount),
        statistics.getClauses());
  }

  private long getCapacity(Stream<ClassAd> slots) {
    return slots.mapToLong(slot -> ConsumptionPolicy.computeCapacity(job, slot, evaluator)).sum();
  }

  private static String describeOccupants(List<ClassAd> slots, Set<String> matchingNames) {
    Map<String, Long> jobCounts = new TreeMap<>();
    for (ClassAd slot : slots) {
      if (slot.has(MachineAttributes.REMOTE_SUBMITTER)
          && matchingNames.contains(
              slot.getString(
                  isDynamic(slot) ? MachineAttributes.PARENT_SLOT_NAME : CommonAttributes.NAME,
                  ""))) {
        jobCounts.merge(slot.getString(MachineAttributes.REMOTE_SUBMITTER, ""), 1L, Long::sum);
      }
    }
    if (jobCounts.isEmpty()) {
      return "none takes jobs now, as when a machine is draining";
    }
    return jobCounts.entrySet().stream()
        .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
        .limit(MAX_LISTED_SUBMITTERS)
        .map(entry -> entry.getValue() + " of " + entry.getKey())
        .collect(
            Collectors.joining(
                ", ",
                "running jobs leave no room (",
                jobCounts.size() > MAX_LISTED_SUBMITTERS ? ", and others)" : ")"));
  }

  private static String getMachineName(ClassAd slot) {
    String name = slot.getString(CommonAttributes.NAME, "");
    return name.substring(name.indexOf('@') + 1);
  }

  private static boolean isDynamic(ClassAd slot) {
    return slot.getBoolean(MachineAttributes.DYNAMIC_SLOT, false);
  }

  private static ClassAd toUnclaimedSlot(ClassAd slot) {
    ClassAd empty = ConsumptionPolicy.withAllResourcesFree(slot);
    return slot.has(MachineAttributes.DRAINING)
        ? empty.with(CommonAttributes.REQUIREMENTS, DEFAULT_REQUIREMENTS)
        : empty;
  }
}
