package kuntur.os;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import kuntur.classad.FileNames;

/**
 * Runs a program to completion, on the caller's thread.
 *
 * @param isCancelled polled while the program runs
 */
public record SubprocessRunner(
    String poolTag,
    Map<String, String> environment,
    Path workingDirectory,
    Duration timeout,
    BooleanSupplier isCancelled) {
  private static final int MAX_OUTPUT_BYTES = 1 << 16;
  private static final int MAX_QUOTED_CHARS = 300;
  private static final long POLL_INTERVAL_MILLIS = 100;

  /** How a program ended, and the end of what it wrote. */
  public record Outcome(ProcessExit exit, String stdout, String stderr) {
    /** Returns text such as "exited with code 1: no such image". */
    public String describe() {
      String message =
          String.join(" | ", (stderr.isBlank() ? stdout : stderr).strip().lines().toList());
      return exit.describe()
          + (message.isEmpty()
              ? ""
              : ": " + message.substring(Math.max(0, message.length() - MAX_QUOTED_CHARS)));
    }
  }

  /**
   * Runs {@code command}. Throws if it cannot start, times out or is cancelled; the process has
   * then been killed.
   */
  public Outcome run(List<String> command) throws IOException {
    ProcessManager processes = ProcessManager.getInstance();
    CompletableFuture<ProcessExit> exit = new CompletableFuture<>();
    try (NativeFileDescriptor in = NativeFileDescriptor.openForReading(Path.of("/dev/null"));
        PipeTailBuffer out = processes.createTailBuffer(MAX_OUTPUT_BYTES);
        PipeTailBuffer err = processes.createTailBuffer(MAX_OUTPUT_BYTES)) {
      SpawnRequest spawnRequest =
          new SpawnRequest(
              FileNames.toPath(command.getFirst()),
              command,
              environment,
              workingDirectory,
              in,
              out.getWriter(),
              err.getWriter());
      ProcessFamily family = processes.startProcess(spawnRequest, poolTag, exit::complete);
      long startNanos = System.nanoTime();
      try {
        while (!awaitOnePollInterval(exit)) {
          throwIfCancelled(command.getFirst());
          if (Duration.ofNanos(System.nanoTime() - startNanos).compareTo(timeout) > 0) {
            throw new OsException(
                command.getFirst(),
                OsException.ETIME,
                "it did not finish in " + timeout.toSeconds() + " seconds");
          }
        }
      } finally {
        family.kill();
      }
      return new Outcome(exit.join(), out.readText(), err.readText());
    }
  }

  public void throwIfCancelled(String subject) throws OsException {
    if (isCancelled.getAsBoolean()) {
      throw new OsException(subject, OsException.ECANCELED, "the job was stopped");
    }
  }

  /**
   * Waits for one poll interval, and returns whether {@code future} has completed, normally or not.
   */
  public static boolean awaitOnePollInterval(Future<?> future) throws InterruptedIOException {
    try {
      future.get(POLL_INTERVAL_MILLIS, TimeUnit.MILLISECONDS);
      return true;
    } catch (ExecutionException _) {
      return true;
    } catch (TimeoutException _) {
      return false;
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("the machine is stopping");
    }
  }
}
