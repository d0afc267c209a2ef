package kuntur.cli.queue;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.JobAttributes;
import kuntur.cli.output.AdPrinter;
import kuntur.pool.JobId;

/** Buffers jobs, and forwards each DAG's node jobs directly after its DAGMan job. */
final class DagNodeSorter implements AdPrinter {
  private static final int NO_DAG = -1;

  private final AdPrinter delegate;
  private final Set<Integer> seenClusters = new HashSet<>();
  private final Map<Integer, List<ClassAd>> jobsByDagCluster = new HashMap<>();

  DagNodeSorter(AdPrinter delegate) {
    this.delegate = delegate;
  }

  /** Jobs come in the order of their ids, so a DAG's job comes before its nodes. */
  @Override
  public void print(ClassAd job) {
    int dagCluster = (int) job.getLong(JobAttributes.DAGMAN_JOB_ID, NO_DAG);
    int cluster = JobId.of(job).cluster();
    jobsByDagCluster
        .computeIfAbsent(
            dagCluster != cluster && seenClusters.contains(dagCluster) ? dagCluster : NO_DAG,
            _ -> new ArrayList<>())
        .add(job);
    seenClusters.add(cluster);
  }

  @Override
  public void finish() throws IOException {
    printNodeJobs(NO_DAG);
    delegate.finish();
  }

  private void printNodeJobs(int dagCluster) throws IOException {
    for (ClassAd job :
        requireNonNullElse(jobsByDagCluster.remove(dagCluster), List.<ClassAd>of())) {
      delegate.print(job);
      printNodeJobs(JobId.of(job).cluster());
    }
  }
}
