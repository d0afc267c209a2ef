package kuntur.queue.dispatch;

import java.util.List;
import java.util.Optional;
import kuntur.classad.attributes.JobAttributes;
import kuntur.queue.files.AttemptFileAccessRegistry;
import kuntur.queue.jobs.QueuedJob;
import kuntur.queue.settings.QueueSettings;

/** Reopens, at start-up, the attempts that the ads of recovered jobs name. */
public record AttemptRecovery(
    AttemptFileAccessRegistry accessRegistry,
    AttemptRegistry attempts,
    AttemptLauncher launcher,
    ResultDelivery delivery,
    MachineReconciler machines,
    StreamWriters streamWriters,
    ConcurrencyLimitUsage limits) {

  public void recoverAttempts(QueueSettings settings, long epoch, List<QueuedJob> jobs) {
    launcher.setEpoch(epoch);
    accessRegistry.start(
        settings.name() + ":" + settings.spool(),
        epoch,
        jobs.stream()
            .flatMap(job -> PendingResult.find(job.getAd()).stream())
            .flatMap(pending -> pending.outputs().files().stream())
            .toList());
    for (QueuedJob job : jobs) {
      Optional<PendingResult> pending = PendingResult.find(job.getAd());
      if (pending.isPresent()) {
        delivery.resumeDelivery(job, pending.get());
      } else if (job.getAd().has(JobAttributes.KUNTUR_MACHINE)) {
        attempts.openAttempt(job).nodes.forEach(machines::startLease);
        // The slot is unknown, so assume one that shares the job's file system.
        streamWriters.registerJob(job, job.getAd());
        if (attempts.isRunning(job)) {
          limits.countRunningJob(job);
        }
      } else {
        delivery.recoverSandboxes(job);
      }
    }
  }
}
