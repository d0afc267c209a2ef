package kuntur.pool;

import java.util.List;

/**
 * An ordered page of job state changes.
 *
 * @param cursor the position after the last item, from which to continue
 * @param hasGap whether some changes after the requested position are no longer retained
 */
public record JobStateChanges(List<Item> items, String cursor, boolean hasGap) {
  /**
   * A job has entered the queue, changed its status, or left the queue.
   *
   * @param cursor the position after this change
   */
  public record Item(
      String cursor, JobId job, String owner, JobStatus status, boolean hasLeft, long time) {}
}
