package kuntur.server.store;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import kuntur.classad.attributes.JobAttributes;
import kuntur.classad.format.StoredForm;
import kuntur.jdbc.Database;
import kuntur.jdbc.SqliteDatabase;
import kuntur.jdbc.TransactionRunner;
import kuntur.pool.ErrorCode;
import kuntur.pool.Refusal;
import kuntur.queue.store.SqlQueueStore;

/**
 * Keeps a queue from issuing cluster ids that were used before a restore, or by HTCondor. Users
 * name files after these ids, so a reused one overwrites results.
 */
final class ClusterIds {
  /** A lost store cannot report which ids it issued, so a restore skips an upper estimate. */
  private static final long MIN_SKIPPED_IDS = 1_000_000;

  private static final long SKIPPED_IDS_PER_SECOND = 20;
  private static final long MAX_NEXT_CLUSTER = 2_000_000_000;
  private static final String SELECT_NEXT_CLUSTER = "SELECT next_cluster FROM queue";
  private static final Pattern HTCONDOR_NEXT_CLUSTER =
      Pattern.compile("103 0+\\.0 NextClusterNum (\\d{1,10})\\s*");

  private ClusterIds() {}

  /** Stores the backup's time in the file's header, in minutes, so that any copy of it has it. */
  static void markAsBackup(Path directory, Instant time) throws IOException {
    Path file = SqlQueueStore.TABLES.getDatabaseFile(directory);
    if (Files.exists(file)) {
      runInTransaction(
          new SqliteDatabase(file),
          connection ->
              executeUpdate(connection, "PRAGMA user_version = " + time.getEpochSecond() / 60));
    }
  }

  /** Advances the ids of a backup's file that was put in {@code spool} without a restore. */
  static void advanceIfBackup(Path spool) throws IOException {
    Path file = SqlQueueStore.TABLES.getDatabaseFile(spool);
    if (Files.exists(file)
        && runInTransaction(new SqliteDatabase(file), ClusterIds::readBackupMinutes) != 0) {
      advanceForRestore(file, Instant.now(), 1, OptionalInt.empty());
    }
  }

  /**
   * Advances the ids and the epoch in a copy of a backup's file. Returns the next cluster id.
   *
   * @param modified bounds the time of an earlier release's backup, which does not record it
   * @param replacedNext the next id of the store that is being replaced
   */
  static int advanceForRestore(
      Path file, Instant modified, long replacedNext, OptionalInt requested) throws IOException {
    return runInTransaction(
        new SqliteDatabase(file),
        connection -> {
          long savedNext = queryNumber(connection, SELECT_NEXT_CLUSTER);
          long knownNext = Math.max(savedNext, replacedNext);
          Instant now = Instant.now();
          long ageSeconds =
              Math.max(0, Duration.between(findBackupTime(connection, modified), now).toSeconds());
          long next =
              requested.isPresent()
                  ? requested.getAsInt()
                  : Math.max(
                      knownNext, savedNext + MIN_SKIPPED_IDS + SKIPPED_IDS_PER_SECOND * ageSeconds);
          if (next < knownNext || next > MAX_NEXT_CLUSTER) {
            throw new Refusal(
                ErrorCode.INVALID_ARGUMENT,
                "the next cluster id must be from %d to %d, and %d is not. Give one above every id that was used, as in: kuntur store restore -next-cluster N DIRECTORY"
                    .formatted(knownNext, MAX_NEXT_CLUSTER, next));
          }
          // Attempt ids contain the epoch, and machines may still hold some of later epochs.
          executeUpdate(
              connection,
              "UPDATE queue SET next_cluster = %s, epoch = MAX(epoch, %s)"
                  .formatted(next, now.getEpochSecond()));
          executeUpdate(connection, "PRAGMA user_version = 0");
          return (int) next;
        });
  }

  /** Returns the time of the backup, or an earlier one. */
  private static Instant findBackupTime(Connection connection, Instant modified)
      throws SQLException {
    long minutes = readBackupMinutes(connection);
    if (minutes != 0) {
      return Instant.ofEpochSecond(minutes * 60);
    }
    long seconds = modified.getEpochSecond();
    try (Statement statement = connection.createStatement();
        ResultSet row =
            statement.executeQuery("SELECT ad FROM clusters ORDER BY id DESC LIMIT 1")) {
      long submitted =
          row.next()
              ? new StoredForm().decode(row.getBytes(1)).getLong(JobAttributes.Q_DATE, seconds)
              : seconds;
      return Instant.ofEpochSecond(Math.min(seconds, submitted));
    }
  }

  /** Returns the next id of the pool's store, or 1 if that is missing or damaged. */
  static long readNextClusterIfIntact(StoreLocation location) throws IOException {
    Path file = SqlQueueStore.TABLES.getDatabaseFile(location.spool());
    if (location.postgres().isEmpty() && !Files.exists(file)) {
      return 1;
    }
    Database database =
        location.postgres().isPresent() ? location.postgres().get() : new SqliteDatabase(file);
    try (Connection connection = database.connect("copy")) {
      return queryNumber(connection, SELECT_NEXT_CLUSTER);
    } catch (SQLException _) {
      return 1;
    }
  }

  /** Starts a new queue after the ids of the HTCondor queue that used {@code spool}, if one did. */
  static void continueAfterHtcondor(Path spool, Database database) throws IOException {
    Path log = spool.resolve("job_queue.log");
    if (Files.exists(log)
        && runInTransaction(database, connection -> queryNumber(connection, SELECT_NEXT_CLUSTER))
            == 1) {
      long next = Math.clamp(readHtcondorNextCluster(log), 1, MAX_NEXT_CLUSTER);
      runInTransaction(
          database,
          connection -> executeUpdate(connection, "UPDATE queue SET next_cluster = " + next));
    }
  }

  private static long readHtcondorNextCluster(Path log) throws IOException {
    try (Stream<String> lines = Files.lines(log, ISO_8859_1)) {
      return lines
          .map(HTCONDOR_NEXT_CLUSTER::matcher)
          .filter(Matcher::matches)
          .mapToLong(matcher -> Long.parseLong(matcher.group(1)))
          .max()
          .orElse(1);
    } catch (UncheckedIOException e) {
      throw new IOException(log + ": " + e.getMessage(), e);
    }
  }

  private static long readBackupMinutes(Connection connection) throws SQLException {
    return queryNumber(connection, "PRAGMA user_version");
  }

  private static <T> T runInTransaction(
      Database database, TransactionRunner.TransactionBody<T> work) throws IOException {
    try (TransactionRunner writer = new TransactionRunner(database, SqlQueueStore.TABLES)) {
      return writer.runTransaction(work);
    }
  }

  private static int executeUpdate(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      return statement.executeUpdate(sql);
    }
  }

  private static long queryNumber(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet row = statement.executeQuery(sql)) {
      return row.next() ? row.getLong(1) : 0;
    }
  }
}
