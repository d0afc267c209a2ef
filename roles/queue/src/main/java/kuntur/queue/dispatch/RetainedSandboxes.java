package kuntur.queue.dispatch;

import static java.util.Objects.requireNonNullElse;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.JobAttributes;
import kuntur.pool.NameLists;
import kuntur.pool.messaging.ExecuteMessage;
import kuntur.pool.messaging.MessageBus;
import kuntur.queue.jobs.QueuedJob;
import kuntur.queue.jobs.Retention;

/** Notifies machines which sandboxes of ended attempts to retain, and which to delete. */
final class RetainedSandboxes {
  private record Node(String attempt, String machine) {}

  private final MessageBus messageBus;
  private final Map<QueuedJob, List<Node>> nodesByJob = new HashMap<>();
  private final Set<String> retainedAttempts = new HashSet<>();

  /** Ended attempts whose result the machine must keep until it is committed. */
  private final Set<String> uncommittedAttempts = new HashSet<>();

  RetainedSandboxes(MessageBus messageBus) {
    this.messageBus = messageBus;
  }

  /** Tracks the retained sandboxes that are named in the ad of a job without an open attempt. */
  void recoverSandboxes(QueuedJob job) {
    List<String> machines = Retention.getMachines(job.getAd());
    if (!machines.isEmpty()) {
      trackSandboxes(job, listNodes(job.getAd(), machines));
    }
  }

  /**
   * Retains the sandboxes of {@code job}'s attempt, or prepares their release. Call it before
   * recording {@code endedAd}. Returns the task to run after that update is committed.
   */
  Runnable handleAttemptEnded(QueuedJob job, ClassAd endedAd) {
    List<Node> nodes =
        listNodes(job.getAd(), NameLists.getFileNames(job.getAd(), JobAttributes.KUNTUR_MACHINE));
    if (!Retention.isRetained(endedAd)) {
      return prepareRelease(nodes);
    }
    trackSandboxes(job, nodes);
    nodes.forEach(node ->
        messageBus.sendToMachine(node.machine(), new ExecuteMessage.Retain(node.attempt())));
    return () -> {};
  }

  /** If the job no longer needs its sandboxes, returns the task to run once that is committed. */
  Optional<Runnable> handleJobChanged(QueuedJob job) {
    List<Node> nodes = nodesByJob.get(job);
    if (nodes == null || (!job.hasLeftQueue() && Retention.isRetained(job.getAd()))) {
      return Optional.empty();
    }
    untrackSandboxes(job);
    return Optional.of(prepareRelease(nodes));
  }

  /** Stops tracking the job's sandboxes, because its attempt is reopened and owns them again. */
  void untrackSandboxes(QueuedJob job) {
    for (Node node : requireNonNullElse(nodesByJob.remove(job), List.<Node>of())) {
      retainedAttempts.remove(node.attempt());
    }
  }

  /** Responds to a machine that has repeated the result of an attempt that is not open. */
  void handleRepeatedResult(String machine, String attempt) {
    if (retainedAttempts.contains(attempt)) {
      messageBus.sendToMachine(machine, new ExecuteMessage.Retain(attempt));
    } else if (!uncommittedAttempts.contains(attempt)) {
      messageBus.sendToMachine(machine, new ExecuteMessage.ResultAcknowledged(attempt));
    }
  }

  private void trackSandboxes(QueuedJob job, List<Node> nodes) {
    nodesByJob.put(job, nodes);
    nodes.forEach(node -> retainedAttempts.add(node.attempt()));
  }

  private Runnable prepareRelease(List<Node> nodes) {
    nodes.forEach(node -> uncommittedAttempts.add(node.attempt()));
    return () ->
        nodes.forEach(node -> {
          uncommittedAttempts.remove(node.attempt());
          messageBus.sendToMachine(
              node.machine(), new ExecuteMessage.ResultAcknowledged(node.attempt()));
        });
  }

  private static List<Node> listNodes(ClassAd job, List<String> machines) {
    AttemptId first = AttemptId.parse(job.getString(JobAttributes.KUNTUR_ATTEMPT, ""));
    return IntStream.range(0, machines.size())
        .mapToObj(index -> new Node(first.forNode(index).toString(), machines.get(index)))
        .toList();
  }
}
