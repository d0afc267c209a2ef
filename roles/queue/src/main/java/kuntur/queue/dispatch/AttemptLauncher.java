package kuntur.queue.dispatch;

import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.CommonAttributes;
import kuntur.classad.attributes.JobAttributes;
import kuntur.pool.GangAttributes;
import kuntur.pool.HoldOrEvictReason;
import kuntur.pool.JobStatus;
import kuntur.pool.Refusal;
import kuntur.pool.Universe;
import kuntur.pool.messaging.EventLoop;
import kuntur.pool.messaging.ExecuteMessage;
import kuntur.pool.messaging.MessageBus;
import kuntur.pool.messaging.QueueMessage;
import kuntur.queue.jobs.JobCommitPipeline;
import kuntur.queue.jobs.JobEventFactory;
import kuntur.queue.jobs.JobStateTransitions;
import kuntur.queue.jobs.JobUpdate;
import kuntur.queue.jobs.QueuedJob;
import kuntur.queue.settings.QueueSettings;

/** Starts attempts: assigns their ids, records them in the job and activates their claims. */
public final class AttemptLauncher {
  private final EventLoop loop;
  private final MessageBus messageBus;
  private final JobCommitPipeline commits;
  private final AttemptRegistry attempts;
  private final StreamWriters streamWriters;
  private final Supplier<QueueSettings> settings;
  private long epoch;
  private long lastAttemptNumber;
  private boolean isShutDown;

  public AttemptLauncher(
      EventLoop loop,
      MessageBus messageBus,
      JobCommitPipeline commits,
      AttemptRegistry attempts,
      StreamWriters streamWriters,
      Supplier<QueueSettings> settings) {
    this.loop = loop;
    this.messageBus = messageBus;
    this.commits = commits;
    this.attempts = attempts;
    this.streamWriters = streamWriters;
    this.settings = settings;
  }

  /** Makes {@link #canStartJobs} false permanently. */
  public void shutDown() {
    isShutDown = true;
  }

  boolean canStartJobs() {
    return !isShutDown && !commits.isFailing();
  }

  void setEpoch(long newEpoch) {
    epoch = newEpoch;
  }

  /**
   * Sends a job to its slots, without waiting for a commit. Holds the job and returns false if its
   * ad cannot be expanded for them.
   */
  boolean startAttempt(QueuedJob job, List<NodePlacement> placements) {
    String queue = settings.get().name();
    try {
      DispatchedAttempt attempt =
          recordAttempt(job, new AttemptId(epoch, lastAttemptNumber + 1, queue), placements);
      lastAttemptNumber += placements.size();
      for (DispatchedAttempt.Node node : attempt.nodes) {
        messageBus.sendToMachine(
            node.machine,
            new ExecuteMessage.Activate(queue, node.claimId, node.id, node.files.getAd()));
      }
      return true;
    } catch (Refusal e) {
      HoldOrEvictReason cause =
          new HoldOrEvictReason(HoldOrEvictReason.UNSPECIFIED, String.valueOf(e.getMessage()));
      ClassAd held = JobStateTransitions.holdJob(job.getAd(), cause, loop.getEpochSeconds());
      commits.recordUpdate(
          job, JobUpdate.of(held, JobEventFactory.createHeldEvent(held, loop.instant())));
      return false;
    }
  }

  /**
   * Records a reported attempt if an earlier epoch started it. A job starts before its start is
   * committed, so a crash can lose the record of a valid attempt.
   */
  void adoptIfUnrecorded(QueuedJob job, QueueMessage.ReportedAttempt reported, String machine) {
    AttemptId id = AttemptId.parse(reported.attempt());
    if (job.getStatus() == JobStatus.IDLE
        && !attempts.hasAttempt(job)
        && reported.globalJobId().equals(job.getAd().getString(JobAttributes.GLOBAL_JOB_ID, ""))
        && GangAttributes.getNodeCount(job.getAd()) == 1
        && id.epoch() < epoch
        && id.compareTo(AttemptId.parse(job.getAd().getString(JobAttributes.KUNTUR_ATTEMPT, "")))
            > 0) {
      try {
        recordAttempt(
            job, id, List.of(new NodePlacement(machine, reported.claim(), reported.slot())));
      } catch (Refusal _) {
        // It is stopped like any unknown attempt, and the job is held when it next matches.
      }
    }
  }

  private DispatchedAttempt recordAttempt(
      QueuedJob job, AttemptId id, List<NodePlacement> placements) {
    ClassAd slot = placements.getFirst().slot();
    ClassAd matched =
        MatchAttributeExpander.addMatchAttributes(
            job.getAd(), slot, settings.get(), loop.getEvaluator());
    String machines =
        placements.stream().map(NodePlacement::machine).collect(Collectors.joining(","));
    ClassAd.Builder running =
        JobStateTransitions.startAttempt(
            matched, id.toString(), machines, slot, loop.getEpochSeconds());
    if (Universe.of(matched) == Universe.PARALLEL) {
      running.set(JobAttributes.CURRENT_HOSTS, placements.size());
      running.set(
          JobAttributes.ALL_REMOTE_HOSTS,
          placements.stream()
              .map(node -> node.slot().getString(CommonAttributes.NAME, ""))
              .collect(Collectors.joining(",")));
    }
    commits.recordUpdate(job, JobUpdate.of(running.build()));
    streamWriters.registerJob(job, slot);
    DispatchedAttempt attempt = attempts.openAttempt(job);
    attempt.nodes.forEach(node -> node.claimId = placements.get(node.index).claimId());
    return attempt;
  }
}
