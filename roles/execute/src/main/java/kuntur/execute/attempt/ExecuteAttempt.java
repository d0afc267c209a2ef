package kuntur.execute.attempt;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.util.Optional;
import java.util.function.Function;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.JobAttributes;
import kuntur.pool.HoldOrEvictReason;
import kuntur.pool.JobId;
import kuntur.pool.messaging.AttemptResult;
import kuntur.pool.messaging.CoalescingTimer;
import kuntur.pool.messaging.EventLoop;
import kuntur.pool.messaging.ExecuteMessage;
import kuntur.pool.messaging.JobLease;
import kuntur.pool.messaging.QueueMessage;
import org.jspecify.annotations.Nullable;

/**
 * One attempt, from its activation until its queue has acknowledged the result. Confined to the
 * event loop.
 */
public final class ExecuteAttempt {
  public enum Phase {
    RUNNING,
    SUSPENDED,
    VACATING,
    KILLING,
    ENDED
  }

  /** The slot, if any, in which an attempt runs. */
  public interface Host {
    /** Called when the attempt's ad or phase has changed. */
    void onAttemptChanged(ExecuteAttempt attempt);

    /** Returns the seconds between the soft kill signal and SIGKILL. */
    long getVacateSeconds(ExecuteAttempt attempt);

    /**
     * Called when the attempt has ended. Returns the slot's ad if its claim may run another job.
     */
    Optional<ClassAd> onAttemptEnded(ExecuteAttempt attempt, AttemptResult result);
  }

  private final ExecuteAttemptTable attemptTable;
  private final EventLoop loop;
  private final String claimId;
  private final JobRunner.Assignment assignment;
  private final Host host;
  private final long startTime;
  private final CoalescingTimer killTimer;
  private final CoalescingTimer leaseTimer;
  private final JobRunner.JobHandle handle;
  private ClassAd job;
  private Phase phase = Phase.RUNNING;
  private @Nullable HoldOrEvictReason cause;
  private @Nullable ClassAd startDetails;
  private @Nullable AttemptResult result;
  private int suspendedProcessCount;
  private long suspendedAt;
  private long suspendedSeconds;
  private boolean isSuspendedByOwner;

  /** The host of an attempt that ended under an earlier process, and so has no slot. */
  private static final class NoSlot implements Host {
    @Override
    public void onAttemptChanged(ExecuteAttempt attempt) {}

    @Override
    public long getVacateSeconds(ExecuteAttempt attempt) {
      return 0;
    }

    @Override
    public Optional<ClassAd> onAttemptEnded(ExecuteAttempt attempt, AttemptResult result) {
      return Optional.empty();
    }
  }

  ExecuteAttempt(
      ExecuteAttemptTable attemptTable,
      EventLoop loop,
      Function<JobRunner.JobListener, JobRunner.JobHandle> handleFactory,
      String claimId,
      JobRunner.Assignment assignment,
      Host host) {
    this.attemptTable = attemptTable;
    this.loop = loop;
    this.claimId = claimId;
    this.assignment = assignment;
    this.host = host;
    job = assignment.job();
    startTime = loop.getEpochSeconds();
    killTimer = new CoalescingTimer(loop, () -> kill(requireNonNull(cause)));
    leaseTimer = new CoalescingTimer(loop, this::handleLeaseExpired);
    handle = handleFactory.apply(new EventLoopForwarder());
  }

  static ExecuteAttempt recover(
      ExecuteAttemptTable attemptTable, EventLoop loop, JobRunner.FinishedJob job) {
    ExecuteAttempt attempt =
        new ExecuteAttempt(
            attemptTable, loop, job.handleFactory(), "", job.assignment(), new NoSlot());
    attempt.startDetails = job.startDetails();
    attempt.result = job.result();
    attempt.phase = Phase.ENDED;
    return attempt;
  }

  public ClassAd getJob() {
    return job;
  }

  public Phase getPhase() {
    return phase;
  }

  public long getStartTime() {
    return startTime;
  }

  public long getSuspendedSeconds() {
    return suspendedSeconds + (phase == Phase.SUSPENDED ? loop.getEpochSeconds() - suspendedAt : 0);
  }

  public long getRunSeconds() {
    return loop.getEpochSeconds() - startTime - getSuspendedSeconds();
  }

  /**
   * Returns whether the job's owner suspended it, in which case the machine's policy does not
   * continue it.
   */
  public boolean isSuspendedByOwner() {
    return isSuspendedByOwner;
  }

  public void suspend() {
    if (phase == Phase.RUNNING) {
      suspendedAt = loop.getEpochSeconds();
      handle.suspend();
      enterPhase(Phase.SUSPENDED);
    }
  }

  public void resume() {
    if (phase == Phase.SUSPENDED) {
      suspendedSeconds = getSuspendedSeconds();
      isSuspendedByOwner = false;
      handle.resume();
      sendToQueue(new QueueMessage.Resumed(attemptTable.getMachineName(), assignment.attempt()));
      enterPhase(Phase.RUNNING);
    }
  }

  /**
   * Sends the soft kill signal, and kills the job after its vacate time. A repeated call does not
   * extend that time.
   */
  public void vacate(HoldOrEvictReason reason) {
    resume();
    if (phase == Phase.RUNNING) {
      cause = reason;
      killTimer.scheduleWithin(
          Duration.ofSeconds(Math.min(host.getVacateSeconds(this), Integer.MAX_VALUE)));
      handle.softKill(reason);
      enterPhase(Phase.VACATING);
    }
  }

  public void kill(HoldOrEvictReason reason) {
    if (phase != Phase.KILLING && phase != Phase.ENDED) {
      cause = requireNonNullElse(cause, reason);
      killTimer.cancel();
      handle.kill(cause);
      enterPhase(Phase.KILLING);
    }
  }

  /** Kills a vacating job before its vacate time has expired. */
  public void killVacatingJob() {
    kill(requireNonNull(cause));
  }

  void handleCommand(ExecuteMessage.AttemptCommand command) {
    switch (command) {
      case ExecuteMessage.JobChanged changed -> updateJobAd(changed.job());
      case ExecuteMessage.Stop stop when stop.graceful() -> vacate(stop.cause());
      case ExecuteMessage.Stop stop -> kill(stop.cause());
      case ExecuteMessage.Pause pause when pause.paused() -> {
        isSuspendedByOwner = true;
        suspend();
      }
      case ExecuteMessage.Pause _ -> resume();
      case ExecuteMessage.Peek peek -> handle.peek(peek.requestId(), peek.request());
      case ExecuteMessage.Redeliver _ -> handle.redeliverOutputs();
      case ExecuteMessage.Retain _ -> handle.retainSandbox();
      case ExecuteMessage.ResultAcknowledged _ -> discard();
    }
  }

  /** Deletes the sandbox of an attempt that has ended, unless it has outputs to deliver. */
  void close() {
    if (result != null && result.hasFiles()) {
      handle.retainSandbox();
    } else {
      discard();
    }
  }

  String getQueueName() {
    return assignment.queue();
  }

  QueueMessage.ReportedAttempt toReportedAttempt() {
    return new QueueMessage.ReportedAttempt(
        phase == Phase.ENDED ? "" : claimId,
        assignment.attempt(),
        JobId.of(job),
        job.getString(JobAttributes.GLOBAL_JOB_ID, ""),
        assignment.slot());
  }

  /** Resends the updates that the disconnection may have lost. */
  void handleQueueConnected() {
    leaseTimer.cancel();
    String attemptId = assignment.attempt();
    if (startDetails != null) {
      sendToQueue(new QueueMessage.Started(attemptTable.getMachineName(), attemptId, startDetails));
    }
    if (result != null) {
      sendToQueue(
          new QueueMessage.Ended(
              attemptTable.getMachineName(), attemptId, result, Optional.empty()));
    } else if (phase == Phase.SUSPENDED) {
      sendToQueue(
          new QueueMessage.Suspended(
              attemptTable.getMachineName(), attemptId, suspendedProcessCount));
    } else {
      sendToQueue(new QueueMessage.Resumed(attemptTable.getMachineName(), attemptId));
    }
  }

  void handleQueueDisconnected() {
    leaseTimer.scheduleWithin(JobLease.getDuration(job));
  }

  /** Kills the job, because the queue is about to run it on another machine. */
  private void handleLeaseExpired() {
    kill(
        new HoldOrEvictReason(
            HoldOrEvictReason.RECONNECT_FAILED,
            "The machine lost its connection to the queue for longer than the job's lease"));
  }

  private void discard() {
    if (phase == Phase.ENDED) {
      leaseTimer.cancel();
      handle.discardSandbox();
      attemptTable.removeAttempt(assignment.attempt());
    }
  }

  private void updateJobAd(ClassAd updatedJob) {
    job = updatedJob;
    handle.updateJobAd(updatedJob);
    if (phase != Phase.ENDED) {
      host.onAttemptChanged(this);
    }
  }

  private void enterPhase(Phase nextPhase) {
    phase = nextPhase;
    host.onAttemptChanged(this);
  }

  private void sendToQueue(QueueMessage message) {
    attemptTable.sendToQueue(assignment.queue(), message);
  }

  private void handleEnded(AttemptResult attemptResult) {
    boolean isFirst = result == null;
    // A result that is repeated later must not report the failure of this one transfer.
    result = attemptResult.withTransferFailure(Optional.empty());
    phase = Phase.ENDED;
    killTimer.cancel();
    Optional<ClassAd> reusableSlot =
        isFirst ? host.onAttemptEnded(this, attemptResult) : Optional.empty();
    sendToQueue(
        new QueueMessage.Ended(
            attemptTable.getMachineName(), assignment.attempt(), attemptResult, reusableSlot));
    attemptTable.completeIfAllEnded();
  }

  private final class EventLoopForwarder implements JobRunner.JobListener {
    @Override
    public void onStarted(ClassAd details) {
      loop.execute(() -> {
        startDetails = details;
        sendToQueue(
            new QueueMessage.Started(attemptTable.getMachineName(), assignment.attempt(), details));
      });
    }

    @Override
    public void onSuspended(int processCount) {
      loop.execute(() -> {
        suspendedProcessCount = processCount;
        if (phase == Phase.SUSPENDED) {
          sendToQueue(
              new QueueMessage.Suspended(
                  attemptTable.getMachineName(), assignment.attempt(), processCount));
        }
      });
    }

    @Override
    public void onProgress(ClassAd values) {
      loop.execute(() -> {
        sendToQueue(
            new QueueMessage.AttemptProgress(
                attemptTable.getMachineName(), assignment.attempt(), values));
        // Applied locally, so that the machine's policy does not depend on the queue being
        // connected.
        updateJobAd(job.toBuilder().setAll(values).build());
      });
    }

    @Override
    public void onEnded(AttemptResult attemptResult) {
      loop.execute(() -> handleEnded(attemptResult));
    }
  }
}
