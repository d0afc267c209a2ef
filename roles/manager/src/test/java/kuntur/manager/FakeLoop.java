package kuntur.manager;

import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.SplittableRandom;
import kuntur.classad.Evaluator;
import kuntur.pool.messaging.EventLoop;

/** A loop whose clock moves, and whose tasks run, only in {@link #advanceSeconds}. */
final class FakeLoop implements EventLoop {
  private record Task(Instant dueTime, long sequence, Runnable action) {}

  private final PriorityQueue<Task> tasks =
      new PriorityQueue<>(Comparator.comparing(Task::dueTime).thenComparingLong(Task::sequence));
  private final Evaluator evaluator = new Evaluator(this, new SplittableRandom(1));
  private Instant now = Instant.parse("2030-01-01T00:00:00Z");
  private long sequence;

  void advanceSeconds(long seconds) {
    Instant endTime = now.plusSeconds(seconds);
    while (!tasks.isEmpty() && !tasks.element().dueTime().isAfter(endTime)) {
      Task task = tasks.remove();
      now = task.dueTime();
      task.action().run();
    }
    now = endTime;
  }

  int getTaskCount() {
    return tasks.size();
  }

  @Override
  public Timer schedule(Duration delay, Runnable action) {
    Task task = new Task(now.plus(delay), sequence++, action);
    tasks.add(task);
    return () -> tasks.remove(task);
  }

  @Override
  public void execute(Runnable action) {
    schedule(Duration.ZERO, action);
  }

  @Override
  public Evaluator getEvaluator() {
    return evaluator;
  }

  @Override
  public String generateToken() {
    return "claim" + sequence++;
  }

  @Override
  public Instant instant() {
    return now;
  }
}
