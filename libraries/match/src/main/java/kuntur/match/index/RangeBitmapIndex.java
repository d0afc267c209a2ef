package kuntur.match.index;

import java.util.Arrays;
import java.util.BitSet;
import java.util.function.IntToDoubleFunction;

/**
 * A range-encoded bitmap index over one numeric value per row. Rows are partitioned into buckets of
 * about equal size, with a bitmap of the rows in or above each bucket. A frequent value gets a
 * bucket of its own.
 */
final class RangeBitmapIndex {
  private static final int BUCKET_COUNT = 64;
  private static final int SAMPLES_PER_BUCKET = 16;

  /** The rows whose value is NaN, which are in no bucket. */
  private final BitSet nanRows = new BitSet();

  private final RowChangeLog changeLog;

  /** The inclusive lower bound of each bucket. */
  private double[] lowerBounds = new double[0];

  /** The minimum value ever added to each bucket; {@code maxValues} has the maximum. */
  private double[] minValues = new double[0];

  private double[] maxValues = new double[0];
  private BitSet[] rowsAtOrAbove = new BitSet[0];
  private byte[] bucketByRow = new byte[0];
  private long unindexedScanCount;
  private long movesUntilRebuild;
  private long appliedVersion;

  RangeBitmapIndex(RowChangeLog changeLog) {
    this.changeLog = changeLog;
  }

  /**
   * Updates the index and returns whether it is usable. It is built only after scanning without it
   * has cost as much as building it.
   *
   * @param scanRowCount the number of rows that the caller would otherwise scan
   */
  boolean tryUpdate(int scanRowCount, IntToDoubleFunction valueOfRow) {
    if (movesUntilRebuild <= 0 || !changeLog.canReplayFrom(appliedVersion)) {
      unindexedScanCount += scanRowCount;
      if (unindexedScanCount < changeLog.getRowCount()) {
        return false;
      }
      rebuild(valueOfRow);
    }
    for (; appliedVersion < changeLog.getVersion(); appliedVersion++) {
      int row = changeLog.getChangedRow(appliedVersion);
      if (row >= 0) {
        moveRow(row, valueOfRow.applyAsDouble(row));
      }
    }
    return true;
  }

  private void rebuild(IntToDoubleFunction valueOfRow) {
    int rowCount = changeLog.getRowCount();
    lowerBounds = computeLowerBounds(rowCount, valueOfRow);
    minValues = new double[lowerBounds.length];
    maxValues = new double[lowerBounds.length];
    Arrays.fill(minValues, Double.POSITIVE_INFINITY);
    Arrays.fill(maxValues, Double.NEGATIVE_INFINITY);
    rowsAtOrAbove = new BitSet[lowerBounds.length + 1];
    Arrays.setAll(rowsAtOrAbove, _ -> new BitSet(rowCount));
    bucketByRow = new byte[rowCount];
    nanRows.clear();
    for (int row = 0; row < rowCount; row++) {
      int bucket = assignBucket(row, valueOfRow.applyAsDouble(row));
      if (bucket >= 0) {
        rowsAtOrAbove[bucket].set(row);
      }
    }
    for (int bucket = lowerBounds.length - 1; bucket >= 0; bucket--) {
      rowsAtOrAbove[bucket].or(rowsAtOrAbove[bucket + 1]);
    }
    appliedVersion = changeLog.getVersion();
    unindexedScanCount = 0;
    // After this many moves the buckets may be unbalanced.
    movesUntilRebuild = rowCount / 2 + 1L;
  }

  private static double[] computeLowerBounds(int rowCount, IntToDoubleFunction valueOfRow) {
    int stride = 1 + rowCount / (BUCKET_COUNT * SAMPLES_PER_BUCKET);
    double[] sample = new double[Math.ceilDiv(rowCount, stride)];
    Arrays.setAll(sample, i -> valueOfRow.applyAsDouble(i * stride) + 0.0);
    Arrays.sort(sample);
    double[] bounds = new double[BUCKET_COUNT + 1];
    bounds[0] = Double.NEGATIVE_INFINITY;
    int count = 1;
    for (int bucket = 0; bucket < BUCKET_COUNT && sample.length > 0; bucket++) {
      double value = sample[bucket * sample.length / BUCKET_COUNT];
      double bound = value == bounds[count - 1] ? Math.nextUp(value) : value;
      if (bound > bounds[count - 1]) {
        bounds[count++] = bound;
      }
    }
    return Arrays.copyOf(bounds, count);
  }

  /** Returns the row's bucket, or -1 if {@code value} is NaN. */
  private int assignBucket(int row, double value) {
    int bucket = Double.isNaN(value) ? -1 : findBucket(value);
    if (bucket >= 0) {
      minValues[bucket] = Math.min(minValues[bucket], value);
      maxValues[bucket] = Math.max(maxValues[bucket], value);
    }
    nanRows.set(row, bucket < 0);
    bucketByRow[row] = (byte) bucket;
    return bucket;
  }

  private void moveRow(int row, double value) {
    if (row >= bucketByRow.length) {
      int oldLength = bucketByRow.length;
      bucketByRow = Arrays.copyOf(bucketByRow, 2 * row + 1);
      Arrays.fill(bucketByRow, oldLength, bucketByRow.length, (byte) -1);
    }
    int from = bucketByRow[row];
    int to = assignBucket(row, value);
    for (int bucket = Math.min(from, to) + 1; bucket <= Math.max(from, to); bucket++) {
      rowsAtOrAbove[bucket].set(row, to > from);
    }
    movesUntilRebuild -= from == to ? 0 : 1;
  }

  private int findBucket(double value) {
    // Adding zero turns -0.0, which the search would put below zero, into zero.
    int position = Arrays.binarySearch(lowerBounds, value + 0.0);
    return position >= 0 ? position : -position - 2;
  }

  BitSet getNanRows(BitSet rows) {
    BitSet result = nanRows.get(0, rows.length());
    result.and(rows);
    return result;
  }

  /**
   * Clears from {@code rows} the NaN rows, and the rows of every bucket that has no value between
   * {@code min} and {@code max}.
   */
  void retainRange(BitSet rows, double min, double max) {
    int first = findBucket(min);
    int last = findBucket(max);
    rows.and(rowsAtOrAbove[maxValues[first] < min ? first + 1 : first]);
    rows.andNot(rowsAtOrAbove[minValues[last] > max ? last : last + 1]);
  }

  /**
   * Moves the highest non-empty bucket of {@code rows} into the empty set {@code extracted}.
   * Returns whether its values are all equal. {@code rows} must contain no NaN row.
   */
  boolean extractHighestBucket(BitSet rows, BitSet extracted) {
    int bucket = 0;
    for (int above = lowerBounds.length; bucket + 1 < above; ) {
      int middle = (bucket + above) / 2;
      if (rows.intersects(rowsAtOrAbove[middle])) {
        bucket = middle;
      } else {
        above = middle;
      }
    }
    extracted.or(rows);
    extracted.and(rowsAtOrAbove[bucket]);
    rows.andNot(rowsAtOrAbove[bucket]);
    return minValues[bucket] == maxValues[bucket];
  }
}
