package kuntur.match.index;

import static java.util.Objects.requireNonNull;

import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import kuntur.classad.AttributeName;
import kuntur.classad.BinaryOp;
import kuntur.classad.ClassAd;
import kuntur.classad.Evaluator;
import kuntur.classad.Expr;
import kuntur.classad.Literal;
import org.jspecify.annotations.Nullable;

/**
 * A clause that compares a slot's number with a job's, such as {@code TARGET.Disk >= RequestDisk}.
 * Both vary between ads, so comparing is cheaper than caching.
 */
final class RangePredicate {
  private static final Map<BinaryOp, BinaryOp> MIRRORED =
      Map.of(
          BinaryOp.LESS, BinaryOp.GREATER,
          BinaryOp.LESS_OR_EQUAL, BinaryOp.GREATER_OR_EQUAL,
          BinaryOp.GREATER, BinaryOp.LESS,
          BinaryOp.GREATER_OR_EQUAL, BinaryOp.LESS_OR_EQUAL);

  private final ClauseColumnTable table;
  private final NumericColumn values;
  private final double min;
  private final double max;

  /** The clause's column if it is a slot clause, which applies only to the slots that have it. */
  private final @Nullable ClauseColumn clauseColumn;

  /** Creates the general evaluation for slots whose attribute is not a numeric literal. */
  private final Supplier<BoundExpr> fallbackFactory;

  private @Nullable BoundExpr fallback;

  private RangePredicate(
      ClauseColumnTable table,
      NumericColumn values,
      BinaryOp operator,
      double bound,
      @Nullable ClauseColumn clauseColumn,
      Supplier<BoundExpr> fallbackFactory) {
    this.table = table;
    this.values = values;
    this.clauseColumn = clauseColumn;
    this.fallbackFactory = fallbackFactory;
    min =
        operator == BinaryOp.GREATER
            ? Math.nextUp(bound)
            : operator == BinaryOp.GREATER_OR_EQUAL ? bound : Double.NEGATIVE_INFINITY;
    max =
        operator == BinaryOp.LESS
            ? Math.nextDown(bound)
            : operator == BinaryOp.LESS_OR_EQUAL ? bound : Double.POSITIVE_INFINITY;
  }

  /**
   * Returns the range predicate that {@code clause} reduces to for {@code job}, or null. {@code
   * clauseColumn} is null for a job's clause.
   */
  static @Nullable RangePredicate of(
      Expr clause,
      @Nullable ClauseColumn clauseColumn,
      ClassAd job,
      ClauseColumnTable table,
      Evaluator evaluator,
      Supplier<BoundExpr> fallbackFactory) {
    if (!(clause instanceof Expr.Binary(BinaryOp operator, Expr left, Expr right))
        || !MIRRORED.containsKey(operator)) {
      return null;
    }
    for (boolean slotIsLeft : List.of(true, false)) {
      AttributeName slotName =
          findSlotAttribute(
              (slotIsLeft ? left : right).stripParentheses(), clauseColumn != null, job);
      Expr jobExpr =
          toJobExpr((slotIsLeft ? right : left).stripParentheses(), clauseColumn != null);
      double bound =
          slotName == null || jobExpr == null
              ? Double.NaN
              : evaluateConstant(jobExpr, job, table, evaluator);
      if (slotName != null && !Double.isNaN(bound)) {
        return new RangePredicate(
            table,
            table.getNumericColumn(slotName),
            slotIsLeft ? operator : requireNonNull(MIRRORED.get(operator)),
            bound,
            clauseColumn,
            fallbackFactory);
      }
    }
    return null;
  }

  /**
   * Returns the slot attribute that {@code operand} resolves to in any slot that has it, or null.
   */
  private static @Nullable AttributeName findSlotAttribute(
      Expr operand, boolean isSlotClause, ClassAd job) {
    if (operand instanceof Expr.Attribute(AttributeName name)) {
      return isSlotClause || (job.lookup(name) == null && !name.getKey().equals("currenttime"))
          ? name
          : null;
    }
    return operand instanceof Expr.Select select
            && (isSlotClause ? select.isMy() : select.isTarget())
        ? select.name()
        : null;
  }

  /**
   * Returns {@code operand} rewritten for evaluation in the job, or null. A template's constants
   * differ by slot, so they are not accepted.
   */
  private static @Nullable Expr toJobExpr(Expr operand, boolean isSlotClause) {
    if (!isSlotClause) {
      return operand;
    }
    return operand instanceof Expr.Select select && select.isTarget()
        ? new Expr.Select(Expr.ofAttribute("MY"), select.name())
        : null;
  }

  private static double evaluateConstant(
      Expr jobExpr, ClassAd job, ClauseColumnTable table, Evaluator evaluator) {
    Expr value =
        jobExpr instanceof Expr.Select select && select.isMy()
            ? job.lookup(select.name())
            : jobExpr;
    if (value == null || value instanceof Literal) {
      return NumericColumn.toExactDouble(value);
    }
    AttributeReadSet readSet =
        new AttributeReadSet(table.interner, job).addExpression(table.interner.intern(value));
    boolean isVariable =
        readSet.readsClock || readSet.isUncacheable || readSet.addTargetNamesTo(new HashSet<>());
    return isVariable ? Double.NaN : NumericColumn.toExactDouble(evaluator.evaluate(value, job));
  }

  /**
   * Clears most of the failing rows from {@code rows} with bitmap operations. {@code rowCount} is
   * the approximate size of {@code rows}.
   */
  void filterRows(BitSet rows, int rowCount) {
    RangeBitmapIndex rangeIndex = values.rangeIndex;
    if (!rangeIndex.tryUpdate(rowCount, values::get)) {
      return;
    }
    BitSet undecidedRows = rangeIndex.getNanRows(rows);
    if (clauseColumn != null && clauseColumn.rowCount < table.rowCount) {
      BitSet rowsWithoutClause = (BitSet) rows.clone();
      rowsWithoutClause.andNot(clauseColumn.rows);
      undecidedRows.or(rowsWithoutClause);
    }
    rangeIndex.retainRange(rows, min, max);
    rows.or(undecidedRows);
  }

  /**
   * Returns true if the slot's value is in range, or is not numeric so that only {@link
   * #matchesRow} can decide.
   */
  boolean mayMatchRow(int row) {
    double number = values.get(row);
    return !(number < min || number > max) || (clauseColumn != null && !clauseColumn.rows.get(row));
  }

  boolean matchesRow(int row) {
    if (!Double.isNaN(values.get(row))) {
      return mayMatchRow(row);
    }
    fallback = fallback == null ? fallbackFactory.get() : fallback;
    return fallback.matchesRow(row);
  }
}
