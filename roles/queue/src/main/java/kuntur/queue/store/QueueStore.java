package kuntur.queue.store;

import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import kuntur.classad.ClassAd;

/** A queue's durable state. Calls block. One thread commits; any may read the history. */
public interface QueueStore extends Closeable {
  /**
   * The state that an earlier queue process left.
   *
   * @param epoch higher than that of any earlier process, whose commits now fail
   * @param jobs in order, each chained to its cluster's ad
   */
  record Contents(
      long epoch,
      int nextClusterId,
      List<ClassAd> jobs,
      List<OutboxDelivery> undelivered,
      Map<LogCursor.Key, LogCursor> cursors) {}

  /** Starts a new epoch, which fences earlier processes, and returns the stored state. */
  Contents open() throws IOException;

  /** Makes the whole batch durable, or none of it. */
  void commit(WriteBatch batch) throws IOException;

  /** Returns why commits are impossible now, if that is known without trying. Thread-safe. */
  default Optional<String> findOutage() {
    return Optional.empty();
  }

  /** Passes records to a reader until it returns false. */
  void readHistory(HistoryQuery query, Predicate<ClassAd> reader) throws IOException;
}
