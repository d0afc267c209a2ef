package kuntur.queue.jobs;

import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import kuntur.pool.messaging.CoalescingTimer;
import kuntur.pool.messaging.EventLoop;
import kuntur.queue.outbox.Outbox;
import kuntur.queue.store.LogCursor;
import kuntur.queue.store.QueueStore;

/**
 * Collects updates in one open transaction, and writes it to the store while the next one fills. It
 * retries the updates of a failed commit until the store accepts them.
 */
final class GroupCommitter implements Outbox.DeliveryListener {
  private static final System.Logger LOG = System.getLogger("queue");
  private static final Duration RETRY_DELAY = Duration.ofSeconds(1);
  private static final Duration ACKNOWLEDGEMENT_DELAY = Duration.ofMillis(200);

  /** While many jobs change and no client waits, commits are spaced out to share their cost. */
  private static final Duration BUSY_COMMIT_INTERVAL = Duration.ofMillis(25);

  private static final int MIN_BUSY_ENTRY_COUNT = 8;

  /** Receives the outcome of each commit, on the loop. */
  interface Listener {
    /** {@code endsFailure} is true for the first successful commit after a failed one. */
    void onCommitted(QueueTransaction transaction, boolean endsFailure);

    void onFailed(QueueTransaction transaction, String cause);
  }

  private final EventLoop loop;
  private final QueueStore store;
  private final Executor storeThread;
  private final Supplier<EventLogTargets> eventLogs;
  private final IntSupplier nextClusterId;
  private final Listener listener;
  private final AtomicLong lastDeliveryId = new AtomicLong();
  private final CoalescingTimer commitTimer;
  private QueueTransaction openTransaction = new QueueTransaction();
  private boolean isCommitting;
  private boolean hasFailed;
  private long earliestCommitMillis;

  GroupCommitter(
      EventLoop loop,
      QueueStore store,
      Executor storeThread,
      Supplier<EventLogTargets> eventLogs,
      IntSupplier nextClusterId,
      Listener listener) {
    this.loop = loop;
    this.store = store;
    this.storeThread = storeThread;
    this.eventLogs = eventLogs;
    this.nextClusterId = nextClusterId;
    this.listener = listener;
    commitTimer = new CoalescingTimer(loop, this::startCommit);
  }

  void recover(QueueStore.Contents contents) {
    contents.undelivered().forEach(delivery -> lastDeliveryId.set(delivery.id()));
  }

  boolean isFailing() {
    return hasFailed || store.findOutage().isPresent();
  }

  int getOpenEntryCount() {
    return openTransaction.entries.size();
  }

  void addEntry(PendingJobUpdate entry) {
    openTransaction.entries.add(entry);
    scheduleCommit();
  }

  void addSubmission(QueueTransaction.SubmittedClusters submission) {
    openTransaction.submissions.add(submission);
    scheduleCommit();
  }

  void addReply(CompletableFuture<Void> reply) {
    openTransaction.replies.add(reply);
    scheduleCommit();
  }

  @Override
  public void onDelivered(long id) {
    openTransaction.completedDeliveryIds.add(id);
    commitTimer.scheduleWithin(ACKNOWLEDGEMENT_DELAY);
  }

  @Override
  public void onCursorChanged(LogCursor.Key key, Optional<LogCursor> cursor) {
    openTransaction.cursors.put(key, cursor);
    commitTimer.scheduleWithin(ACKNOWLEDGEMENT_DELAY);
  }

  private void scheduleCommit() {
    if (openTransaction.hasWaitingClient()) {
      commitTimer.scheduleNow();
    } else if (!openTransaction.entries.isEmpty()) {
      commitTimer.scheduleWithin(
          Duration.ofMillis(Math.max(0, earliestCommitMillis - loop.millis())));
    } else if (!openTransaction.isEmpty()) {
      commitTimer.scheduleWithin(ACKNOWLEDGEMENT_DELAY);
    }
  }

  private void startCommit() {
    if (isCommitting || openTransaction.isEmpty()) {
      return;
    }
    QueueTransaction closedTransaction = openTransaction;
    openTransaction = new QueueTransaction();
    isCommitting = true;
    boolean isBusy = closedTransaction.entries.size() >= MIN_BUSY_ENTRY_COUNT;
    earliestCommitMillis = loop.millis() + (isBusy ? BUSY_COMMIT_INTERVAL.toMillis() : 0);
    EventLogTargets logs = eventLogs.get();
    storeThread.execute(() -> {
      try {
        store.commit(
            closedTransaction.toBatch(
                nextClusterId.getAsInt(), lastDeliveryId::incrementAndGet, logs));
        loop.execute(() -> handleSuccess(closedTransaction));
      } catch (IOException | RuntimeException e) {
        loop.execute(() -> handleFailure(closedTransaction, String.valueOf(e.getMessage())));
      }
    });
  }

  private void handleSuccess(QueueTransaction transaction) {
    boolean endsFailure = hasFailed;
    isCommitting = false;
    hasFailed = false;
    if (endsFailure) {
      LOG.log(System.Logger.Level.INFO, "the queue can be written again");
    }
    listener.onCommitted(transaction, endsFailure);
    scheduleCommit();
  }

  private void handleFailure(QueueTransaction transaction, String cause) {
    isCommitting = false;
    if (!hasFailed) {
      LOG.log(System.Logger.Level.ERROR, "cannot write the queue, so no job will start: " + cause);
    }
    hasFailed = true;
    openTransaction.prependFailedTransaction(transaction);
    listener.onFailed(transaction, cause);
    // Even with no update to retry, a commit has to probe whether the store works again.
    openTransaction.cursors.putIfAbsent(new LogCursor.Key("", ""), Optional.empty());
    earliestCommitMillis = loop.millis() + RETRY_DELAY.toMillis();
    scheduleCommit();
  }
}
