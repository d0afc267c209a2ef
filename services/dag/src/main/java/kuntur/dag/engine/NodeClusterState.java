package kuntur.dag.engine;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import kuntur.classad.attributes.EventAttributes;
import kuntur.pool.log.EventType;
import kuntur.pool.log.JobEvent;
import kuntur.submit.Submission;
import org.jspecify.annotations.Nullable;

/** The state of one cluster of a node, derived from its events. */
final class NodeClusterState {
  enum Phase {
    NO_EVENTS,
    IDLE,
    RUNNING,
    HELD,
    ENDED
  }

  private static final class ProcState {
    Phase phase = Phase.NO_EVENTS;

    /** Null unless the job has terminated; a removed job has no exit code. */
    @Nullable Integer exitCode;
  }

  final int cluster;
  private final List<ProcState> jobs = new ArrayList<>(1);
  private final Map<Phase, Integer> countsByPhase = new EnumMap<>(Phase.class);
  int holdCount;
  int failureCount;
  int removalCount;
  int firstFailureCode;
  String firstFailureCause = "";
  boolean isBeingRemoved;

  NodeClusterState(int cluster, int jobCount) {
    this.cluster = cluster;
    ensureJobCount(jobCount);
  }

  /** With late materialization, a job has no event until it is materialized. */
  void ensureJobCount(int jobCount) {
    while (jobs.size() < jobCount) {
      jobs.add(new ProcState());
      countsByPhase.merge(Phase.NO_EVENTS, 1, Integer::sum);
    }
  }

  /** Returns whether {@code event} changed the state. */
  boolean applyEvent(JobEvent event) {
    if (event.type() == EventType.CLUSTER_REMOVE) {
      markRemainingJobsRemoved("its jobs were removed");
      return true;
    }
    int proc = event.job().proc();
    Phase phase =
        switch (event.type()) {
          case SUBMIT, EVICTED, RELEASED -> Phase.IDLE;
          case EXECUTE -> Phase.RUNNING;
          case HELD -> Phase.HELD;
          case TERMINATED, ABORTED -> Phase.ENDED;
          default -> null;
        };
    if (phase == null || proc < 0 || proc >= Submission.MAX_JOBS) {
      return false;
    }
    ensureJobCount(proc + 1);
    ProcState job = jobs.get(proc);
    if (job.phase == Phase.ENDED) {
      return false;
    }
    setPhase(job, phase);
    if (phase == Phase.HELD) {
      holdCount++;
    } else if (event.type() == EventType.ABORTED) {
      removalCount++;
      recordFailure(
          NodeExecution.REMOVED_CODE,
          "job "
              + event.job()
              + " was removed: "
              + event.details().getString(EventAttributes.REASON, "no reason was given"));
    } else if (phase == Phase.ENDED) {
      int exitCode = NodeExecution.getExitCodeFromEvent(event);
      job.exitCode = exitCode;
      if (exitCode != 0) {
        recordFailure(
            exitCode, "job " + event.job() + " " + NodeExecution.describeExitCode(exitCode));
      }
    }
    return true;
  }

  /** Marks all unfinished jobs as removed, when no further events are expected for them. */
  void markRemainingJobsRemoved(String cause) {
    for (ProcState job : jobs) {
      if (job.phase != Phase.ENDED) {
        setPhase(job, Phase.ENDED);
        removalCount++;
        recordFailure(NodeExecution.REMOVED_CODE, cause);
      }
    }
  }

  private void setPhase(ProcState job, Phase phase) {
    countsByPhase.merge(job.phase, -1, Integer::sum);
    countsByPhase.merge(phase, 1, Integer::sum);
    job.phase = phase;
  }

  /** A job's own failure takes precedence over another job's removal, regardless of their order. */
  private void recordFailure(int exitCode, String cause) {
    if (failureCount++ == 0
        || (firstFailureCode == NodeExecution.REMOVED_CODE
            && exitCode != NodeExecution.REMOVED_CODE)) {
      firstFailureCode = exitCode;
      firstFailureCause = cause;
    }
  }

  int getJobCount() {
    return jobs.size();
  }

  int countJobs(Phase phase) {
    return countsByPhase.getOrDefault(phase, 0);
  }

  /** Jobs count as idle from their submission, but not while they wait to be materialized. */
  int getIdleCount() {
    return countJobs(Phase.NO_EVENTS) == getJobCount() ? getJobCount() : countJobs(Phase.IDLE);
  }

  int getQueuedCount() {
    return getJobCount() - countJobs(Phase.ENDED);
  }

  int getSucceededCount() {
    return countJobs(Phase.ENDED) - failureCount;
  }

  /** Returns the exit codes by proc id, empty for a job that was removed. */
  List<Optional<Integer>> getExitCodes() {
    return jobs.stream().map(job -> Optional.ofNullable(job.exitCode)).toList();
  }
}
