package kuntur.execute.attempt;

import java.util.List;
import java.util.function.Function;
import kuntur.classad.ClassAd;
import kuntur.pool.HoldOrEvictReason;
import kuntur.pool.filetransfer.FileChunk;
import kuntur.pool.messaging.AttemptResult;

/** Runs jobs. No method blocks. */
public interface JobRunner {
  /** A job to run. A local job's slot is the empty ad. */
  record Assignment(String queue, String attempt, ClassAd job, ClassAd slot) {}

  /** Receives a job's events, in order, on any thread. */
  interface JobListener {
    void onStarted(ClassAd details);

    void onSuspended(int processCount);

    void onProgress(ClassAd values);

    /**
     * All processes have exited, and the outputs have been sent. Called again after a redelivery.
     */
    void onEnded(AttemptResult result);
  }

  /** Controls a started job. A command that no longer applies has no effect. */
  interface JobHandle {
    /**
     * Sends the job's soft kill signal. However the job then exits, it counts as interrupted by
     * {@code cause}.
     */
    void softKill(HoldOrEvictReason cause);

    void kill(HoldOrEvictReason cause);

    void suspend();

    void resume();

    void updateJobAd(ClassAd job);

    void redeliverOutputs();

    /** Makes the sandbox of a job that has ended survive a reboot. */
    void retainSandbox();

    /** Sends the queue a chunk of a file, as the response to the request {@code requestId}. */
    void peek(long requestId, FileChunk.Request request);

    /** Deletes the sandbox of a job that has ended. */
    void discardSandbox();
  }

  /**
   * A job that ended under an earlier process, and whose result the queue has not acknowledged.
   *
   * @param handleFactory creates the handle for the existing sandbox
   */
  record FinishedJob(
      Assignment assignment,
      ClassAd startDetails,
      AttemptResult result,
      Function<JobListener, JobHandle> handleFactory) {}

  JobHandle startJob(Assignment assignment, JobListener listener);

  /** Returns the finished jobs that an earlier execute role has left. May block. */
  default List<FinishedJob> findFinishedJobs() {
    return List.of();
  }
}
