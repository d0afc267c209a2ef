package kuntur.integration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import kuntur.classad.Bytes;
import kuntur.classad.ClassAd;
import kuntur.config.Config;
import kuntur.jdbc.Database;
import kuntur.jdbc.DatabaseSnapshot;
import kuntur.jdbc.LeaderElection;
import kuntur.jdbc.PostgresConnector;
import kuntur.jdbc.SchemaMigrations;
import kuntur.jdbc.SqliteDatabase;
import kuntur.jdbc.TransactionRunner;
import kuntur.manager.SqlManagerStore;
import kuntur.pool.JobId;
import kuntur.queue.store.HistoryQuery;
import kuntur.queue.store.HistoryRecord;
import kuntur.queue.store.LogCursor;
import kuntur.queue.store.OutboxDelivery;
import kuntur.queue.store.QueueStore;
import kuntur.queue.store.SqlQueueStore;
import kuntur.queue.store.WriteBatch;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The queue's and the manager's stores, on each database. */
class StoreTest {
  private static final int MAX_HISTORY_RECORDS = 2_000;
  private static final ClassAd CLUSTER = ClassAd.EMPTY.with("ClusterId", 7).with("Owner", "ann");

  private static ClassAd createJob(int proc) {
    return ClassAd.builder().parent(CLUSTER).set("ProcId", proc).build();
  }

  private static WriteBatch createAddBatch(int count) {
    Map<JobId, Optional<ClassAd>> jobs = new LinkedHashMap<>();
    IntStream.range(0, count)
        .forEach(proc -> jobs.put(new JobId(7, proc), Optional.of(createJob(proc))));
    return new WriteBatch(8, Map.of(7, CLUSTER), jobs, List.of(), List.of(), List.of(), Map.of());
  }

  private static WriteBatch createCompletionBatch(int from, int to) {
    Map<JobId, Optional<ClassAd>> jobs = new LinkedHashMap<>();
    IntStream.range(from, to).forEach(proc -> jobs.put(new JobId(7, proc), Optional.empty()));
    List<HistoryRecord> history =
        IntStream.range(from, to)
            .mapToObj(proc -> new HistoryRecord(createJob(proc), true, true))
            .toList();
    return new WriteBatch(8, Map.of(), jobs, history, List.of(), List.of(), Map.of());
  }

  private static List<Integer> readHistoryProcIds(QueueStore store, boolean forwards, JobId... ids)
      throws IOException {
    List<Integer> found = new ArrayList<>();
    store.readHistory(
        new HistoryQuery(List.of(ids), false, forwards), job -> found.add(JobId.of(job).proc()));
    return found;
  }

  abstract static class AbstractStoreTests {
    @TempDir Path directory;
    Database database;
    SqlQueueStore store;

    abstract Database createDatabase() throws IOException;

    @BeforeEach
    void openStore() throws IOException {
      database = createDatabase();
      store = new SqlQueueStore(database, MAX_HISTORY_RECORDS);
      store.open();
    }

    @AfterEach
    void closeStore() throws IOException {
      Optional.ofNullable(store).ifPresent(SqlQueueStore::close);
    }

    QueueStore.Contents reopenStore() throws IOException {
      try (SqlQueueStore next = new SqlQueueStore(database, MAX_HISTORY_RECORDS)) {
        return next.open();
      }
    }

    @Test
    void committedStateIsReadAfterReopening() throws IOException {
      // Longer than PostgreSQL's maximum index key, and with a byte that is not UTF-8.
      String log =
          Stream.generate(() -> "/" + UUID.randomUUID()).limit(100).collect(Collectors.joining())
              + Bytes.decode(new byte[] {(byte) 0xE9});
      LogCursor.Key key = new LogCursor.Key(log, log);
      OutboxDelivery delivery =
          new OutboxDelivery(
              1, "ann", log, List.of(), List.of(new OutboxDelivery.PendingLogEvent(log, "x")));
      store.commit(createAddBatch(3));
      store.commit(createCompletionBatch(1, 2));
      for (long offset : List.of(1L, 1L << 40)) {
        store.commit(
            new WriteBatch(
                9,
                Map.of(),
                Map.of(),
                List.of(),
                offset == 1 ? List.of(delivery) : List.of(),
                List.of(),
                Map.of(key, Optional.of(new LogCursor(-5, offset)))));
      }
      QueueStore.Contents found = reopenStore();
      assertThat(found.epoch()).isEqualTo(2);
      assertThat(found.nextClusterId()).isEqualTo(9);
      assertThat(found.jobs())
          .map(job -> JobId.of(job) + job.getString("Owner", ""))
          .containsExactly("7.0ann", "7.2ann");
      assertThat(found.undelivered()).containsExactly(delivery);
      assertThat(found.cursors()).isEqualTo(Map.of(key, new LogCursor(-5, 1L << 40)));
    }

    @Test
    void theHistoryIsReadInBothDirectionsAndById() throws IOException {
      store.commit(createAddBatch(1_200));
      store.commit(createCompletionBatch(0, 1_200));
      List<Integer> all = IntStream.range(0, 1_200).boxed().toList();
      assertThat(readHistoryProcIds(store, true)).isEqualTo(all);
      assertThat(readHistoryProcIds(store, false)).isEqualTo(all.reversed());
      assertThat(readHistoryProcIds(store, true, new JobId(7, 600), new JobId(6, 0)))
          .containsExactly(600);
    }

    @Test
    void theOldestHistoryIsPrunedButNeverByTheCommitThatAddsIt() throws IOException {
      store.commit(createAddBatch(3_000));
      store.commit(createCompletionBatch(0, 2_500));
      assertThat(readHistoryProcIds(store, true)).hasSize(2_500);
      for (int proc = 2_500; proc < 3_000; proc += 100) {
        store.close();
        store = new SqlQueueStore(database, MAX_HISTORY_RECORDS);
        store.open();
        store.commit(createCompletionBatch(proc, proc + 100));
        assertThat(readHistoryProcIds(store, true))
            .isEqualTo(
                IntStream.range(proc + 100 - MAX_HISTORY_RECORDS, proc + 100).boxed().toList());
      }
    }

    @Test
    void failedCommitsPruneNothing() throws IOException {
      store.commit(createAddBatch(2));
      store.commit(createCompletionBatch(0, 1));
      WriteBatch refused =
          new WriteBatch(
              8,
              Map.of(7, CLUSTER),
              Map.of(),
              createCompletionBatch(2, 3_000).history(),
              List.of(),
              List.of(),
              Map.of());
      assertThatIOException().isThrownBy(() -> store.commit(refused));
      store.commit(createCompletionBatch(1, 2));
      assertThat(readHistoryProcIds(store, true)).containsExactly(0, 1);
    }

    @Test
    void aClusterAdIsDeletedWithItsLastJobAndRecord() throws IOException, SQLException {
      ClassAd ended = createJob(0).with("ClusterId", 4);
      ClassAd waiting = createJob(1).with("ClusterId", 5);
      List<HistoryRecord> early =
          Stream.of(ended, createJob(0).with("ClusterId", 5))
              .map(job -> new HistoryRecord(job, true, true))
              .toList();
      // The job of cluster 6 is removed before it is materialized, and leaves no record.
      store.commit(
          new WriteBatch(
              7,
              Map.of(4, CLUSTER, 5, CLUSTER, 6, CLUSTER),
              Map.of(new JobId(5, 1), Optional.of(waiting), new JobId(6, 0), Optional.empty()),
              early,
              List.of(),
              List.of(),
              Map.of()));
      store.commit(createAddBatch(2_100));
      store.commit(createCompletionBatch(0, 2_100));

      try (Connection connection = database.connect("test");
          Statement sql = connection.createStatement();
          ResultSet row = sql.executeQuery("SELECT id FROM clusters ORDER BY id")) {
        List<Integer> ids = new ArrayList<>();
        while (row.next()) {
          ids.add(row.getInt(1));
        }
        assertThat(ids).containsExactly(5, 7);
      }
      QueueStore.Contents found = reopenStore();
      assertThat(found.jobs()).containsExactly(waiting);
      assertThat(found.nextClusterId()).isEqualTo(8);
    }

    @Test
    void aFailedCommitLeavesNothingAndTheNextSucceeds() throws IOException {
      store.commit(createAddBatch(1));
      assertThatIOException().isThrownBy(() -> store.commit(createAddBatch(5)));
      store.commit(createCompletionBatch(0, 1));
      assertThat(reopenStore().jobs()).isEmpty();
    }

    @Test
    void anEarlierEpochCannotCommit() throws IOException {
      reopenStore();
      assertThatIOException()
          .isThrownBy(() -> store.commit(createAddBatch(1)))
          .withMessageContaining("taken this queue over");
    }

    @Test
    void theManagersRecordsAreReplacedAndDeleted() throws IOException {
      ClassAd one = ClassAd.EMPTY.with("Usage", 1);
      try (SqlManagerStore records = new SqlManagerStore(database)) {
        records.saveRecords("user", Map.of("ann", one, "bob", one)).join();
        records
            .saveRecords("user", Map.of("ann", one.with("Usage", 2), "bob", ClassAd.EMPTY))
            .join();
      }
      try (SqlManagerStore records = new SqlManagerStore(database)) {
        assertThat(records.getInitialRecords("user"))
            .isEqualTo(Map.of("ann", one.with("Usage", 2)));
      }
    }

    @Test
    void theManagersRecordsKeepNamesThatAreNotValidKeys() throws IOException {
      String longName =
          Stream.generate(() -> UUID.randomUUID().toString())
              .limit(300)
              .collect(Collectors.joining());
      Map<String, ClassAd> expected = new LinkedHashMap<>();
      for (String name :
          List.of(
              longName,
              longName + "2",
              "x".repeat(800),
              "n\0l",
              Bytes.decode(new byte[] {(byte) 0xE8}),
              Bytes.decode(new byte[] {(byte) 0xE9}))) {
        expected.put(name, ClassAd.EMPTY.with("Usage", expected.size()));
      }
      try (SqlManagerStore records = new SqlManagerStore(database)) {
        records.saveRecords("user", expected).join();
        records.saveRecords("user", Map.of(longName, ClassAd.EMPTY)).join();
      }
      expected.remove(longName);
      try (SqlManagerStore records = new SqlManagerStore(database)) {
        assertThat(records.getInitialRecords("user")).isEqualTo(expected);
      }
    }

    @Test
    void aManagersRecordThatFailedToSaveIsWrittenByTheNextSave() throws IOException, SQLException {
      ClassAd usage = ClassAd.EMPTY.with("Usage", 1);
      try (SqlManagerStore records = new SqlManagerStore(database);
          Connection connection = database.connect("test");
          Statement sql = connection.createStatement()) {
        sql.executeUpdate("ALTER TABLE records RENAME TO unavailable");
        assertThatThrownBy(records.saveRecords("user", Map.of("ann", usage))::join)
            .hasMessageContaining("cannot write");
        sql.executeUpdate("ALTER TABLE unavailable RENAME TO records");
        records.saveRecords("user", Map.of()).join();
      }
      try (SqlManagerStore records = new SqlManagerStore(database)) {
        assertThat(records.getInitialRecords("user")).containsOnlyKeys("ann");
      }
    }

    @Test
    void aLaterFormatIsRefused() {
      assertThatIOException()
          .isThrownBy(
              () -> new TransactionRunner(database, new SchemaMigrations("queue", List.of())))
          .withMessageContaining("a later Kuntur wrote it");
    }

    @Test
    void aSnapshotDoesNotSeeLaterCommits() throws IOException {
      store.commit(createAddBatch(2_500));
      SqliteDatabase copy = new SqliteDatabase(directory.resolve("copy.db"));
      try (DatabaseSnapshot snapshot = new DatabaseSnapshot(database)) {
        assertThat(snapshot.hasTables(SqlQueueStore.TABLES)).isTrue();
        store.commit(createCompletionBatch(0, 100));
        assertThat(snapshot.copyTables(SqlQueueStore.TABLES, copy)).containsEntry("history", 0L);
      }
      try (SqlQueueStore copied = new SqlQueueStore(copy, MAX_HISTORY_RECORDS)) {
        assertThat(copied.open().jobs()).hasSize(2_500);
      }
    }
  }

  @Nested
  class OnSqlite extends AbstractStoreTests {
    @Override
    Database createDatabase() throws IOException {
      return new SqliteDatabase(directory.resolve("queue.db"));
    }
  }

  @Nested
  class OnPostgres extends AbstractStoreTests {
    private final List<LeaderElection> elections = new ArrayList<>();
    private final CompletableFuture<Void> leadershipLost = new CompletableFuture<>();
    private TestDatabase server;

    @Override
    Database createDatabase() throws IOException {
      server = TestDatabase.create();
      return acquireLeadership(server.getRelayedUrl());
    }

    private LeaderElection createElection(String url, String settings) throws IOException {
      PostgresConnector postgres =
          PostgresConnector.of(Config.of("STORE_URL = " + url)).orElseThrow();
      elections.add(
          new LeaderElection(
              postgres,
              "head",
              settings,
              Duration.ofSeconds(4),
              () -> leadershipLost.complete(null)));
      return elections.getLast();
    }

    private LeaderElection acquireLeadership(String url) throws IOException {
      LeaderElection election = createElection(url, "the same");
      while (election.tryAcquireLeadership() != LeaderElection.LeadershipStatus.PRIMARY) {
        LockSupport.parkNanos(100_000_000);
      }
      return election;
    }

    @AfterEach
    void dropDatabase() throws IOException {
      elections.forEach(LeaderElection::close);
      if (server != null) {
        server.close();
      }
    }

    @ParameterizedTest
    @EnumSource
    void anInterruptedCommitIsAppliedOnce(TestDatabase.LostMessage loss) throws IOException {
      store.commit(createAddBatch(2));
      server.interruptNextCommit(loss);
      store.commit(createCompletionBatch(0, 1));
      assertThat(server.hasInterruptedCommit()).isTrue();
      assertThat(readHistoryProcIds(store, true)).containsExactly(0);
    }

    @Test
    void aStandbyWithOtherSettingsIsRefused() throws IOException {
      assertThatThrownBy(createElection(server.getUrl(), "others")::tryAcquireLeadership)
          .hasMessageContaining("has the same. This machine has others");
    }

    @Test
    @Timeout(60)
    void aPrimaryThatIsPartitionedInsideATransactionIsFenced() throws IOException, SQLException {
      String token = elections.getFirst().getLeaderRecord().token();
      PostgresConnector direct =
          PostgresConnector.of(Config.of("STORE_URL = " + server.getUrl())).orElseThrow();
      try (Connection stalledConnection = direct.connect(token + " queue")) {
        stalledConnection.setAutoCommit(false);
        database.beginTransaction(stalledConnection, "queue", 1);
        server.setUnreachable(true);
        LeaderElection successor = acquireLeadership(server.getUrl());
        assertThat(database.findOutage()).isPresent();
        assertThat(successor.getLeaderRecord().epoch())
            .isGreaterThan(elections.getFirst().getLeaderRecord().epoch());
        assertThatThrownBy(stalledConnection::commit).isInstanceOf(SQLException.class);
      }
      server.setUnreachable(false);
      leadershipLost.join();
      assertThatIOException()
          .isThrownBy(() -> store.commit(createAddBatch(1)))
          .withMessageContaining("has taken over");
      assertThatIOException().isThrownBy(store::open).withMessageContaining("has taken over");
    }
  }
}
