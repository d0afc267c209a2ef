package kuntur.pool.messaging;

import java.util.List;
import java.util.Map;
import kuntur.classad.ClassAd;
import kuntur.pool.HoldOrEvictReason;
import kuntur.pool.filetransfer.FileChunk;

/** A message to an execute role. */
public sealed interface ExecuteMessage {
  record ManagerUp() implements ExecuteMessage {}

  /** The machine's reliability score, from 1 to 10. */
  record Reliability(double score) implements ExecuteMessage {}

  record QueueUp(String queue) implements ExecuteMessage {}

  record QueueLost(String queue) implements ExecuteMessage {}

  /** Requests a matched slot. The response may be delayed until the victims have ended. */
  record Claim(
      String queue,
      String claim,
      String submitter,
      String slot,
      List<String> victims,
      Map<String, Double> limits,
      ClassAd job)
      implements ExecuteMessage {}

  /** Releases an idle claim, or withdraws a pending one. */
  record Release(String queue, String claim) implements ExecuteMessage {}

  /**
   * Starts a job, whose {@code $$()} are filled in. It always leads to {@link QueueMessage.Ended}.
   */
  record Activate(String queue, String claim, String attempt, ClassAd job)
      implements ExecuteMessage {}

  /** A command for one attempt. */
  sealed interface AttemptCommand extends ExecuteMessage {
    String attempt();
  }

  record JobChanged(String attempt, ClassAd job) implements AttemptCommand {}

  /** Ends an attempt, with no retirement time. If graceful, the job gets its vacate time. */
  record Stop(String attempt, boolean graceful, HoldOrEvictReason cause)
      implements AttemptCommand {}

  /** Suspends a job for its owner, or continues it. */
  record Pause(String attempt, boolean paused) implements AttemptCommand {}

  /**
   * Requests the attempt's files, and its result, again. It always leads to {@link
   * QueueMessage.Ended}.
   */
  record Redeliver(String queue, String attempt) implements AttemptCommand {}

  /** The job is held because its outputs could not be delivered: keep the sandbox, durably. */
  record Retain(String attempt) implements AttemptCommand {}

  /** Requests a chunk of a job's file. The response carries {@code requestId}. */
  record Peek(String attempt, long requestId, FileChunk.Request request)
      implements AttemptCommand {}

  /** The queue has committed or discarded the result. */
  record ResultAcknowledged(String attempt) implements AttemptCommand {}
}
