package kuntur.match.index;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import kuntur.classad.AttributeName;
import kuntur.classad.ClassAd;
import kuntur.classad.Expr;
import org.jspecify.annotations.Nullable;

/** All columns over the slot ads, and the cached results for their equivalence classes. */
final class ClauseColumnTable {
  private static final int MAX_RESULT_CACHES = 100_000;

  final ExprInterner interner = new ExprInterner();

  /** One column for each clause template in any slot's {@code Requirements}. */
  final List<ClauseColumn> clauseColumns = new ArrayList<>();

  /** Incremented by each change that invalidates previously bound expressions. */
  int generation;

  /**
   * An estimate of the memory retained, including for slots and jobs that may have been removed.
   */
  long cacheWeight;

  final RowChangeLog changeLog;

  /** How many rows have an ad. */
  int rowCount;

  private final List<@Nullable ClassAd> ads;
  private final BitSet presentRows = new BitSet();
  private final List<List<ClauseColumn>> clauseColumnsByRow = new ArrayList<>();
  private final Map<Expr, List<ClauseColumn>> templates = new HashMap<>();
  private final Map<InternedExpr, ClauseColumn> globalColumns = new LinkedHashMap<>();
  private final Map<Set<AttributeName>, ClauseColumn> columnsByAttributes = new HashMap<>();
  private final Map<AttributeName, NumericColumn> numericColumns = new HashMap<>();
  private final Map<ClauseResultCache.Key, ClauseResultCache> resultCaches = new HashMap<>();
  private final Map<ClauseResultCache.Key, ClauseResultCache> timeDependentCaches = new HashMap<>();

  /** Indexes {@code ads} by row. A caller that modifies the list must call {@link #updateRow}. */
  ClauseColumnTable(List<@Nullable ClassAd> ads, RowChangeLog changeLog) {
    this.changeLog = changeLog;
    this.ads = ads;
    for (int row = 0; row < ads.size(); row++) {
      updateRow(row);
    }
  }

  ClassAd getAd(int row) {
    return requireNonNull(ads.get(row));
  }

  void updateRow(int row) {
    if (row == clauseColumnsByRow.size()) {
      clauseColumnsByRow.add(new ArrayList<>());
    }
    List<ClauseColumn> rowColumns = clauseColumnsByRow.get(row);
    rowCount -= presentRows.get(row) ? 1 : 0;
    presentRows.set(row, ads.get(row) != null);
    rowColumns.forEach(column -> column.removeRow(row));
    rowColumns.clear();
    globalColumns.values().forEach(column -> column.removeRow(row));
    ClassAd ad = ads.get(row);
    if (ad == null) {
      return;
    }
    rowCount++;
    for (InternedExpr clause : interner.getRequirementClauses(ad)) {
      ClauseColumn column = findUnusedColumn(clause, row);
      rowColumns.add(column);
      addToColumn(column, row, clause);
    }
    globalColumns.values().forEach(column -> addToColumn(column, row, column.representative));
    numericColumns.values().forEach(column -> column.set(row, ad));
  }

  private ClauseColumn findUnusedColumn(InternedExpr clause, int row) {
    if (clause.templateColumns == null) {
      clause.templateColumns =
          templates.computeIfAbsent(clause.toTemplate(), _ -> new ArrayList<>());
    }
    for (ClauseColumn column : clause.templateColumns) {
      if (!column.rows.get(row)) {
        return column;
      }
    }
    ClauseColumn column = new ClauseColumn(clause, this);
    clause.templateColumns.add(column);
    clauseColumns.add(column);
    generation++;
    return column;
  }

  private void addToColumn(ClauseColumn column, int row, InternedExpr expression) {
    generation += column.addRow(row, expression, getAd(row)) ? 1 : 0;
  }

  /** Returns the column of an expression that is evaluated in every slot. */
  ClauseColumn getExpressionColumn(InternedExpr expression) {
    ClauseColumn column = globalColumns.get(expression);
    if (column == null) {
      column = new ClauseColumn(expression, this);
      globalColumns.put(expression, column);
      // No bound expression uses a new column yet, so populating it invalidates none.
      int previousGeneration = generation;
      for (int row = 0; row < ads.size(); row++) {
        if (ads.get(row) != null) {
          addToColumn(column, row, expression);
        }
      }
      generation = previousGeneration;
      cacheWeight += ads.size() / 16;
    }
    return column;
  }

  /** Returns the column that distinguishes slots by the attributes {@code names}. */
  ClauseColumn getAttributeColumn(Set<AttributeName> names) {
    ClauseColumn column = columnsByAttributes.get(names);
    if (column == null) {
      Expr my = Expr.ofAttribute("MY");
      column =
          getExpressionColumn(
              interner.intern(
                  new Expr.ListExpr(
                      names.stream().<Expr>map(name -> new Expr.Select(my, name)).toList())));
      columnsByAttributes.put(Set.copyOf(names), column);
    }
    return column;
  }

  NumericColumn getNumericColumn(AttributeName name) {
    NumericColumn column = numericColumns.get(name);
    if (column == null) {
      column = new NumericColumn(name, changeLog);
      numericColumns.put(name, column);
      for (int row = 0; row < ads.size(); row++) {
        column.set(row, requireNonNullElse(ads.get(row), ClassAd.EMPTY));
      }
    }
    return column;
  }

  ClauseResultCache getResultCache(ClauseResultCache.Key key, boolean readsClock) {
    Map<ClauseResultCache.Key, ClauseResultCache> caches =
        readsClock ? timeDependentCaches : resultCaches;
    if (caches.size() > MAX_RESULT_CACHES) {
      caches.clear();
    }
    return caches.computeIfAbsent(key, _ -> new ClauseResultCache());
  }

  void clearTimeDependentResults() {
    timeDependentCaches.clear();
  }
}
