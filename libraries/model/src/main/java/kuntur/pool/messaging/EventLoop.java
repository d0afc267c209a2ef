package kuntur.pool.messaging;

import java.time.Duration;
import java.time.InstantSource;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import kuntur.classad.Evaluator;

/**
 * The single thread that owns a role's state, and the role's only source of time and randomness.
 */
public interface EventLoop extends Executor, InstantSource {
  /** A scheduled task. */
  interface Timer {
    void cancel();
  }

  /** Runs a task on the loop after a delay. Only the loop itself may cancel it. */
  Timer schedule(Duration delay, Runnable task);

  /** Evaluates ads by this loop's clock. */
  Evaluator getEvaluator();

  /** Returns a unique, unguessable string. */
  String generateToken();

  default long getEpochSeconds() {
    return Math.floorDiv(millis(), 1000);
  }

  /**
   * Runs {@code supplier} on the event loop, from any thread. A {@link Refusal} fails the future.
   */
  default <T> CompletableFuture<T> supplyAsync(Supplier<T> supplier) {
    return CompletableFuture.supplyAsync(supplier, this);
  }

  /** Starts {@code operation} on the event loop, from any thread, and completes with its future. */
  default <T> CompletableFuture<T> composeAsync(Supplier<CompletableFuture<T>> operation) {
    return CompletableFuture.completedFuture(operation).thenComposeAsync(Supplier::get, this);
  }
}
