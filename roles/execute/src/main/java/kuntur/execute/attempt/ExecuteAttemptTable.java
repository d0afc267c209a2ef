package kuntur.execute.attempt;

import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import kuntur.classad.ClassAd;
import kuntur.pool.HoldOrEvictReason;
import kuntur.pool.messaging.AttemptResult;
import kuntur.pool.messaging.EventLoop;
import kuntur.pool.messaging.ExecuteMessage;
import kuntur.pool.messaging.MessageBus;
import kuntur.pool.messaging.QueueMessage;

/** All attempts on a machine: running, or waiting for the queue to acknowledge their results. */
public final class ExecuteAttemptTable {
  private final EventLoop loop;
  private final MessageBus messageBus;
  private final JobRunner runner;
  private final String machine;
  private final Map<String, ExecuteAttempt> attemptsById = new LinkedHashMap<>();
  private final List<CompletableFuture<Void>> allEndedFutures = new ArrayList<>();
  private long lastRemovalMillis;

  public ExecuteAttemptTable(
      EventLoop loop, MessageBus messageBus, JobRunner runner, String machine) {
    this.loop = loop;
    this.messageBus = messageBus;
    this.runner = runner;
    this.machine = machine;
    lastRemovalMillis = loop.millis();
  }

  public ExecuteAttempt startAttempt(
      ExecuteMessage.Activate command, ClassAd slot, ExecuteAttempt.Host host) {
    JobRunner.Assignment assignment =
        new JobRunner.Assignment(command.queue(), command.attempt(), command.job(), slot);
    ExecuteAttempt executeAttempt =
        new ExecuteAttempt(
            this,
            loop,
            listener -> runner.startJob(assignment, listener),
            command.claim(),
            assignment,
            host);
    attemptsById.put(command.attempt(), executeAttempt);
    return executeAttempt;
  }

  /** Takes over the finished jobs that an earlier execute role has left. */
  public void recoverAttempts() {
    for (JobRunner.FinishedJob job : runner.findFinishedJobs()) {
      attemptsById.put(job.assignment().attempt(), ExecuteAttempt.recover(this, loop, job));
    }
  }

  /** Responds to an activation with a result that reports the job as not started. */
  public void rejectActivation(ExecuteMessage.Activate command, String reason) {
    reportNotStarted(command.queue(), command.attempt(), reason);
  }

  private void reportNotStarted(String queue, String attempt, String reason) {
    AttemptResult result =
        AttemptResult.ofInterruption(
            new HoldOrEvictReason(HoldOrEvictReason.JOB_NOT_STARTED, reason));
    sendToQueue(queue, new QueueMessage.Ended(machine, attempt, result, Optional.empty()));
  }

  public void handleCommand(ExecuteMessage.AttemptCommand command) {
    ExecuteAttempt executeAttempt = attemptsById.get(command.attempt());
    if (executeAttempt != null) {
      executeAttempt.handleCommand(command);
    } else if (command instanceof ExecuteMessage.Redeliver(String queue, String attempt)) {
      reportNotStarted(queue, attempt, machine + " no longer has the job's sandbox");
    }
  }

  public void handleQueueConnected(String queue) {
    List<ExecuteAttempt> attempts = listAttemptsOfQueue(queue);
    sendToQueue(
        queue,
        new QueueMessage.AttemptResync(
            machine, attempts.stream().map(ExecuteAttempt::toReportedAttempt).toList()));
    attempts.forEach(ExecuteAttempt::handleQueueConnected);
  }

  public void handleQueueDisconnected(String queue) {
    listAttemptsOfQueue(queue).forEach(ExecuteAttempt::handleQueueDisconnected);
  }

  public List<ExecuteAttempt> listAttempts() {
    return List.copyOf(attemptsById.values());
  }

  /** Returns the time since which the table has been empty, if it is. */
  public Optional<Instant> getEmptySince() {
    return attemptsById.isEmpty()
        ? Optional.of(Instant.ofEpochMilli(lastRemovalMillis))
        : Optional.empty();
  }

  /** Completes when no job has a process left, and each result has been sent. */
  public CompletableFuture<Void> whenAllEnded() {
    CompletableFuture<Void> future = new CompletableFuture<>();
    allEndedFutures.add(future);
    completeIfAllEnded();
    return future;
  }

  /**
   * Discards the unacknowledged results, except those with outputs, which the next execute role
   * recovers.
   */
  public void closeEndedAttempts() {
    listAttempts().forEach(ExecuteAttempt::close);
  }

  void completeIfAllEnded() {
    if (!allEndedFutures.isEmpty()
        && attemptsById.values().stream()
            .allMatch(executeAttempt -> executeAttempt.getPhase() == ExecuteAttempt.Phase.ENDED)) {
      allEndedFutures.forEach(future -> future.complete(null));
      allEndedFutures.clear();
    }
  }

  String getMachineName() {
    return machine;
  }

  void sendToQueue(String queue, QueueMessage message) {
    messageBus.sendToQueue(queue, message);
  }

  void removeAttempt(String attempt) {
    attemptsById.remove(attempt);
    lastRemovalMillis = loop.millis();
  }

  private List<ExecuteAttempt> listAttemptsOfQueue(String queue) {
    return attemptsById.values().stream()
        .filter(executeAttempt -> executeAttempt.getQueueName().equals(queue))
        .toList();
  }
}
