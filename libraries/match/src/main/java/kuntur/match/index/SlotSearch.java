package kuntur.match.index;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.function.IntToDoubleFunction;
import kuntur.classad.ClassAd;
import kuntur.classad.Expr;
import org.jspecify.annotations.Nullable;

/**
 * The best slots for one job, maintained incrementally. After the first scan it examines only slots
 * that have changed, so an idle job that matches no slot costs almost nothing.
 */
public final class SlotSearch {
  private static final int MAX_INITIAL_CANDIDATES = 32;
  private static final int MAX_CANDIDATES = 4096;

  /** A bitmap operation on this many rows costs about as much as evaluating one row. */
  private static final int BITS_PER_ROW_EVALUATION = 1024;

  /** A score for each slot, higher being better. An expression that gives no number scores 0. */
  public sealed interface Preference {
    record OfJob(Expr rank) implements Preference {}

    record OfSlot(Expr rank) implements Preference {}

    record Computed(IntToDoubleFunction score) implements Preference {}

    record Ordered(IntToDoubleFunction score, RankOrder order) implements Preference {}
  }

  /**
   * The criteria of a search, in addition to both sides' {@code Requirements}.
   *
   * @param candidateRows the rows to search. A caller that adds a row must mark it as changed in
   *     the index.
   * @param slotConstraints additional expressions that must be true in the slot
   * @param preFilter a test for conditions outside the index that is cheaper than a score, applied
   *     first
   * @param postFilter a test that may be more expensive, applied last
   * @param preferences each breaks the ties of the previous ones; the lower row wins a final tie
   * @param bulkFilter clears from a scan's bitmap the rows that {@code preFilter} would reject
   */
  public record SearchCriteria(
      ClassAd job,
      BitSet candidateRows,
      List<Expr> slotConstraints,
      IntPredicate preFilter,
      IntPredicate postFilter,
      List<Preference> preferences,
      Consumer<BitSet> bulkFilter) {
    public SearchCriteria(
        ClassAd job,
        BitSet candidateRows,
        List<Expr> slotConstraints,
        IntPredicate preFilter,
        IntPredicate postFilter,
        List<Preference> preferences) {
      this(job, candidateRows, slotConstraints, preFilter, postFilter, preferences, _ -> {});
    }
  }

  /** A row as it was at one version, with its scores. */
  private final class Candidate implements Comparable<Candidate> {
    final int row;
    final long version;
    final double[] scores;

    Candidate(int row, MatchPlan.Score[] scorers) {
      this.row = row;
      version = index.changeLog.getRowVersion(row);
      scores = new double[scorers.length];
      for (int level = 0; level < scorers.length; level++) {
        scores[level] = scorers[level].evaluateRow(row);
      }
    }

    @Override
    public int compareTo(Candidate other) {
      for (int level = 0; level < scores.length; level++) {
        if (scores[level] != other.scores[level]) {
          return scores[level] > other.scores[level] ? -1 : 1;
        }
      }
      return Integer.compare(row, other.row);
    }
  }

  private final SlotIndex index;
  private final SearchCriteria criteria;
  private final NavigableSet<Candidate> candidates = new TreeSet<>();
  private @Nullable MatchPlan plan;
  private long planExpiryCount;
  private long appliedVersion = -1;
  private int candidateLimit;

  /**
   * Every matching row better than this is in {@link #candidates}. Null if every matching row is.
   */
  private @Nullable Candidate cutoff;

  SlotSearch(SlotIndex index, SearchCriteria criteria) {
    this.index = index;
    this.criteria = criteria;
  }

  /**
   * Returns the best row that appears to match, or -1. It remains the best until it changes or a
   * filter rejects it.
   *
   * @param expectedCount about how many rows the caller will take, which determines how many
   *     candidates a scan retains
   */
  public int findBestRow(int expectedCount) {
    if (plan == null || !index.isPlanValid(plan, planExpiryCount)) {
      plan = index.createPlan(criteria);
      planExpiryCount = index.getExpiryCount();
      appliedVersion = -1;
    }
    if (appliedVersion < 0 || !index.changeLog.canReplayFrom(appliedVersion)) {
      scanRows(plan, expectedCount);
    }
    for (; appliedVersion < index.getVersion(); appliedVersion++) {
      int row = index.changeLog.getChangedRow(appliedVersion);
      if (row >= 0 && criteria.candidateRows().get(row)) {
        // Without scores, the post-filter is deferred until a row is the best candidate, which most
        // never are.
        offerRow(
            plan,
            row,
            plan.predicates,
            plan.scores.length == 0 ? _ -> true : criteria.postFilter());
      }
    }
    while (!candidates.isEmpty() || cutoff != null) {
      if (candidates.isEmpty()) {
        scanRows(plan, expectedCount);
      } else if (isStillValid(candidates.first())) {
        return candidates.first().row;
      } else {
        candidates.removeFirst();
      }
    }
    return -1;
  }

  /** Discards the candidates. Required when a filter may accept rows that it rejected before. */
  public void invalidate() {
    appliedVersion = -1;
  }

  /** Returns whether the passage of time could change the result. */
  public boolean isTimeDependent() {
    return plan != null && plan.isTimeDependent();
  }

  private boolean isStillValid(Candidate candidate) {
    return candidate.version == index.changeLog.getRowVersion(candidate.row)
        && criteria.candidateRows().get(candidate.row)
        && criteria.preFilter().test(candidate.row)
        && criteria.postFilter().test(candidate.row);
  }

  private void scanRows(MatchPlan currentPlan, int expectedCount) {
    // Other searches take some of the candidates, so an exhausted search retains more on its next
    // scan.
    boolean wasExhausted = cutoff != null && candidates.isEmpty();
    candidateLimit =
        (int)
            Math.min(
                wasExhausted
                    ? Math.min(8L * expectedCount, 4L * candidateLimit)
                    : 2L * expectedCount + 2,
                wasExhausted ? MAX_CANDIDATES : MAX_INITIAL_CANDIDATES);
    candidates.clear();
    cutoff = null;
    appliedVersion = index.getVersion();
    BitSet rows = index.getScratchSet(0);
    rows.or(criteria.candidateRows());
    criteria.bulkFilter().accept(rows);
    int rowCount = rows.cardinality();
    index.addScannedRows(
        (1 + currentPlan.predicates.size()) * (1 + rows.length() / BITS_PER_ROW_EVALUATION));
    for (RangePredicate range : currentPlan.ranges) {
      range.filterRows(rows, rowCount);
    }
    List<BoundExpr> perRowPredicates = new ArrayList<>();
    for (BoundExpr predicate : currentPlan.predicates) {
      if (!rows.isEmpty() && !predicate.tryFilterRows(rows)) {
        perRowPredicates.add(predicate);
      }
    }
    scanInScoreOrder(currentPlan, rows, 0, true, perRowPredicates);
  }

  /**
   * Scans {@code rows} in descending score order, as far as the range indexes provide it, until
   * enough candidates are found.
   *
   * @param areTied whether the rows are tied in every score before {@code level}
   */
  private void scanInScoreOrder(
      MatchPlan currentPlan, BitSet rows, int level, boolean areTied, List<BoundExpr> predicates) {
    int rowCount = rows.cardinality();
    boolean isLast = level == currentPlan.scores.length;
    RangeBitmapIndex rangeIndex =
        areTied && !isLast && rowCount > candidateLimit + rows.length() / BITS_PER_ROW_EVALUATION
            ? currentPlan.scores[level].findRangeIndex(rowCount)
            : null;
    if (rangeIndex != null) {
      BitSet nanRows = rangeIndex.getNanRows(rows);
      rows.andNot(nanRows);
      while (cutoff == null && !rows.isEmpty()) {
        BitSet highestRows = index.getScratchSet(level + 1);
        scanInScoreOrder(
            currentPlan,
            highestRows,
            level + 1,
            rangeIndex.extractHighestBucket(rows, highestRows),
            predicates);
      }
      scanInScoreOrder(currentPlan, nanRows, level + 1, false, predicates);
      return;
    }
    for (int row = rows.nextSetBit(0); row >= 0; row = rows.nextSetBit(row + 1)) {
      index.addScannedRows(1);
      offerRow(currentPlan, row, predicates, criteria.postFilter());
      if (cutoff != null && areTied && isLast) {
        // All scores are tied, so no later row can be better.
        return;
      }
    }
  }

  /**
   * Adds {@code row} to the candidates if it qualifies. The cheapest tests come first: most rows
   * fail a range or rank below the cutoff.
   */
  private void offerRow(
      MatchPlan currentPlan, int row, List<BoundExpr> predicates, IntPredicate postFilter) {
    for (RangePredicate range : currentPlan.ranges) {
      if (!range.mayMatchRow(row)) {
        return;
      }
    }
    if (!criteria.preFilter().test(row)
        || (cutoff != null && !isAtLeastAsGood(currentPlan, row, cutoff))) {
      return;
    }
    for (RangePredicate range : currentPlan.ranges) {
      if (!range.matchesRow(row)) {
        return;
      }
    }
    for (BoundExpr predicate : predicates) {
      if (!predicate.matchesRow(row)) {
        return;
      }
    }
    if (postFilter.test(row)) {
      Candidate candidate = new Candidate(row, currentPlan.scores);
      // An earlier version of the row may compare equal, and must be replaced.
      candidates.remove(candidate);
      candidates.add(candidate);
      if (candidates.size() > candidateLimit) {
        candidates.removeLast();
        cutoff = candidates.last();
      }
    }
  }

  private static boolean isAtLeastAsGood(MatchPlan currentPlan, int row, Candidate other) {
    for (int level = 0; level < other.scores.length; level++) {
      double score = currentPlan.scores[level].evaluateRow(row);
      if (score != other.scores[level]) {
        return score > other.scores[level];
      }
    }
    return row <= other.row;
  }
}
