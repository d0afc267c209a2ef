package kuntur.queue.jobs;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.JobAttributes;
import kuntur.pool.messaging.EventLoop;
import kuntur.queue.outbox.Outbox;
import org.jspecify.annotations.Nullable;

/** Makes committed updates visible to queries, once the outbox has written their log events. */
public final class CommitPublisher {
  /**
   * The maximum delay from a commit to the client's response, in case an event log's file system
   * hangs.
   */
  private static final Duration DELIVERY_TIMEOUT = Duration.ofSeconds(20);

  /**
   * Maintains data that is derived from visible ads. It is called before the client receives its
   * response, and so must not update jobs.
   */
  public interface Listener {
    /** Queries now see {@code after} in place of {@code before}. Null means no visible job. */
    void onVisibleAdChanged(@Nullable ClassAd before, @Nullable ClassAd after);
  }

  private final EventLoop loop;
  private final JobTable table;
  private final Listener listener;
  private final JobChangeFeed feed;

  public CommitPublisher(EventLoop loop, JobTable table, Listener listener) {
    this.loop = loop;
    this.table = table;
    this.listener = listener;
    feed = new JobChangeFeed(loop);
  }

  public JobChangeFeed getFeed() {
    return feed;
  }

  void publishRecovered(List<QueuedJob> jobs) {
    jobs.forEach(job -> publishAd(job, job.getAd(), false, 0));
  }

  /** Publishes each partition when {@code outbox} has delivered it, then completes the replies. */
  void publishTransaction(QueueTransaction transaction, Outbox outbox) {
    Runnable completeReplies = () -> transaction.replies.forEach(reply -> reply.complete(null));
    EventLoop.Timer timeout =
        transaction.replies.isEmpty() ? () -> {} : loop.schedule(DELIVERY_TIMEOUT, completeReplies);
    AtomicInteger remainingCount = new AtomicInteger(transaction.partitions.size() + 1);
    Runnable countDown =
        () -> {
          if (remainingCount.decrementAndGet() == 0) {
            timeout.cancel();
            completeReplies.run();
          }
        };
    transaction.partitions.forEach((name, partition) ->
        outbox.enqueueDeliveries(
            name,
            partition.deliveries(),
            () -> {
              partition.entries().forEach(this::publishEntry);
              countDown.run();
            }));
    countDown.run();
  }

  private void publishEntry(PendingJobUpdate entry) {
    publishAd(entry.job(), entry.update().ad(), entry.update().leavesQueue(), entry.version());
    if (entry.update().leavesQueue()) {
      table.removeJob(entry.job());
    }
  }

  private void publishAd(QueuedJob job, ClassAd committed, boolean leavesQueue, int version) {
    ClassAd ad =
        committed.has(QueuedJob.PENDING_RESULT)
            ? committed.without(QueuedJob.PENDING_RESULT)
            : committed;
    ClassAd before = job.getVisibleAd();
    ClassAd after = leavesQueue || ad.has(JobAttributes.KUNTUR_UNMATERIALIZED) ? null : ad;
    if (job.setVisibleAd(after, version)) {
      table.updateCounts(job.getId(), before, after);
      if (before != null || after != null) {
        feed.recordChange(before, ad, leavesQueue);
      }
      listener.onVisibleAdChanged(before, after);
    }
  }
}
