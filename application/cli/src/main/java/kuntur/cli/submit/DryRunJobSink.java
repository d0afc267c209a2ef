package kuntur.cli.submit;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import kuntur.classad.Bytes;
import kuntur.classad.ClassAd;
import kuntur.submit.JobSink;

/** Writes the ads that would be sent to the queue to a stream instead. */
final class DryRunJobSink implements JobSink {
  private final OutputStream out;
  private final boolean writesFullAds;
  private final List<ClassAd> bufferedJobs = new ArrayList<>();
  private int nextClusterId;

  /** With {@code writesFullAds}, each job is written in full, and only by {@link #writeFullAds}. */
  DryRunJobSink(OutputStream out, int firstClusterId, boolean writesFullAds) {
    this.out = out;
    this.nextClusterId = firstClusterId;
    this.writesFullAds = writesFullAds;
  }

  /** An ad as {@code condor_q -long} shows it. */
  static String formatLongAd(ClassAd ad) {
    return formatEntries(ad.getEntries(ClassAd.Entry.ALPHABETICAL), " = ");
  }

  static void writeText(OutputStream out, String text) {
    try {
      out.write(Bytes.encode(text));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public int newCluster() {
    return nextClusterId++;
  }

  @Override
  public void cluster(int clusterId, ClassAd clusterAd) {
    if (!writesFullAds) {
      writeText(out, "\n" + formatEntries(clusterAd.getEntries(), "="));
    }
  }

  @Override
  public void job(int clusterId, int procId, ClassAd job) {
    if (writesFullAds) {
      bufferedJobs.add(job);
    } else {
      writeText(
          out, (procId == 0 ? "" : "\n") + formatEntries(job.getOwnAttributes().getEntries(), "="));
    }
  }

  @Override
  public void commit() {}

  void writeFullAds() {
    for (ClassAd job : bufferedJobs) {
      writeText(out, "\n" + formatLongAd(job));
    }
  }

  private static String formatEntries(List<ClassAd.Entry> entries, String separator) {
    StringBuilder text = new StringBuilder();
    for (ClassAd.Entry entry : entries) {
      text.append(entry.name()).append(separator).append(entry.expr().toOldSyntax()).append('\n');
    }
    return text.toString();
  }
}
