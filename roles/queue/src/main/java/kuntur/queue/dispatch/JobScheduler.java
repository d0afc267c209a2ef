package kuntur.queue.dispatch;

import java.util.Map;
import kuntur.pool.JobStatus;
import kuntur.pool.Universe;
import kuntur.pool.messaging.MessageBus;
import kuntur.pool.messaging.QueueMessage;
import kuntur.queue.autocluster.ResourceRequestTracker;
import kuntur.queue.jobs.QueueEvent;
import kuntur.queue.jobs.QueuedJob;
import kuntur.queue.jobs.Retention;

/**
 * Routes each runnable job to a delivery retry, the local machine, or a resource request to the
 * manager. When a node ends, it reuses or releases the node's claim and limits.
 */
public final class JobScheduler {
  private final ResourceRequestTracker resourceRequests;
  private final QueueClaimManager claims;
  private final ConcurrencyLimitUsage limits;
  private final AttemptRegistry attempts;
  private final AttemptLauncher launcher;
  private final ResultDelivery delivery;
  private final MachineReconciler machines;
  private final LocalJobScheduler localJobs;

  public JobScheduler(
      ResourceRequestTracker resourceRequests,
      QueueClaimManager claims,
      ConcurrencyLimitUsage limits,
      AttemptRegistry attempts,
      AttemptLauncher launcher,
      ResultDelivery delivery,
      MachineReconciler machines,
      String queueName) {
    this.resourceRequests = resourceRequests;
    this.claims = claims;
    this.limits = limits;
    this.attempts = attempts;
    this.launcher = launcher;
    this.delivery = delivery;
    this.machines = machines;
    localJobs = new LocalJobScheduler(launcher, MessageBus.getLocalMachineName(queueName));
  }

  /** Schedules an idle job that has no attempt, and whose policy lets it run. */
  public void scheduleJob(QueuedJob job) {
    if (!launcher.canStartJobs()) {
      return;
    } else if (Retention.canRetryDelivery(job.getAd())) {
      claims.cancelAllocation(job);
      machines.requestRetainedOutputs(delivery.reopenAttempt(job));
    } else if (Universe.of(job.getAd()).isLocal()) {
      localJobs.addJob(job);
    } else {
      claims.requestSlots(job);
    }
  }

  /** Removes the job from every wait list. Its allocation is cancelled unless it is idle. */
  public void unscheduleJob(QueuedJob job) {
    resourceRequests.removeJob(job);
    localJobs.removeJob(job);
    if (job.getStatus() != JobStatus.IDLE) {
      claims.cancelAllocation(job);
    }
  }

  public void handleNodeEnded(QueueEvent.NodeEnded event) {
    localJobs.handleJobEnded(event.job(), launcher.canStartJobs());
    if (!attempts.isRunning(event.job())) {
      limits.setJobUsage(event.job(), Map.of());
    }
    claims.reuseOrReleaseClaim(event.claimId(), event.reusableSlot());
  }

  public void handleMachineReconciled(QueueEvent.MachineReconciled event) {
    for (QueueMessage.ReportedAttempt resumed : event.resumedAttempts()) {
      QueuedJob job = attempts.findJob(resumed.attempt()).orElseThrow();
      if (attempts.isRunning(job)) {
        limits.countRunningJob(job);
      }
      if (!resumed.claim().isEmpty()) {
        claims.restoreClaim(resumed.claim(), event.machine(), job);
      }
    }
    localJobs.handleMachineConnected(event.machine());
  }
}
