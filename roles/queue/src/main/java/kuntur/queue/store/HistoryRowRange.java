package kuntur.queue.store;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.Set;
import kuntur.classad.format.StoredForm;
import kuntur.jdbc.TransactionRunner;
import kuntur.pool.JobId;

/**
 * The numbers of the history's oldest and newest rows. Rows are appended after {@code last} and
 * pruned from {@code first}.
 */
record HistoryRowRange(long first, long last) {
  /**
   * Rows are deleted in batches of at least this size, so that most commits delete none and none is
   * delayed for long.
   */
  private static final int MIN_PRUNE_ROWS = 100;

  /** The maximum number of rows that a commit prunes beyond those that it adds. */
  private static final int MAX_EXTRA_PRUNE_ROWS = 1_000;

  /** Writes a batch's records and prunes earlier ones. Returns the range after the commit. */
  HistoryRowRange appendAndPrune(
      TransactionRunner transactionRunner, WriteBatch batch, long maxRows) throws SQLException {
    Set<Integer> candidateClusters = new HashSet<>();
    batch
        .jobs()
        .forEach((id, job) -> {
          if (job.isEmpty()) {
            candidateClusters.add(id.cluster());
          }
        });
    long number = last;
    for (HistoryRecord historyRecord : batch.history()) {
      JobId id = JobId.of(historyRecord.job());
      candidateClusters.remove(id.cluster());
      transactionRunner.addToBatch(
          "INSERT INTO history VALUES (?, ?, ?, ?)",
          ++number,
          QueueSchema.toJobKey(id),
          (historyRecord.endsAttempt() ? QueueSchema.ENDS_ATTEMPT : 0)
              | (historyRecord.endsJob() ? QueueSchema.ENDS_JOB : 0),
          StoredForm.encode(historyRecord.job()));
    }
    long excessRows =
        Math.min(number - first + 1 - maxRows, batch.history().size() + MAX_EXTRA_PRUNE_ROWS);
    long oldest = excessRows < MIN_PRUNE_ROWS ? first : Math.min(first + excessRows, last + 1);
    if (oldest > first) {
      deleteRowsBefore(oldest, transactionRunner, candidateClusters);
    }
    deleteEmptyClusters(candidateClusters, transactionRunner);
    return new HistoryRowRange(oldest, number);
  }

  private static void deleteRowsBefore(
      long number, TransactionRunner transactionRunner, Set<Integer> clusters) throws SQLException {
    try (ResultSet row =
        transactionRunner
            .prepareStatement("DELETE FROM history WHERE number < ? RETURNING job", number)
            .executeQuery()) {
      while (row.next()) {
        clusters.add(QueueSchema.toClusterId(row.getLong(1)));
      }
    }
  }

  private static void deleteEmptyClusters(
      Set<Integer> clusters, TransactionRunner transactionRunner) throws SQLException {
    if (!clusters.isEmpty()) {
      transactionRunner.executeBatches();
    }
    for (int cluster : clusters) {
      long from = QueueSchema.toJobKey(new JobId(cluster, 0));
      long to = QueueSchema.toJobKey(new JobId(cluster, Integer.MAX_VALUE));
      transactionRunner.addToBatch(
          "DELETE FROM clusters WHERE id = ? AND NOT EXISTS (SELECT 1 FROM jobs WHERE id BETWEEN ? AND ?)"
              + " AND NOT EXISTS (SELECT 1 FROM history WHERE job BETWEEN ? AND ?)",
          cluster,
          from,
          to,
          from,
          to);
    }
  }
}
