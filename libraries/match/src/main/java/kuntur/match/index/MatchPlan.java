package kuntur.match.index;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntToDoubleFunction;
import java.util.function.Supplier;
import kuntur.classad.ClassAd;
import kuntur.classad.Evaluator;
import kuntur.classad.Expr;
import org.jspecify.annotations.Nullable;

/** The predicates that decide which slots match one job, and the scores that order them. */
final class MatchPlan {
  /** A number for each row, higher being better. */
  interface Score {
    double evaluateRow(int row);

    /**
     * Returns the rows indexed by this score, or null if scanning {@code scanRowCount} rows is
     * cheaper.
     */
    default @Nullable RangeBitmapIndex findRangeIndex(int scanRowCount) {
      return null;
    }
  }

  private record Ordered(IntToDoubleFunction score, RankOrder order) implements Score {
    @Override
    public double evaluateRow(int row) {
      return score.applyAsDouble(row);
    }

    @Override
    public @Nullable RangeBitmapIndex findRangeIndex(int scanRowCount) {
      return order.findRangeIndex(scanRowCount);
    }
  }

  final RangePredicate[] ranges;
  final List<BoundExpr> predicates = new ArrayList<>();
  final Score[] scores;
  final ClauseColumnTable table;
  final int generation;
  private boolean isTimeDependent;

  MatchPlan(ClauseColumnTable table, Evaluator evaluator, SlotSearch.SearchCriteria criteria) {
    this.table = table;
    generation = table.generation;
    ClassAd job = criteria.job();
    List<RangePredicate> rangePredicates = new ArrayList<>();
    for (InternedExpr clause : table.interner.getRequirementClauses(job)) {
      addClause(
          rangePredicates,
          clause.expr,
          null,
          job,
          evaluator,
          () -> BoundExpr.ofJobExpr(table, evaluator, job, clause, true));
    }
    for (ClauseColumn column : table.clauseColumns) {
      addClause(
          rangePredicates,
          column.representative.expr,
          column,
          job,
          evaluator,
          () -> BoundExpr.ofSlotExpr(table, evaluator, job, column, true));
    }
    for (Expr constraint : criteria.slotConstraints()) {
      predicates.add(
          trackTimeDependency(
              BoundExpr.ofSlotExpr(
                  table,
                  evaluator,
                  job,
                  table.getExpressionColumn(table.interner.intern(constraint)),
                  true)));
    }
    ranges = rangePredicates.toArray(RangePredicate[]::new);
    scores = new Score[criteria.preferences().size()];
    Arrays.setAll(scores, i -> createScore(criteria.preferences().get(i), job, evaluator));
  }

  private void addClause(
      List<RangePredicate> rangePredicates,
      Expr clause,
      @Nullable ClauseColumn clauseColumn,
      ClassAd job,
      Evaluator evaluator,
      Supplier<BoundExpr> boundExpr) {
    RangePredicate range =
        RangePredicate.of(
            clause,
            clauseColumn,
            job,
            table,
            evaluator,
            () -> trackTimeDependency(boundExpr.get()));
    if (range != null) {
      rangePredicates.add(range);
    } else {
      predicates.add(trackTimeDependency(boundExpr.get()));
    }
  }

  private Score createScore(SlotSearch.Preference preference, ClassAd job, Evaluator evaluator) {
    return switch (preference) {
      case SlotSearch.Preference.OfJob(Expr rank) ->
          trackTimeDependency(
              BoundExpr.ofJobExpr(table, evaluator, job, table.interner.intern(rank), false));
      case SlotSearch.Preference.OfSlot(Expr rank) ->
          trackTimeDependency(
              BoundExpr.ofSlotExpr(
                  table,
                  evaluator,
                  job,
                  table.getExpressionColumn(table.interner.intern(rank)),
                  false));
      case SlotSearch.Preference.Computed(IntToDoubleFunction score) -> score::applyAsDouble;
      case SlotSearch.Preference.Ordered(IntToDoubleFunction score, RankOrder order) ->
          new Ordered(score, order);
    };
  }

  private BoundExpr trackTimeDependency(BoundExpr boundExpr) {
    isTimeDependent |= boundExpr.isTimeDependent;
    return boundExpr;
  }

  /** Returns whether the passage of time alone can change a result. */
  boolean isTimeDependent() {
    return isTimeDependent;
  }
}
