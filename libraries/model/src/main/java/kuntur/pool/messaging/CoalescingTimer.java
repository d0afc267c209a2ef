package kuntur.pool.messaging;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Runs a task once, at the earliest of the times for which it has been scheduled. */
public final class CoalescingTimer {
  private final EventLoop loop;
  private final Runnable task;
  private EventLoop.@Nullable Timer timer;
  private long dueMillis;

  public CoalescingTimer(EventLoop loop, Runnable task) {
    this.loop = loop;
    this.task = task;
  }

  /**
   * Schedules the task after the events that are already queued, so that one run covers them all.
   */
  public void scheduleNow() {
    scheduleWithin(Duration.ZERO);
  }

  public void scheduleWithin(Duration delay) {
    long requestedMillis = loop.millis() + delay.toMillis();
    if (timer == null || requestedMillis < dueMillis) {
      cancel();
      dueMillis = requestedMillis;
      timer = loop.schedule(delay, this::fire);
    }
  }

  public void cancel() {
    if (timer != null) {
      timer.cancel();
      timer = null;
    }
  }

  private void fire() {
    timer = null;
    task.run();
  }
}
