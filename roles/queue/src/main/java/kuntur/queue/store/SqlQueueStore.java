package kuntur.queue.store;

import java.io.IOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Predicate;
import kuntur.classad.Bytes;
import kuntur.classad.ClassAd;
import kuntur.classad.format.StoredForm;
import kuntur.jdbc.Database;
import kuntur.jdbc.SchemaMigrations;
import kuntur.jdbc.TransactionRunner;
import kuntur.pool.JobId;

/** The queue's state in SQL tables. A job's row holds only how it differs from its cluster. */
public final class SqlQueueStore implements QueueStore {
  public static final SchemaMigrations TABLES =
      new SchemaMigrations("queue", QueueSchema.MIGRATIONS);

  private static final int ROWS_PER_JDBC_BATCH = 10_000;

  private final Database database;
  private final TransactionRunner transactionRunner;
  private final long maxHistoryRows;
  private long epoch;
  private HistoryRowRange historyRange = new HistoryRowRange(1, 0);

  /** The history keeps its newest {@code maxHistoryRows} records. */
  public SqlQueueStore(Database database, long maxHistoryRows) throws IOException {
    this.database = database;
    this.maxHistoryRows = maxHistoryRows;
    transactionRunner = new TransactionRunner(database, TABLES);
  }

  @Override
  public Contents open() throws IOException {
    return transactionRunner.runTransaction(this::incrementEpochAndLoad);
  }

  private Contents incrementEpochAndLoad(Connection connection) throws SQLException, IOException {
    try (Statement statement = connection.createStatement()) {
      statement.executeUpdate("UPDATE queue SET epoch = epoch + 1");
      epoch = queryLong(statement, "SELECT epoch FROM queue");
      int nextClusterId = (int) queryLong(statement, "SELECT next_cluster FROM queue");
      historyRange =
          new HistoryRowRange(
              Math.max(1, queryLong(statement, "SELECT MIN(number) FROM history")),
              queryLong(statement, "SELECT MAX(number) FROM history"));
      return new Contents(
          epoch, nextClusterId, readJobs(statement), readOutbox(statement), readCursors(statement));
    }
  }

  private static long queryLong(Statement statement, String query) throws SQLException {
    try (ResultSet row = statement.executeQuery(query)) {
      return row.next() ? row.getLong(1) : 0;
    }
  }

  private static List<ClassAd> readJobs(Statement statement) throws SQLException {
    List<ClassAd> jobs = new ArrayList<>();
    try (JobRowCodec reader = new JobRowCodec(statement.getConnection());
        ResultSet row = statement.executeQuery("SELECT id, ad FROM jobs ORDER BY id")) {
      while (row.next()) {
        long key = row.getLong(1);
        jobs.add(
            reader
                .decodeJob(key, row.getBytes(2))
                .orElseThrow(() ->
                    new SQLException(
                        "cluster " + QueueSchema.toClusterId(key) + " has jobs but no ad")));
      }
    }
    return jobs;
  }

  private static List<OutboxDelivery> readOutbox(Statement statement)
      throws SQLException, IOException {
    List<OutboxDelivery> deliveries = new ArrayList<>();
    try (ResultSet row =
        statement.executeQuery("SELECT id, format, delivery FROM outbox ORDER BY id")) {
      while (row.next()) {
        deliveries.add(OutboxRowDecoder.decodeRow(row.getLong(1), row.getInt(2), row.getBytes(3)));
      }
    }
    return deliveries;
  }

  private static Map<LogCursor.Key, LogCursor> readCursors(Statement statement)
      throws SQLException {
    Map<LogCursor.Key, LogCursor> cursors = new HashMap<>();
    try (ResultSet row =
        statement.executeQuery("SELECT lane, log, inode, reached FROM log_cursors")) {
      while (row.next()) {
        cursors.put(
            new LogCursor.Key(Bytes.decode(row.getBytes(1)), Bytes.decode(row.getBytes(2))),
            new LogCursor(row.getLong(3), row.getLong(4)));
      }
    }
    return cursors;
  }

  @Override
  public void commit(WriteBatch batch) throws IOException {
    historyRange =
        transactionRunner.runTransaction(_ -> {
          if (transactionRunner
                  .prepareStatement(
                      "UPDATE queue SET next_cluster = ? WHERE epoch = ?",
                      batch.nextClusterId(),
                      epoch)
                  .executeUpdate()
              != 1) {
            throw new SQLException("another process has taken this queue over");
          }
          writeJobs(batch);
          writeOutbox(batch);
          return historyRange.appendAndPrune(transactionRunner, batch, maxHistoryRows);
        });
  }

  @Override
  public Optional<String> findOutage() {
    return database.findOutage();
  }

  private void writeJobs(WriteBatch batch) throws SQLException {
    for (Map.Entry<Integer, ClassAd> cluster : batch.clusters().entrySet()) {
      transactionRunner.addToBatch(
          "INSERT INTO clusters VALUES (?, ?)",
          cluster.getKey(),
          StoredForm.encode(cluster.getValue()));
    }
    int rowCount = 0;
    for (Map.Entry<JobId, Optional<ClassAd>> job : batch.jobs().entrySet()) {
      long key = QueueSchema.toJobKey(job.getKey());
      PreparedStatement statement =
          job.getValue().isEmpty()
              ? transactionRunner.addToBatch("DELETE FROM jobs WHERE id = ?", key)
              : transactionRunner.addToBatch(
                  "INSERT INTO jobs VALUES (?, ?) ON CONFLICT (id) DO UPDATE SET ad = excluded.ad",
                  key,
                  StoredForm.encode(job.getValue().get()));
      if (++rowCount % ROWS_PER_JDBC_BATCH == 0) {
        statement.executeBatch();
      }
    }
  }

  private void writeOutbox(WriteBatch batch) throws SQLException, IOException {
    for (OutboxDelivery delivery : batch.deliveries()) {
      transactionRunner.addToBatch(
          "INSERT INTO outbox (id, format, delivery) VALUES (?, ?, ?)",
          delivery.id(),
          OutboxRowEncoder.FORMAT,
          OutboxRowEncoder.encodeRow(delivery));
    }
    for (long id : batch.completedDeliveryIds()) {
      transactionRunner.addToBatch("DELETE FROM outbox WHERE id = ?", id);
    }
    for (Map.Entry<LogCursor.Key, Optional<LogCursor>> cursor : batch.cursors().entrySet()) {
      LogCursor.Key key = cursor.getKey();
      String digest =
          UUID.nameUUIDFromBytes(Bytes.encode(key.partition() + "\0" + key.log())).toString();
      if (cursor.getValue().isEmpty()) {
        transactionRunner.addToBatch("DELETE FROM log_cursors WHERE digest = ?", digest);
      } else {
        transactionRunner.addToBatch(
            "INSERT INTO log_cursors VALUES (?, ?, ?, ?, ?) ON CONFLICT (digest)"
                + " DO UPDATE SET inode = excluded.inode, reached = excluded.reached",
            digest,
            Bytes.encode(key.partition()),
            Bytes.encode(key.log()),
            cursor.getValue().get().inode(),
            cursor.getValue().get().offset());
      }
    }
  }

  @Override
  public void readHistory(HistoryQuery query, Predicate<ClassAd> reader) throws IOException {
    try (Connection connection = database.connect("history")) {
      new HistoryReader(connection, query).readRecords(reader);
    } catch (SQLException e) {
      throw database.wrapException(e);
    }
  }

  @Override
  public void close() {
    transactionRunner.close();
  }
}
