package kuntur.pool.messaging;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import kuntur.classad.ClassAd;
import kuntur.pool.JobId;

/** A message to a queue. */
public sealed interface QueueMessage {
  record ManagerUp() implements QueueMessage {}

  /**
   * The job attributes that the machines' and the manager's policies read.
   *
   * @param hasDynamicReferences whether a policy computes attribute names, so that all attributes
   *     are significant
   */
  record SignificantAttributes(List<String> names, boolean hasDynamicReferences)
      implements QueueMessage {}

  /**
   * A slot for one job of an autocluster. The queue claims it or declines it.
   *
   * @param number increases for each queue, from 1 on each connection
   * @param node the index in a gang, whose matches arrive consecutively from node 0
   * @param limits its usage of each concurrency limit
   * @param victims claims that must end first: the one on {@code slot} itself, or some on its
   *     children
   */
  record Match(
      long number,
      String claim,
      String submitter,
      long autoclusterId,
      String machine,
      String slot,
      List<String> victims,
      int node,
      Map<String, Double> limits,
      boolean isForOneJob)
      implements QueueMessage {}

  /** Some free slots match no request on the current page of a submitter's demand. */
  record NextPage(String submitter) implements QueueMessage {}

  /** The claim must be released when its current job ends. */
  record StopReuse(String claim) implements QueueMessage {}

  record MachineLost(String machine) implements QueueMessage {}

  /** One attempt that a machine is running or has the result of. */
  record ReportedAttempt(
      String claim, String attempt, JobId job, String globalJobId, ClassAd slot) {}

  /** Sent on connecting. The machine has these attempts of the queue, and no idle claim. */
  record AttemptResync(String machine, List<ReportedAttempt> attempts) implements QueueMessage {}

  /**
   * The claim is granted. {@code slot} is a new dynamic slot if a partitionable slot was claimed.
   */
  record ClaimGranted(String machine, String claim, ClassAd slot) implements QueueMessage {}

  /** A claim was rejected or has ended. */
  record ClaimEnded(String machine, String claim) implements QueueMessage {}

  /** An update about one attempt. */
  sealed interface AttemptUpdate extends QueueMessage {
    String machine();

    String attempt();
  }

  /** The job's first process exists. {@code details} go into the event log. */
  record Started(String machine, String attempt, ClassAd details) implements AttemptUpdate {}

  record Suspended(String machine, String attempt, int processCount) implements AttemptUpdate {}

  record Resumed(String machine, String attempt) implements AttemptUpdate {}

  /** New values for the job's ad: its resource usage and its delayed chirp attributes. */
  record AttemptProgress(String machine, String attempt, ClassAd values) implements AttemptUpdate {}

  /**
   * All processes have exited. The machine keeps the sandbox until {@link
   * ExecuteMessage.ResultAcknowledged}.
   *
   * @param reusableSlot the slot's current ad, if the claim may run another job
   */
  record Ended(String machine, String attempt, AttemptResult result, Optional<ClassAd> reusableSlot)
      implements AttemptUpdate {}
}
