package kuntur.cli.submit;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import kuntur.cedar.PoolClient;
import kuntur.cedar.Submitter;
import kuntur.classad.ClassAd;
import kuntur.cli.analysis.MatchAnalysisFormatter;
import kuntur.pool.JobId;
import kuntur.pool.JobStatus;
import kuntur.pool.Refusal;
import kuntur.pool.Universe;
import kuntur.submit.JobSink;

/** Sends a submission's jobs to the queue. */
public final class QueueSink implements JobSink, Closeable {
  private static final int MAX_ANALYZED_CLUSTERS = 10;

  private final PoolClient pool;
  private final Submitter submitter;
  private final Map<Integer, Integer> clusterSizes = new LinkedHashMap<>();
  private final List<ClassAd> firstJobs = new ArrayList<>();
  private List<String> warnings = List.of();

  public QueueSink(PoolClient pool) throws IOException {
    this.pool = pool;
    submitter = pool.queue().submit();
  }

  private interface IoSupplier<T> {
    T get() throws IOException;
  }

  private static <T> T callUnchecked(IoSupplier<T> supplier) {
    try {
      return supplier.get();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public int newCluster() {
    return callUnchecked(submitter::newCluster);
  }

  @Override
  public void cluster(int clusterId, ClassAd clusterAd) {
    callUnchecked(() -> submitter.sendClusterAd(clusterAd));
  }

  @Override
  public void job(int clusterId, int procId, ClassAd job) {
    callUnchecked(() -> submitter.sendJobAd(job));
    clusterSizes.put(clusterId, procId + 1);
    if (procId == 0 && firstJobs.size() < MAX_ANALYZED_CLUSTERS) {
      firstJobs.add(job);
    }
  }

  @Override
  public void commit() {
    warnings = callUnchecked(submitter::commit);
  }

  /** The number of jobs in each cluster. */
  public Map<Integer, Integer> getClusterSizes() {
    return clusterSizes;
  }

  /** Returns the queue's warnings about the committed jobs. */
  public List<String> getWarnings() {
    return warnings;
  }

  /**
   * Returns an explanation for each cluster whose first job cannot match any machine in the pool.
   */
  List<String> explainUnmatchableJobs() {
    List<String> reasons = new ArrayList<>();
    for (ClassAd job : firstJobs) {
      try {
        if (!Universe.of(job).isLocal()) {
          // A machine's policy may read what only the queue sets, such as Owner.
          ClassAd queuedAd =
              pool.queue()
                  .findJob(JobId.of(job))
                  .filter(ad -> JobStatus.of(ad) == JobStatus.IDLE)
                  .orElse(null);
          if (queuedAd != null) {
            pool.manager()
                .analyzeJobIfUnmatchable(queuedAd)
                .ifPresent(explanation ->
                    reasons.add(
                        MatchAnalysisFormatter.formatBrief("job " + JobId.of(job), explanation)));
          }
        }
      } catch (Refusal | IOException _) {
        // The jobs are committed, so the submission has succeeded even if the manager is
        // unavailable.
      }
    }
    return reasons;
  }

  @Override
  public void close() throws IOException {
    submitter.close();
  }
}
