package kuntur.execute;

import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.JobAttributes;
import kuntur.execute.attempt.ExecuteAttempt;
import kuntur.execute.attempt.ExecuteAttemptTable;
import kuntur.execute.attempt.JobRunner;
import kuntur.pool.HoldOrEvictReason;
import kuntur.pool.VacateMode;
import kuntur.pool.messaging.AttemptResult;
import kuntur.pool.messaging.EventLoop;
import kuntur.pool.messaging.ExecuteMessage;
import kuntur.pool.messaging.MessageBus;

/** Runs a queue's local and scheduler jobs. It has no slots and no policy. */
public final class LocalUniverseExecutor {
  private static final long DEFAULT_VACATE_SECONDS = 600;

  private final ExecuteAttemptTable attempts;
  private boolean isClosed;

  public LocalUniverseExecutor(
      EventLoop loop, MessageBus messageBus, JobRunner runner, String queue) {
    attempts =
        new ExecuteAttemptTable(loop, messageBus, runner, MessageBus.getLocalMachineName(queue));
  }

  public void handleMessage(ExecuteMessage message) {
    switch (message) {
      case ExecuteMessage.Activate command when isClosed ->
          attempts.rejectActivation(command, "The queue is shutting down");
      case ExecuteMessage.Activate command ->
          attempts.startAttempt(command, ClassAd.EMPTY, new NoSlot());
      case ExecuteMessage.AttemptCommand command -> attempts.handleCommand(command);
      case ExecuteMessage.QueueUp(String queue) -> attempts.handleQueueConnected(queue);
      case ExecuteMessage.QueueLost(String queue) -> attempts.handleQueueDisconnected(queue);
      case ExecuteMessage.ManagerUp _,
          ExecuteMessage.Reliability _,
          ExecuteMessage.Claim _,
          ExecuteMessage.Release _ -> {}
    }
  }

  /** Evicts the jobs, and completes when they have ended. */
  public CompletableFuture<Void> shutDown(VacateMode vacateMode) {
    isClosed = true;
    HoldOrEvictReason cause =
        new HoldOrEvictReason(HoldOrEvictReason.MACHINE_SHUTDOWN, "The queue was shut down");
    for (ExecuteAttempt attempt : attempts.listAttempts()) {
      switch (vacateMode) {
        case PEACEFUL -> {}
        case GRACEFUL, QUICK -> attempt.vacate(cause);
        case FAST -> attempt.kill(cause);
      }
    }
    return attempts.whenAllEnded();
  }

  private static final class NoSlot implements ExecuteAttempt.Host {
    @Override
    public void onAttemptChanged(ExecuteAttempt attempt) {}

    @Override
    public long getVacateSeconds(ExecuteAttempt attempt) {
      return attempt.getJob().getLong(JobAttributes.JOB_MAX_VACATE_TIME, DEFAULT_VACATE_SECONDS);
    }

    @Override
    public Optional<ClassAd> onAttemptEnded(ExecuteAttempt attempt, AttemptResult result) {
      return Optional.empty();
    }
  }
}
