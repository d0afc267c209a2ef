package kuntur.simulator;

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntSupplier;
import kuntur.classad.ClassAd;
import kuntur.pool.NewCluster;
import kuntur.submit.JobSink;

/** Groups a submission's jobs into the new clusters that a queue accepts. */
final class ClusterBuildingJobSink implements JobSink {
  private final IntSupplier clusterIds;
  private final List<NewCluster> clusters = new ArrayList<>();

  ClusterBuildingJobSink(IntSupplier clusterIds) {
    this.clusterIds = clusterIds;
  }

  List<NewCluster> getClusters() {
    return clusters;
  }

  @Override
  public int newCluster() {
    return clusterIds.getAsInt();
  }

  @Override
  public void cluster(int clusterId, ClassAd clusterAd) {
    clusters.add(new NewCluster(clusterId, clusterAd, new ArrayList<>()));
  }

  @Override
  public void job(int clusterId, int procId, ClassAd job) {
    clusters.getLast().jobs().add(job);
  }

  @Override
  public void commit() {}
}
