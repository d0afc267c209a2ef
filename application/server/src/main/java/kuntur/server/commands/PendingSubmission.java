package kuntur.server.commands;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.function.UnaryOperator;
import kuntur.classad.ClassAd;
import kuntur.pool.CallerIdentity;
import kuntur.pool.ErrorCode;
import kuntur.pool.JobId;
import kuntur.pool.NewCluster;
import kuntur.pool.Refusal;
import kuntur.queue.JobService;

/** The uncommitted clusters of one transaction. */
final class PendingSubmission {
  private static final int MAX_CLUSTERS = 100_000;
  private static final int MAX_ATTRIBUTES = 10_000;

  private static final class Cluster {
    final List<ClassAd> jobs = new ArrayList<>();
    ClassAd ad = ClassAd.EMPTY;
    byte[] items = new byte[0];
    Optional<SubmitDigest> digest = Optional.empty();
  }

  private final JobService service;
  private final SequencedMap<Integer, Cluster> clusters = new LinkedHashMap<>();
  private long jobCount;

  PendingSubmission(JobService service) {
    this.service = service;
  }

  int createCluster() {
    if (clusters.size() >= MAX_CLUSTERS) {
      throw new Refusal(
          ErrorCode.INVALID_ARGUMENT,
          "one submission may have at most " + MAX_CLUSTERS + " clusters. Split it");
    }
    int id = service.allocateClusterId();
    clusters.put(id, new Cluster());
    return id;
  }

  boolean hasCluster(int cluster) {
    return clusters.containsKey(cluster);
  }

  private Cluster getCluster(int id) {
    Cluster cluster = clusters.get(id);
    if (cluster == null) {
      throw new Refusal(
          ErrorCode.INVALID_ARGUMENT, "cluster " + id + " is not part of this submission");
    }
    return cluster;
  }

  int getLastClusterId() {
    return clusters.isEmpty() ? -1 : clusters.lastEntry().getKey();
  }

  /** Returns the job's proc id. */
  int addJob(int id, ClassAd job) {
    Cluster cluster = getCluster(id);
    service.requireWithinSubmissionLimit(++jobCount, cluster.ad);
    cluster.jobs.add(job);
    return cluster.jobs.size() - 1;
  }

  void removeCluster(int id) {
    jobCount -= getCluster(id).jobs.size();
    clusters.remove(id);
  }

  /** Returns a cluster's ad, or a job's attributes without those of its cluster. */
  ClassAd getOwnAd(JobId id) {
    Cluster cluster = getCluster(id.cluster());
    if (id.proc() >= cluster.jobs.size()) {
      throw new Refusal(
          ErrorCode.INVALID_ARGUMENT, "job " + id + " is not part of this submission");
    }
    return id.isCluster() ? cluster.ad : cluster.jobs.get(id.proc());
  }

  ClassAd getChainedAd(JobId id) {
    return id.isCluster()
        ? getOwnAd(id)
        : getOwnAd(id).toBuilder().parent(getCluster(id.cluster()).ad).build();
  }

  void updateAd(JobId id, UnaryOperator<ClassAd> update) {
    ClassAd ad = update.apply(getOwnAd(id));
    if (ad.size() > MAX_ATTRIBUTES) {
      throw new Refusal(
          ErrorCode.INVALID_ARGUMENT, "a job may have at most " + MAX_ATTRIBUTES + " attributes");
    } else if (id.isCluster()) {
      getCluster(id.cluster()).ad = ad;
    } else {
      getCluster(id.cluster()).jobs.set(id.proc(), ad);
    }
  }

  void setItems(int id, byte[] items) {
    getCluster(id).items = items;
  }

  void setDigest(int id, SubmitDigest digest) {
    getCluster(id).digest = Optional.of(digest);
  }

  /** Returns the clusters, with their digests expanded into jobs. */
  List<NewCluster> buildClusters(CallerIdentity caller) {
    List<NewCluster> built = new ArrayList<>();
    clusters.forEach((id, cluster) -> {
      cluster.digest.ifPresent(digest -> {
        cluster.ad = digest.addMaterializeLimit(cluster.ad);
        digest.expandJobs(caller, id, cluster.ad, cluster.items, job -> addJob(id, job));
      });
      built.add(new NewCluster(id, cluster.ad, cluster.jobs));
    });
    return built;
  }
}
