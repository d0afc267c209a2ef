package kuntur.execute.process;

import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import kuntur.execute.process.JobLauncher.JobProcess;
import kuntur.os.ProcessExit;
import kuntur.pool.HoldOrEvictReason;

/**
 * A job's lifecycle state, and the effect of a stop, suspend or resume command in each state.
 *
 * <p>The role's event loop sends the commands and takes this object's lock, so no method blocks.
 */
final class JobControl {
  sealed interface State {}

  /** The sandbox is being created and filled. */
  record Preparing() implements State {}

  /** Waiting for {@code DeferralTime}. {@code onDeferralEnded} continues the job. */
  record Deferred(Future<?> timer, Runnable onDeferralEnded) implements State {}

  /** No process runs, but one is about to be started. */
  record Starting() implements State {}

  record Running(JobProcess process) implements State {}

  /**
   * No process will run again. The sandbox stays until it is discarded, which may be much later.
   *
   * @param exit empty unless the executable ran to its end
   */
  record Ended(Optional<ProcessExit> exit, Optional<Interruption> interruption) implements State {}

  /** Why the job did not end by itself, and whether it was killed without a grace period. */
  record Interruption(HoldOrEvictReason cause, boolean isKill) {}

  private final Function<HoldOrEvictReason, Integer> softKillSignal;
  private final IntConsumer onSuspended;
  private final Executor suspendThreads;
  private State state = new Preparing();
  private Optional<Interruption> interruption = Optional.empty();
  private boolean isSuspended;

  /** Suspending and resuming block, so they run in order on other threads. */
  private CompletableFuture<?> lastSuspendOrResume = CompletableFuture.completedFuture(true);

  private volatile boolean isTransferCancelled;

  JobControl(
      Function<HoldOrEvictReason, Integer> softKillSignal,
      IntConsumer onSuspended,
      Executor suspendThreads) {
    this.softKillSignal = softKillSignal;
    this.onSuspended = onSuspended;
    this.suspendThreads = suspendThreads;
  }

  boolean isTransferCancelled() {
    return isTransferCancelled;
  }

  /**
   * Clears the transfer cancellation of an earlier kill, when the queue requests the files again.
   */
  void allowTransfer() {
    isTransferCancelled = false;
  }

  /** Runs {@code onDeferralEnded} once, at {@link #endDeferral} or when the job is interrupted. */
  synchronized void defer(Supplier<Future<?>> startTimer, Runnable onDeferralEnded) {
    state = new Deferred(startTimer.get(), onDeferralEnded);
    if (interruption.isPresent()) {
      endDeferral();
    }
  }

  synchronized void endDeferral() {
    if (state instanceof Deferred(Future<?> timer, Runnable onDeferralEnded)) {
      timer.cancel(false);
      state = new Starting();
      onDeferralEnded.run();
    }
  }

  /** Must precede the start of each process. Fails if the job has been interrupted. */
  synchronized void beginStart() throws JobSetupException {
    if (interruption.isPresent()) {
      throw new JobSetupException(interruption.get().cause());
    }
    state = new Starting();
  }

  /** Applies the commands that arrived while the process was being started. */
  synchronized void enterRunning(JobProcess process) {
    state = new Running(process);
    if (interruption.isPresent()) {
      signalProcess(process, interruption.get());
    } else if (isSuspended) {
      suspend();
    }
  }

  /** The process has exited, and the job continues. Returns the interruption, if there was one. */
  synchronized Optional<Interruption> leaveRunning() {
    state = new Starting();
    return interruption;
  }

  /** Ends the job. {@code failure} is its cause unless it has one already. */
  synchronized void enterEnded(Optional<ProcessExit> exit, Optional<HoldOrEvictReason> failure) {
    interruption = interruption.or(() -> failure.map(cause -> new Interruption(cause, false)));
    state = new Ended(exit, interruption);
  }

  synchronized State getState() {
    return state;
  }

  synchronized void interrupt(HoldOrEvictReason cause, boolean isKill) {
    switch (state) {
      case Ended _ -> isTransferCancelled |= isKill;
      case Running(JobProcess process) -> signalProcess(process, recordInterruption(cause, isKill));
      case Starting _ -> recordInterruption(cause, isKill);
      case Preparing _, Deferred _ -> {
        isTransferCancelled = true;
        recordInterruption(cause, isKill);
        endDeferral();
      }
    }
  }

  private Interruption recordInterruption(HoldOrEvictReason cause, boolean isKill) {
    Interruption merged =
        interruption
            .map(first -> new Interruption(first.cause(), first.isKill() || isKill))
            .orElseGet(() -> new Interruption(cause, isKill));
    interruption = Optional.of(merged);
    return merged;
  }

  private void signalProcess(JobProcess process, Interruption request) {
    if (request.isKill()) {
      process.family().kill();
    } else {
      process.family().sendSignal(softKillSignal.apply(request.cause()));
    }
  }

  synchronized void suspend() {
    isSuspended = true;
    if (state instanceof Running(JobProcess process)) {
      runInOrder(() -> {
        int processCount = process.family().suspend();
        process.container().ifPresent(container -> container.setPaused(true));
        onSuspended.accept(processCount);
      });
    }
  }

  synchronized void resume() {
    isSuspended = false;
    if (state instanceof Running(JobProcess process)) {
      runInOrder(() -> {
        process.container().ifPresent(container -> container.setPaused(false));
        process.family().resume();
      });
    }
  }

  private void runInOrder(Runnable task) {
    lastSuspendOrResume =
        lastSuspendOrResume.whenCompleteAsync((_, _) -> task.run(), suspendThreads);
  }
}
