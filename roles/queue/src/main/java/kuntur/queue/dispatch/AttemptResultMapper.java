package kuntur.queue.dispatch;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import kuntur.classad.ClassAd;
import kuntur.classad.Evaluator;
import kuntur.classad.attributes.JobAttributes;
import kuntur.pool.HoldOrEvictReason;
import kuntur.pool.JobStatus;
import kuntur.pool.filetransfer.StandardStream;
import kuntur.pool.messaging.AttemptResult;
import kuntur.pool.messaging.ManagerMessage;
import kuntur.queue.files.StagedOutputs;
import kuntur.queue.jobs.JobEventFactory;
import kuntur.queue.jobs.JobStateTransitions;
import kuntur.queue.jobs.JobUpdate;
import kuntur.queue.jobs.QueuedJob;
import kuntur.queue.jobs.Retention;
import kuntur.queue.policy.ExitPolicy;

/** Maps an attempt's result to the job update that records it. Pure functions. */
final class AttemptResultMapper {
  private AttemptResultMapper() {}

  static JobUpdate toJobUpdate(
      DispatchedAttempt attempt, PendingResult pending, Instant now, Evaluator evaluator) {
    ClassAd activeAd = attempt.job.getAd();
    activeAd =
        activeAd.has(QueuedJob.PENDING_RESULT)
            ? activeAd.without(QueuedJob.PENDING_RESULT)
            : activeAd;
    return attempt.isDeliveryRetry
        ? createRetryEndUpdate(attempt, activeAd, pending, now, evaluator)
        : createRunEndUpdate(attempt, activeAd, pending, now, evaluator).withAttemptEnd();
  }

  /**
   * Returns whether a delivery retry failed because the machine is unreachable or no longer has the
   * sandbox.
   */
  static boolean isSandboxLost(AttemptResult result) {
    return result
        .interruption()
        .filter(cause ->
            cause.code() == HoldOrEvictReason.JOB_NOT_STARTED
                || cause.code() == HoldOrEvictReason.RECONNECT_FAILED)
        .isPresent();
  }

  private static JobUpdate createRunEndUpdate(
      DispatchedAttempt attempt,
      ClassAd activeAd,
      PendingResult pending,
      Instant now,
      Evaluator evaluator) {
    AttemptResult result = pending.result();
    ClassAd.Builder updated = activeAd.toBuilder().setAll(result.values());
    if (!result.stdoutTail().isEmpty() && !activeAd.has(StandardStream.OUTPUT.sharedAttribute)) {
      updated.set(JobAttributes.STDOUT_TAIL, result.stdoutTail());
    }
    if (!result.stderrTail().isEmpty() && !activeAd.has(StandardStream.ERROR.sharedAttribute)) {
      updated.set(JobAttributes.STDERR_TAIL, result.stderrTail());
    }
    ClassAd job = JobStateTransitions.endAttempt(updated.build(), pending.endTime());
    if (!JobStatus.of(job).isActive()) {
      return createStoppedJobUpdate(attempt, job, now);
    }
    Optional<HoldOrEvictReason> interruption = result.interruption();
    if (interruption.isPresent()) {
      return ExitPolicy.applyAfterInterruption(
          isMachineFault(interruption.get())
              ? JobStateTransitions.addFailedMachine(job, pending.machine())
              : job,
          interruption.get(),
          now,
          evaluator);
    }
    return createDeliveryUpdate(
        attempt, JobStateTransitions.recordExit(job), pending, now, evaluator);
  }

  /**
   * Returns the update that ends a delivery retry. The attempt's usage and exit status are already
   * in the ad.
   */
  private static JobUpdate createRetryEndUpdate(
      DispatchedAttempt attempt,
      ClassAd activeAd,
      PendingResult pending,
      Instant now,
      Evaluator evaluator) {
    ClassAd job =
        activeAd
            .without(JobAttributes.KUNTUR_MACHINE)
            .without(JobAttributes.KUNTUR_EVICTION_IS_LOGGED);
    boolean isLost = isSandboxLost(pending.result());
    if (!JobStatus.of(job).isActive()) {
      return createStoppedJobUpdate(attempt, isLost ? Retention.endRetention(job) : job, now);
    } else if (isLost) {
      return ExitPolicy.applyAfterInterruption(
          Retention.endRetention(job),
          pending.result().interruption().orElseThrow(),
          now,
          evaluator);
    }
    ClassAd sentBytes =
        pending
            .result()
            .values()
            .project(List.of(JobAttributes.BYTES_SENT, JobAttributes.LAST_BYTES_SENT));
    return createDeliveryUpdate(
        attempt, job.toBuilder().setAll(sentBytes).build(), pending, now, evaluator);
  }

  private static JobUpdate createStoppedJobUpdate(
      DispatchedAttempt attempt, ClassAd job, Instant now) {
    JobUpdate update =
        JobUpdate.of(
            JobStateTransitions.recordEviction(job, getStopReason(job), now.getEpochSecond()));
    return attempt.isEvictionLogged() ? update : prependDeferredEvents(update, job, now);
  }

  /**
   * Returns the update for a job that exited by itself. Its exit policy applies only if every
   * output was published.
   */
  private static JobUpdate createDeliveryUpdate(
      DispatchedAttempt attempt,
      ClassAd job,
      PendingResult pending,
      Instant now,
      Evaluator evaluator) {
    AttemptResult result = pending.result();
    StagedOutputs outputs = pending.outputs();
    if (outputs.failure().isEmpty()) {
      JobUpdate update = ExitPolicy.applyAfterExit(Retention.endRetention(job), now, evaluator);
      return result.isSuccess() || JobStatus.of(update.ad()).isTerminal()
          ? update
          : update.withAd(JobStateTransitions.addFailedMachine(update.ad(), pending.machine()));
    }
    // A job that failed before it created its outputs has nothing to deliver.
    boolean isRetained = result.hasFiles() && (result.isSuccess() || !outputs.isOutputAbsent());
    ClassAd undelivered = Retention.endRetention(job);
    String remedy = "";
    if (isRetained) {
      String location = pending.machine() + ":" + result.sandbox();
      String machines = attempt.job.getAd().getString(JobAttributes.KUNTUR_MACHINE, "");
      undelivered = Retention.startRetention(job, machines, location, outputs.isOutputAbsent());
      remedy =
          outputs.isOutputAbsent()
              ? ". A release runs the job again, unless its TransferOutput is edited first"
              : ". The outputs are kept in "
                  + location
                  + ", and a release delivers them without running the job again";
    }
    HoldOrEvictReason cause = outputs.failure().orElseThrow();
    HoldOrEvictReason holdCause =
        new HoldOrEvictReason(
            cause.code(), cause.subcode(), result.prependJobFailure(cause.message()) + remedy);
    return ExitPolicy.applyAfterDeliveryFailure(undelivered, holdCause, now);
  }

  /**
   * A running job's status becomes held or removed at once, but the events are logged only when its
   * attempt ends.
   */
  static JobUpdate prependDeferredEvents(JobUpdate update, ClassAd job, Instant now) {
    JobUpdate withStatusEvent =
        update.prependEvent(
            JobStatus.of(job) == JobStatus.HELD
                ? JobEventFactory.createHeldEvent(job, now)
                : JobEventFactory.createAbortedEvent(job, now));
    return JobStateTransitions.hasStarted(job)
        ? withStatusEvent.prependEvent(
            JobEventFactory.createEvictedEvent(job, now, getStopReason(job), false))
        : withStatusEvent;
  }

  /** Returns why a held or removed job must vacate its slot. */
  static HoldOrEvictReason getStopReason(ClassAd job) {
    return JobStatus.of(job) == JobStatus.REMOVED
        ? new HoldOrEvictReason(
            HoldOrEvictReason.JOB_REMOVED, job.getString(JobAttributes.REMOVE_REASON, ""))
        : new HoldOrEvictReason(
            (int) job.getLong(JobAttributes.HOLD_REASON_CODE, HoldOrEvictReason.USER_REQUEST),
            (int) job.getLong(JobAttributes.HOLD_REASON_SUB_CODE, 0),
            job.getString(
                JobAttributes.HOLD_REASON, job.getString(JobAttributes.LAST_HOLD_REASON, "")));
  }

  /** Returns the outcome that counts towards the machine's reliability, if any. */
  static Optional<ManagerMessage.AttemptOutcome> classifyOutcome(
      AttemptResult result, ClassAd job) {
    if (result.interruption().isEmpty()) {
      boolean succeeded =
          result.values().getLong(JobAttributes.EXIT_CODE, -1)
              == job.getLong(JobAttributes.JOB_SUCCESS_EXIT_CODE, 0);
      return Optional.of(
          succeeded
              ? ManagerMessage.AttemptOutcome.SUCCEEDED
              : ManagerMessage.AttemptOutcome.JOB_FAILED);
    }
    return switch (result.interruption().get().code()) {
      case HoldOrEvictReason.SCRATCH_ERROR ->
          Optional.of(ManagerMessage.AttemptOutcome.START_FAILED);
      case HoldOrEvictReason.RECONNECT_FAILED ->
          Optional.of(ManagerMessage.AttemptOutcome.CONTACT_LOST);
      case HoldOrEvictReason.FAILED_TO_CREATE_PROCESS ->
          Optional.of(ManagerMessage.AttemptOutcome.JOB_FAILED);
      default -> Optional.empty();
    };
  }

  private static boolean isMachineFault(HoldOrEvictReason cause) {
    return cause.code() == HoldOrEvictReason.SCRATCH_ERROR
        || cause.code() == HoldOrEvictReason.RECONNECT_FAILED
        || cause.code() == HoldOrEvictReason.FAILED_TO_CREATE_PROCESS;
  }
}
