package kuntur.match.index;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import kuntur.classad.ClassAd;
import kuntur.classad.Evaluator;
import kuntur.classad.Expr;
import kuntur.classad.Literal;
import kuntur.pool.NameLists;
import org.jspecify.annotations.Nullable;

/**
 * An index of the pool's slots, each in a numbered row. A changed ad affects only its own row.
 *
 * <p>A search may return false positives but no false negatives, so its caller confirms each match
 * with the evaluator.
 */
public final class SlotIndex {

  private static final int MIN_REBUILD_WEIGHT = 200_000;
  private static final int WEIGHT_PER_ROW = 64;

  final RowChangeLog changeLog = new RowChangeLog();

  private final Evaluator evaluator;
  private final List<@Nullable ClassAd> ads = new ArrayList<>();
  private final BitSet unusedRows = new BitSet();
  private final List<BitSet> scratchSets = new ArrayList<>();
  private final Set<String> referencedNames = NameLists.toCaseInsensitiveSet(List.of());
  private ClauseColumnTable table = new ClauseColumnTable(ads, changeLog);
  private long expiryCount;
  private long scannedRowCount;
  private boolean hasDynamicReferences;

  public SlotIndex(Evaluator evaluator) {
    this.evaluator = evaluator;
  }

  /** Returns the new slot's row. */
  public int addSlot(ClassAd slot) {
    int row = unusedRows.nextSetBit(0);
    if (row < 0) {
      row = ads.size();
      ads.add(null);
    }
    unusedRows.clear(row);
    replaceSlot(row, slot);
    return row;
  }

  public void replaceSlot(int row, ClassAd slot) {
    ClassAd previous = ads.get(row);
    for (ClassAd layer = slot;
        layer != null && !isLayerOf(previous, layer);
        layer = layer.parent()) {
      layer.getOwnAttributes().forEach((_, expr) -> registerReferences(expr));
    }
    setRow(row, slot);
  }

  @SuppressWarnings("ReferenceEquality") // A slot's successive ads share their lower layers.
  private static boolean isLayerOf(@Nullable ClassAd ad, ClassAd layer) {
    return ad != null && (ad == layer || isLayerOf(ad.parent(), layer));
  }

  public void removeSlot(int row) {
    unusedRows.set(row);
    setRow(row, null);
  }

  private void setRow(int row, @Nullable ClassAd slot) {
    ads.set(row, slot);
    table.updateRow(row);
    markChanged(row);
  }

  /** Makes every search reevaluate {@code row}. */
  public void markChanged(int row) {
    changeLog.recordChange(row);
  }

  public SlotSearch createSearch(SlotSearch.SearchCriteria criteria) {
    return new SlotSearch(this, criteria);
  }

  /** Discards every cached result that depends on the clock. */
  public void expireTimeDependentResults() {
    expiryCount++;
    table.clearTimeDependentResults();
  }

  /**
   * Rebuilds the columns if most of the retained data is for removed ads. Must not be called during
   * a search.
   */
  public void compactIfNeeded() {
    if (table.cacheWeight + table.interner.size()
        > MIN_REBUILD_WEIGHT + (long) WEIGHT_PER_ROW * ads.size()) {
      table = new ClauseColumnTable(ads, changeLog);
    }
  }

  /**
   * Records the attributes that {@code expr} references, for an expression that is evaluated
   * against jobs as slot expressions are.
   */
  public void registerReferences(Expr expr) {
    if (expr instanceof Literal
        || (expr instanceof Expr.ListExpr list
            && list.items().stream().allMatch(Literal.class::isInstance))) {
      return;
    }
    InternedExpr interned = table.interner.intern(expr);
    if (!interned.isRegistered) {
      interned.isRegistered = true;
      Stream.of(interned.ownNames, interned.targetNames)
          .flatMap(Stream::of)
          .forEach(name -> referencedNames.add(name.toString()));
      hasDynamicReferences |= interned.isOpaque;
    }
  }

  /**
   * Returns every name that any slot has ever referenced, and so might read from a job. The set
   * only grows.
   */
  public Set<String> getReferencedNames() {
    return Collections.unmodifiableSet(referencedNames);
  }

  /** Returns whether some slot computes the names that it reads. */
  public boolean hasDynamicReferences() {
    return hasDynamicReferences;
  }

  /** Returns the approximate number of rows scanned so far. */
  public long getScannedRowCount() {
    return scannedRowCount;
  }

  /** Returns a counter that increases with every change. */
  public long getVersion() {
    return changeLog.getVersion();
  }

  MatchPlan createPlan(SlotSearch.SearchCriteria criteria) {
    return new MatchPlan(table, evaluator, criteria);
  }

  boolean isPlanValid(MatchPlan plan, long planExpiryCount) {
    return plan.table.equals(table)
        && plan.generation == table.generation
        && (planExpiryCount == expiryCount || !plan.isTimeDependent());
  }

  long getExpiryCount() {
    return expiryCount;
  }

  void addScannedRows(int rowCount) {
    scannedRowCount += rowCount;
  }

  /**
   * Returns an empty set, which the caller may use until the next call with the same {@code depth}.
   */
  BitSet getScratchSet(int depth) {
    while (scratchSets.size() <= depth) {
      scratchSets.add(new BitSet());
    }
    scratchSets.get(depth).clear();
    return scratchSets.get(depth);
  }
}
