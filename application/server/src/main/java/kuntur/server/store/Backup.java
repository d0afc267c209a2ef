package kuntur.server.store;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import kuntur.config.Config;
import kuntur.os.DirectoryTrees;
import kuntur.os.UnixAccount;
import kuntur.pool.ErrorCode;
import kuntur.pool.Refusal;

/** Writes everything that {@link Restore} needs into a directory, while the pool runs. */
public final class Backup {
  /** A spooled job that runs in place never stops changing its files. */
  private static final int MAX_COPY_ATTEMPTS = 3;

  private final Config config;
  private final StoreLocation location;
  private final Path directory;

  /** The entries that were copied, by the spooled job's directory. */
  private final Map<Path, List<TreeCopy.Entry>> copiedEntries = new HashMap<>();

  public Backup(Config config, Path directory) {
    this.config = config;
    this.directory = directory;
    location = StoreLocation.of(config);
  }

  /** Returns the row counts by table. */
  public Map<String, Long> write() throws IOException {
    location.requireMatchingStore();
    if (Files.exists(directory)
        && (!Files.isDirectory(directory) || !DirectoryTrees.listEntries(directory).isEmpty())) {
      throw new Refusal(
          ErrorCode.FAILED_PRECONDITION,
          directory + " is not an empty directory. Name a new one for each backup");
    }
    DirectoryTrees.createPrivate(directory);
    Files.setPosixFilePermissions(directory, DirectoryTrees.toPermissions(0700));
    Path marker = directory.resolve(BackupLayout.INCOMPLETE_MARKER);
    DirectoryTrees.replaceFile(marker, new byte[0], 0600);

    // The first pass copies jobs that leave the queue after the database snapshot; the second
    // copies jobs that were submitted between the first pass and the snapshot.
    copySpooledJobs();
    Instant snapshotTime = Instant.now();
    Map<String, Long> rowCounts = new StoreCopier(config).writeFiles(directory);
    copySpooledJobs();
    ClusterIds.markAsBackup(directory, snapshotTime);
    copySecrets();
    copyConfiguration();

    DirectoryTrees.sync(directory);
    Files.delete(marker);
    DirectoryTrees.sync(directory);
    return rowCounts;
  }

  private void copySpooledJobs() throws IOException {
    Path source = location.spool().resolve(BackupLayout.JOBS);
    Path target = directory.resolve(BackupLayout.JOBS);
    DirectoryTrees.createPrivate(target);
    for (Path job :
        Files.isDirectory(source) ? DirectoryTrees.listEntries(source) : List.<Path>of()) {
      for (int attempt = 1; attempt <= MAX_COPY_ATTEMPTS; attempt++) {
        try {
          if (!copyIfChanged(job, target.resolve(job.getFileName()))) {
            break;
          }
        } catch (NoSuchFileException e) {
          // The job has left the queue, or has replaced a file such as its checkpoint.
          if (attempt == MAX_COPY_ATTEMPTS
              && Files.exists(job)
              && !copiedEntries.containsKey(job)) {
            throw new Refusal(
                ErrorCode.UNAVAILABLE,
                "the files in " + job + " kept changing during the backup. Run it again",
                e);
          }
        }
      }
    }
    DirectoryTrees.delete(getStagingPath());
    DirectoryTrees.sync(target);
  }

  private boolean copyIfChanged(Path job, Path target) throws IOException {
    UnixAccount owner =
        UnixAccount.canImpersonate()
            ? UnixAccount.ofIds(
                (Integer) Files.getAttribute(job, "unix:uid"),
                (Integer) Files.getAttribute(job, "unix:gid"))
            : UnixAccount.PROCESS_ACCOUNT;
    List<TreeCopy.Entry> entries = TreeCopy.list(job, owner);
    if (entries.equals(copiedEntries.get(job))) {
      return false;
    }
    DirectoryTrees.delete(getStagingPath());
    TreeCopy.copy(job, entries, owner, getStagingPath());
    DirectoryTrees.delete(target);
    Files.move(getStagingPath(), target);
    copiedEntries.put(job, entries);
    return true;
  }

  private Path getStagingPath() {
    return directory.resolve("job.partial");
  }

  private void copySecrets() throws IOException {
    for (BackupLayout.Secret secret :
        BackupLayout.listSecrets(config, directory, config.getPath("SEC_PASSWORD_DIRECTORY"))) {
      // Unlike !exists, notExists is false for a secret that this account may not read.
      if (!Files.notExists(secret.live())) {
        Path parent = requireNonNull(secret.saved().getParent());
        DirectoryTrees.createPrivate(parent);
        TreeCopy.copy(secret.live().toRealPath(), secret.saved());
        DirectoryTrees.sync(parent);
      }
    }
  }

  private void copyConfiguration() throws IOException {
    Path target = directory.resolve(BackupLayout.CONFIGURATION);
    DirectoryTrees.createPrivate(target);
    List<Path> files =
        config.getFiles().stream().map(Path::of).filter(Files::isRegularFile).toList();
    for (int i = 0; i < files.size(); i++) {
      String name = "%02d-%s".formatted(i + 1, files.get(i).getFileName());
      TreeCopy.copyFile(files.get(i), UnixAccount.PROCESS_ACCOUNT, target.resolve(name));
    }
    DirectoryTrees.sync(target);
  }
}
