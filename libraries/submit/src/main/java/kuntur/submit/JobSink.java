package kuntur.submit;

import java.util.List;
import kuntur.classad.ClassAd;

/**
 * Receives the jobs of a submission. For each cluster the calls are {@code newCluster}, {@code
 * cluster}, and {@code job} for each job in order; one {@code commit} follows the last cluster. If
 * expansion fails there is no commit, and the sink must discard what it received. Failures are
 * unchecked exceptions.
 */
public interface JobSink {
  int newCluster();

  /**
   * Receives the attributes that the cluster's jobs share: those of the first job, without ProcId
   * and JobStatus.
   */
  void cluster(int clusterId, ClassAd clusterAd);

  /** Receives the queue variables and their values, before the jobs of each item. */
  default void item(List<String> variables, List<String> values) {}

  /**
   * Receives a job ad, chained to its cluster ad. Its own attributes are its differences from that.
   */
  void job(int clusterId, int procId, ClassAd job);

  void commit();
}
