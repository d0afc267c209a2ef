package kuntur.queue.fakes;

import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.SplittableRandom;
import kuntur.classad.Evaluator;
import kuntur.pool.messaging.EventLoop;

/** A loop whose clock moves, and whose tasks run, only when a test says so. */
public final class FakeLoop implements EventLoop {
  private static final int MAX_TASKS_PER_CALL = 100_000;

  private record Task(long dueMillis, long sequence, Runnable action) {}

  private final PriorityQueue<Task> tasks =
      new PriorityQueue<>(
          Comparator.comparingLong(Task::dueMillis).thenComparingLong(Task::sequence));
  private final Evaluator evaluator = new Evaluator(this, new SplittableRandom(1));
  private long nowMillis = Instant.parse("2030-01-01T00:00:00Z").toEpochMilli();
  private long sequence;

  public void runDueTasks() {
    advanceClock(Duration.ZERO);
  }

  public void advanceClock(Duration duration) {
    long endMillis = nowMillis + duration.toMillis();
    for (int count = 0; !tasks.isEmpty() && tasks.element().dueMillis() <= endMillis; count++) {
      if (count > MAX_TASKS_PER_CALL) {
        throw new AssertionError("the loop is spinning at " + instant());
      }
      Task task = tasks.remove();
      nowMillis = task.dueMillis();
      task.action().run();
    }
    nowMillis = endMillis;
  }

  @Override
  public void execute(Runnable action) {
    schedule(Duration.ZERO, action);
  }

  @Override
  public Timer schedule(Duration delay, Runnable action) {
    Task task = new Task(nowMillis + Math.max(0, delay.toMillis()), sequence++, action);
    tasks.add(task);
    return () -> tasks.remove(task);
  }

  @Override
  public Evaluator getEvaluator() {
    return evaluator;
  }

  @Override
  public String generateToken() {
    return "token" + sequence++;
  }

  @Override
  public Instant instant() {
    return Instant.ofEpochMilli(nowMillis);
  }
}
