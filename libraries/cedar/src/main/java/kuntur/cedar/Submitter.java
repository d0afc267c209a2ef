package kuntur.cedar;

import static java.util.Objects.requireNonNullElse;

import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import kuntur.cedar.wire.CedarStream;
import kuntur.cedar.wire.CommandCodes;
import kuntur.cedar.wire.WireDialect;
import kuntur.classad.ClassAd;
import kuntur.classad.Value;
import kuntur.classad.attributes.JobAttributes;
import kuntur.pool.ErrorCode;
import kuntur.pool.JobStatus;
import kuntur.pool.Refusal;

/** One submission. None of its jobs exists unless {@link #commit} returns. */
public final class Submitter implements Closeable {
  private final CedarStream stream;
  private int clusterId = -1;

  Submitter(CedarStream stream) {
    this.stream = stream;
  }

  /** Starts a cluster, and returns its id. */
  public int newCluster() throws IOException {
    clusterId =
        (int)
            QueueClient.readCallResult(
                stream.putLong(CommandCodes.NEW_CLUSTER), "the queue accepts no more jobs");
    return clusterId;
  }

  /** Sends the attributes that the jobs of the current cluster share. */
  public Submitter sendClusterAd(ClassAd clusterAd) throws IOException {
    if (stream.getDialect() == WireDialect.KUNTUR) {
      stream.putLong(CommandCodes.CLUSTER_AD).putAd(clusterAd).endMessage();
    } else if (clusterAd.has(JobAttributes.JOB_MATERIALIZE_LIMIT)
        || clusterAd.has(JobAttributes.JOB_MATERIALIZE_MAX_IDLE)) {
      throw new Refusal(
          ErrorCode.UNSUPPORTED,
          "max_idle and max_materialize need a Kuntur pool, or HTCondor's own condor_submit");
    } else {
      // HTCondor sets the owner itself.
      setAttributes(-1, clusterAd.without(JobAttributes.OWNER).without(JobAttributes.USER));
    }
    return this;
  }

  /** Adds the cluster's next job, whose ad is chained to the cluster's. */
  public Submitter sendJobAd(ClassAd job) throws IOException {
    if (stream.getDialect() == WireDialect.KUNTUR) {
      stream.putLong(CommandCodes.JOB_AD).putAdDelta(job).endMessage();
      return this;
    }
    long procId =
        QueueClient.readCallResult(
            stream.putLong(CommandCodes.NEW_PROC).putLong(clusterId),
            "the queue accepts no more jobs");
    ClassAd.Builder procAd =
        job.getOwnAttributes().toBuilder()
            .set(JobAttributes.PROC_ID, procId)
            .set(JobAttributes.JOB_STATUS, JobStatus.of(job).code);
    job.getHiddenNames().forEach(name -> procAd.set(name, Value.UNDEFINED));
    setAttributes(procId, procAd.build());
    return this;
  }

  /**
   * Sends all jobs of the current cluster. Each ad is either chained to the cluster ad or
   * self-contained.
   */
  public Submitter jobs(List<ClassAd> jobs) throws IOException {
    sendClusterAd(requireNonNullElse(jobs.getFirst().parent(), ClassAd.EMPTY));
    for (ClassAd job : jobs) {
      sendJobAd(job);
    }
    return this;
  }

  private void setAttributes(long procId, ClassAd attributes) throws IOException {
    for (ClassAd.Entry entry : attributes.getEntries()) {
      stream
          .putLong(CommandCodes.SET_ATTRIBUTE_WITH_FLAGS)
          .putLong(clusterId)
          .putLong(procId)
          .putExpr(entry.expr());
      stream.putString(entry.name().toString()).putByte(CommandCodes.FLAG_NO_ACK).endMessage();
    }
  }

  /**
   * Commits the jobs, and returns the queue's warnings once the jobs are on disk and their events
   * are logged.
   */
  public List<String> commit() throws IOException {
    List<String> warnings = QueueClient.commitTransaction(stream);
    stream.putLong(CommandCodes.CLOSE).endMessage().flush();
    return warnings;
  }

  @Override
  public void close() throws IOException {
    stream.close();
  }
}
