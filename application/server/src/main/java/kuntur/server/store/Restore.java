package kuntur.server.store;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import kuntur.config.Config;
import kuntur.jdbc.DatabaseSnapshot;
import kuntur.jdbc.LeaderElection;
import kuntur.jdbc.PostgresConnector;
import kuntur.jdbc.SchemaMigrations;
import kuntur.jdbc.SqliteDatabase;
import kuntur.jdbc.TransactionRunner;
import kuntur.os.DirectoryTrees;
import kuntur.os.UnixAccount;
import kuntur.os.UserOwnedDirectories;
import kuntur.pool.ErrorCode;
import kuntur.pool.Refusal;
import kuntur.queue.store.SqlQueueStore;

/** Installs a {@link Backup} for a stopped pool. Files that it replaces are moved, not deleted. */
public final class Restore {
  /**
   * What a restore may overwrite.
   *
   * @param replacesSecrets whether existing keys and tokens are replaced, which undoes revocations
   * @param nextCluster replaces the estimate of the first unused cluster id
   */
  public record Options(boolean replacesStore, boolean replacesSecrets, OptionalInt nextCluster) {}

  /**
   * What a restore did.
   *
   * @param keptSecrets the existing keys and tokens that were left in place
   * @param replacedDirectory where the replaced files are, if there were any
   */
  public record Report(int nextCluster, List<Path> keptSecrets, Optional<Path> replacedDirectory) {}

  private static final List<String> SQLITE_SUFFIXES = List.of("", "-wal", "-shm", "-journal");

  private final Config config;
  private final StoreLocation location;
  private final Path backup;
  private final Options options;
  private final List<SchemaMigrations> schemas;

  public Restore(Config config, Path backup, Options options) {
    this.config = config;
    this.backup = backup;
    this.options = options;
    location = StoreLocation.of(config);
    schemas = new StoreLocation(backup, Optional.empty()).findSqliteSchemas();
  }

  public Report run() throws IOException {
    if (Files.exists(backup.resolve(BackupLayout.INCOMPLETE_MARKER))) {
      throw new Refusal(
          ErrorCode.FAILED_PRECONDITION,
          "the backup in " + backup + " did not finish. Restore an earlier one");
    } else if (schemas.isEmpty()) {
      throw new Refusal(
          ErrorCode.NOT_FOUND,
          backup
              + " has no queue.db or manager.db that this account can read. Name a directory that kuntur store backup wrote");
    }
    UserOwnedDirectories.createListable(location.spool());
    if (Files.isSameFile(backup, location.spool())) {
      throw new Refusal(
          ErrorCode.INVALID_ARGUMENT,
          backup + " is SPOOL. Name a directory that kuntur store backup wrote");
    }
    try (var _ = location.lockSqliteFiles()) {
      if (location.postgres().isEmpty()) {
        return install(Optional.empty());
      }
      try (LeaderElection target =
          new StoreCopier(config).acquireLeadership(location.postgres().get())) {
        return install(Optional.of(target));
      }
    }
  }

  private Report install(Optional<LeaderElection> postgres) throws IOException {
    if (!options.replacesStore && hasStore()) {
      throw new Refusal(
          ErrorCode.FAILED_PRECONDITION,
          "this pool already has a store. To overwrite it, add -replace");
    }
    Path staging = location.spool().resolve("restore.partial");
    DirectoryTrees.delete(staging);
    DirectoryTrees.createPrivate(staging);
    int nextCluster = stageBackup(staging);

    Path replaced = Files.createTempDirectory(location.spool(), "replaced-");
    List<Path> keptSecrets = installSecrets(replaced);
    if (postgres.isPresent()) {
      new StoreCopier(config).writePostgresFiles(replaced);
    }
    // Backups of earlier releases have no spooled files, so the existing ones stay.
    if (Files.exists(staging.resolve(BackupLayout.JOBS))) {
      moveIfExists(
          location.spool().resolve(BackupLayout.JOBS), replaced.resolve(BackupLayout.JOBS));
      Files.move(staging.resolve(BackupLayout.JOBS), location.spool().resolve(BackupLayout.JOBS));
    }
    for (SchemaMigrations schema : schemas) {
      for (String suffix : SQLITE_SUFFIXES) {
        moveIfExists(
            Path.of(schema.getDatabaseFile(location.spool()) + suffix),
            Path.of(
                schema.getDatabaseFile(replaced)
                    + (postgres.isPresent() ? ".sqlite" : "")
                    + suffix));
      }
      if (postgres.isPresent()) {
        try (DatabaseSnapshot source =
            new DatabaseSnapshot(new SqliteDatabase(schema.getDatabaseFile(staging)))) {
          source.copyTables(schema, postgres.get());
        }
        location.writePostgresMarker();
      } else {
        Files.move(
            schema.getDatabaseFile(staging),
            schema.getDatabaseFile(location.spool()),
            StandardCopyOption.ATOMIC_MOVE);
        Files.deleteIfExists(location.getPostgresMarker());
      }
    }
    DirectoryTrees.delete(staging);
    boolean hasReplacedFiles = !DirectoryTrees.listEntries(replaced).isEmpty();
    if (!hasReplacedFiles) {
      Files.delete(replaced);
    }
    DirectoryTrees.sync(location.spool());
    return new Report(
        nextCluster, keptSecrets, Optional.of(replaced).filter(_ -> hasReplacedFiles));
  }

  private boolean hasStore() throws IOException {
    Optional<PostgresConnector> postgres = location.postgres();
    if (postgres.isPresent()) {
      try (DatabaseSnapshot existing = new DatabaseSnapshot(postgres.get())) {
        for (SchemaMigrations schema : schemas) {
          if (existing.hasTables(schema)) {
            return true;
          }
        }
      }
    }
    return !location.findSqliteSchemas().isEmpty();
  }

  /** Copies and migrates the backup before anything is replaced. Returns the next cluster id. */
  private int stageBackup(Path staging) throws IOException {
    for (SchemaMigrations schema : schemas) {
      for (String suffix : List.of("", "-wal")) {
        Path source = Path.of(schema.getDatabaseFile(backup) + suffix);
        if (Files.exists(source)) {
          TreeCopy.copyFile(
              source,
              UnixAccount.PROCESS_ACCOUNT,
              Path.of(schema.getDatabaseFile(staging) + suffix));
        }
      }
      new TransactionRunner(new SqliteDatabase(schema.getDatabaseFile(staging)), schema).close();
    }
    if (Files.isDirectory(backup.resolve(BackupLayout.JOBS))) {
      Path jobs = staging.resolve(BackupLayout.JOBS);
      TreeCopy.copy(backup.resolve(BackupLayout.JOBS), jobs);
      Files.setPosixFilePermissions(
          jobs, DirectoryTrees.toPermissions(UnixAccount.canImpersonate() ? 0711 : 0700));
    }
    if (!schemas.contains(SqlQueueStore.TABLES)) {
      return 1;
    }
    return ClusterIds.advanceForRestore(
        SqlQueueStore.TABLES.getDatabaseFile(staging),
        Files.getLastModifiedTime(SqlQueueStore.TABLES.getDatabaseFile(backup)).toInstant(),
        ClusterIds.readNextClusterIfIntact(location),
        options.nextCluster);
  }

  /** Returns the existing secrets that were kept. */
  private List<Path> installSecrets(Path replaced) throws IOException {
    List<Path> retainedSecrets = new ArrayList<>();
    for (BackupLayout.Secret secret :
        BackupLayout.listSecrets(config, backup, backup.resolve(BackupLayout.SIGNING_KEYS))) {
      if (!Files.exists(secret.saved())) {
        continue;
      }
      Path live = Files.exists(secret.live()) ? secret.live().toRealPath() : secret.live();
      boolean exists =
          Files.isDirectory(live)
              ? !DirectoryTrees.listEntries(live).isEmpty()
              : Files.exists(live);
      if (exists && !options.replacesSecrets) {
        retainedSecrets.add(secret.live());
        continue;
      } else if (exists) {
        Path previous = replaced.resolve(backup.relativize(secret.saved()));
        DirectoryTrees.createPrivate(requireNonNull(previous.getParent()));
        TreeCopy.copy(live, previous);
      }
      installSecret(secret.saved(), live);
    }
    return retainedSecrets;
  }

  /** Only the owner can read the installed files, whatever modes the backup has acquired. */
  private static void installSecret(Path saved, Path live) throws IOException {
    Path parent = requireNonNull(live.getParent());
    boolean isDirectory = Files.isDirectory(saved);
    UserOwnedDirectories.createTraversable(
        isDirectory ? parent : requireNonNullElse(parent.getParent(), parent));
    DirectoryTrees.createPrivate(isDirectory ? live : parent);
    if (!isDirectory) {
      DirectoryTrees.replaceFile(live, Files.readAllBytes(saved), 0600);
      return;
    }
    for (Path entry : DirectoryTrees.listEntries(live)) {
      DirectoryTrees.delete(entry);
    }
    for (Path entry : DirectoryTrees.listEntries(saved)) {
      installSecret(entry, live.resolve(entry.getFileName()));
    }
  }

  private static void moveIfExists(Path source, Path target) throws IOException {
    if (Files.exists(source, LinkOption.NOFOLLOW_LINKS)) {
      Files.move(source, target, StandardCopyOption.ATOMIC_MOVE);
    }
  }
}
