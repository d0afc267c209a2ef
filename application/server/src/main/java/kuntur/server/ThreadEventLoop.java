package kuntur.server;

import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import kuntur.classad.Evaluator;
import kuntur.pool.ErrorCode;
import kuntur.pool.Refusal;
import kuntur.pool.messaging.EventLoop;

/** An event loop that runs on a dedicated thread and uses the system clock. */
public final class ThreadEventLoop implements EventLoop {
  private final String name;
  private final ScheduledThreadPoolExecutor executor;
  private final String tokenPrefix = Long.toHexString(new SecureRandom().nextLong());
  private final AtomicLong tokenCounter = new AtomicLong();

  public ThreadEventLoop(String name) {
    this.name = name;
    executor =
        new ScheduledThreadPoolExecutor(
            1,
            Thread.ofPlatform().name(name).daemon().factory(),
            new ThreadPoolExecutor.DiscardPolicy());
    executor.setRemoveOnCancelPolicy(true);
    executor.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
  }

  @Override
  public void execute(Runnable task) {
    executor.execute(wrapWithErrorLogging(task));
  }

  @Override
  public <T> CompletableFuture<T> supplyAsync(Supplier<T> task) {
    return executor.isShutdown() ? createStoppedFuture() : EventLoop.super.supplyAsync(task);
  }

  @Override
  public <T> CompletableFuture<T> composeAsync(Supplier<CompletableFuture<T>> task) {
    return executor.isShutdown() ? createStoppedFuture() : EventLoop.super.composeAsync(task);
  }

  /** The process may outlive the role, so a request in progress must get an error. */
  private <T> CompletableFuture<T> createStoppedFuture() {
    return CompletableFuture.failedFuture(
        new Refusal(
            ErrorCode.UNAVAILABLE,
            "the " + name + " role has been turned off; try again after condor_on"));
  }

  @Override
  public Timer schedule(Duration delay, Runnable task) {
    Future<?> scheduled =
        executor.schedule(wrapWithErrorLogging(task), delay.toMillis(), TimeUnit.MILLISECONDS);
    return () -> scheduled.cancel(false);
  }

  /** An exception in one task must not stop the other jobs in the pool. */
  private Runnable wrapWithErrorLogging(Runnable task) {
    return () -> {
      try {
        task.run();
      } catch (RuntimeException | StackOverflowError e) {
        System.getLogger(name)
            .log(System.Logger.Level.ERROR, "a fault in Kuntur; please report it", e);
      }
    };
  }

  @Override
  public Instant instant() {
    return Instant.now();
  }

  @Override
  public long millis() {
    return System.currentTimeMillis();
  }

  @Override
  public Evaluator getEvaluator() {
    return Evaluator.SYSTEM;
  }

  @Override
  public String generateToken() {
    return tokenPrefix + "#" + tokenCounter.incrementAndGet();
  }

  /** Runs the tasks that are due, and discards later ones. */
  void stop() {
    executor.close();
  }
}
