package kuntur.simulator.replay;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.JobAttributes;
import kuntur.pool.GangAttributes;
import kuntur.pool.JobId;
import kuntur.pool.JobStatus;
import kuntur.pool.NameLists;
import kuntur.queue.store.HistoryRecord;

/**
 * The result of replaying a workload under one configuration, computed from the queue's history
 * records.
 */
public final class ReplayResult {
  private final String title;
  private final long coreCount;
  private final long startTime;
  private final ReplayUsage poolUsage = new ReplayUsage();
  private final SortedMap<String, ReplayUsage> usageBySubmitter = new TreeMap<>();
  private final Map<JobId, Long> requeueTimes = new HashMap<>();
  private final SortedMap<String, Integer> rejectionCounts = new TreeMap<>();
  private final List<String> warnings = new ArrayList<>();
  private long durationSeconds = 1;
  private long unfinishedCount;

  ReplayResult(String title, long coreCount, long startTime) {
    this.title = title;
    this.coreCount = coreCount;
    this.startTime = startTime;
  }

  void addHistoryRecord(HistoryRecord record) {
    ClassAd job = record.job();
    boolean isCompleted = record.endsJob() && JobStatus.of(job) == JobStatus.COMPLETED;
    if (record.endsAttempt()) {
      long attemptStart = job.getLong(JobAttributes.JOB_CURRENT_START_DATE, startTime);
      addAttempt(
          job,
          attemptStart + job.getLong(JobAttributes.LAST_REMOTE_WALL_CLOCK_TIME, 0),
          !isCompleted && job.getLong(JobAttributes.LAST_VACATE_TIME, 0) >= attemptStart);
    }
    if (record.endsJob()) {
      requeueTimes.remove(JobId.of(job));
      unfinishedCount += isCompleted ? 0 : 1;
    }
    if (isCompleted) {
      getAffectedUsages(job).forEach(ReplayUsage::recordCompletion);
    }
  }

  void addWarning(String warning) {
    warnings.add(warning);
  }

  void recordRejection(int jobCount, String reason) {
    rejectionCounts.merge(reason, jobCount, Integer::sum);
    unfinishedCount += jobCount;
  }

  /**
   * Accounts for the jobs that are still in the queue.
   *
   * @param now the epoch second at which the replay stopped, or 0 if the pool had become quiescent
   *     and the replay ends with its last job
   */
  void recordRemainingJobs(Collection<ClassAd> remainingJobs, long now) {
    unfinishedCount += remainingJobs.size();
    durationSeconds =
        remainingJobs.isEmpty() ? durationSeconds : Math.max(durationSeconds, now - startTime);
    for (ClassAd job : remainingJobs) {
      if (JobStatus.of(job) == JobStatus.RUNNING || JobStatus.of(job) == JobStatus.SUSPENDED) {
        addAttempt(job, startTime + durationSeconds, false);
      } else if (JobStatus.of(job) == JobStatus.IDLE) {
        getAffectedUsages(job)
            .forEach(usage -> usage.recordWait(getIdleStartTime(job), durationSeconds, false));
      }
    }
  }

  private void addAttempt(ClassAd job, long end, boolean wasEvicted) {
    long attemptStart = job.getLong(JobAttributes.JOB_CURRENT_START_DATE, startTime) - startTime;
    double jobCores =
        GangAttributes.getNodeCount(job) * job.getDouble(JobAttributes.CPUS_PROVISIONED, 1);
    for (ReplayUsage usage : getAffectedUsages(job)) {
      usage.recordWait(
          getIdleStartTime(job), attemptStart, !requeueTimes.containsKey(JobId.of(job)));
      usage.recordRun(attemptStart, end - startTime, jobCores, wasEvicted);
    }
    requeueTimes.put(JobId.of(job), end - startTime);
    durationSeconds = Math.max(durationSeconds, end - startTime);
  }

  private long getIdleStartTime(ClassAd job) {
    return requeueTimes.getOrDefault(
        JobId.of(job), job.getLong(JobAttributes.Q_DATE, startTime) - startTime);
  }

  private List<ReplayUsage> getAffectedUsages(ClassAd job) {
    String name = NameLists.getSubmitterName(job, "").replaceFirst("@.*", "");
    return List.of(poolUsage, usageBySubmitter.computeIfAbsent(name, _ -> new ReplayUsage()));
  }

  public String getTitle() {
    return title;
  }

  public long getCoreCount() {
    return coreCount;
  }

  /** Returns the time from the start to the last job's end, or to the time limit. */
  public long getDurationSeconds() {
    return durationSeconds;
  }

  /** Returns the number of jobs that were rejected, held or removed, or remained at the end. */
  public long getUnfinishedCount() {
    return unfinishedCount;
  }

  /** Returns the reasons why jobs did not run. */
  public List<String> getWarnings() {
    return Stream.concat(
            rejectionCounts.entrySet().stream()
                .map(rejection ->
                    "the queue rejected %d jobs: %s"
                        .formatted(rejection.getValue(), rejection.getKey())),
            warnings.stream())
        .toList();
  }

  public ReplayUsage getPoolUsage() {
    return poolUsage;
  }

  public Set<String> getSubmitters() {
    return Collections.unmodifiableSet(usageBySubmitter.keySet());
  }

  public ReplayUsage getUsage(String submitter) {
    return usageBySubmitter.getOrDefault(submitter, new ReplayUsage());
  }
}
