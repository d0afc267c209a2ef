package kuntur.pool;

import kuntur.classad.ClassAd;
import kuntur.classad.Value;
import kuntur.classad.attributes.JobAttributes;

/** Reads the node settings of a parallel job's ad. Any other job has one node. */
public final class GangAttributes {
  /** Submit writes this where a file has {@code $(Node)}. */
  private static final String NODE_PLACEHOLDER = "#pArAlLeLnOdE#";

  public static final int MAX_NODE_COUNT = 100_000;

  private GangAttributes() {}

  public static int getNodeCount(ClassAd job) {
    return Universe.of(job) == Universe.PARALLEL
        ? Math.clamp(job.getLong(JobAttributes.MIN_HOSTS, 1), 1, MAX_NODE_COUNT)
        : 1;
  }

  /** Returns whether the job continues until every node has ended, rather than only node 0. */
  public static boolean waitsForAllNodes(ClassAd job) {
    return job.getString(JobAttributes.PARALLEL_SHUTDOWN_POLICY, "")
        .equalsIgnoreCase("WAIT_FOR_ALL");
  }

  /** Returns the job's ad for the node with index {@code node}. */
  public static ClassAd createNodeAd(ClassAd job, int node) {
    if (Universe.of(job) != Universe.PARALLEL) {
      return job;
    }
    ClassAd.Builder nodeAd = job.toBuilder().set(JobAttributes.NODE, node);
    job.forEach((name, value) -> {
      if (value instanceof Value.Str(String text) && text.contains(NODE_PLACEHOLDER)) {
        nodeAd.set(name, text.replace(NODE_PLACEHOLDER, Integer.toString(node)));
      }
    });
    return nodeAd.build();
  }
}
