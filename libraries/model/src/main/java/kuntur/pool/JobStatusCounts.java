package kuntur.pool;

import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLongArray;
import kuntur.classad.ClassAd;

/** Job counts by status. One thread writes; any thread may read. */
public final class JobStatusCounts {
  /**
   * The query option that requests, and the summary attribute that reports, the number of
   * unmaterialized jobs.
   */
  public static final String UNMATERIALIZED_COUNT_ATTRIBUTE = "DormantJobs";

  /** The query option that includes unmaterialized jobs. */
  public static final String INCLUDE_UNMATERIALIZED_OPTION = "IncludeDormantJobs";

  private static final Map<String, JobStatus> STATUS_BY_NAME =
      Map.of(
          "Idle", JobStatus.IDLE,
          "Running", JobStatus.RUNNING,
          "Removed", JobStatus.REMOVED,
          "Completed", JobStatus.COMPLETED,
          "Held", JobStatus.HELD,
          "Suspended", JobStatus.SUSPENDED);

  private final AtomicLongArray counts = new AtomicLongArray(JobStatus.SUSPENDED.code + 1);

  /** Reads what {@link #writeTo} wrote. */
  public static JobStatusCounts read(ClassAd ad, String prefix) {
    JobStatusCounts statusCounts = new JobStatusCounts();
    STATUS_BY_NAME.forEach(
        (name, status) -> statusCounts.add(status, ad.getLong(prefix + name, 0)));
    return statusCounts;
  }

  /** Sets the attributes of the summary ad that ends HTCondor's response to a query. */
  public void writeTo(ClassAd.Builder ad, String prefix) {
    ad.set(prefix + "Jobs", getTotal());
    new TreeMap<>(STATUS_BY_NAME)
        .forEach((name, status) -> ad.set(prefix + name, getCount(status)));
  }

  /** A job that is sending its output counts as running. */
  public void add(JobStatus status, long delta) {
    counts.addAndGet(
        (status == JobStatus.TRANSFERRING_OUTPUT ? JobStatus.RUNNING : status).code, delta);
  }

  public void addAll(JobStatusCounts other) {
    STATUS_BY_NAME.values().forEach(status -> add(status, other.getCount(status)));
  }

  public long getCount(JobStatus status) {
    return counts.get(status.code);
  }

  public long getTotal() {
    long total = 0;
    for (int i = 0; i < counts.length(); i++) {
      total += counts.get(i);
    }
    return total;
  }
}
