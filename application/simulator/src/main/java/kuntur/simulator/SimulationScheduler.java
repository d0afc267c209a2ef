package kuntur.simulator;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.PriorityQueue;
import java.util.SplittableRandom;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;
import java.util.random.RandomGenerator;
import kuntur.classad.Evaluator;
import kuntur.pool.messaging.EventLoop;
import org.jspecify.annotations.Nullable;

/** The virtual clock and the queue of scheduled events. */
public final class SimulationScheduler implements InstantSource {
  /** Thrown within a task to crash its process at that exact point. */
  static final class SimulatedCrashError extends Error {
    private static final long serialVersionUID = 1;
  }

  private static final class Event implements Comparable<Event> {
    final long timeMillis;
    final long sequenceNumber;
    @Nullable Runnable task;

    Event(long timeMillis, long sequenceNumber, Runnable task) {
      this.timeMillis = timeMillis;
      this.sequenceNumber = sequenceNumber;
      this.task = task;
    }

    @Override
    public int compareTo(Event other) {
      return timeMillis != other.timeMillis
          ? Long.compare(timeMillis, other.timeMillis)
          : Long.compare(sequenceNumber, other.sequenceNumber);
    }
  }

  public static final Instant DEFAULT_START_TIME = Instant.parse("2030-01-01T00:00:00Z");

  /** This many events at one instant indicate a livelock. */
  private static final int MAX_EVENTS_PER_INSTANT = 20_000_000;

  private final PriorityQueue<Event> events = new PriorityQueue<>();
  private final RandomGenerator random;
  private final Evaluator evaluator;
  private long nowMillis;
  private long nextSequenceNumber;

  public SimulationScheduler(long seed) {
    this(seed, DEFAULT_START_TIME);
  }

  public SimulationScheduler(long seed, Instant startTime) {
    nowMillis = startTime.toEpochMilli();
    random = new SplittableRandom(seed);
    evaluator = new Evaluator(this, random);
  }

  public RandomGenerator getRandom() {
    return random;
  }

  @Override
  public Instant instant() {
    return Instant.ofEpochMilli(nowMillis);
  }

  @Override
  public long millis() {
    return nowMillis;
  }

  public EventLoop.Timer schedule(long delayMillis, Runnable task) {
    Event event = new Event(nowMillis + Math.max(0, delayMillis), nextSequenceNumber++, task);
    events.add(event);
    return () -> event.task = null;
  }

  public void runFor(Duration duration) {
    runUntil(() -> false, duration);
  }

  /**
   * Runs events until {@code condition} is true or {@code timeout} has elapsed, and returns whether
   * it became true. The condition is checked whenever the clock is about to advance.
   */
  public boolean runUntil(BooleanSupplier condition, Duration timeout) {
    long deadlineMillis = nowMillis + timeout.toMillis();
    for (int eventsAtInstant = 0;
        !events.isEmpty() && events.element().timeMillis <= deadlineMillis;
        eventsAtInstant++) {
      if (events.element().timeMillis > nowMillis) {
        if (condition.getAsBoolean()) {
          return true;
        }
        eventsAtInstant = 0;
        nowMillis = events.element().timeMillis;
      } else if (eventsAtInstant > MAX_EVENTS_PER_INSTANT) {
        throw new IllegalStateException(
            "livelock: more than " + MAX_EVENTS_PER_INSTANT + " events at " + instant());
      }
      Runnable task = events.remove().task;
      if (task != null) {
        task.run();
      }
    }
    boolean isSatisfied = condition.getAsBoolean();
    nowMillis = isSatisfied ? nowMillis : deadlineMillis;
    return isSatisfied;
  }

  /**
   * The event loop of one simulated process, from its start until it terminates. Termination
   * cancels all its scheduled tasks.
   */
  final class SimulatedProcess implements EventLoop {
    private final Runnable onCrash;
    private boolean isTerminated;

    SimulatedProcess(Runnable onCrash) {
      this.onCrash = onCrash;
    }

    boolean isAlive() {
      return !isTerminated;
    }

    void terminate() {
      isTerminated = true;
    }

    /**
     * Creates an executor that simulates another thread of the process, delaying each task by up to
     * {@code maxLatencyMillis}.
     */
    Executor createExecutor(int maxLatencyMillis) {
      return task -> schedule(Duration.ofMillis(random.nextInt(maxLatencyMillis + 1)), task);
    }

    @Override
    public void execute(Runnable task) {
      schedule(Duration.ZERO, task);
    }

    @Override
    public Timer schedule(Duration delay, Runnable task) {
      return SimulationScheduler.this.schedule(delay.toMillis(), () -> runTask(task));
    }

    void runTask(Runnable task) {
      try {
        if (!isTerminated) {
          task.run();
        }
      } catch (SimulatedCrashError _) {
        onCrash.run();
      }
    }

    @Override
    public Evaluator getEvaluator() {
      return evaluator;
    }

    @Override
    public String generateToken() {
      return "claim" + nextSequenceNumber++;
    }

    @Override
    public Instant instant() {
      return SimulationScheduler.this.instant();
    }

    @Override
    public long millis() {
      return nowMillis;
    }
  }
}
