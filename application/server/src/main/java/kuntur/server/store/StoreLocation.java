package kuntur.server.store;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import kuntur.config.Config;
import kuntur.jdbc.PostgresConnector;
import kuntur.jdbc.SchemaMigrations;
import kuntur.manager.SqlManagerStore;
import kuntur.os.DirectoryTrees;
import kuntur.os.UserOwnedDirectories;
import kuntur.pool.ErrorCode;
import kuntur.pool.Refusal;
import kuntur.queue.store.SqlQueueStore;

/** Where a configuration stores the state: in SQLite files in {@code SPOOL}, or in PostgreSQL. */
record StoreLocation(Path spool, Optional<PostgresConnector> postgres) {
  static final List<SchemaMigrations> SCHEMAS =
      List.of(SqlQueueStore.TABLES, SqlManagerStore.SCHEMA);

  static StoreLocation of(Config config) {
    return new StoreLocation(config.getPath("SPOOL"), PostgresConnector.of(config));
  }

  List<SchemaMigrations> findSqliteSchemas() {
    return SCHEMAS.stream().filter(schema -> Files.exists(schema.getDatabaseFile(spool))).toList();
  }

  /** This file's presence shows that the spool's jobs are stored in PostgreSQL. */
  Path getPostgresMarker() {
    return spool.resolve("store-is-postgresql");
  }

  /** A pool that started on the wrong store would find no jobs, and delete their spooled files. */
  void requireMatchingStore() {
    if (postgres.isPresent() && !findSqliteSchemas().isEmpty()) {
      throw new Refusal(
          ErrorCode.FAILED_PRECONDITION,
          "STORE_URL is set, but this pool's state is in SQLite files in "
              + spool
              + ". Move it with: kuntur store copy sqlite postgresql");
    } else if (postgres.isEmpty()
        && Files.exists(getPostgresMarker())
        && findSqliteSchemas().isEmpty()) {
      throw new Refusal(
          ErrorCode.FAILED_PRECONDITION,
          "this pool's state is in PostgreSQL, but STORE_URL is not set. Set it again; kuntur store copy postgresql sqlite then moves the state back. To start with none, delete "
              + getPostgresMarker());
    }
  }

  void writePostgresMarker() throws IOException {
    if (!Files.exists(getPostgresMarker())) {
      DirectoryTrees.replaceFile(getPostgresMarker(), new byte[0], 0644);
    }
  }

  /** Locks the SQLite files against other processes until the channel is closed. */
  FileChannel lockSqliteFiles() throws IOException {
    return acquireFileLock(spool, "kuntur.lock");
  }

  static FileChannel acquireFileLock(Path directory, String name) throws IOException {
    UserOwnedDirectories.createTraversable(directory);
    FileChannel channel =
        FileChannel.open(
            directory.resolve(name),
            Set.of(StandardOpenOption.CREATE, StandardOpenOption.WRITE),
            PosixFilePermissions.asFileAttribute(DirectoryTrees.toPermissions(0600)));
    if (channel.tryLock() == null) {
      channel.close();
      throw new Refusal(
          ErrorCode.FAILED_PRECONDITION,
          "a pool is already running on " + directory + ". Stop it with: kuntur down");
    }
    return channel;
  }
}
