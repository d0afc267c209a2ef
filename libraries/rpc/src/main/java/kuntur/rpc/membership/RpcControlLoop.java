package kuntur.rpc.membership;

import java.time.Duration;
import java.util.Collection;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import kuntur.rpc.transport.MessageStream;

/** The thread that opens connections and tracks members and queues. Its tasks must not block. */
final class RpcControlLoop {
  static final System.Logger LOG = System.getLogger("rpc");

  private static final ScheduledExecutorService EXECUTOR =
      Executors.newSingleThreadScheduledExecutor(
          Thread.ofPlatform().name("rpc-control").daemon().factory());

  private RpcControlLoop() {}

  static void execute(Runnable task) {
    schedule(Duration.ZERO, task);
  }

  static void schedule(Duration delay, Runnable task) {
    var _ =
        EXECUTOR.schedule(
            () -> {
              try {
                task.run();
              } catch (RuntimeException e) {
                LOG.log(System.Logger.Level.ERROR, "a fault in Kuntur; please report it", e);
              }
            },
            delay.toMillis(),
            TimeUnit.MILLISECONDS);
  }

  /**
   * Runs {@code task} on the control thread and returns its result. Call it from another thread.
   */
  static <T> T callAndWait(Supplier<T> task) {
    return CompletableFuture.supplyAsync(task, EXECUTOR).join();
  }

  /** Waits up to 2 seconds for {@code streams} to flush their messages, then aborts them. */
  static void closeGracefully(Collection<? extends MessageStream<?>> streams) {
    CompletableFuture.allOf(
            streams.stream()
                .map(MessageStream::closeGracefully)
                .toArray(CompletableFuture<?>[]::new))
        .completeOnTimeout(null, 2, TimeUnit.SECONDS)
        .join();
    streams.forEach(stream -> stream.abort("the role has stopped"));
  }
}
