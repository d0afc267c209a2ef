package kuntur.bench.client;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import kuntur.cedar.PoolClient;
import kuntur.cedar.Query;
import kuntur.cedar.QueueClient;
import kuntur.cedar.Submitter;
import kuntur.classad.ClassAd;
import kuntur.config.Config;
import kuntur.pool.JobId;
import kuntur.pool.Selector;
import kuntur.submit.Submission;

/**
 * Measures submitting and querying one job, and 100,000 jobs. The times for one job are medians of
 * several runs.
 */
public final class JavaClientBenchmark {
  private static final String DESCRIPTION =
      "executable = /bin/true\narguments = --part $(Process)\nqueue ";

  private final Config config = Config.load(System.getenv());
  private final QueueClient queue = PoolClient.of(config, System.getenv()).queue();

  private JavaClientBenchmark() throws IOException {}

  public static void main(String[] unused) throws IOException {
    JavaClientBenchmark client = new JavaClientBenchmark();
    client.measureAndPrint(1, 21);
    client.measureAndPrint(100_000, 1);
  }

  private void measureAndPrint(int jobCount, int repetitions) throws IOException {
    long[][] nanos = new long[3][repetitions];
    for (int run = 0; run < repetitions; run++) {
      long startNanos = System.nanoTime();
      Query clusterQuery =
          Query.where(Selector.createConstraint(new JobId(submitJobs(jobCount), -1)));
      nanos[0][run] = System.nanoTime() - startNanos;
      nanos[1][run] = measureQueryNanos(clusterQuery, jobCount);
      nanos[2][run] =
          measureQueryNanos(
              clusterQuery.select(List.of("ClusterId", "ProcId", "JobStatus")), jobCount);
    }
    System.out.print("java " + jobCount);
    for (long[] samples : nanos) {
      Arrays.sort(samples);
      System.out.printf(" %.4f", samples[repetitions / 2] / 1e9);
    }
    System.out.println();
  }

  private int submitJobs(int jobCount) throws IOException {
    try (Submitter submitter = queue.submit()) {
      int cluster = submitter.newCluster();
      Submission submission =
          Submission.ofText(
              DESCRIPTION + jobCount, config, System.getenv(), Path.of("").toAbsolutePath());
      submitter.jobs(submission.expand(cluster).jobs()).commit();
      return cluster;
    }
  }

  private long measureQueryNanos(Query query, int jobCount) throws IOException {
    long startNanos = System.nanoTime();
    List<ClassAd> found = new ArrayList<>();
    queue.query(query, false, found::add);
    if (found.size() != jobCount) {
      throw new IllegalStateException("found " + found.size() + " of " + jobCount + " jobs");
    }
    return System.nanoTime() - startNanos;
  }
}
