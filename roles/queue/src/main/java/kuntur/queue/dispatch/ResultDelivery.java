package kuntur.queue.dispatch;

import java.util.Optional;
import kuntur.pool.JobStatus;
import kuntur.pool.messaging.EventLoop;
import kuntur.pool.messaging.MessageBus;
import kuntur.pool.messaging.QueueMessage;
import kuntur.queue.files.OutputPublisher;
import kuntur.queue.jobs.JobCommitPipeline;
import kuntur.queue.jobs.JobUpdate;
import kuntur.queue.jobs.QueuedJob;
import kuntur.queue.jobs.Retention;
import kuntur.queue.policy.PeriodicPolicyEvaluator;

/**
 * Takes an attempt whose nodes have all ended to its final job update: commits the result,
 * publishes the outputs, records the outcome, and then releases or retains the sandboxes.
 */
public final class ResultDelivery {
  private final EventLoop loop;
  private final JobCommitPipeline commits;
  private final AttemptRegistry attempts;
  private final OutputPublisher publisher;
  private final RetainedSandboxes sandboxes;

  public ResultDelivery(
      EventLoop loop,
      MessageBus messageBus,
      JobCommitPipeline commits,
      AttemptRegistry attempts,
      OutputPublisher publisher) {
    this.loop = loop;
    this.commits = commits;
    this.attempts = attempts;
    this.publisher = publisher;
    sandboxes = new RetainedSandboxes(messageBus);
  }

  /**
   * Releases the job's retained sandboxes once an update that ends their retention is committed.
   */
  public void releaseUnneededSandboxes(QueuedJob job) {
    Optional<Runnable> release = sandboxes.handleJobChanged(job);
    if (release.isPresent()) {
      var _ = commits.flush().thenRun(release.get());
    }
  }

  /** The result is committed first, since a job must not run again once an output is published. */
  void startDelivery(DispatchedAttempt attempt, PendingResult pending) {
    attempt.pendingResult = pending;
    if (pending.outputs().files().isEmpty()) {
      finishDelivery(attempt, pending);
    } else {
      commits.recordUpdate(
          attempt.job,
          JobUpdate.of(pending.addTo(attempt.job.getAd())),
          () -> publishOutputs(attempt, pending, false));
    }
  }

  /** Continues a delivery whose result an earlier epoch has committed. */
  void resumeDelivery(QueuedJob job, PendingResult pending) {
    DispatchedAttempt attempt = attempts.openAttempt(job);
    attempt.nodes.forEach(node -> node.close(pending.result()));
    attempt.pendingResult = pending;
    publishOutputs(attempt, pending, true);
  }

  void recoverSandboxes(QueuedJob job) {
    sandboxes.recoverSandboxes(job);
  }

  /** Reopens the attempt whose sandboxes are retained, only to transfer its outputs. */
  DispatchedAttempt reopenAttempt(QueuedJob job) {
    sandboxes.untrackSandboxes(job);
    commits.recordUpdate(
        job, JobUpdate.of(Retention.startRetry(job.getAd(), loop.getEpochSeconds())));
    return attempts.openAttempt(job);
  }

  /** Responds to a machine that has sent the result of an attempt that is not open. */
  void handleRepeatedResult(QueueMessage.Ended message) {
    sandboxes.handleRepeatedResult(message.machine(), message.attempt());
  }

  /** Records the attempt's outcome. Only the first call for an attempt has an effect. */
  void finishDelivery(DispatchedAttempt attempt, PendingResult pending) {
    // A forced removal does not wait for the outputs.
    if (!attempts.removeAttempt(attempt)) {
      return;
    }
    JobUpdate update =
        AttemptResultMapper.toJobUpdate(attempt, pending, loop.instant(), loop.getEvaluator());
    boolean leavesQueue =
        JobStatus.of(update.ad()).isTerminal()
            && !new PeriodicPolicyEvaluator(
                    update.ad(), loop.getEpochSeconds(), loop.getEvaluator())
                .shouldLeaveJobInQueue();
    Runnable releaseSandboxes = sandboxes.handleAttemptEnded(attempt.job, update.ad());
    commits.recordUpdate(
        attempt.job,
        leavesQueue ? update.withQueueExit() : update,
        () -> {
          releaseSandboxes.run();
          if (pending.outputs().failure().isPresent()) {
            publisher.deleteUnpublished(attempt.job.getAd(), pending.outputs().files());
          }
        });
  }

  private void publishOutputs(
      DispatchedAttempt attempt, PendingResult pending, boolean mayBeRepeat) {
    publisher.publishOutputs(
        attempt.job.getAd(),
        pending.outputs().files(),
        mayBeRepeat,
        failure -> finishDelivery(attempt, pending.withPublishFailure(failure)));
  }
}
