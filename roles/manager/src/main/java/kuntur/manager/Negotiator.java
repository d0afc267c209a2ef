package kuntur.manager;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SequencedMap;
import java.util.function.Predicate;
import kuntur.match.Matchmaker;
import kuntur.match.NegotiationResult;
import kuntur.match.SlotMatch;
import kuntur.pool.messaging.CoalescingTimer;
import kuntur.pool.messaging.EventLoop;
import kuntur.pool.messaging.ManagerMessage;
import kuntur.pool.messaging.MessageBus;
import kuntur.pool.messaging.QueueMessage;

/**
 * Runs negotiation cycles, sends the matches to the queues, and tracks each match until its machine
 * has responded.
 */
final class Negotiator {
  private static final Duration MATCH_RESPONSE_TIMEOUT = Duration.ofSeconds(60);

  /** The average number of slots per second that time-based reevaluation may scan. */
  private static final long MAX_SCANNED_SLOTS_PER_SECOND = 5_000;

  private static final long MAX_REEVALUATION_INTERVAL_SECONDS = 60;
  private static final Duration PAGING_DELAY = Duration.ofSeconds(1);

  private record PendingMatch(SlotMatch match, EventLoop.Timer timeout) {}

  /** The manager's position in the pages of one submitter's resource requests. */
  private static final class DemandPagingState {
    long slotVersion = -1;
    int remainingPages;
    boolean isPageRequested;
  }

  private static final class QueueSession {
    final SequencedMap<Long, SlotMatch> unacknowledged = new LinkedHashMap<>();
    final Map<String, DemandPagingState> pagingStates = new LinkedHashMap<>();
    final Map<String, Integer> pageCounts = new HashMap<>();
    long lastMatchNumber;

    Collection<SlotMatch> acknowledgeThrough(long acknowledgedNumber) {
      while (!unacknowledged.isEmpty()
          && unacknowledged.firstEntry().getKey() <= acknowledgedNumber) {
        unacknowledged.pollFirstEntry();
      }
      return unacknowledged.values();
    }
  }

  private final EventLoop loop;
  private final MessageBus messageBus;
  private final Matchmaker matchmaker;
  private final Accountant accountant;
  private final Map<String, QueueSession> queues = new LinkedHashMap<>();
  private final Map<String, PendingMatch> pendingMatches = new LinkedHashMap<>();
  private final CoalescingTimer cycleTimer;
  private final CoalescingTimer clockReevaluationTimer;
  private final CoalescingTimer priorityReevaluationTimer;
  private final CoalescingTimer pagingTimer;
  private int sentSignificantVersion;
  private long lastReevaluationScanCount;

  Negotiator(EventLoop loop, MessageBus messageBus, Matchmaker matchmaker, Accountant accountant) {
    this.loop = loop;
    this.messageBus = messageBus;
    this.matchmaker = matchmaker;
    this.accountant = accountant;
    cycleTimer = new CoalescingTimer(loop, this::runCycle);
    clockReevaluationTimer = new CoalescingTimer(loop, () -> reevaluateRequests(false));
    priorityReevaluationTimer = new CoalescingTimer(loop, () -> reevaluateRequests(true));
    pagingTimer = new CoalescingTimer(loop, this::restartPaging);
  }

  /**
   * Schedules a negotiation cycle after a change that may allow a match. Under load, several
   * changes share one cycle.
   */
  void scheduleCycle() {
    cycleTimer.scheduleNow();
  }

  /**
   * Runs a cycle that reevaluates time-dependent results and, if {@code includePriorities},
   * priority-dependent results.
   */
  void reevaluateRequests(boolean includePriorities) {
    long scanCountBefore = matchmaker.getScannedRowCount();
    matchmaker.invalidateCachedResults(includePriorities);
    runCycle();
    lastReevaluationScanCount = matchmaker.getScannedRowCount() - scanCountBefore;
  }

  void handleQueueConnected(String queue) {
    handleQueueDisconnected(queue);
    queues.put(queue, new QueueSession());
    messageBus.sendToQueue(queue, matchmaker.getSignificantAttributes());
  }

  void handleQueueDisconnected(String queue) {
    queues.remove(queue);
    matchmaker.removeQueue(queue);
    completeMatches(match -> match.getQueueName().equals(queue));
  }

  void handleMachineDisconnected(String machine) {
    completeMatches(match -> match.getMachineName().equals(machine));
  }

  void handleDemand(ManagerMessage.Demand demand) {
    QueueSession session = queues.get(demand.queue());
    if (session == null) {
      return;
    }
    matchmaker.setDemand(
        demand.queue(),
        demand.submitter(),
        demand.requests(),
        session.acknowledgeThrough(demand.lastMatchNumber()));
    if (demand.pageCount() > 1) {
      DemandPagingState paging =
          session.pagingStates.computeIfAbsent(demand.submitter(), _ -> new DemandPagingState());
      paging.isPageRequested = false;
      if (!Objects.equals(
          session.pageCounts.put(demand.submitter(), demand.pageCount()), demand.pageCount())) {
        // The page count changed, so there may be jobs that no paging pass has covered.
        paging.slotVersion = -1;
      }
    } else {
      session.pagingStates.remove(demand.submitter());
      session.pageCounts.remove(demand.submitter());
    }
    scheduleCycle();
  }

  void handleLimitsInUse(ManagerMessage.LimitsInUse limits) {
    QueueSession session = queues.get(limits.queue());
    if (session != null) {
      matchmaker.setLimitsInUse(
          limits.queue(), limits.weights(), session.acknowledgeThrough(limits.lastMatchNumber()));
      scheduleCycle();
    }
  }

  /** Removes a match from the tentative accounting, since the slot ads now reflect its outcome. */
  void completeMatch(String claimId, boolean rejectedByMachine) {
    PendingMatch completed = pendingMatches.remove(claimId);
    if (completed != null) {
      completed.timeout().cancel();
      matchmaker.completeMatch(completed.match(), rejectedByMachine);
      scheduleCycle();
    }
  }

  void sendRevocations(List<NegotiationResult.Revocation> revocations) {
    revocations.forEach(revocation ->
        messageBus.sendToQueue(
            revocation.queue(), new QueueMessage.StopReuse(revocation.claimId())));
  }

  private void completeMatches(Predicate<SlotMatch> filter) {
    for (String claimId : List.copyOf(pendingMatches.keySet())) {
      if (filter.test(requireNonNull(pendingMatches.get(claimId)).match())) {
        completeMatch(claimId, false);
      }
    }
  }

  private void runCycle() {
    if (matchmaker.getSignificantAttributesVersion() != sentSignificantVersion) {
      sentSignificantVersion = matchmaker.getSignificantAttributesVersion();
      queues
          .keySet()
          .forEach(queue -> messageBus.sendToQueue(queue, matchmaker.getSignificantAttributes()));
    }
    NegotiationResult result = matchmaker.negotiate(accountant::getEntitlement);
    result.matches().forEach(this::sendMatch);
    sendRevocations(result.revocations());
    if (matchmaker.hasTimeDependentRequests()) {
      clockReevaluationTimer.scheduleWithin(getReevaluationDelay(Duration.ofSeconds(1)));
    }
    if (matchmaker.hasPriorityDependentRequests()) {
      priorityReevaluationTimer.scheduleWithin(
          getReevaluationDelay(Matchmaker.PRIORITY_REEVALUATION_INTERVAL));
    }
    requestNextPages();
  }

  private Duration getReevaluationDelay(Duration minDelay) {
    return Duration.ofSeconds(
        Math.clamp(
            lastReevaluationScanCount / MAX_SCANNED_SLOTS_PER_SECOND,
            minDelay.toSeconds(),
            MAX_REEVALUATION_INTERVAL_SECONDS));
  }

  private void sendMatch(SlotMatch match) {
    QueueSession session = requireNonNull(queues.get(match.getQueueName()));
    String claimId = loop.generateToken();
    session.unacknowledged.put(++session.lastMatchNumber, match);
    pendingMatches.put(
        claimId,
        new PendingMatch(
            match, loop.schedule(MATCH_RESPONSE_TIMEOUT, () -> completeMatch(claimId, true))));
    messageBus.sendToQueue(
        match.getQueueName(),
        new QueueMessage.Match(
            session.lastMatchNumber,
            claimId,
            match.getSubmitterName(),
            match.getAutoclusterId(),
            match.getMachineName(),
            match.getSlotName(),
            match.getVictimClaimIds(),
            match.getNodeIndex(),
            match.getConcurrencyLimits(),
            match.isSingleJobClaim()));
  }

  /** While slots are free, requests every page once for each version of the slots. */
  private void requestNextPages() {
    queues.forEach((queue, session) ->
        session.pagingStates.forEach((submitter, paging) -> {
          if (paging.isPageRequested || !matchmaker.hasFreeSlots()) {
            return;
          } else if (paging.remainingPages > 0) {
            paging.remainingPages--;
            paging.isPageRequested = true;
            messageBus.sendToQueue(queue, new QueueMessage.NextPage(submitter));
          } else {
            boolean isStale = paging.slotVersion != matchmaker.getSlotVersion();
            pagingTimer.scheduleWithin(
                isStale ? PAGING_DELAY : Duration.ofSeconds(MAX_REEVALUATION_INTERVAL_SECONDS));
          }
        }));
  }

  private void restartPaging() {
    for (QueueSession session : queues.values()) {
      session.pagingStates.forEach((submitter, paging) -> {
        if (paging.remainingPages == 0) {
          paging.slotVersion = matchmaker.getSlotVersion();
          paging.remainingPages = session.pageCounts.getOrDefault(submitter, 0);
        }
      });
    }
    requestNextPages();
  }
}
