package kuntur.cli.run;

import java.io.IOException;

/** Counts a batch's removed jobs, with a rate limit because each count searches the history. */
final class RemovedJobCounter {
  /** The interval between two queries, as a multiple of the previous query's duration. */
  private static final int INTERVAL_FACTOR = 40;

  private final SubmittedBatch batch;
  private long finishedCountAtLastQuery;
  private long removedCount;
  private long nextQueryNanos = System.nanoTime();

  RemovedJobCounter(SubmittedBatch batch) {
    this.batch = batch;
  }

  /** Unless {@code isFinal}, the result may lag behind {@code jobCounts}. */
  long countRemovedJobs(SubmittedBatch.BatchJobCounts jobCounts, boolean isFinal)
      throws IOException {
    long finishedCount = batch.getJobCount() - jobCounts.countUnfinished();
    long startNanos = System.nanoTime();
    boolean isQueryDue =
        isFinal || jobCounts.countUnfinished() == 0 || startNanos - nextQueryNanos >= 0;
    if (isQueryDue && finishedCount != finishedCountAtLastQuery) {
      removedCount = batch.countRemovedJobs();
      finishedCountAtLastQuery = finishedCount;
      long endNanos = System.nanoTime();
      nextQueryNanos = endNanos + INTERVAL_FACTOR * (endNanos - startNanos);
    }
    return Math.min(removedCount, finishedCount);
  }
}
