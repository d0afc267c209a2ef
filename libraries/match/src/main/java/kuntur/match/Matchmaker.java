package kuntur.match;

import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import kuntur.classad.ClassAd;
import kuntur.classad.Evaluator;
import kuntur.classad.attributes.MachineAttributes;
import kuntur.match.fairshare.AccountingGroupNode;
import kuntur.match.fairshare.ConcurrencyLimitTracker;
import kuntur.match.fairshare.FairShareQueue;
import kuntur.match.fairshare.FairShareTree;
import kuntur.match.fairshare.SubmitterEntitlement;
import kuntur.match.fairshare.SubmitterShare;
import kuntur.pool.messaging.ManagerMessage;
import kuntur.pool.messaging.QueueMessage;

/**
 * Holds the pool's slots and its submitters' resource requests, and matches them in negotiation
 * cycles.
 */
public final class Matchmaker {
  /**
   * Priorities change slowly, so decisions that depend only on them are reevaluated at this
   * interval.
   */
  public static final Duration PRIORITY_REEVALUATION_INTERVAL = Duration.ofSeconds(30);

  /** The position in one submitter's resource requests during a negotiation cycle. */
  private static final class SubmitterCursor {
    final SubmitterState submitterState;
    final List<ResourceRequest> requests;
    int nextIndex;

    SubmitterCursor(SubmitterState submitterState) {
      this.submitterState = submitterState;
      requests = submitterState.getAllRequests();
    }
  }

  private final Evaluator evaluator;
  private final InstantSource clock;
  private final MatchmakerState state;
  private final ReservationManager reservations;
  private final UnmetDemand unmetDemand;
  private SlotSelector slotSelector;

  /** {@code evaluator} must use {@code clock}. */
  public Matchmaker(MatchPolicy policy, Evaluator evaluator, InstantSource clock) {
    this.evaluator = evaluator;
    this.clock = clock;
    state =
        new MatchmakerState(
            evaluator,
            new FairShareTree(policy.quotas()),
            new ConcurrencyLimitTracker(policy.concurrencyLimits()));
    reservations = new ReservationManager(state, evaluator, clock);
    unmetDemand = new UnmetDemand(state, evaluator);
    slotSelector = new SlotSelector(state, policy, reservations, evaluator, clock);
    policy.getJobReferencingExpressions().forEach(state.index::registerReferences);
  }

  public void reconfigure(MatchPolicy newPolicy) {
    slotSelector = new SlotSelector(state, newPolicy, reservations, evaluator, clock);
    state.shares.reconfigure(newPolicy.quotas());
    state.limits.reconfigure(newPolicy.concurrencyLimits());
    newPolicy.getJobReferencingExpressions().forEach(state.index::registerReferences);
    state.streamRequests().forEach(request -> request.searches.clear());
  }

  /** Adds or replaces the slot with this ad's {@code Name}. */
  public void putSlot(String machine, ClassAd ad, Optional<ClassAd> runningJob) {
    state.putSlot(machine, ad, runningJob);
  }

  public void removeSlot(String name) {
    state.removeSlot(name);
  }

  /**
   * Replaces a submitter's resource requests from one queue.
   *
   * @param unacknowledged matches that the queue had not received when it counted its idle jobs
   */
  public void setDemand(
      String queue,
      String submitter,
      List<ManagerMessage.Request> requests,
      Collection<SlotMatch> unacknowledged) {
    SubmitterState submitterState = state.getOrCreateSubmitter(submitter);
    Map<Long, ResourceRequest> previousRequests = new LinkedHashMap<>();
    submitterState
        .requestsByQueue
        .getOrDefault(queue, List.of())
        .forEach(request -> previousRequests.put(request.autoclusterId, request));
    Map<Long, ResourceRequest> currentRequests = new LinkedHashMap<>();
    for (ManagerMessage.Request reported : requests) {
      ResourceRequest existing = previousRequests.remove(reported.autoclusterId());
      ResourceRequest resourceRequest =
          existing != null
              ? existing
              : new ResourceRequest(
                  submitterState, queue, reported.autoclusterId(), reported.job());
      resourceRequest.idleCount = reported.count();
      resourceRequest.preemptingCount = reported.preemptingCount();
      currentRequests.put(resourceRequest.autoclusterId, resourceRequest);
    }
    for (SlotMatch match : unacknowledged) {
      ResourceRequest request = currentRequests.get(match.getAutoclusterId());
      if (request != null && match.getNodeIndex() == 0) {
        request.decrementCount();
      }
    }
    for (ResourceRequest removed : previousRequests.values()) {
      removed.idleCount = 0;
      List.copyOf(removed.awaitedSlots).forEach(state::stopAwaiting);
    }
    Stream.concat(previousRequests.values().stream(), currentRequests.values().stream())
        .filter(request -> !request.reservations.isEmpty())
        .forEach(request -> reservations.releaseUnneeded(request, List.of()));
    submitterState.requestsByQueue.compute(
        queue, (_, _) -> currentRequests.isEmpty() ? null : List.copyOf(currentRequests.values()));
  }

  /** Replaces the concurrency limit usage of a queue's jobs. */
  public void setLimitsInUse(
      String queue, Map<String, Double> weights, Collection<SlotMatch> unacknowledged) {
    state.limits.setQueueUsage(queue, weights);
    unacknowledged.forEach(match -> state.limits.addQueueUsage(queue, match.concurrencyLimits, 1));
  }

  /**
   * Removes a queue's resource requests. Its jobs may still be running, so their concurrency limit
   * usage is retained.
   */
  public void removeQueue(String queue) {
    List.copyOf(state.submitters.keySet())
        .forEach(submitter -> setDemand(queue, submitter, List.of(), List.of()));
  }

  /**
   * Runs one negotiation cycle. Assigns each free slot to the submitter that is furthest below its
   * share. For the remaining requests it then finds claims to preempt, claims to stop reusing, and
   * machines to reserve.
   */
  public NegotiationResult negotiate(Function<String, SubmitterEntitlement> entitlements) {
    state.index.compactIfNeeded();
    slotSelector.beginCycle();
    state.shares.updateEntitlements(state.totalWeight, entitlements);
    NegotiationResult result = new NegotiationResult(new ArrayList<>(), new ArrayList<>());
    for (ResourceRequest.PlacementStrategy strategy : ResourceRequest.PlacementStrategy.values()) {
      boolean includeExpected =
          strategy == ResourceRequest.PlacementStrategy.AFTER_CURRENT_JOB
              || strategy == ResourceRequest.PlacementStrategy.RESERVATION;
      List<SubmitterShare> highestUsageShares =
          strategy == ResourceRequest.PlacementStrategy.PRIORITY_PREEMPTION
                  || strategy == ResourceRequest.PlacementStrategy.AFTER_CURRENT_JOB
              ? state.shares.getHighestUsageShares(includeExpected)
              : List.of();
      FairShareQueue<SubmitterCursor> fairShareQueue = state.shares.createQueue(includeExpected);
      for (SubmitterState submitterState : state.submitters.values()) {
        if (!submitterState.requestsByQueue.isEmpty()
            && slotSelector.isStrategyApplicable(strategy, submitterState, highestUsageShares)) {
          fairShareQueue.add(submitterState.share, new SubmitterCursor(submitterState));
        }
      }
      for (SubmitterCursor cursor = fairShareQueue.poll();
          cursor != null && !state.getCandidateRows(strategy).isEmpty();
          cursor = fairShareQueue.poll()) {
        if (matchNextJob(cursor, strategy, result)) {
          fairShareQueue.add(cursor.submitterState.share, cursor);
        }
      }
    }
    return result;
  }

  /** Matches the submitter's highest-priority matchable job. Returns whether there was one. */
  private boolean matchNextJob(
      SubmitterCursor cursor,
      ResourceRequest.PlacementStrategy strategy,
      NegotiationResult result) {
    for (; cursor.nextIndex < cursor.requests.size(); cursor.nextIndex++) {
      ResourceRequest request = cursor.requests.get(cursor.nextIndex);
      if (request.getUnplacedCount(strategy) > 0
          && slotSelector.placeJob(request, strategy, result)) {
        return true;
      }
    }
    return false;
  }

  /**
   * Removes a match from the tentative accounting, because the slot ads now reflect it or it has
   * failed.
   */
  public void completeMatch(SlotMatch match, boolean rejectedByMachine) {
    state.endMatch(match);
    if (rejectedByMachine) {
      match.request.rejectingSlots.add(match.slot);
      match.request.rejectingSlots.addAll(match.victims);
      slotSelector.hasTimeDependentRequests = true;
    }
  }

  /**
   * Blocks or unblocks {@code machine} for {@code submitter}, or for all submitters if {@code
   * submitter} is empty. Returns the claims on the machine that must no longer be reused.
   */
  public List<NegotiationResult.Revocation> setMachineBlocked(
      String machine, String submitter, boolean blocked) {
    Set<String> blockedMachines =
        submitter.isEmpty()
            ? state.blockedMachines
            : state.getOrCreateSubmitter(submitter).blockedMachines;
    List<NegotiationResult.Revocation> revocations = new ArrayList<>();
    if (blocked ? blockedMachines.add(machine) : blockedMachines.remove(machine)) {
      for (PoolSlot slot : state.getMachineSlots(machine)) {
        state.index.markChanged(slot.row);
        if (blocked
            && !slot.claimId.isEmpty()
            && (submitter.isEmpty()
                || submitter.equals(
                    slot.reportedAd.getString(MachineAttributes.REMOTE_SUBMITTER, "")))) {
          revocations.add(NegotiationResult.Revocation.of(slot));
        }
      }
    }
    return revocations;
  }

  /** Returns the conditions that block {@code job} from slots that match it. */
  public MatchBlockers findBlockers(String submitter, ClassAd job) {
    return MatchBlockers.of(state, state.getOrCreateSubmitter(submitter), job, evaluator);
  }

  /**
   * Describes the concurrency limit, ceiling or quota that would block {@code job} in a pool of any
   * size.
   */
  public Optional<String> findBlockingLimit(String submitter, ClassAd job) {
    return unmetDemand.describeLimit(submitter, job);
  }

  /** Returns the resource requests that have no match, and that additional machines could run. */
  public List<ManagerMessage.Request> getUnmatchedRequests() {
    return unmetDemand.listRequests();
  }

  /**
   * Marks the attributes that {@code slot} references as significant, as if it were in the pool.
   */
  public void registerSignificantAttributes(ClassAd slot) {
    unmetDemand.addExpectedSlot(slot);
    slot.forEach((_, expr) -> state.index.registerReferences(expr));
  }

  /** Returns the accounting groups as of the last negotiation cycle. */
  public Collection<AccountingGroupNode> getGroups() {
    return state.shares.getGroups();
  }

  /** Returns whether an idle job could be matched through the passage of time alone. */
  public boolean hasTimeDependentRequests() {
    return slotSelector.hasTimeDependentRequests;
  }

  /** Returns whether an idle job could be matched through a gradual change in priorities. */
  public boolean hasPriorityDependentRequests() {
    return slotSelector.hasPriorityDependentRequests;
  }

  /**
   * Makes the next negotiation cycle reevaluate time-dependent results and, if {@code
   * includePriorities}, priority-dependent results.
   */
  public void invalidateCachedResults(boolean includePriorities) {
    slotSelector.hasTimeDependentRequests = false;
    slotSelector.hasPriorityDependentRequests &= !includePriorities;
    state.index.expireTimeDependentResults();
    for (ResourceRequest request : state.streamRequests().toList()) {
      request.searches.forEach((strategy, search) -> {
        if (!request.rejectingSlots.isEmpty()
            || (strategy != ResourceRequest.PlacementStrategy.FREE_SLOT
                && (includePriorities
                    || strategy != ResourceRequest.PlacementStrategy.AFTER_CURRENT_JOB))) {
          search.invalidate();
        }
      });
      request.rejectingSlots.clear();
      request.failedGangSlotVersion = -1;
    }
  }

  /** Returns the attributes by which the queues must form autoclusters. The set only grows. */
  public QueueMessage.SignificantAttributes getSignificantAttributes() {
    return new QueueMessage.SignificantAttributes(
        List.copyOf(state.index.getReferencedNames()), state.index.hasDynamicReferences());
  }

  /** Returns a value that changes whenever {@link #getSignificantAttributes} does. */
  public int getSignificantAttributesVersion() {
    return state.index.hasDynamicReferences() ? -1 : state.index.getReferencedNames().size();
  }

  public boolean hasFreeSlots() {
    return !state.freeRows.isEmpty();
  }

  /** Returns a value that changes whenever any slot does. */
  public long getSlotVersion() {
    return state.index.getVersion();
  }

  /**
   * Returns the approximate number of slots scanned so far, which callers use to limit the
   * reevaluation rate.
   */
  public long getScannedRowCount() {
    return state.index.getScannedRowCount();
  }
}
