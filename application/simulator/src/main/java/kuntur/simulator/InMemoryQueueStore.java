package kuntur.simulator;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Predicate;
import kuntur.classad.ClassAd;
import kuntur.pool.JobId;
import kuntur.queue.store.HistoryQuery;
import kuntur.queue.store.HistoryRecord;
import kuntur.queue.store.LogCursor;
import kuntur.queue.store.OutboxDelivery;
import kuntur.queue.store.QueueStore;
import kuntur.queue.store.WriteBatch;

/**
 * A simulated queue store. It survives the queue's restarts, and can simulate a full disk or a
 * crash during a commit.
 */
public final class InMemoryQueueStore implements QueueStore {
  private final BooleanSupplier shouldCrash;
  private final NavigableMap<JobId, ClassAd> jobs = new TreeMap<>();
  private final List<HistoryRecord> history = new ArrayList<>();
  private final NavigableMap<Long, OutboxDelivery> outbox = new TreeMap<>();
  private final Map<LogCursor.Key, LogCursor> cursors = new LinkedHashMap<>();
  private long epoch;
  private int nextCluster = 1;
  private boolean isDiskFull;

  InMemoryQueueStore(BooleanSupplier shouldCrash) {
    this.shouldCrash = shouldCrash;
  }

  public void setDiskFull(boolean full) {
    isDiskFull = full;
  }

  /** Returns the jobs that are stored as being in the queue. */
  public Collection<ClassAd> getJobs() {
    return Collections.unmodifiableCollection(jobs.values());
  }

  /** Returns the history records, oldest first. */
  public List<HistoryRecord> getHistory() {
    return Collections.unmodifiableList(history);
  }

  /** Passes each history record to {@code reader} and deletes it. Returns the number of records. */
  public int drainHistory(Consumer<HistoryRecord> reader) {
    int count = history.size();
    history.forEach(reader);
    history.clear();
    return count;
  }

  public boolean hasPendingDeliveries() {
    return !outbox.isEmpty();
  }

  @Override
  public Contents open() {
    return new Contents(
        ++epoch,
        nextCluster,
        List.copyOf(jobs.values()),
        List.copyOf(outbox.values()),
        new LinkedHashMap<>(cursors));
  }

  @Override
  public void commit(WriteBatch batch) throws IOException {
    if (isDiskFull) {
      throw new IOException("the disk is full");
    }
    nextCluster = batch.nextClusterId();
    batch.jobs().forEach((id, job) -> jobs.compute(id, (_, _) -> job.orElse(null)));
    history.addAll(batch.history());
    batch.deliveries().forEach(delivery -> outbox.put(delivery.id(), delivery));
    batch.completedDeliveryIds().forEach(outbox::remove);
    batch.cursors().forEach((key, cursor) -> cursors.compute(key, (_, _) -> cursor.orElse(null)));
    if (shouldCrash.getAsBoolean()) {
      throw new SimulationScheduler.SimulatedCrashError();
    }
  }

  @Override
  public void readHistory(HistoryQuery query, Predicate<ClassAd> reader) {
    for (HistoryRecord record : query.isOldestFirst() ? history : history.reversed()) {
      boolean isSelected =
          query.ids().isEmpty()
              || query.ids().stream().anyMatch(id -> id.includes(JobId.of(record.job())));
      if (isSelected
          && (query.isPerAttempt() ? record.endsAttempt() : record.endsJob())
          && !reader.test(record.job())) {
        return;
      }
    }
  }

  @Override
  public void close() {}
}
