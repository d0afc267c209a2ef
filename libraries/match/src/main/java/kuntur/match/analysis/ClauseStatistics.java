package kuntur.match.analysis;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import kuntur.classad.ClassAd;
import kuntur.classad.Expr;
import kuntur.pool.MatchAnalysis;

/** Per-clause match counts of one ad against many. Only the nearest misses are retained. */
final class ClauseStatistics {
  private static final int MAX_NEAREST_MISSES = 200;
  private static final int MAX_TARGET_CLAUSES = 10;

  private static final class ClauseCounts {
    long evaluatedCount;
    long failureCount;

    /** The first failed evaluation, or else the first evaluation. */
    ClauseEvaluation example;

    ClauseCounts(ClauseEvaluation example) {
      this.example = example;
    }
  }

  final String subjectType;
  final String targetType;
  long totalCount;
  long rejectedCount;
  long rejectingCount;
  long permanentFailureCount;
  final List<ClassAd> matchingAds = new ArrayList<>();

  /** The evaluations of the target ads that fail the fewest clauses. */
  final List<AdPairEvaluation> nearestMisses = new ArrayList<>();

  private final Map<Expr, ClauseCounts> ownClauses = new LinkedHashMap<>();
  private final Map<Expr, ClauseCounts> targetClauses = new LinkedHashMap<>();
  private long minFailureCount = Long.MAX_VALUE;

  ClauseStatistics(String subjectType, String targetType) {
    this.subjectType = subjectType;
    this.targetType = targetType;
  }

  void add(AdPairEvaluation pairEvaluation) {
    totalCount++;
    pairEvaluation.subjectClauses().forEach(evaluation -> countClause(ownClauses, evaluation));
    if (pairEvaluation.isAcceptedBySubject()) {
      pairEvaluation.targetClauses().forEach(evaluation -> countClause(targetClauses, evaluation));
    }
    long failures = pairEvaluation.streamFailures().count();
    if (failures == 0) {
      matchingAds.add(pairEvaluation.target());
      return;
    }
    rejectedCount += pairEvaluation.isAcceptedBySubject() ? 0 : 1;
    rejectingCount += pairEvaluation.isAcceptedBySubject() ? 1 : 0;
    permanentFailureCount += pairEvaluation.failsPermanently() ? 1 : 0;
    if (failures < minFailureCount) {
      minFailureCount = failures;
      nearestMisses.clear();
    }
    if (failures == minFailureCount && nearestMisses.size() < MAX_NEAREST_MISSES) {
      nearestMisses.add(pairEvaluation);
    }
  }

  private static void countClause(Map<Expr, ClauseCounts> clauses, ClauseEvaluation evaluation) {
    ClauseCounts count =
        clauses.computeIfAbsent(evaluation.clause, _ -> new ClauseCounts(evaluation));
    count.evaluatedCount++;
    if (!evaluation.isTrue && count.failureCount++ == 0) {
      count.example = evaluation;
    }
  }

  MatchAnalysis.Counts toCounts(long available) {
    return new MatchAnalysis.Counts(totalCount, rejectedCount, rejectingCount, available);
  }

  /**
   * Returns all of the subject's clauses, followed by the targets' clauses that reject it most
   * often.
   */
  List<MatchAnalysis.Clause> getClauses() {
    Stream<ClauseCounts> failingTargetClauses =
        targetClauses.values().stream()
            .filter(count -> count.failureCount > 0)
            .sorted(Comparator.comparingLong(count -> -count.failureCount));
    return Stream.concat(
            ownClauses.values().stream().map(count -> toClause(count, true)),
            failingTargetClauses.limit(MAX_TARGET_CLAUSES).map(count -> toClause(count, false)))
        .toList();
  }

  private MatchAnalysis.Clause toClause(ClauseCounts count, boolean isOwn) {
    List<String> reads =
        isOwn
            ? count.example.describeAttributes(subjectType, targetType)
            : count.example.describeAttributes(targetType, subjectType);
    return new MatchAnalysis.Clause(
        isOwn, count.example.clause.toOldSyntax(), count.evaluatedCount, count.failureCount, reads);
  }

  /** Describes the clause that rejects the most ads, when no ad matches. */
  String describeWorstClause() {
    // If some targets pass the subject's clauses, the targets' clauses are the cause.
    boolean isOwn = rejectingCount == 0;
    MatchAnalysis.Clause worst =
        getClauses().stream()
            .filter(clause -> clause.isOwn() == isOwn)
            .max(Comparator.comparingLong(MatchAnalysis.Clause::rejects))
            .orElseThrow();
    String reads =
        worst.reads().isEmpty()
            ? ""
            : ", where " + String.join(" and ", worst.reads().stream().limit(3).toList());
    if (isOwn) {
      String remainder = worst.rejects() < totalCount ? "; its other clauses reject the rest" : "";
      return "the %s's clause %s rejects %s%s%s"
          .formatted(
              subjectType,
              worst.text(),
              formatCount(worst.rejects(), totalCount),
              reads,
              remainder);
    }
    String scope = rejectedCount == 0 ? "" : " that it accepts";
    return "the %s's clause %s rejects it on %s%s%s"
        .formatted(
            targetType, worst.text(), formatCount(worst.rejects(), rejectingCount), scope, reads);
  }

  /** Formats a count, such as "all 3 slots" or "2 of 3 slots". */
  String formatCount(long count, long outOf) {
    return outOf == 1
        ? "the one " + targetType
        : (count == outOf ? "all " : count + " of ") + outOf + " " + targetType + "s";
  }
}
