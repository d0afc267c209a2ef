package kuntur.queue.dispatch;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.JobAttributes;
import kuntur.pool.GangAttributes;
import kuntur.pool.NameLists;
import kuntur.queue.files.AttemptFileAccess;
import kuntur.queue.files.AttemptFileAccessRegistry;
import kuntur.queue.jobs.QueuedJob;
import org.jspecify.annotations.Nullable;

/** The open attempts, by job and by node id. An attempt is open until its result is recorded. */
public final class AttemptRegistry {
  private final AttemptFileAccessRegistry accessRegistry;
  private final Map<String, DispatchedAttempt.Node> nodesById = new LinkedHashMap<>();
  private final Map<QueuedJob, DispatchedAttempt> attemptsByJob = new HashMap<>();

  public AttemptRegistry(AttemptFileAccessRegistry accessRegistry) {
    this.accessRegistry = accessRegistry;
  }

  public boolean hasAttempt(QueuedJob job) {
    return attemptsByJob.containsKey(job);
  }

  /** Whether the link to a machine of the job's attempt is down, so the attempt may have ended. */
  public boolean isDisconnected(QueuedJob job) {
    DispatchedAttempt attempt = attemptsByJob.get(job);
    return attempt != null && attempt.nodes.stream().anyMatch(node -> node.leaseTimer != null);
  }

  /** Returns the job whose open attempt has a node with this id. */
  public Optional<QueuedJob> findJob(String nodeId) {
    return Optional.ofNullable(nodesById.get(nodeId)).map(node -> node.getAttempt().job);
  }

  /** Whether the job occupies a slot, unlike one whose outputs are only being delivered. */
  boolean isRunning(QueuedJob job) {
    DispatchedAttempt attempt = attemptsByJob.get(job);
    return attempt != null && attempt.pendingResult == null && !attempt.isDeliveryRetry;
  }

  @Nullable DispatchedAttempt findAttempt(QueuedJob job) {
    return attemptsByJob.get(job);
  }

  /** Returns null also if the node belongs to a machine other than {@code machine}. */
  DispatchedAttempt.@Nullable Node findNode(String nodeId, String machine) {
    DispatchedAttempt.Node node = nodesById.get(nodeId);
    return node != null && node.machine.equals(machine) ? node : null;
  }

  List<DispatchedAttempt.Node> listUnfinishedNodes(String machine) {
    return nodesById.values().stream()
        .filter(node -> node.result == null && node.machine.equals(machine))
        .toList();
  }

  /** Opens the attempt that the job's ad names. Its nodes have consecutive ids. */
  DispatchedAttempt openAttempt(QueuedJob job) {
    DispatchedAttempt attempt = new DispatchedAttempt(job);
    attemptsByJob.put(job, attempt);
    AttemptId firstId = AttemptId.parse(job.getAd().getString(JobAttributes.KUNTUR_ATTEMPT, ""));
    ClassAd expanded = MatchAttributeExpander.applyExpansions(job.getAd());
    for (String machine : NameLists.getFileNames(job.getAd(), JobAttributes.KUNTUR_MACHINE)) {
      int index = attempt.nodes.size();
      String id = firstId.forNode(index).toString();
      AttemptFileAccess files =
          accessRegistry.openAccess(id, machine, job, GangAttributes.createNodeAd(expanded, index));
      nodesById.put(id, attempt.addNode(id, machine, files));
    }
    return attempt;
  }

  /** Returns false if the attempt has been removed already. */
  boolean removeAttempt(DispatchedAttempt attempt) {
    if (!attemptsByJob.remove(attempt.job, attempt)) {
      return false;
    }
    attempt.nodes.forEach(node -> nodesById.remove(node.id));
    return true;
  }
}
