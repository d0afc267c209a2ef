package kuntur.queue.jobs;

import java.util.List;
import java.util.Optional;
import kuntur.classad.ClassAd;
import kuntur.pool.messaging.QueueMessage;

/** Something that one component of the queue has done, and that others react to afterwards. */
public sealed interface QueueEvent {
  /** The job's ad has changed. */
  record JobChanged(QueuedJob job) implements QueueEvent {}

  /** The jobs are new or recovered, or may start again after a failed commit. */
  record JobsAvailable(List<QueuedJob> jobs) implements QueueEvent {}

  /** The job has not changed, but its match was declined or its allocation has ended. */
  record ReviewRequested(QueuedJob job) implements QueueEvent {}

  /** The next job of the current review batch is due. */
  record ReviewDue() implements QueueEvent {}

  /**
   * One node of the job's attempt has ended.
   *
   * @param reusableSlot the slot's ad, if the claim may run another job
   */
  record NodeEnded(QueuedJob job, String claimId, Optional<ClassAd> reusableSlot)
      implements QueueEvent {}

  /** A machine has connected, and of the attempts that it reported, these continue. */
  record MachineReconciled(String machine, List<QueueMessage.ReportedAttempt> resumedAttempts)
      implements QueueEvent {}
}
