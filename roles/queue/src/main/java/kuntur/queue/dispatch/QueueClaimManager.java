package kuntur.queue.dispatch;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;
import kuntur.classad.ClassAd;
import kuntur.pool.ConcurrencyLimits;
import kuntur.pool.GangAttributes;
import kuntur.pool.NameLists;
import kuntur.pool.messaging.EventLoop;
import kuntur.pool.messaging.ExecuteMessage;
import kuntur.pool.messaging.ManagerMessage;
import kuntur.pool.messaging.MessageBus;
import kuntur.pool.messaging.QueueMessage;
import kuntur.queue.autocluster.ResourceRequestTracker;
import kuntur.queue.jobs.PendingEvents;
import kuntur.queue.jobs.QueueEvent;
import kuntur.queue.jobs.QueuedJob;
import kuntur.queue.settings.QueueSettings;
import org.jspecify.annotations.Nullable;

/** Requests, reuses and releases the queue's claims. A claim runs only its submitter's jobs. */
public final class QueueClaimManager {
  private static final class Claim {
    final String id;
    final String submitter;
    final String machine;
    boolean isReusable;
    @Nullable PendingAllocation allocation;

    /** Null until the machine has granted the claim. */
    @Nullable ClassAd slot;

    Claim(String id, String submitter, String machine) {
      this.id = id;
      this.submitter = submitter;
      this.machine = machine;
    }
  }

  /** A job and the claims requested for it. The job starts when each node has a granted one. */
  private static final class PendingAllocation {
    final QueuedJob job;
    final boolean isWaitingForVictims;
    final List<Claim> claims = new ArrayList<>(1);
    final Map<String, Double> limits = new TreeMap<>();

    PendingAllocation(QueuedJob job, boolean isWaitingForVictims) {
      this.job = job;
      this.isWaitingForVictims = isWaitingForVictims;
    }

    boolean hasAllMatches() {
      return claims.size() == GangAttributes.getNodeCount(job.getAd());
    }
  }

  private final EventLoop loop;
  private final MessageBus messageBus;
  private final PendingEvents events;
  private final ResourceRequestTracker resourceRequests;
  private final ConcurrencyLimitUsage limits;
  private final AttemptLauncher launcher;
  private final Supplier<QueueSettings> settings;
  private final Map<String, Claim> claimsById = new LinkedHashMap<>();
  private final Map<QueuedJob, PendingAllocation> allocationsByJob = new HashMap<>();

  /** The allocation that matches for nodes after node 0 belong to. */
  private @Nullable PendingAllocation latestAllocation;

  public QueueClaimManager(
      EventLoop loop,
      MessageBus messageBus,
      PendingEvents events,
      ResourceRequestTracker resourceRequests,
      ConcurrencyLimitUsage limits,
      AttemptLauncher launcher,
      Supplier<QueueSettings> settings) {
    this.loop = loop;
    this.messageBus = messageBus;
    this.events = events;
    this.resourceRequests = resourceRequests;
    this.limits = limits;
    this.launcher = launcher;
    this.settings = settings;
  }

  public void handleManagerConnected() {
    // The rest of a gang's matches may have been lost with the link.
    if (latestAllocation != null && !latestAllocation.hasAllMatches()) {
      cancelAllocation(latestAllocation);
    }
    limits.sendReport();
  }

  public void handleMatch(QueueMessage.Match match) {
    QueuedJob job = resourceRequests.findJobForMatch(match).orElse(null);
    if (match.node() == 0) {
      latestAllocation =
          job != null && launcher.canStartJobs()
              ? createAllocation(job, !match.victims().isEmpty())
              : null;
    }
    if (!match.limits().isEmpty()) {
      limits.scheduleReport();
    }
    PendingAllocation allocation = latestAllocation;
    if (allocation == null || !isPending(allocation) || allocation.hasAllMatches()) {
      messageBus.sendToManager(new ManagerMessage.Declined(match.claim()));
      if (job != null) {
        events.add(new QueueEvent.ReviewRequested(job));
      }
      return;
    }
    Claim claim = new Claim(match.claim(), match.submitter(), match.machine());
    claim.isReusable = !match.isForOneJob();
    claim.allocation = allocation;
    claimsById.put(claim.id, claim);
    allocation.claims.add(claim);
    ConcurrencyLimits.addWeights(allocation.limits, match.limits(), 1);
    limits.setJobUsage(allocation.job, Map.copyOf(allocation.limits));
    messageBus.sendToMachine(
        claim.machine,
        new ExecuteMessage.Claim(
            settings.get().name(),
            claim.id,
            claim.submitter,
            match.slot(),
            match.victims(),
            match.limits(),
            allocation.job.getAd()));
  }

  public void handleGrant(QueueMessage.ClaimGranted grant) {
    Claim claim = claimsById.get(grant.claim());
    PendingAllocation allocation = claim == null ? null : claim.allocation;
    if (claim == null || allocation == null || !claim.machine.equals(grant.machine())) {
      messageBus.sendToMachine(
          grant.machine(), new ExecuteMessage.Release(settings.get().name(), grant.claim()));
      return;
    }
    claim.slot = grant.slot();
    if (!allocation.hasAllMatches()
        || allocation.claims.stream().anyMatch(other -> other.slot == null)) {
      return;
    } else if (!launcher.canStartJobs()) {
      cancelAllocation(allocation);
      return;
    }
    // Each machine has checked the job's requirements, against its slot before it was split.
    removeAllocation(allocation);
    List<NodePlacement> placements =
        allocation.claims.stream()
            .map(node -> new NodePlacement(node.machine, node.id, requireNonNull(node.slot)))
            .toList();
    if (!launcher.startAttempt(allocation.job, placements)) {
      releaseResources(allocation);
    }
  }

  public void handleClaimEnded(String machine, String claimId) {
    Claim claim = claimsById.get(claimId);
    if (claim != null && claim.machine.equals(machine)) {
      claimsById.remove(claimId);
      cancelAllocation(claim.allocation);
    }
  }

  public void disableReuse(String claimId) {
    Claim claim = claimsById.get(claimId);
    if (claim != null) {
      claim.isReusable = false;
    }
  }

  /** Removes the claims on a machine whose link has gone down or come up. */
  public void removeClaims(String machine) {
    claimsById.values().stream()
        .filter(claim -> claim.machine.equals(machine))
        .toList()
        .forEach(claim -> handleClaimEnded(machine, claim.id));
  }

  /** Adds the job to the demand, unless it is being allocated free slots already. */
  void requestSlots(QueuedJob job) {
    PendingAllocation allocation = allocationsByJob.get(job);
    if (allocation == null || allocation.isWaitingForVictims) {
      resourceRequests.addJob(job, allocation != null);
    }
  }

  /** A restored claim is not reused, since a StopReuse may have been lost with the link. */
  void restoreClaim(String claimId, String machine, QueuedJob job) {
    String submitter = NameLists.getSubmitterName(job.getAd(), settings.get().uidDomain());
    claimsById.putIfAbsent(claimId, new Claim(claimId, submitter, machine));
  }

  /** Starts the submitter's best job that fits {@code reusableSlot}, or releases the claim. */
  void reuseOrReleaseClaim(String claimId, Optional<ClassAd> reusableSlot) {
    Claim claim = claimsById.get(claimId);
    if (claim == null) {
      return;
    }
    while (reusableSlot.isPresent() && claim.isReusable && launcher.canStartJobs()) {
      ClassAd slot = reusableSlot.get();
      Optional<QueuedJob> next =
          resourceRequests.findBestJob(
              claim.submitter,
              ad -> ClaimReusePolicy.canReuseClaim(ad, slot, claim.machine, loop.getEvaluator()));
      if (next.isEmpty()) {
        break;
      }
      // The job leaves the demand now, so that the next iteration skips it if it is held.
      resourceRequests.removeJob(next.get());
      cancelAllocation(next.get());
      if (launcher.startAttempt(
          next.get(), List.of(new NodePlacement(claim.machine, claim.id, slot)))) {
        return;
      }
    }
    releaseClaim(claim);
  }

  void cancelAllocation(QueuedJob job) {
    cancelAllocation(allocationsByJob.get(job));
  }

  /** Releases all of its claims, so that a gang never holds some while it waits for more. */
  private void cancelAllocation(@Nullable PendingAllocation allocation) {
    if (allocation != null && isPending(allocation)) {
      removeAllocation(allocation);
      releaseResources(allocation);
    }
  }

  private PendingAllocation createAllocation(QueuedJob job, boolean isWaitingForVictims) {
    cancelAllocation(job);
    PendingAllocation allocation = new PendingAllocation(job, isWaitingForVictims);
    allocationsByJob.put(job, allocation);
    resourceRequests.removeJob(job);
    requestSlots(job);
    return allocation;
  }

  private boolean isPending(PendingAllocation allocation) {
    return allocation.equals(allocationsByJob.get(allocation.job));
  }

  private void removeAllocation(PendingAllocation allocation) {
    allocationsByJob.remove(allocation.job);
    allocation.claims.forEach(claim -> claim.allocation = null);
    events.add(new QueueEvent.ReviewRequested(allocation.job));
  }

  private void releaseResources(PendingAllocation allocation) {
    allocation.claims.forEach(this::releaseClaim);
    limits.setJobUsage(allocation.job, Map.of());
  }

  private void releaseClaim(Claim claim) {
    claimsById.remove(claim.id);
    messageBus.sendToMachine(
        claim.machine, new ExecuteMessage.Release(settings.get().name(), claim.id));
  }
}
