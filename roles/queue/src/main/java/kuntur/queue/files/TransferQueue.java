package kuntur.queue.files;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/**
 * Limits the concurrent large transfers in one direction.
 *
 * <p>A transfer cannot be preempted, and one on an unresponsive mount never ends. So a user who has
 * less than an equal share of the limit never waits, even if others have reached it.
 */
final class TransferQueue {
  private final LongSupplier limit;
  private final Map<String, Integer> activeCountByUser = new HashMap<>();
  private int activeCount;

  TransferQueue(LongSupplier limit) {
    this.limit = limit;
  }

  /** Returns whether {@code user} acquired a permit within {@code timeout}. */
  synchronized boolean tryAcquirePermit(String user, Duration timeout) throws InterruptedException {
    long deadlineNanos = System.nanoTime() + timeout.toNanos();
    while (!hasCapacityFor(user)) {
      long remainingNanos = deadlineNanos - System.nanoTime();
      if (remainingNanos <= 0) {
        return false;
      }
      TimeUnit.NANOSECONDS.timedWait(this, remainingNanos);
    }
    activeCountByUser.merge(user, 1, Integer::sum);
    activeCount++;
    return true;
  }

  synchronized void releasePermit(String user) {
    activeCountByUser.computeIfPresent(user, (_, count) -> count == 1 ? null : count - 1);
    activeCount--;
    notifyAll();
  }

  private boolean hasCapacityFor(String user) {
    long maxTransfers = limit.getAsLong();
    int userCount = activeCountByUser.getOrDefault(user, 0);
    return maxTransfers <= 0
        || activeCount < maxTransfers
        || userCount == 0
        || userCount < maxTransfers / activeCountByUser.size();
  }
}
