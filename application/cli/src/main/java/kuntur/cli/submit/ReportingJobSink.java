package kuntur.cli.submit;

import java.util.LinkedHashMap;
import java.util.Map;
import kuntur.classad.ClassAd;
import kuntur.cli.framework.CommandContext;
import kuntur.submit.JobSink;

/**
 * Forwards jobs to another sink, and prints the report in HTCondor's format, which other programs
 * parse.
 */
final class ReportingJobSink implements JobSink {
  /** The amount of output. */
  enum Verbosity {
    TERSE,
    NORMAL,
    VERBOSE,
    SILENT
  }

  private final JobSink delegate;
  private final CommandContext context;
  private final Verbosity verbosity;
  private final Map<Integer, Integer> lastProcIds = new LinkedHashMap<>();
  private boolean isLineOpen;

  ReportingJobSink(JobSink delegate, CommandContext context, Verbosity verbosity) {
    this.delegate = delegate;
    this.context = context;
    this.verbosity = verbosity;
  }

  void printHeading(String heading) {
    if (verbosity != Verbosity.TERSE) {
      context.print(verbosity == Verbosity.SILENT ? "" : heading);
      isLineOpen = true;
    }
  }

  void endLine() {
    if (isLineOpen) {
      context.println("");
      isLineOpen = false;
    }
  }

  /** Prints a line for each cluster. {@code verb} describes the operation, such as "submitted". */
  void printSummary(String verb) {
    for (Map.Entry<Integer, Integer> cluster : lastProcIds.entrySet()) {
      int clusterId = cluster.getKey();
      int lastProcId = cluster.getValue();
      if (verbosity == Verbosity.TERSE) {
        context.println(clusterId + ".0 - " + clusterId + "." + lastProcId);
      } else if (verbosity == Verbosity.NORMAL) {
        context.println((lastProcId + 1) + " job(s) " + verb + " to cluster " + clusterId + ".");
      }
    }
    if (verbosity == Verbosity.VERBOSE && !lastProcIds.isEmpty()) {
      context.println("");
    }
  }

  @Override
  public int newCluster() {
    return delegate.newCluster();
  }

  @Override
  public void cluster(int clusterId, ClassAd clusterAd) {
    delegate.cluster(clusterId, clusterAd);
  }

  @Override
  public void job(int clusterId, int procId, ClassAd job) {
    delegate.job(clusterId, procId, job);
    lastProcIds.put(clusterId, procId);
    if (verbosity == Verbosity.VERBOSE) {
      DryRunJobSink.writeText(
          context.out(),
          "\n** Proc " + clusterId + "." + procId + ":\n" + DryRunJobSink.formatLongAd(job));
    } else if (verbosity == Verbosity.NORMAL) {
      context.print(".");
    }
  }

  @Override
  public void commit() {
    delegate.commit();
  }
}
