package kuntur.match.index;

import java.util.Arrays;

/** A log of recently changed rows, from which derived data is updated incrementally. */
final class RowChangeLog {
  private static final int LOG_CAPACITY = 1 << 16;

  private final int[] log = new int[LOG_CAPACITY];
  private long[] rowVersions = new long[0];
  private long version;
  private int rowCount;

  void recordChange(int row) {
    if (row >= rowVersions.length) {
      rowVersions = Arrays.copyOf(rowVersions, 2 * row + 1);
    }
    rowCount = Math.max(rowCount, row + 1);
    rowVersions[row] = version;
    log[(int) (version++ % LOG_CAPACITY)] = row;
  }

  /** Returns a counter that increases with every change. */
  long getVersion() {
    return version;
  }

  long getRowVersion(int row) {
    return rowVersions[row];
  }

  /** Returns one more than the highest row ever recorded. */
  int getRowCount() {
    return rowCount;
  }

  /**
   * Returns whether replaying the changes since {@code changeVersion} is possible, and cheaper than
   * scanning all rows.
   */
  boolean canReplayFrom(long changeVersion) {
    return version - changeVersion <= Math.min(LOG_CAPACITY, rowCount);
  }

  /** Returns the row that changed at {@code changeVersion}, or -1 if it has changed again since. */
  int getChangedRow(long changeVersion) {
    int row = log[(int) (changeVersion % LOG_CAPACITY)];
    return rowVersions[row] == changeVersion ? row : -1;
  }
}
