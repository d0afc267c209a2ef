package kuntur.queue.dispatch;

import static java.util.Objects.requireNonNull;

import kuntur.classad.ClassAd;
import kuntur.pool.GangAttributes;
import kuntur.pool.HoldOrEvictReason;
import kuntur.pool.messaging.ExecuteMessage;
import kuntur.pool.messaging.MessageBus;
import kuntur.queue.jobs.QueuedJob;

/**
 * Sends commands for open attempts to their machines. A machine acts on its copy of the job's ad,
 * so an update that it has not received yet always precedes the command.
 */
public final class AttemptCommandSender {
  private final MessageBus messageBus;
  private final AttemptRegistry attempts;
  private final String queueName;

  public AttemptCommandSender(MessageBus messageBus, AttemptRegistry attempts, String queueName) {
    this.messageBus = messageBus;
    this.attempts = attempts;
    this.queueName = queueName;
  }

  /** Sends the job's ad to the machines of its attempt, unless they have that version. */
  public void forwardAd(QueuedJob job) {
    DispatchedAttempt attempt = attempts.findAttempt(job);
    if (attempt != null) {
      forwardAd(attempt);
    }
  }

  /** Stops the job's attempt, if it has one. A second request can only make the stop faster. */
  public void stopAttempt(QueuedJob job, boolean isGraceful, HoldOrEvictReason cause) {
    DispatchedAttempt attempt = attempts.findAttempt(job);
    if (attempt != null
        && (attempt.stopReason == null || (attempt.stopsGracefully && !isGraceful))) {
      attempt.stopReason = cause;
      attempt.stopsGracefully = isGraceful;
      attempt.listUnfinishedNodes().forEach(this::sendRequestedStop);
    }
  }

  /** Suspends or continues a job that has an attempt. */
  public void setSuspended(QueuedJob job, boolean isSuspended) {
    for (DispatchedAttempt.Node node : requireNonNull(attempts.findAttempt(job)).nodes) {
      sendCommand(node, new ExecuteMessage.Pause(node.id, isSuspended));
    }
  }

  void requestOutputs(DispatchedAttempt.Node node) {
    sendCommand(node, new ExecuteMessage.Redeliver(queueName, node.id));
  }

  /** Sends the ad and any stop request, which the node's machine may not have received. */
  void resendState(DispatchedAttempt.Node node) {
    sendAd(node);
    sendRequestedStop(node);
  }

  private void sendRequestedStop(DispatchedAttempt.Node node) {
    DispatchedAttempt attempt = node.getAttempt();
    if (attempt.stopReason != null) {
      sendCommand(
          node, new ExecuteMessage.Stop(node.id, attempt.stopsGracefully, attempt.stopReason));
    }
  }

  private void sendCommand(DispatchedAttempt.Node node, ExecuteMessage command) {
    forwardAd(node.getAttempt());
    messageBus.sendToMachine(node.machine, command);
  }

  private void forwardAd(DispatchedAttempt attempt) {
    if (attempt.pendingResult == null && attempt.forwardedVersion != attempt.job.getVersion()) {
      attempt.forwardedVersion = attempt.job.getVersion();
      ClassAd expanded = MatchAttributeExpander.applyExpansions(attempt.job.getAd());
      for (DispatchedAttempt.Node node : attempt.nodes) {
        node.files.setAd(GangAttributes.createNodeAd(expanded, node.index));
        sendAd(node);
      }
    }
  }

  private void sendAd(DispatchedAttempt.Node node) {
    messageBus.sendToMachine(
        node.machine, new ExecuteMessage.JobChanged(node.id, node.files.getAd()));
  }
}
