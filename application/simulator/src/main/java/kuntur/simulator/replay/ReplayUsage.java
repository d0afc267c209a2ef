package kuntur.simulator.replay;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.OptionalLong;

/**
 * The resource usage of one submitter, or of the whole pool. Times are seconds from the start of
 * the replay.
 */
public final class ReplayUsage {
  private final StepFunction coresInUse = new StepFunction();
  private final StepFunction idleJobs = new StepFunction();
  private final List<Long> waitSeconds = new ArrayList<>();
  private long completedCount;
  private long evictionCount;
  private double coreSeconds;
  private double lostCoreSeconds;

  void recordWait(long from, long to, boolean endsWithFirstStart) {
    idleJobs.addInterval(from, to, 1);
    if (endsWithFirstStart) {
      waitSeconds.add(to - from);
    }
  }

  void recordRun(long from, long to, double coreCount, boolean wasEvicted) {
    coresInUse.addInterval(from, to, coreCount);
    coreSeconds += coreCount * (double) (to - from);
    if (wasEvicted) {
      evictionCount++;
      lostCoreSeconds += coreCount * (double) (to - from);
    }
  }

  void recordCompletion() {
    completedCount++;
  }

  public StepFunction getCoresInUse() {
    return coresInUse;
  }

  /** Returns the number of idle jobs over time. */
  public StepFunction getIdleJobs() {
    return idleJobs;
  }

  public long getCompletedCount() {
    return completedCount;
  }

  public long getEvictionCount() {
    return evictionCount;
  }

  public double getCoreHours() {
    return coreSeconds / 3600;
  }

  public double getLostCoreHours() {
    return lostCoreSeconds / 3600;
  }

  /**
   * Returns the given {@code quantile} of the time from submission to first start, among the jobs
   * that started.
   */
  public OptionalLong getWaitQuantileSeconds(double quantile) {
    Collections.sort(waitSeconds);
    return waitSeconds.isEmpty()
        ? OptionalLong.empty()
        : OptionalLong.of(waitSeconds.get((int) Math.ceil(quantile * waitSeconds.size()) - 1));
  }
}
