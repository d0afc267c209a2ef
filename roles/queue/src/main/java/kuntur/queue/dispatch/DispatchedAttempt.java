package kuntur.queue.dispatch;

import java.util.ArrayList;
import java.util.List;
import kuntur.classad.attributes.JobAttributes;
import kuntur.pool.HoldOrEvictReason;
import kuntur.pool.messaging.AttemptResult;
import kuntur.pool.messaging.EventLoop;
import kuntur.queue.files.AttemptFileAccess;
import kuntur.queue.files.StagedOutputs;
import kuntur.queue.jobs.QueuedJob;
import kuntur.queue.jobs.Retention;
import org.jspecify.annotations.Nullable;

/**
 * An attempt whose result is not recorded yet. It has one node, unless the job is a parallel one.
 */
final class DispatchedAttempt {
  /**
   * The part of an attempt that runs in one slot. A machine treats each node as a separate attempt.
   */
  final class Node {
    final String id;
    final int index;
    final String machine;
    final AttemptFileAccess files;

    /** Empty for a local job, and for a recovered one until its machine reports it. */
    String claimId = "";

    EventLoop.@Nullable Timer leaseTimer;
    @Nullable AttemptResult result;

    private Node(String id, int index, String machine, AttemptFileAccess files) {
      this.id = id;
      this.index = index;
      this.machine = machine;
      this.files = files;
    }

    DispatchedAttempt getAttempt() {
      return DispatchedAttempt.this;
    }

    /** Sets the node's result, ends its file access and adds its outputs to the attempt's. */
    void close(AttemptResult finalResult) {
      result = finalResult;
      cancelLease();
      outputs =
          outputs
              .mergeWith(files.close(finalResult.hasFiles()))
              .mergeWith(StagedOutputs.ofFailure(finalResult.transferFailure()));
    }

    void cancelLease() {
      if (leaseTimer != null) {
        leaseTimer.cancel();
        leaseTimer = null;
      }
    }
  }

  final QueuedJob job;
  final List<Node> nodes = new ArrayList<>(1);

  /** Whether this attempt has run already, and is open only to deliver its outputs. */
  final boolean isDeliveryRetry;

  /** The outputs that the ended nodes have staged. */
  StagedOutputs outputs = StagedOutputs.EMPTY;

  /** Set once every node has ended. */
  @Nullable PendingResult pendingResult;

  /** Why the nodes were asked to stop, or null if they were not. */
  @Nullable HoldOrEvictReason stopReason;

  boolean stopsGracefully = true;

  /** The node whose result is the job's: the first to be interrupted, or else node 0. */
  @Nullable Node decidingNode;

  /** The version of the job's ad that was last sent to the nodes. */
  int forwardedVersion;

  DispatchedAttempt(QueuedJob job) {
    this.job = job;
    forwardedVersion = job.getVersion();
    isDeliveryRetry = Retention.isRetrying(job.getAd());
  }

  Node addNode(String id, String machine, AttemptFileAccess files) {
    nodes.add(new Node(id, nodes.size(), machine, files));
    return nodes.getLast();
  }

  List<Node> listUnfinishedNodes() {
    return nodes.stream().filter(node -> node.result == null).toList();
  }

  boolean isEvictionLogged() {
    return job.getAd().has(JobAttributes.KUNTUR_EVICTION_IS_LOGGED);
  }
}
