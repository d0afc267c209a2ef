package kuntur.queue.files;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.JobAttributes;
import kuntur.os.UnixAccount;
import kuntur.pool.CallerIdentity;
import kuntur.pool.ErrorCode;
import kuntur.pool.HoldOrEvictReason;
import kuntur.pool.JobId;
import kuntur.pool.JobStatus;
import kuntur.pool.Refusal;
import kuntur.pool.filetransfer.DiskStager;
import kuntur.pool.filetransfer.FileSink;
import kuntur.pool.filetransfer.Stager;
import kuntur.pool.filetransfer.WriteFence;
import kuntur.pool.messaging.EventLoop;
import kuntur.queue.jobs.JobCommitPipeline;
import kuntur.queue.jobs.JobStateTransitions;
import kuntur.queue.jobs.JobTable;
import kuntur.queue.jobs.JobUpdate;
import kuntur.queue.jobs.QueuedJob;
import kuntur.queue.outbox.LocalUserFiles;
import kuntur.queue.outbox.UserFiles;

/** Receives spooled jobs' inputs and sends their outputs. Calls block the caller's thread. */
public final class SpoolTransferService {
  /** Sends one job's inputs, under the names that they have in its sandbox. */
  public interface Uploader {
    void send(JobId job, FileSink sink) throws IOException;
  }

  private final EventLoop loop;
  private final JobCommitPipeline commits;
  private final JobTable jobTable;
  private final Spool spool;
  private final UserFiles userFiles;
  private final Set<JobId> uploadingJobs = ConcurrentHashMap.newKeySet();

  public SpoolTransferService(
      EventLoop loop,
      JobCommitPipeline commits,
      JobTable jobTable,
      Spool spool,
      UserFiles userFiles) {
    this.userFiles = userFiles;
    this.loop = loop;
    this.commits = commits;
    this.jobTable = jobTable;
    this.spool = spool;
  }

  /**
   * Stores the inputs of jobs that are held for them, and releases the jobs when all are on disk.
   */
  public void stageIn(CallerIdentity caller, List<JobId> ids, Uploader uploader)
      throws IOException {
    List<JobId> claimed = ids.stream().filter(uploadingJobs::add).toList();
    try {
      if (claimed.size() < ids.size()) {
        throw new Refusal(
            ErrorCode.FAILED_PRECONDITION,
            "the files of one of these jobs are already being uploaded");
      }
      // StageInStart is committed first, since it causes the job's directory to be deleted when the
      // job leaves.
      List<ClassAd> jobs =
          updateJobs(
              caller,
              ids,
              job ->
                  requireAwaitingInputs(job)
                      .with(JobAttributes.STAGE_IN_START, loop.getEpochSeconds()));
      for (ClassAd job : jobs) {
        userFiles.awaitLeadership();
        getOwnerAccount(job)
            .run(() -> spool.receiveInputs(job, sink -> uploader.send(JobId.of(job), sink)));
      }
      updateJobs(
          caller,
          ids,
          job ->
              JobStateTransitions.releaseJob(
                  SpooledAd.toSpooledAd(
                          requireAwaitingInputs(job),
                          spool.getInputDirectory(job),
                          spool.getSandboxDirectory(JobId.of(job)))
                      .with(JobAttributes.STAGE_IN_FINISH, loop.getEpochSeconds()),
                  "Data files spooled",
                  loop.getEpochSeconds()));
    } finally {
      claimed.forEach(uploadingJobs::remove);
      for (JobId id : claimed) {
        if (jobTable.findJob(id) == null) {
          spool.deleteJobDirectory(id);
        }
      }
    }
  }

  /** Sends the outputs that a spooled job has produced so far. */
  public void sendOutputs(CallerIdentity caller, ClassAd job, FileSink sink) throws IOException {
    requireOwner(caller, job);
    getOwnerAccount(job).run(() -> spool.sendOutputs(job, sink));
  }

  private UnixAccount getOwnerAccount(ClassAd job) {
    return userFiles.getOwnerAccount(job.getString(JobAttributes.OWNER, ""));
  }

  /** Records that the owner has received the outputs of completed jobs. */
  public void recordStageOut(CallerIdentity caller, List<JobId> ids, Instant startTime) {
    updateJobs(
        caller,
        ids.stream().filter(id -> jobTable.findJob(id) != null).toList(),
        job ->
            job.with(JobAttributes.STAGE_OUT_START, startTime.getEpochSecond())
                .with(JobAttributes.STAGE_OUT_FINISH, loop.getEpochSeconds()));
  }

  /** Runs in the client: writes a spooled job's outputs to the paths that it was submitted with. */
  public static Optional<HoldOrEvictReason> deliverOutputs(ClassAd job, FileSink.Source outputs)
      throws IOException {
    ClassAd submitted = SpooledAd.toSubmittedAd(job);
    StagedOutputs staged;
    Optional<HoldOrEvictReason> publishFailure;
    try (Stager stager = DiskStager.createUnfenced(submitted.getString(JobAttributes.IWD, "/"))) {
      OutputReceiver receiver = new OutputReceiver(submitted, stager);
      try {
        receiver.receiveOutputs(outputs);
      } finally {
        // Each staged file is complete, even if the transfer of others failed.
        staged = receiver.getStagedOutputs();
        publishFailure =
            OutputPublisher.publishNow(
                new LocalUserFiles(Path.of("/"), WriteFence.NONE), staged.files());
      }
    }
    return staged.failure().or(() -> publishFailure);
  }

  /** Changes every job or none, and returns the new ads once they are on disk. */
  private List<ClassAd> updateJobs(
      CallerIdentity caller, List<JobId> ids, UnaryOperator<ClassAd> transform) {
    return loop.composeAsync(
            () -> {
              Map<QueuedJob, ClassAd> changed = new LinkedHashMap<>();
              for (JobId id : ids) {
                QueuedJob job = jobTable.findJob(id);
                if (job == null || job.hasLeftQueue() || job.isUnmaterialized()) {
                  throw new Refusal(ErrorCode.NOT_FOUND, "job " + id + " is not in the queue");
                }
                requireOwner(caller, job.getAd());
                changed.put(job, transform.apply(job.getAd()));
              }
              changed.forEach((job, ad) -> commits.recordUpdate(job, JobUpdate.of(ad)));
              return commits.flush().thenApply(_ -> List.copyOf(changed.values()));
            })
        .join();
  }

  private static ClassAd requireAwaitingInputs(ClassAd job) {
    if (JobStatus.of(job) != JobStatus.HELD
        || job.getLong(JobAttributes.HOLD_REASON_CODE, 0) != HoldOrEvictReason.SPOOLING_INPUT) {
      throw new Refusal(
          ErrorCode.FAILED_PRECONDITION,
          "job " + JobId.of(job) + " is not waiting for spooled files");
    }
    return job;
  }

  private static void requireOwner(CallerIdentity caller, ClassAd job) {
    if (!caller.canModify(job)) {
      throw new Refusal(
          ErrorCode.PERMISSION_DENIED,
          "only its owner or an administrator may move the files of job " + JobId.of(job));
    }
  }

  /**
   * Returns the ad with remaps by which HTCondor's tools write standard output and error to their
   * submitted paths.
   */
  public static ClassAd withStreamsRemapped(ClassAd job) {
    return SpooledAd.withStreamsRemapped(job);
  }
}
