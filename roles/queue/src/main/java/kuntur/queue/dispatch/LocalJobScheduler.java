package kuntur.queue.dispatch;

import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import kuntur.classad.ClassAd;
import kuntur.pool.Universe;
import kuntur.queue.jobs.QueuedJob;

/**
 * Schedules local and scheduler universe jobs, which run on the queue's host without a slot, up to
 * a limit for each universe.
 */
final class LocalJobScheduler {
  static final int MAX_RUNNING_PER_UNIVERSE = 200;

  private static final class LocalJobQueue {
    final NavigableSet<QueuedJob> waiting = new TreeSet<>(Comparator.comparing(QueuedJob::getId));
    final Set<QueuedJob> running = new HashSet<>();
  }

  private final AttemptLauncher launcher;
  private final String machine;
  private final Map<Universe, LocalJobQueue> queuesByUniverse = new EnumMap<>(Universe.class);
  private boolean isMachineConnected;

  LocalJobScheduler(AttemptLauncher launcher, String machine) {
    this.launcher = launcher;
    this.machine = machine;
  }

  void addJob(QueuedJob job) {
    LocalJobQueue queue =
        queuesByUniverse.computeIfAbsent(Universe.of(job.getAd()), _ -> new LocalJobQueue());
    queue.waiting.add(job);
    startWaitingJobs(queue);
  }

  void removeJob(QueuedJob job) {
    queuesByUniverse.values().forEach(queue -> queue.waiting.remove(job));
  }

  void handleJobEnded(QueuedJob job, boolean mayStartAnother) {
    for (LocalJobQueue queue : queuesByUniverse.values()) {
      if (queue.running.remove(job) && mayStartAnother) {
        startWaitingJobs(queue);
      }
    }
  }

  void handleMachineConnected(String connectedMachine) {
    isMachineConnected |= connectedMachine.equals(machine);
    queuesByUniverse.values().forEach(this::startWaitingJobs);
  }

  private void startWaitingJobs(LocalJobQueue queue) {
    while (isMachineConnected
        && queue.running.size() < MAX_RUNNING_PER_UNIVERSE
        && !queue.waiting.isEmpty()) {
      QueuedJob job = queue.waiting.removeFirst();
      if (launcher.startAttempt(job, List.of(new NodePlacement(machine, "", ClassAd.EMPTY)))) {
        queue.running.add(job);
      }
    }
  }
}
