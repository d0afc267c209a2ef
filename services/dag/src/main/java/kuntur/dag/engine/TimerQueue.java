package kuntur.dag.engine;

import java.time.InstantSource;
import java.util.Comparator;
import java.util.PriorityQueue;

/** Tasks that are scheduled to run after a delay. */
final class TimerQueue {
  private record Timer(long dueMillis, Runnable task) {}

  private final InstantSource clock;
  private final PriorityQueue<Timer> timers =
      new PriorityQueue<>(Comparator.comparingLong(Timer::dueMillis));

  TimerQueue(InstantSource clock) {
    this.clock = clock;
  }

  void schedule(long delaySeconds, Runnable task) {
    timers.add(new Timer(clock.millis() + 1000 * delaySeconds, task));
  }

  void runDueTasks() {
    while (getNextDueMillis() <= clock.millis()) {
      timers.remove().task().run();
    }
  }

  long getNextDueMillis() {
    return timers.isEmpty() ? Long.MAX_VALUE : timers.element().dueMillis();
  }

  boolean isEmpty() {
    return timers.isEmpty();
  }

  void clear() {
    timers.clear();
  }
}
