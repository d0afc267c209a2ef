package kuntur.manager;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.DaemonAttributes;
import kuntur.classad.attributes.SubmitterAttributes;
import kuntur.pool.messaging.CoalescingTimer;
import kuntur.pool.messaging.EventLoop;
import kuntur.pool.messaging.ExecuteMessage;
import kuntur.pool.messaging.ManagerMessage;
import kuntur.pool.messaging.MessageBus;

/**
 * Each machine's {@code MeasuredReliability}, from 1 to 10. A job's failure counts against a
 * machine only when that job has since succeeded elsewhere, so jobs that fail everywhere lower no
 * score.
 */
final class ReliabilityTracker {
  private static final String RECORD_TYPE = "machine";
  private static final Duration SAVE_DELAY = Duration.ofSeconds(10);
  private static final double HALF_LIFE_SECONDS = 86_400;

  /**
   * Each observation decays the older ones, so that a long history of successes cannot hide recent
   * failures.
   */
  private static final double DECAY_PER_OBSERVATION = 0.95;

  /** A new machine is scored as if it had this many successes. */
  private static final double PRIOR_SUCCESSES = 3;

  /** Each pilot has a new machine name, so a record whose total weight is below this is deleted. */
  private static final double MIN_RECORD_WEIGHT = 0.001;

  private static final Duration PRUNE_DELAY = Duration.ofHours(1);
  private static final int MAX_TRACKED_JOBS = 100_000;

  private static final class ReliabilityScore {
    double successWeight;
    double failureWeight;
    long lastUpdateTime;
    double lastSentScore = 10;
  }

  private final EventLoop loop;
  private final MessageBus messageBus;
  private final ManagerStore store;
  private final Map<String, ReliabilityScore> scoresByMachine = new TreeMap<>();
  private final SequencedMap<String, Set<String>> failuresByJob = new LinkedHashMap<>();
  private final Set<String> dirtyMachines = new TreeSet<>();
  private final CoalescingTimer saveTimer;
  private final CoalescingTimer recoveryTimer;
  private final CoalescingTimer pruneTimer;

  ReliabilityTracker(EventLoop loop, MessageBus messageBus, ManagerStore store) {
    this.loop = loop;
    this.messageBus = messageBus;
    this.store = store;
    saveTimer = new CoalescingTimer(loop, this::saveInBackground);
    recoveryTimer =
        new CoalescingTimer(loop, () -> scoresByMachine.keySet().forEach(this::sendScoreIfChanged));
    pruneTimer = new CoalescingTimer(loop, this::pruneDecayedEntries);
    store
        .getInitialRecords(RECORD_TYPE)
        .forEach((machine, stored) -> {
          ReliabilityScore entry = getDecayedEntry(machine);
          entry.successWeight = stored.getDouble(DaemonAttributes.SUCCESS_WEIGHT, 0);
          entry.failureWeight = stored.getDouble(DaemonAttributes.FAILURE_WEIGHT, 0);
          entry.lastUpdateTime = stored.getLong(SubmitterAttributes.LAST_UPDATE, 0);
        });
  }

  void handleAttemptReport(ManagerMessage.AttemptReport report) {
    switch (report.outcome()) {
      case START_FAILED, CONTACT_LOST -> recordOutcome(report.machine(), false);
      case JOB_FAILED -> {
        failuresByJob.computeIfAbsent(report.job(), _ -> new TreeSet<>()).add(report.machine());
        if (failuresByJob.size() > MAX_TRACKED_JOBS) {
          failuresByJob.pollFirstEntry();
        }
      }
      case SUCCEEDED -> {
        recordOutcome(report.machine(), true);
        Set<String> failedMachines =
            requireNonNullElse(failuresByJob.remove(report.job()), Set.of());
        failedMachines.stream()
            .filter(machine -> !machine.equals(report.machine()))
            .forEach(machine -> recordOutcome(machine, false));
      }
    }
  }

  /** Sends the score to a machine that has just connected, and so does not have it. */
  void handleMachineConnected(String machine) {
    getDecayedEntry(machine).lastSentScore = Double.NaN;
    sendScoreIfChanged(machine);
  }

  private void pruneDecayedEntries() {
    for (String machine : List.copyOf(scoresByMachine.keySet())) {
      ReliabilityScore entry = getDecayedEntry(machine);
      if (entry.successWeight + entry.failureWeight < MIN_RECORD_WEIGHT) {
        scoresByMachine.remove(machine);
        dirtyMachines.add(machine);
        saveTimer.scheduleNow();
      }
    }
  }

  double getScore(String machine) {
    ReliabilityScore entry = getDecayedEntry(machine);
    return Math.round(
            10
                * (1
                    + 9
                        * (entry.successWeight + PRIOR_SUCCESSES)
                        / (entry.successWeight + PRIOR_SUCCESSES + 2 * entry.failureWeight)))
        / 10.0;
  }

  /** Returns a machine's score, and its decayed success and failure weights. */
  ClassAd getReliabilityAd(String machine) {
    if (!scoresByMachine.containsKey(machine)) {
      return ClassAd.EMPTY;
    }
    ReliabilityScore entry = getDecayedEntry(machine);
    return ClassAd.EMPTY
        .with(DaemonAttributes.SCORE, getScore(machine))
        .with(DaemonAttributes.SUCCESS_WEIGHT, entry.successWeight)
        .with(DaemonAttributes.FAILURE_WEIGHT, entry.failureWeight);
  }

  private void recordOutcome(String machine, boolean succeeded) {
    ReliabilityScore entry = getDecayedEntry(machine);
    entry.successWeight = entry.successWeight * DECAY_PER_OBSERVATION + (succeeded ? 1 : 0);
    entry.failureWeight = entry.failureWeight * DECAY_PER_OBSERVATION + (succeeded ? 0 : 1);
    dirtyMachines.add(machine);
    saveTimer.scheduleWithin(succeeded ? SAVE_DELAY : Duration.ofSeconds(1));
    sendScoreIfChanged(machine);
  }

  private void sendScoreIfChanged(String machine) {
    double score = getScore(machine);
    ReliabilityScore entry = getDecayedEntry(machine);
    if (score != entry.lastSentScore) {
      entry.lastSentScore = score;
      messageBus.sendToMachine(machine, new ExecuteMessage.Reliability(score));
    }
    if (score < 10) {
      recoveryTimer.scheduleWithin(Duration.ofMinutes(10));
    }
  }

  private ReliabilityScore getDecayedEntry(String machine) {
    ReliabilityScore entry = scoresByMachine.computeIfAbsent(machine, _ -> new ReliabilityScore());
    // pruneDecayedEntries reads each entry through this method, so pruning repeats while any entry
    // exists.
    pruneTimer.scheduleWithin(PRUNE_DELAY);
    double decay =
        Math.pow(
            0.5, Math.max(0, loop.getEpochSeconds() - entry.lastUpdateTime) / HALF_LIFE_SECONDS);
    entry.successWeight *= decay;
    entry.failureWeight *= decay;
    entry.lastUpdateTime = loop.getEpochSeconds();
    return entry;
  }

  CompletableFuture<Void> saveScores() {
    Map<String, ClassAd> changed = new TreeMap<>();
    for (String machine : dirtyMachines) {
      ReliabilityScore entry = scoresByMachine.get(machine);
      changed.put(machine, entry == null ? ClassAd.EMPTY : toRecord(entry));
    }
    dirtyMachines.clear();
    return store.saveRecords(RECORD_TYPE, changed);
  }

  private static ClassAd toRecord(ReliabilityScore entry) {
    return ClassAd.builder()
        .set(DaemonAttributes.SUCCESS_WEIGHT, entry.successWeight)
        .set(DaemonAttributes.FAILURE_WEIGHT, entry.failureWeight)
        .set(SubmitterAttributes.LAST_UPDATE, entry.lastUpdateTime)
        .build();
  }

  private void saveInBackground() {
    var _ = saveScores();
  }
}
