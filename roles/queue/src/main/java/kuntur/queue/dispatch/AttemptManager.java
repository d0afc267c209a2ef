package kuntur.queue.dispatch;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.Optional;
import java.util.function.Supplier;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.JobAttributes;
import kuntur.pool.GangAttributes;
import kuntur.pool.HoldOrEvictReason;
import kuntur.pool.NameLists;
import kuntur.pool.Universe;
import kuntur.pool.messaging.AttemptResult;
import kuntur.pool.messaging.EventLoop;
import kuntur.pool.messaging.ManagerMessage;
import kuntur.pool.messaging.MessageBus;
import kuntur.pool.messaging.QueueMessage;
import kuntur.queue.jobs.JobCommitPipeline;
import kuntur.queue.jobs.JobStateTransitions;
import kuntur.queue.jobs.JobUpdate;
import kuntur.queue.jobs.PendingEvents;
import kuntur.queue.jobs.QueueEvent;
import kuntur.queue.jobs.QueuedJob;
import kuntur.queue.settings.QueueSettings;

/** Applies machines' updates to open attempts, and ends each node exactly once. */
public final class AttemptManager {
  private static final HoldOrEvictReason NODE_0_HAS_ENDED =
      new HoldOrEvictReason(
          HoldOrEvictReason.JOB_REMOVED, HoldOrEvictReason.REMOVED_BY_POLICY, "Node 0 has ended");

  private final EventLoop loop;
  private final MessageBus messageBus;
  private final JobCommitPipeline commits;
  private final PendingEvents events;
  private final AttemptRegistry attempts;
  private final AttemptCommandSender commands;
  private final ResultDelivery delivery;
  private final StreamWriters streamWriters;
  private final Supplier<QueueSettings> settings;

  public AttemptManager(
      EventLoop loop,
      MessageBus messageBus,
      JobCommitPipeline commits,
      PendingEvents events,
      AttemptRegistry attempts,
      AttemptCommandSender commands,
      ResultDelivery delivery,
      StreamWriters streamWriters,
      Supplier<QueueSettings> settings) {
    this.loop = loop;
    this.messageBus = messageBus;
    this.commits = commits;
    this.events = events;
    this.attempts = attempts;
    this.commands = commands;
    this.delivery = delivery;
    this.streamWriters = streamWriters;
    this.settings = settings;
  }

  public void handleUpdate(QueueMessage.AttemptUpdate message) {
    DispatchedAttempt.Node node = attempts.findNode(message.attempt(), message.machine());
    if (node == null) {
      if (message instanceof QueueMessage.Ended ended) {
        delivery.handleRepeatedResult(ended);
      }
    } else if (node.result != null) {
      return;
    } else if (message instanceof QueueMessage.Ended ended) {
      AttemptResult result = ended.result();
      if (result.hasFiles()
          && result.transferFailure().isEmpty()
          && !node.files.hasStagedOutputs()) {
        commands.requestOutputs(node);
      } else {
        endNode(node, result, ended.reusableSlot());
      }
    } else if (node.index == 0
        && !node.getAttempt().isEvictionLogged()
        && !node.getAttempt().isDeliveryRetry) {
      QueuedJob job = node.getAttempt().job;
      AttemptUpdateHandler.toJobUpdate(job.getAd(), message, loop.instant())
          .ifPresent(update -> commits.recordUpdate(job, update));
    }
  }

  /** Prepends to an update of a held or removed job the log events that its attempt deferred. */
  public JobUpdate prependDeferredEvents(QueuedJob job, JobUpdate update) {
    DispatchedAttempt attempt = attempts.findAttempt(job);
    if (attempt == null || attempt.isEvictionLogged() || job.getStatus().isActive()) {
      return update;
    }
    JobUpdate markedUpdate =
        update.withAd(update.ad().with(JobAttributes.KUNTUR_EVICTION_IS_LOGGED, true));
    return AttemptResultMapper.prependDeferredEvents(markedUpdate, job.getAd(), loop.instant());
  }

  /** Ends the job's attempt at once, without waiting for its machines or its outputs. */
  public void abandonAttempt(QueuedJob job, HoldOrEvictReason cause) {
    DispatchedAttempt attempt = attempts.findAttempt(job);
    if (attempt != null) {
      commands.stopAttempt(job, false, cause);
      attempt.listUnfinishedNodes().forEach(node -> interruptNode(node, cause));
      delivery.finishDelivery(attempt, requireNonNull(attempt.pendingResult));
    }
  }

  /** Ends a node for which no result will arrive. */
  void interruptNode(DispatchedAttempt.Node node, HoldOrEvictReason cause) {
    endNode(node, AttemptResult.ofInterruption(cause), Optional.empty());
  }

  private void endNode(
      DispatchedAttempt.Node node, AttemptResult result, Optional<ClassAd> reusableSlot) {
    DispatchedAttempt attempt = node.getAttempt();
    node.close(result);
    if (attempt.isDeliveryRetry
        ? AttemptResultMapper.isSandboxLost(result)
        : determinesJobResult(node, result)) {
      attempt.decidingNode = node;
    }
    if (attempt.listUnfinishedNodes().isEmpty()) {
      endAttempt(attempt, requireNonNullElse(attempt.decidingNode, attempt.nodes.getFirst()));
    } else if (node.equals(attempt.decidingNode)) {
      commands.stopAttempt(attempt.job, true, result.interruption().orElse(NODE_0_HAS_ENDED));
    }
    events.add(new QueueEvent.NodeEnded(attempt.job, node.claimId, reusableSlot));
  }

  private static boolean determinesJobResult(DispatchedAttempt.Node node, AttemptResult result) {
    return node.getAttempt().decidingNode == null
        && (result.interruption().isPresent()
            || (node.index == 0
                && !GangAttributes.waitsForAllNodes(node.getAttempt().job.getAd())));
  }

  private void endAttempt(DispatchedAttempt attempt, DispatchedAttempt.Node decidingNode) {
    QueuedJob job = attempt.job;
    AttemptResult result = requireNonNull(decidingNode.result);
    streamWriters.unregisterJob(job);
    if (job.getStatus().isActive() && !attempt.isDeliveryRetry) {
      reportOutcome(job.getAd(), decidingNode.machine, result);
    }
    delivery.startDelivery(
        attempt,
        new PendingResult(decidingNode.machine, result, loop.getEpochSeconds(), attempt.outputs));
  }

  private void reportOutcome(ClassAd job, String machine, AttemptResult result) {
    if (!Universe.of(job).isLocal()) {
      String submitter = NameLists.getSubmitterName(job, settings.get().uidDomain());
      String globalJobId = job.getString(JobAttributes.GLOBAL_JOB_ID, "");
      long seconds = JobStateTransitions.getAttemptSeconds(job, loop.getEpochSeconds());
      AttemptResultMapper.classifyOutcome(result, job)
          .ifPresent(outcome ->
              messageBus.sendToManager(
                  new ManagerMessage.AttemptReport(
                      machine, submitter, globalJobId, outcome, seconds)));
    }
  }
}
