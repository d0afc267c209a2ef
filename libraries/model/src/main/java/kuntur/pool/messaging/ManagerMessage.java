package kuntur.pool.messaging;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import kuntur.classad.ClassAd;

/** A message to the manager. */
public sealed interface ManagerMessage {
  /** A queue has connected. The manager responds with the significant attributes. */
  record QueueUp(String queue) implements ManagerMessage {}

  record QueueLost(String queue) implements ManagerMessage {}

  record MachineLost(String machine) implements ManagerMessage {}

  /**
   * A slot as its machine reports it. A claimed slot has {@code ClaimName}, {@code RemoteSubmitter}
   * and {@code RemoteScheddName}. One with a preempting claim has {@code PreemptingClaimName} and
   * {@code PreemptingSubmitter}.
   *
   * @param job the running job, which the slot's retirement time may read
   */
  record Slot(ClassAd ad, Optional<ClassAd> job) {}

  /**
   * Changes to a machine's slots.
   *
   * @param isFullUpdate whether these are all its slots, as after connecting
   * @param processedClaims the claims that it has granted, rejected or queued behind a victim since
   *     its last report. The ads reflect them, so the manager stops accounting for them separately.
   */
  record Slots(
      String machine,
      boolean isFullUpdate,
      List<Slot> changed,
      List<String> removed,
      List<String> processedClaims)
      implements ManagerMessage {}

  /**
   * Idle jobs that agree on every significant attribute.
   *
   * @param job the first of them. An {@code autoclusterId} always stands for the same attributes.
   * @param count the number that have no match
   * @param preemptingCount the number that also wait for a victim to end. They prefer a free slot.
   */
  record Request(long autoclusterId, ClassAd job, int count, int preemptingCount) {}

  /**
   * A submitter's requests from one queue, in priority order. It replaces the previous such
   * message.
   *
   * <p>A submitter with many autoclusters sends the first ones and one page of the rest. {@link
   * QueueMessage.NextPage} requests the next page.
   *
   * @param page counts from 0 to {@code pageCount - 1}, and then wraps
   * @param lastMatchNumber the number of the last {@link QueueMessage.Match} that the counts
   *     reflect
   */
  record Demand(
      String queue,
      String submitter,
      List<Request> requests,
      int page,
      int pageCount,
      long lastMatchNumber)
      implements ManagerMessage {}

  /** What a queue's matched and running jobs use of each concurrency limit. */
  record LimitsInUse(String queue, Map<String, Double> weights, long lastMatchNumber)
      implements ManagerMessage {}

  /** The queue had no job left for a match, and will not claim the slot. */
  record Declined(String claim) implements ManagerMessage {}

  /** Replaces all of a role's ads other than slots: its own, and its submitters'. */
  record Advertise(String source, List<ClassAd> ads) implements ManagerMessage {
    public static String getQueueSource(String queue) {
      return "queue " + queue;
    }
  }

  /** The outcome of an attempt, for the machine's reliability score. */
  enum AttemptOutcome {
    SUCCEEDED,
    /** The job failed, which is the machine's fault only if it then succeeds elsewhere. */
    JOB_FAILED,
    /** The machine could not start the job, through no fault of the job. */
    START_FAILED,
    CONTACT_LOST
  }

  /**
   * An attempt has ended by itself.
   *
   * @param job unique in the pool, and the same for each attempt of a job
   */
  record AttemptReport(
      String machine, String submitter, String job, AttemptOutcome outcome, long seconds)
      implements ManagerMessage {}
}
