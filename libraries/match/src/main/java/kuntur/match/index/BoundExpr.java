package kuntur.match.index;

import java.util.BitSet;
import java.util.HashSet;
import java.util.Set;
import kuntur.classad.AttributeName;
import kuntur.classad.ClassAd;
import kuntur.classad.Evaluator;
import kuntur.classad.Expr;
import kuntur.classad.Value;
import org.jspecify.annotations.Nullable;

/** A job expression or slot expression, bound to one job and evaluated for any slot. */
final class BoundExpr implements MatchPlan.Score {
  /** This many cached results take about the memory of one equivalence class. */
  private static final int RESULTS_PER_CLASS = 16;

  private final ClauseColumnTable table;
  private final Evaluator evaluator;
  private final ClassAd job;
  private final ClauseColumn column;
  private final @Nullable Expr jobExpr;
  private final boolean isPredicate;
  private final @Nullable ClauseResultCache resultCache;

  /**
   * The slot attributes that are read indirectly through the job's attributes, in addition to the
   * column's. Cached results are valid only for slots that lack all of them.
   */
  private final @Nullable ClauseColumn indirectColumn;

  final boolean isTimeDependent;

  private BoundExpr(
      ClauseColumnTable table,
      Evaluator evaluator,
      ClassAd job,
      ClauseColumn column,
      @Nullable InternedExpr internedJobExpr,
      Set<AttributeName> coveredNames,
      boolean isPredicate) {
    this.table = table;
    this.evaluator = evaluator;
    this.job = job;
    this.column = column;
    this.isPredicate = isPredicate;
    jobExpr = internedJobExpr == null ? null : internedJobExpr.expr;
    AttributeReadSet readSet = new AttributeReadSet(table.interner, job);
    (internedJobExpr == null ? readSet : readSet.addExpression(internedJobExpr))
        .addAttributes(column.jobNames);
    Set<AttributeName> indirectNames = new HashSet<>();
    readSet.addTargetNamesTo(indirectNames);
    indirectNames.removeAll(coveredNames);
    indirectColumn = indirectNames.isEmpty() ? null : table.getAttributeColumn(indirectNames);
    boolean isUncacheable = readSet.isUncacheable || column.isUncacheable;
    isTimeDependent = isUncacheable || readSet.readsClock || column.readsClock;
    resultCache =
        isUncacheable
            ? null
            : table.getResultCache(
                new ClauseResultCache.Key(column, internedJobExpr, isPredicate, readSet),
                isTimeDependent);
  }

  /**
   * Binds an expression that is evaluated in the job. A predicate yields 1 if it is true, else 0.
   */
  static BoundExpr ofJobExpr(
      ClauseColumnTable table,
      Evaluator evaluator,
      ClassAd job,
      InternedExpr expression,
      boolean isPredicate) {
    Set<AttributeName> slotNames = new HashSet<>();
    new AttributeReadSet(table.interner, job).addExpression(expression).addTargetNamesTo(slotNames);
    return new BoundExpr(
        table,
        evaluator,
        job,
        table.getAttributeColumn(slotNames),
        expression,
        slotNames,
        isPredicate);
  }

  /** Binds a column's expression, which is evaluated in each slot that has it. */
  static BoundExpr ofSlotExpr(
      ClauseColumnTable table,
      Evaluator evaluator,
      ClassAd job,
      ClauseColumn column,
      boolean isPredicate) {
    return new BoundExpr(table, evaluator, job, column, null, Set.of(), isPredicate);
  }

  /**
   * Returns whether the predicate is true for {@code row}. A slot that does not have the expression
   * matches.
   */
  boolean matchesRow(int row) {
    return evaluateRow(row) != 0;
  }

  @Override
  public double evaluateRow(int row) {
    if (!column.rows.get(row)) {
      return 1;
    }
    int classId = column.getClassId(row);
    if (resultCache == null
        || (indirectColumn != null
            && indirectColumn.hasAnyAttribute
            && indirectColumn.classes.get(indirectColumn.getClassId(row)).hasAnyAttribute)) {
      return evaluateUncached(classId, row);
    }
    double result = resultCache.get(classId);
    if (Double.isNaN(result)) {
      result = evaluateUncached(classId, row);
      table.cacheWeight += resultCache.put(classId, result) / RESULTS_PER_CLASS;
    }
    return result;
  }

  private double evaluateUncached(int classId, int row) {
    ClassAd slot = table.getAd(row);
    Value value =
        jobExpr == null
            ? evaluator.evaluate(column.classes.get(classId).expression.expr, slot, job)
            : evaluator.evaluate(jobExpr, job, slot);
    if (isPredicate) {
      return value.isTrue() ? 1 : 0;
    }
    double number = value.asDouble().orElse(0);
    return Double.isNaN(number) ? 0 : number;
  }

  /**
   * Clears every failing row from {@code rows} if that can be done per equivalence class, and
   * returns whether it could.
   */
  boolean tryFilterRows(BitSet rows) {
    if (resultCache == null
        || (indirectColumn != null && indirectColumn.hasAnyAttribute)
        || !column.hasBitmaps()) {
      return false;
    }
    for (int classId = 0; classId < column.bitmaps.size(); classId++) {
      BitSet classRows = column.bitmaps.get(classId);
      double cached = resultCache.get(classId);
      if (cached == 0
          || (Double.isNaN(cached)
              && classRows.intersects(rows)
              && !matchesRow(classRows.nextSetBit(0)))) {
        rows.andNot(classRows);
      }
    }
    return true;
  }

  @Override
  public @Nullable RangeBitmapIndex findRangeIndex(int rows) {
    if (resultCache == null || indirectColumn != null) {
      return null;
    } else if (resultCache.rangeIndex == null) {
      resultCache.rangeIndex = new RangeBitmapIndex(table.changeLog);
    }
    return resultCache.rangeIndex.tryUpdate(rows, this::evaluateRow)
        ? resultCache.rangeIndex
        : null;
  }
}
