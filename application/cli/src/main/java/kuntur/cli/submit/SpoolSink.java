package kuntur.cli.submit;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import kuntur.cedar.FilesClient;
import kuntur.cedar.PoolClient;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.JobAttributes;
import kuntur.cli.framework.CommandException;
import kuntur.pool.HoldOrEvictReason;
import kuntur.pool.JobAction;
import kuntur.pool.JobId;
import kuntur.pool.JobStatus;
import kuntur.pool.Refusal;
import kuntur.pool.Selector;
import kuntur.submit.JobSink;

/** Submits jobs held, and then sends their input files to the queue, which releases them. */
final class SpoolSink implements JobSink {
  /** A completed job waits ten days for its outputs to be fetched. */
  static final String LEAVE_IN_QUEUE =
      "leave_in_queue = JobStatus == 4 && (CompletionDate =?= undefined || CompletionDate == 0 || ((time() - CompletionDate) < 864000))";

  private final JobSink delegate;
  private final Optional<PoolClient> pool;
  private final List<ClassAd> jobs = new ArrayList<>();

  /** With no pool, as in a dry run, no file is sent. */
  SpoolSink(JobSink delegate, Optional<PoolClient> pool) {
    this.delegate = delegate;
    this.pool = pool;
  }

  @Override
  public int newCluster() {
    return delegate.newCluster();
  }

  @Override
  public void cluster(int clusterId, ClassAd clusterAd) {
    if (clusterAd.has(JobAttributes.JOB_MATERIALIZE_MAX_IDLE)
        || clusterAd.has(JobAttributes.JOB_MATERIALIZE_LIMIT)) {
      throw new CommandException(
          "-spool sends every job's files at once, so it cannot be combined with max_idle or max_materialize; remove one");
    }
    delegate.cluster(clusterId, clusterAd);
  }

  @Override
  public void job(int clusterId, int procId, ClassAd job) {
    if (JobStatus.of(job) == JobStatus.HELD) {
      throw new CommandException(
          "-spool releases a job when its files have been spooled, so it cannot be combined with hold = true; remove one");
    }
    ClassAd.Builder heldJob = job.toBuilder().set(JobAttributes.JOB_STATUS, JobStatus.HELD.code);
    heldJob
        .set(JobAttributes.HOLD_REASON_CODE, HoldOrEvictReason.SPOOLING_INPUT)
        .set(JobAttributes.HOLD_REASON, "Spooling input data files");
    delegate.job(clusterId, procId, heldJob.build());
    jobs.add(job.with(JobAttributes.CLUSTER_ID, clusterId));
  }

  @Override
  public void commit() {
    delegate.commit();
    try {
      if (pool.isPresent() && !jobs.isEmpty()) {
        sendFiles(pool.get());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void sendFiles(PoolClient client) throws IOException {
    try {
      new FilesClient(client).spoolInputs(jobs);
    } catch (Refusal | IOException e) {
      Selector submittedJobs = Selector.of(jobs.stream().map(JobId::of).toList());
      client
          .queue()
          .act(JobAction.REMOVE, submittedJobs, "Its input files could not be spooled", 0);
      throw new CommandException(e.getMessage() + ". The jobs have been removed", e);
    }
  }
}
