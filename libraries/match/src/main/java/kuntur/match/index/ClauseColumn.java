package kuntur.match.index;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import kuntur.classad.AttributeName;
import kuntur.classad.ClassAd;

/**
 * The slots that have an expression, grouped into numbered equivalence classes by the attributes
 * that it reads.
 */
final class ClauseColumn {
  /** With more classes than this, evaluating all of them costs more than it saves. */
  static final int MAX_CLASSES_WITH_BITMAPS = 128;

  /** The expression of every row or, for a clause template, the first instance that was added. */
  final InternedExpr representative;

  final List<SlotEquivalenceClass> classes = new ArrayList<>();

  /** The rows of each class, maintained while {@link #hasBitmaps} is true. */
  final List<BitSet> bitmaps = new ArrayList<>();

  final BitSet rows = new BitSet();

  /** The job attributes that any class can read. */
  final Set<AttributeName> jobNames = new LinkedHashSet<>();

  int rowCount;
  boolean readsClock;
  boolean isUncacheable;

  /** Whether any slot has had any of the attributes that are read. */
  boolean hasAnyAttribute;

  private final ClauseColumnTable table;
  private final Map<SlotEquivalenceClass, Integer> classIds = new HashMap<>();

  /**
   * With many classes, a row's class is computed lazily. Until then its entry is the bitwise
   * complement of the id of a class that differs only in constants.
   */
  private int[] classIdByRow = new int[0];

  private int lastClassId = -1;
  private int seenRowCount;

  ClauseColumn(InternedExpr representative, ClauseColumnTable table) {
    this.representative = representative;
    this.table = table;
  }

  /** Returns the class id of {@code row}, which must be in the column. */
  int getClassId(int row) {
    int classId = classIdByRow[row];
    if (classId < 0) {
      classId = getOrAssignClassId(classes.get(~classId).withConstantsOf(table.getAd(row)));
      classIdByRow[row] = classId;
    }
    return classId;
  }

  boolean hasBitmaps() {
    return classes.size() <= MAX_CLASSES_WITH_BITMAPS;
  }

  /** Adds a row that is not in the column. Returns whether the column's dependencies grew. */
  boolean addRow(int row, InternedExpr expression, ClassAd ad) {
    if (row >= classIdByRow.length) {
      classIdByRow = Arrays.copyOf(classIdByRow, 2 * row + 1);
    }
    // An updated slot usually resembles its previous ad, and a new slot the last one added.
    int guessedClassId =
        row < seenRowCount ? Math.max(classIdByRow[row], ~classIdByRow[row]) : lastClassId;
    SlotEquivalenceClass.AdSimilarity similarity =
        guessedClassId >= 0 && classes.get(guessedClassId).expression.equals(expression)
            ? classes.get(guessedClassId).compareAd(ad, table.interner)
            : SlotEquivalenceClass.AdSimilarity.DIFFERENT;
    boolean readsMore = false;
    int classId = guessedClassId;
    if (similarity == SlotEquivalenceClass.AdSimilarity.DIFFERENT) {
      AttributeReadSet readSet = new AttributeReadSet(table.interner, ad).addExpression(expression);
      int oldClassCount = classes.size();
      classId = getOrAssignClassId(new SlotEquivalenceClass(expression, readSet));
      readsMore = classId == oldClassCount && mergeDependencies(readSet);
    } else if (similarity == SlotEquivalenceClass.AdSimilarity.DIFFERENT_CONSTANTS) {
      classId =
          hasBitmaps()
              ? getOrAssignClassId(classes.get(guessedClassId).withConstantsOf(ad))
              : ~guessedClassId;
    }
    classIdByRow[row] = classId;
    lastClassId = Math.max(classId, ~classId);
    seenRowCount = Math.max(seenRowCount, row + 1);
    rows.set(row);
    rowCount++;
    if (hasBitmaps()) {
      bitmaps.get(classId).set(row);
    }
    return readsMore;
  }

  private int getOrAssignClassId(SlotEquivalenceClass equivalenceClass) {
    Integer existingId = classIds.putIfAbsent(equivalenceClass, classes.size());
    if (existingId != null) {
      return existingId;
    }
    classes.add(equivalenceClass);
    table.cacheWeight++;
    if (hasBitmaps()) {
      bitmaps.add(new BitSet());
    } else {
      bitmaps.clear();
    }
    return classes.size() - 1;
  }

  private boolean mergeDependencies(AttributeReadSet readSet) {
    boolean readsMore =
        readSet.addTargetNamesTo(jobNames)
            || (readSet.readsClock && !readsClock)
            || (readSet.isUncacheable && !isUncacheable);
    readsClock |= readSet.readsClock;
    isUncacheable |= readSet.isUncacheable;
    hasAnyAttribute |= readSet.hasAnyAttribute;
    return readsMore;
  }

  void removeRow(int row) {
    if (rows.get(row)) {
      rows.clear(row);
      rowCount--;
      if (hasBitmaps()) {
        bitmaps.get(classIdByRow[row]).clear(row);
      }
    }
  }
}
