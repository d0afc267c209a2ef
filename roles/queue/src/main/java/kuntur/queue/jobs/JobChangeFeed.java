package kuntur.queue.jobs;

import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.JobAttributes;
import kuntur.pool.JobId;
import kuntur.pool.JobStateChanges;
import kuntur.pool.JobStatus;
import org.jspecify.annotations.Nullable;

/**
 * The latest job status changes, as queries saw them. It records none until it is first read. The
 * loop writes; any thread may read.
 */
public final class JobChangeFeed {
  static final int CAPACITY = 100_000;
  private static final int MAX_ITEMS_PER_READ = 1_000;

  private record JobChangeFeedEntry(
      JobId job, String owner, JobStatus status, boolean hasLeft, long time) {}

  private final InstantSource clock;
  private final List<JobChangeFeedEntry> ringBuffer = new ArrayList<>();

  /** Distinguishes this process's cursors from those of an earlier queue process. */
  private final String instanceId = Long.toHexString(ThreadLocalRandom.current().nextLong());

  private volatile boolean hasReader;
  private long totalCount;

  JobChangeFeed(InstantSource clock) {
    this.clock = clock;
  }

  void recordChange(@Nullable ClassAd before, ClassAd job, boolean leavesQueue) {
    if (hasReader && (before == null || leavesQueue || JobStatus.of(before) != JobStatus.of(job))) {
      addEntry(
          new JobChangeFeedEntry(
              JobId.of(job),
              job.getString(JobAttributes.OWNER, ""),
              JobStatus.of(job),
              leavesQueue,
              clock.instant().getEpochSecond()));
    }
  }

  private synchronized void addEntry(JobChangeFeedEntry entry) {
    if (totalCount < CAPACITY) {
      ringBuffer.add(entry);
    } else {
      ringBuffer.set((int) (totalCount % CAPACITY), entry);
    }
    totalCount++;
    notifyAll();
  }

  /**
   * Returns the changes after {@code cursor}, waiting up to {@code timeout} if there are none. An
   * empty cursor means the current position.
   */
  public synchronized JobStateChanges readChangesAfter(String cursor, Duration timeout)
      throws InterruptedException {
    hasReader = true;
    long startPosition =
        cursor.matches(instanceId + "-\\d{1,18}")
            ? Long.parseLong(cursor.substring(instanceId.length() + 1))
            : -1;
    long deadline = System.nanoTime() + timeout.toNanos();
    for (long remainingNanos = timeout.toNanos();
        startPosition == totalCount && remainingNanos > 0;
        remainingNanos = deadline - System.nanoTime()) {
      TimeUnit.NANOSECONDS.timedWait(this, remainingNanos);
    }
    if (startPosition < Math.max(0, totalCount - CAPACITY) || startPosition > totalCount) {
      return new JobStateChanges(List.of(), formatCursor(totalCount), !cursor.isEmpty());
    }
    List<JobStateChanges.Item> items = new ArrayList<>();
    for (long next = startPosition;
        next < Math.min(totalCount, startPosition + MAX_ITEMS_PER_READ);
        next++) {
      JobChangeFeedEntry entry = ringBuffer.get((int) (next % CAPACITY));
      items.add(
          new JobStateChanges.Item(
              formatCursor(next + 1),
              entry.job,
              entry.owner,
              entry.status,
              entry.hasLeft,
              entry.time));
    }
    return new JobStateChanges(items, formatCursor(startPosition + items.size()), false);
  }

  private String formatCursor(long position) {
    return instanceId + "-" + position;
  }
}
