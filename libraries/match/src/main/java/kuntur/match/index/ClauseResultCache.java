package kuntur.match.index;

import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The cached values of one expression for equivalent jobs, by slot equivalence class. */
final class ClauseResultCache {
  /** Allocating this many cache entries costs about as much as one evaluation. */
  private static final int ENTRIES_PER_EVALUATION = 32;

  /** The expression, and the values of all job attributes that it can read. */
  static final class Key {
    private final ClauseColumn column;
    private final @Nullable InternedExpr jobExpr;
    private final boolean isPredicate;
    private final int columnJobNameCount;
    private final @Nullable Object[] jobValues;

    Key(
        ClauseColumn column,
        @Nullable InternedExpr jobExpr,
        boolean isPredicate,
        AttributeReadSet jobReads) {
      this.column = column;
      this.jobExpr = jobExpr;
      this.isPredicate = isPredicate;
      columnJobNameCount = column.jobNames.size();
      jobValues = jobReads.values.toArray();
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Key that
          && column.equals(that.column)
          && Objects.equals(jobExpr, that.jobExpr)
          && isPredicate == that.isPredicate
          && columnJobNameCount == that.columnJobNameCount
          && Arrays.equals(jobValues, that.jobValues);
    }

    @Override
    public int hashCode() {
      return (31 * column.hashCode() + Objects.hashCode(jobExpr)) * 31 + Arrays.hashCode(jobValues);
    }
  }

  /** For a rank expression, the rows indexed by its value. */
  @Nullable RangeBitmapIndex rangeIndex;

  private double[] resultByClass = new double[0];
  private long evaluationCount;

  /** Returns the cached value for {@code classId}, or NaN if there is none. */
  double get(int classId) {
    return classId < resultByClass.length ? resultByClass[classId] : Double.NaN;
  }

  /**
   * Caches {@code value}, unless the array would be too sparse for the number of evaluations so
   * far. Returns the number of entries by which the array grew.
   */
  int put(int classId, double value) {
    int oldLength = resultByClass.length;
    if (classId
            >= ++evaluationCount * ENTRIES_PER_EVALUATION + ClauseColumn.MAX_CLASSES_WITH_BITMAPS
        && classId >= oldLength) {
      return 0;
    } else if (classId >= oldLength) {
      resultByClass = Arrays.copyOf(resultByClass, classId + classId / 2 + 1);
      Arrays.fill(resultByClass, oldLength, resultByClass.length, Double.NaN);
    }
    resultByClass[classId] = value;
    return resultByClass.length - oldLength;
  }
}
