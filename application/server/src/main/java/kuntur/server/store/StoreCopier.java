package kuntur.server.store;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import kuntur.config.Config;
import kuntur.jdbc.DatabaseSnapshot;
import kuntur.jdbc.LeaderElection;
import kuntur.jdbc.PostgresConnector;
import kuntur.jdbc.SchemaMigrations;
import kuntur.jdbc.SqliteDatabase;
import kuntur.jdbc.TransactionRunner;
import kuntur.os.DirectoryTrees;
import kuntur.pool.ErrorCode;
import kuntur.pool.Refusal;
import kuntur.pool.RoleNames;

/**
 * Copies a stopped pool's state between SQLite and PostgreSQL. The copy methods return row counts
 * by table.
 */
public final class StoreCopier {
  private final Config config;
  private final StoreLocation location;

  public StoreCopier(Config config) {
    this.config = config;
    location = StoreLocation.of(config);
  }

  /** Renames the SQLite files afterwards, so that no pool starts on them by accident. */
  public Map<String, Long> copyToPostgres(boolean shouldReplace) throws IOException {
    PostgresConnector postgres = requirePostgres();
    List<SchemaMigrations> schemas = location.findSqliteSchemas();
    if (schemas.isEmpty()) {
      throw new Refusal(
          ErrorCode.NOT_FOUND,
          "there is no SQLite store in " + location.spool() + ", so there is nothing to copy");
    }
    try (var _ = location.lockSqliteFiles();
        LeaderElection target = acquireLeadership(postgres)) {
      try (DatabaseSnapshot existing = new DatabaseSnapshot(postgres)) {
        for (SchemaMigrations schema : schemas) {
          if (!shouldReplace && existing.hasTables(schema)) {
            throw new Refusal(
                ErrorCode.FAILED_PRECONDITION,
                postgres + " already holds a pool. To overwrite that, add -replace");
          }
        }
      }
      ClusterIds.advanceIfBackup(location.spool());
      Map<String, Long> rowCounts = new HashMap<>();
      for (SchemaMigrations schema : schemas) {
        SqliteDatabase file = new SqliteDatabase(schema.getDatabaseFile(location.spool()));
        new TransactionRunner(file, schema).close();
        try (DatabaseSnapshot source = new DatabaseSnapshot(file)) {
          rowCounts.putAll(source.copyTables(schema, target));
        }
      }
      location.writePostgresMarker();
      for (SchemaMigrations schema : schemas) {
        Path file = schema.getDatabaseFile(location.spool());
        Files.move(file, Path.of(file + ".copied"), StandardCopyOption.ATOMIC_MOVE);
      }
      DirectoryTrees.sync(location.spool());
      return rowCounts;
    }
  }

  public Map<String, Long> copyToSqlite(boolean shouldReplace) throws IOException {
    PostgresConnector postgres = requirePostgres();
    try (var _ = location.lockSqliteFiles();
        var _ = acquireLeadership(postgres)) {
      if (!shouldReplace && !location.findSqliteSchemas().isEmpty()) {
        throw new Refusal(
            ErrorCode.FAILED_PRECONDITION,
            location.spool() + " already holds a SQLite store. To overwrite that, add -replace");
      }
      Map<String, Long> rowCounts = writeFiles(location.spool());
      Files.deleteIfExists(location.getPostgresMarker());
      return rowCounts;
    }
  }

  /** Writes SQLite files into {@code directory}, whichever store the pool has. */
  Map<String, Long> writeFiles(Path directory) throws IOException {
    Map<String, Long> rowCounts = new HashMap<>(writePostgresFiles(directory));
    for (SchemaMigrations schema :
        location.postgres().isPresent()
            ? List.<SchemaMigrations>of()
            : location.findSqliteSchemas()) {
      try (DatabaseSnapshot source =
          new DatabaseSnapshot(new SqliteDatabase(schema.getDatabaseFile(location.spool())))) {
        rowCounts.putAll(writeFile(source, schema, directory));
      }
    }
    if (rowCounts.isEmpty()) {
      throw new Refusal(
          ErrorCode.FAILED_PRECONDITION,
          "the store is empty, so there is nothing to copy. Has a pool run with this configuration?");
    }
    return rowCounts;
  }

  /** Writes a SQLite file for each role that has tables at {@code STORE_URL}, if that is set. */
  Map<String, Long> writePostgresFiles(Path directory) throws IOException {
    Map<String, Long> rowCounts = new HashMap<>();
    if (location.postgres().isPresent()) {
      try (DatabaseSnapshot source = new DatabaseSnapshot(location.postgres().get())) {
        for (SchemaMigrations schema : StoreLocation.SCHEMAS) {
          rowCounts.putAll(writeFile(source, schema, directory));
        }
      }
    }
    return rowCounts;
  }

  /** Writes to a temporary name, and renames the file when it is complete. */
  private static Map<String, Long> writeFile(
      DatabaseSnapshot source, SchemaMigrations schema, Path directory) throws IOException {
    if (!source.hasTables(schema)) {
      return Map.of();
    }
    Path file = schema.getDatabaseFile(directory);
    Path partial = Path.of(file + ".partial");
    Map<String, Long> rowCounts = source.copyTables(schema, new SqliteDatabase(partial));
    // SQLite would apply an older file's leftover journal to this one.
    for (String suffix : List.of("-wal", "-shm", "-journal")) {
      Files.deleteIfExists(Path.of(file + suffix));
    }
    Files.move(partial, file, StandardCopyOption.ATOMIC_MOVE);
    DirectoryTrees.sync(directory);
    return rowCounts;
  }

  private PostgresConnector requirePostgres() {
    return location
        .postgres()
        .orElseThrow(() ->
            new Refusal(
                ErrorCode.FAILED_PRECONDITION,
                "STORE_URL is not set. Set it to jdbc:postgresql://HOST/DATABASE?user=NAME for the copy"));
  }

  LeaderElection acquireLeadership(PostgresConnector postgres) throws IOException {
    LeaderElection election =
        new LeaderElection(
            postgres,
            RoleNames.getHostName(config),
            "",
            StoreLease.getTakeoverTimeout(config),
            () -> {});
    for (; ; LockSupport.parkNanos(StoreLease.POLL_INTERVAL_NANOS)) {
      LeaderElection.LeadershipStatus status = election.tryAcquireLeadership();
      if (status == LeaderElection.LeadershipStatus.PRIMARY) {
        return election;
      } else if (status == LeaderElection.LeadershipStatus.STANDBY) {
        election.close();
        throw new Refusal(
            ErrorCode.FAILED_PRECONDITION,
            "a pool is running on "
                + postgres
                + ", on "
                + election.getLeaderRecord().host()
                + ". Stop it, and any standby, with: kuntur down");
      }
    }
  }
}
