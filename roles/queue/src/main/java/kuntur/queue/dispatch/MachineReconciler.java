package kuntur.queue.dispatch;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import kuntur.pool.HoldOrEvictReason;
import kuntur.pool.messaging.EventLoop;
import kuntur.pool.messaging.ExecuteMessage;
import kuntur.pool.messaging.JobLease;
import kuntur.pool.messaging.MessageBus;
import kuntur.pool.messaging.QueueMessage;
import kuntur.queue.jobs.JobTable;
import kuntur.queue.jobs.PendingEvents;
import kuntur.queue.jobs.QueueEvent;
import kuntur.queue.jobs.QueuedJob;

/**
 * Keeps the open attempts consistent with what machines have. While a machine is disconnected its
 * nodes run on a lease, and when it connects, its list of attempts is compared with the queue's.
 */
public final class MachineReconciler {
  private final EventLoop loop;
  private final MessageBus messageBus;
  private final JobTable jobs;
  private final PendingEvents events;
  private final AttemptRegistry attempts;
  private final AttemptLauncher launcher;
  private final AttemptCommandSender commands;
  private final AttemptManager attemptManager;
  private final Set<String> connectedMachines = new HashSet<>();

  public MachineReconciler(
      EventLoop loop,
      MessageBus messageBus,
      JobTable jobs,
      PendingEvents events,
      AttemptRegistry attempts,
      AttemptLauncher launcher,
      AttemptCommandSender commands,
      AttemptManager attemptManager) {
    this.loop = loop;
    this.messageBus = messageBus;
    this.jobs = jobs;
    this.events = events;
    this.attempts = attempts;
    this.launcher = launcher;
    this.commands = commands;
    this.attemptManager = attemptManager;
  }

  public void handleMachineLost(String machine) {
    connectedMachines.remove(machine);
    attempts.listUnfinishedNodes(machine).forEach(this::startLease);
  }

  /** Ends the nodes that the machine lacks, resumes those that it has, and stops unknown ones. */
  public void reconcileAttempts(QueueMessage.AttemptResync report) {
    String machine = report.machine();
    connectedMachines.add(machine);
    Set<String> reportedIds =
        report.attempts().stream()
            .map(QueueMessage.ReportedAttempt::attempt)
            .collect(Collectors.toSet());
    for (DispatchedAttempt.Node node : attempts.listUnfinishedNodes(machine)) {
      if (!reportedIds.contains(node.id)) {
        String reason = machine + " no longer has the job; it may have restarted";
        attemptManager.interruptNode(
            node, new HoldOrEvictReason(HoldOrEvictReason.JOB_NOT_STARTED, reason));
      }
    }
    List<QueueMessage.ReportedAttempt> resumed = new ArrayList<>();
    for (QueueMessage.ReportedAttempt reported : report.attempts()) {
      QueuedJob job = jobs.findJob(reported.job());
      if (job != null) {
        launcher.adoptIfUnrecorded(job, reported, machine);
      }
      DispatchedAttempt.Node node = attempts.findNode(reported.attempt(), machine);
      if (node != null && node.result == null) {
        resumeNode(node, reported.claim());
        resumed.add(reported);
      } else {
        HoldOrEvictReason cause =
            new HoldOrEvictReason(
                HoldOrEvictReason.RECONNECT_FAILED, "The queue has abandoned this attempt");
        messageBus.sendToMachine(
            machine, new ExecuteMessage.Stop(reported.attempt(), false, cause));
      }
    }
    events.add(new QueueEvent.MachineReconciled(machine, resumed));
  }

  /** Requests the outputs of an attempt that has been reopened for a delivery retry. */
  void requestRetainedOutputs(DispatchedAttempt attempt) {
    for (DispatchedAttempt.Node node : attempt.nodes) {
      commands.resendState(node);
      commands.requestOutputs(node);
      if (!connectedMachines.contains(node.machine)) {
        startLease(node);
      }
    }
  }

  /** Ends the node unless its machine reports it before the job's lease expires. */
  void startLease(DispatchedAttempt.Node node) {
    if (node.leaseTimer == null) {
      Duration timeout = JobLease.getDurationWithMargin(node.getAttempt().job.getAd());
      HoldOrEvictReason cause =
          new HoldOrEvictReason(
              HoldOrEvictReason.RECONNECT_FAILED,
              "No message was received from "
                  + node.machine
                  + " for "
                  + timeout.toSeconds()
                  + " seconds");
      node.leaseTimer = loop.schedule(timeout, () -> attemptManager.interruptNode(node, cause));
    }
  }

  private void resumeNode(DispatchedAttempt.Node node, String claimId) {
    QueuedJob job = node.getAttempt().job;
    node.cancelLease();
    node.claimId = claimId;
    commands.resendState(node);
    if (!job.getStatus().isActive()) {
      commands.stopAttempt(job, true, AttemptResultMapper.getStopReason(job.getAd()));
    }
  }
}
