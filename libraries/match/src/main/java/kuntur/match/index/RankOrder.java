package kuntur.match.index;

import java.util.function.IntToDoubleFunction;
import org.jspecify.annotations.Nullable;

/**
 * Orders rows by a score that the caller computes, for the rows where it is the same for every job.
 */
public final class RankOrder {
  private final RowChangeLog changeLog;
  private final IntToDoubleFunction score;
  private RangeBitmapIndex rangeIndex;

  /** {@code score} must return NaN for a row whose score depends on the job. */
  public RankOrder(SlotIndex index, IntToDoubleFunction score) {
    this.score = score;
    changeLog = index.changeLog;
    rangeIndex = new RangeBitmapIndex(changeLog);
  }

  /** Discards the order. Call it when the scores may have changed although the rows have not. */
  public void invalidate() {
    rangeIndex = new RangeBitmapIndex(changeLog);
  }

  @Nullable RangeBitmapIndex findRangeIndex(int scanRowCount) {
    return rangeIndex.tryUpdate(scanRowCount, score) ? rangeIndex : null;
  }
}
