package kuntur.manager;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import kuntur.pool.messaging.EventLoop;
import kuntur.pool.messaging.ManagerMessage;
import org.jspecify.annotations.Nullable;

/**
 * Temporarily blocks black holes: machines that fail every job immediately. Such a machine is
 * always free, so ranking it lower would not keep jobs off it, and proof that it is at fault
 * arrives only when a failed job has completed elsewhere.
 *
 * <p>A submitter is therefore blocked from a machine, with exponential backoff, when its jobs
 * repeatedly fail there quickly but not on most other machines. A machine that cannot start jobs is
 * blocked for all submitters.
 */
final class BlackHoleDetector {
  private static final int FAILURE_THRESHOLD = 5;
  private static final long MAX_FAST_FAILURE_SECONDS = 120;
  private static final long INITIAL_BLOCK_SECONDS = 15;
  private static final long MAX_BLOCK_SECONDS = 3600;
  private static final String ALL_SUBMITTERS = "";

  /** Blocks or unblocks a machine for one submitter, or for all. */
  interface MachineBlocker {
    void setBlocked(String machine, String submitter, boolean blocked);
  }

  private static final class ConsecutiveFailures {
    int failureCount;
    int blockCount;

    /** Unblocks the machine when it fires. Null while the machine is not blocked. */
    EventLoop.@Nullable Timer expiryTimer;
  }

  private final EventLoop loop;
  private final MachineBlocker blocker;

  /**
   * Recent failures by submitter and then by machine, for every machine on which the submitter's
   * jobs have run.
   */
  private final Map<String, Map<String, ConsecutiveFailures>> failuresBySubmitter = new HashMap<>();

  BlackHoleDetector(EventLoop loop, MachineBlocker blocker) {
    this.loop = loop;
    this.blocker = blocker;
  }

  /**
   * Counts {@code machine} among the submitter's machines: a job that is still running there has
   * not failed quickly.
   */
  void recordClaim(String machine, String submitter) {
    getOrCreateFailures(machine, submitter);
  }

  void handleAttemptReport(ManagerMessage.AttemptReport report, double score) {
    String machine = report.machine();
    ConsecutiveFailures machineFailures = getOrCreateFailures(machine, report.submitter());
    if (report.outcome() == ManagerMessage.AttemptOutcome.START_FAILED) {
      blockMachine(machine, ALL_SUBMITTERS, 1);
    } else if (report.outcome() == ManagerMessage.AttemptOutcome.SUCCEEDED
        || report.seconds() > MAX_FAST_FAILURE_SECONDS) {
      machineFailures.failureCount = 0;
      machineFailures.blockCount = 0;
      getOrCreateFailures(machine, ALL_SUBMITTERS).blockCount = 0;
    } else if (++machineFailures.failureCount >= (score < 5 ? 1 : FAILURE_THRESHOLD)
        && failsOnAtMostHalfOfMachines(report.submitter())) {
      blockMachine(machine, report.submitter(), INITIAL_BLOCK_SECONDS);
    }
  }

  /** Deletes the machine's entries, and unblocks it for every submitter. */
  void removeMachine(String machine) {
    failuresBySubmitter.forEach((submitter, byMachine) -> {
      ConsecutiveFailures machineFailures = byMachine.remove(machine);
      if (machineFailures != null && machineFailures.expiryTimer != null) {
        machineFailures.expiryTimer.cancel();
        blocker.setBlocked(machine, submitter, false);
      }
    });
    failuresBySubmitter.values().removeIf(Map::isEmpty);
  }

  /** Returns the submitters that are currently blocked from {@code machine}. */
  List<String> getBlockedSubmitters(String machine) {
    return failuresBySubmitter.entrySet().stream()
        .filter(entry ->
            entry.getValue().getOrDefault(machine, new ConsecutiveFailures()).expiryTimer != null)
        .map(entry -> entry.getKey().equals(ALL_SUBMITTERS) ? "everyone" : entry.getKey())
        .sorted()
        .toList();
  }

  private boolean failsOnAtMostHalfOfMachines(String submitter) {
    Collection<ConsecutiveFailures> allMachines =
        requireNonNull(failuresBySubmitter.get(submitter)).values();
    return 2
            * allMachines.stream()
                .filter(machineFailures -> machineFailures.failureCount > 0)
                .count()
        <= allMachines.size();
  }

  private void blockMachine(String machine, String submitter, long initialSeconds) {
    ConsecutiveFailures machineFailures = getOrCreateFailures(machine, submitter);
    if (machineFailures.expiryTimer == null) {
      blocker.setBlocked(machine, submitter, true);
      long seconds =
          Math.min(
              MAX_BLOCK_SECONDS,
              initialSeconds << Math.min(machineFailures.blockCount++, Integer.SIZE));
      machineFailures.expiryTimer =
          loop.schedule(
              Duration.ofSeconds(seconds),
              () -> {
                machineFailures.expiryTimer = null;
                blocker.setBlocked(machine, submitter, false);
              });
    }
  }

  private ConsecutiveFailures getOrCreateFailures(String machine, String submitter) {
    return failuresBySubmitter
        .computeIfAbsent(submitter, _ -> new HashMap<>())
        .computeIfAbsent(machine, _ -> new ConsecutiveFailures());
  }
}
