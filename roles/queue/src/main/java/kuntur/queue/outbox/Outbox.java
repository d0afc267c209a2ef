package kuntur.queue.outbox;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.Set;
import kuntur.pool.messaging.CoalescingTimer;
import kuntur.pool.messaging.EventLoop;
import kuntur.queue.store.LogCursor;
import kuntur.queue.store.OutboxDelivery;

/**
 * Performs committed deliveries. Confined to the queue's loop.
 *
 * <p>Each event log has its own partition, so an unresponsive directory delays only the jobs that
 * use it.
 */
public final class Outbox {
  private static final Duration RETRY_DELAY = Duration.ofSeconds(5);

  /**
   * Events that are this far apart have different timestamps, so one cannot be mistaken for the
   * other.
   */
  private static final Duration CURSOR_TTL = Duration.ofSeconds(5);

  /** Receives completed deliveries and cursor changes, which the store must record. */
  public interface DeliveryListener {
    void onDelivered(long id);

    void onCursorChanged(LogCursor.Key key, Optional<LogCursor> cursor);
  }

  private record TimestampedLogCursor(LogCursor cursor, long createdMillis) {}

  private final class OutboxPartition {
    final String name;
    final List<OutboxDelivery> pendingDeliveries = new ArrayList<>();
    List<Runnable> callbacks = new ArrayList<>();
    final CoalescingTimer timer = new CoalescingTimer(loop, () -> startNextBatch(this));

    /** The cursor of each log, oldest first. */
    final SequencedMap<String, TimestampedLogCursor> cursorsByLog = new LinkedHashMap<>();

    boolean isDelivering;
    boolean mayBeRepeat;

    OutboxPartition(String name) {
      this.name = name;
    }
  }

  private final EventLoop loop;
  private final UserFiles files;
  private final DeliveryListener listener;
  private final Map<String, OutboxPartition> partitions = new HashMap<>();

  public Outbox(EventLoop loop, UserFiles files, DeliveryListener listener) {
    this.loop = loop;
    this.files = files;
    this.listener = listener;
  }

  /** Resumes the deliveries that an earlier queue process may have started. */
  public void recover(List<OutboxDelivery> undelivered, Map<LogCursor.Key, LogCursor> cursors) {
    cursors.forEach((key, cursor) ->
        getOrCreatePartition(key.partition())
            .cursorsByLog
            .put(key.log(), new TimestampedLogCursor(cursor, loop.millis())));
    for (OutboxDelivery delivery : undelivered) {
      getOrCreatePartition(delivery.partition()).mayBeRepeat = true;
      getOrCreatePartition(delivery.partition()).pendingDeliveries.add(delivery);
    }
    List.copyOf(partitions.values()).forEach(this::startNextBatch);
  }

  /** Returns whether the partition has unfinished deliveries. */
  public boolean isBusy(String name) {
    OutboxPartition partition = partitions.get(name);
    return partition != null && (partition.isDelivering || !partition.pendingDeliveries.isEmpty());
  }

  /**
   * Performs {@code deliveries}, if any, after the partition's earlier ones, and then runs {@code
   * callback}.
   */
  public void enqueueDeliveries(String name, List<OutboxDelivery> deliveries, Runnable callback) {
    if (deliveries.isEmpty() && !isBusy(name)) {
      callback.run();
      return;
    }
    OutboxPartition partition = getOrCreatePartition(name);
    partition.pendingDeliveries.addAll(deliveries);
    partition.callbacks.add(callback);
    startNextBatch(partition);
  }

  private OutboxPartition getOrCreatePartition(String name) {
    return partitions.computeIfAbsent(name, OutboxPartition::new);
  }

  private void startNextBatch(OutboxPartition partition) {
    if (partition.isDelivering) {
      return;
    }
    List<Runnable> callbacks = partition.callbacks;
    partition.callbacks = new ArrayList<>();
    if (partition.pendingDeliveries.isEmpty()) {
      callbacks.forEach(Runnable::run);
      removePartitionIfIdle(partition);
      return;
    }
    // The deliveries of users who share a log run in sequence, each on its owner's threads.
    String owner = partition.pendingDeliveries.getFirst().owner();
    List<OutboxDelivery> batch =
        partition.pendingDeliveries.stream().takeWhile(next -> next.owner().equals(owner)).toList();
    if (batch.size() < partition.pendingDeliveries.size()) {
      partition.callbacks = callbacks;
    }
    List<Runnable> dueCallbacks =
        batch.size() < partition.pendingDeliveries.size() ? List.of() : callbacks;
    DeliveryWorker worker = new DeliveryWorker(files, collectCursors(partition, batch));
    boolean mayBeRepeat = partition.mayBeRepeat;
    partition.isDelivering = true;
    files
        .getOwnerExecutor(owner)
        .execute(() -> {
          worker.publishLegacyOutputs(batch);
          if (!worker.mustRetry()) {
            worker.writeEvents(batch, mayBeRepeat);
          }
          loop.execute(() -> finishBatch(partition, batch, worker, dueCallbacks));
        });
  }

  private void finishBatch(
      OutboxPartition partition,
      List<OutboxDelivery> batch,
      DeliveryWorker worker,
      List<Runnable> dueCallbacks) {
    partition.isDelivering = false;
    // Even after a failure, so that the owner of a full directory can still see and remove the
    // jobs.
    dueCallbacks.forEach(Runnable::run);
    if (worker.mustRetry()) {
      partition.mayBeRepeat = true;
      partition.timer.scheduleWithin(
          partition.callbacks.isEmpty() || dueCallbacks.isEmpty() ? RETRY_DELAY : Duration.ZERO);
      return;
    }
    partition.pendingDeliveries.subList(0, batch.size()).clear();
    partition.mayBeRepeat &= !partition.pendingDeliveries.isEmpty();
    batch.forEach(delivery -> listener.onDelivered(delivery.id()));
    worker
        .getCursors()
        .forEach((log, cursor) -> {
          partition.cursorsByLog.putLast(log, new TimestampedLogCursor(cursor, loop.millis()));
          listener.onCursorChanged(new LogCursor.Key(partition.name, log), Optional.of(cursor));
        });
    expireCursors(partition);
    startNextBatch(partition);
  }

  private void removePartitionIfIdle(OutboxPartition partition) {
    expireCursors(partition);
    if (!partition.cursorsByLog.isEmpty()) {
      partition.timer.scheduleWithin(CURSOR_TTL);
    } else if (!isBusy(partition.name)) {
      partitions.remove(partition.name, partition);
    }
  }

  private static Map<String, LogCursor> collectCursors(
      OutboxPartition partition, List<OutboxDelivery> deliveries) {
    Map<String, LogCursor> cursors = new LinkedHashMap<>();
    for (OutboxDelivery delivery : deliveries) {
      for (OutboxDelivery.PendingLogEvent event : delivery.events()) {
        TimestampedLogCursor timestampedCursor = partition.cursorsByLog.get(event.log());
        if (timestampedCursor != null) {
          cursors.put(event.log(), timestampedCursor.cursor());
        }
      }
    }
    return cursors;
  }

  /**
   * Removes the cursors that are older than {@code CURSOR_TTL} and not needed by a pending
   * delivery. A workflow's partition may never be idle, and each of its nodes may have its own log.
   */
  private void expireCursors(OutboxPartition partition) {
    long cutoffMillis = loop.millis() - CURSOR_TTL.toMillis();
    List<String> expiredLogs =
        partition.cursorsByLog.entrySet().stream()
            .takeWhile(
                timestampedCursor -> timestampedCursor.getValue().createdMillis() <= cutoffMillis)
            .map(Map.Entry::getKey)
            .toList();
    if (expiredLogs.isEmpty()) {
      return;
    }
    Set<String> neededLogs = collectCursors(partition, partition.pendingDeliveries).keySet();
    for (String log : expiredLogs) {
      if (!neededLogs.contains(log)) {
        partition.cursorsByLog.remove(log);
        listener.onCursorChanged(new LogCursor.Key(partition.name, log), Optional.empty());
      }
    }
  }
}
