package kuntur.queue;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import kuntur.classad.Evaluator;
import kuntur.pool.messaging.EventLoop;
import kuntur.queue.jobs.PendingEvents;
import kuntur.queue.jobs.QueueEvent;

/**
 * The loop that the queue's components see. After each task it dispatches the events that the task
 * has added, so no handler runs in the middle of an update, and no task sees an unhandled one.
 */
final class DispatchingLoop implements EventLoop {
  private final EventLoop delegate;
  private final PendingEvents events;
  private final Consumer<QueueEvent> handler;

  DispatchingLoop(EventLoop delegate, PendingEvents events, Consumer<QueueEvent> handler) {
    this.delegate = delegate;
    this.events = events;
    this.handler = handler;
  }

  /** Runs {@code task} and then its events. The caller must be on the loop. */
  void runAndDispatch(Runnable task) {
    try {
      task.run();
    } finally {
      dispatchEvents();
    }
  }

  private <T> T getAndDispatch(Supplier<T> task) {
    try {
      return task.get();
    } finally {
      dispatchEvents();
    }
  }

  /** If handlers throw, it dispatches the remaining events and then throws the first exception. */
  private void dispatchEvents() {
    RuntimeException firstFailure = null;
    for (QueueEvent event = events.poll(); event != null; event = events.poll()) {
      try {
        handler.accept(event);
      } catch (RuntimeException e) {
        firstFailure = requireNonNullElse(firstFailure, e);
      }
    }
    if (firstFailure != null) {
      throw firstFailure;
    }
  }

  @Override
  public void execute(Runnable task) {
    delegate.execute(() -> runAndDispatch(task));
  }

  @Override
  public Timer schedule(Duration delay, Runnable task) {
    return delegate.schedule(delay, () -> runAndDispatch(task));
  }

  @Override
  public <T> CompletableFuture<T> supplyAsync(Supplier<T> task) {
    return delegate.supplyAsync(() -> getAndDispatch(task));
  }

  @Override
  public <T> CompletableFuture<T> composeAsync(Supplier<CompletableFuture<T>> task) {
    return delegate.composeAsync(() -> getAndDispatch(task));
  }

  @Override
  public Evaluator getEvaluator() {
    return delegate.getEvaluator();
  }

  @Override
  public String generateToken() {
    return delegate.generateToken();
  }

  @Override
  public Instant instant() {
    return delegate.instant();
  }

  @Override
  public long millis() {
    return delegate.millis();
  }
}
