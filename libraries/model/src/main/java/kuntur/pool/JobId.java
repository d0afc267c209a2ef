package kuntur.pool;

import java.util.Optional;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.JobAttributes;

/** A job's name within its queue, such as {@code 12.0}. */
public record JobId(int cluster, int proc) implements Comparable<JobId> {
  public static JobId of(ClassAd job) {
    return new JobId(
        (int) job.getLong(JobAttributes.CLUSTER_ID, 0),
        (int) job.getLong(JobAttributes.PROC_ID, 0));
  }

  /** Reads {@code 12.0}, or {@code 12} as the whole cluster, whose proc is -1. */
  public static Optional<JobId> parse(String text) {
    int dot = text.indexOf('.');
    int cluster = parseNumber(dot < 0 ? text : text.substring(0, dot));
    if (dot < 0 || dot == text.length() - 1) {
      return cluster < 0 ? Optional.empty() : Optional.of(new JobId(cluster, -1));
    }
    int proc = parseNumber(text.substring(dot + 1));
    return cluster < 0 || proc < 0 ? Optional.empty() : Optional.of(new JobId(cluster, proc));
  }

  private static int parseNumber(String digits) {
    try {
      return Integer.parseInt(digits);
    } catch (NumberFormatException _) {
      return -1;
    }
  }

  public boolean isCluster() {
    return proc < 0;
  }

  /** Returns whether this id equals {@code job} or is its cluster. */
  public boolean includes(JobId job) {
    return cluster == job.cluster && (isCluster() || proc == job.proc);
  }

  @Override
  public int compareTo(JobId other) {
    return cluster != other.cluster
        ? Integer.compare(cluster, other.cluster)
        : Integer.compare(proc, other.proc);
  }

  @Override
  public String toString() {
    return isCluster() ? Integer.toString(cluster) : cluster + "." + proc;
  }
}
