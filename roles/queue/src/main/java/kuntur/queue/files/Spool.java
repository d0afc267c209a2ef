package kuntur.queue.files;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Instant;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Predicate;
import java.util.stream.Stream;
import kuntur.classad.ClassAd;
import kuntur.classad.FileNames;
import kuntur.os.Directory;
import kuntur.os.DirectoryTrees;
import kuntur.os.OpenFile;
import kuntur.os.UnixAccount;
import kuntur.os.UserOwnedDirectories;
import kuntur.pool.JobId;
import kuntur.pool.filetransfer.FileSink;
import kuntur.pool.filetransfer.FileTransferSpec;
import kuntur.pool.filetransfer.TreeSender;
import kuntur.pool.filetransfer.TreeWriter;

/** The directories in which the queue stores a job's checkpoint, and the files of a spooled job. */
public final class Spool {
  /**
   * The modification time that is set on spooled inputs, to identify those that the job has not
   * changed.
   */
  private static final Instant SPOOLED_INPUT_MTIME = Instant.parse("2000-01-01T00:00:00Z");

  private static final String PARTIAL_PREFIX = "partial";

  private final Path root;

  public Spool(Path spool) {
    root = spool.resolve("jobs");
  }

  public Path getSandboxDirectory(JobId job) {
    return getJobDirectory(job).resolve("sandbox");
  }

  /**
   * Returns the directory of a spooled job's inputs. It is separate from the outputs unless the job
   * runs in place.
   */
  Path getInputDirectory(ClassAd job) {
    return SpooledAd.runsInPlace(job)
        ? getSandboxDirectory(JobId.of(job))
        : getJobDirectory(JobId.of(job)).resolve("inputs");
  }

  /**
   * Returns when the files are on disk. Nothing reads them until the job's ad has {@code
   * StageInFinish}.
   */
  void receiveInputs(ClassAd job, FileSink.Source files) throws IOException {
    JobId id = JobId.of(job);
    deleteJobDirectory(id);
    createJobDirectory(id);
    DirectoryTrees.createPrivate(getSandboxDirectory(id));
    DirectoryTrees.createPrivate(getInputDirectory(job));
    try (Directory inputs = Directory.open(getInputDirectory(job))) {
      files.sendTo(new TreeWriter(inputs, true));
      FileTransferSpec transferSpec = new FileTransferSpec(job);
      String executableName = FileTransferSpec.getBaseName(transferSpec.getExecutable());
      for (String name : inputs.list()) {
        if (inputs.readStatus(name).isRegularFile()) {
          try (OpenFile file = inputs.openForReading(name)) {
            file.setTimes(SPOOLED_INPUT_MTIME);
            if (transferSpec.transfersExecutable() && name.equals(executableName)) {
              file.setPermissions(0755);
            }
          }
        }
      }
    }
    syncDirectories(getJobDirectory(id));
  }

  private static void syncDirectories(Path rootDirectory) throws IOException {
    try (Stream<Path> tree = Files.walk(rootDirectory)) {
      for (Path path : tree.filter(Files::isDirectory).toList()) {
        try (Directory directory = Directory.open(path)) {
          directory.sync();
        }
      }
    }
  }

  void sendInputs(ClassAd job, FileSink sink) throws IOException {
    new TreeSender(sink).send(Directory.CURRENT, FileNames.toString(getInputDirectory(job)), "");
  }

  /** Creates a job's directory, owned by the account of the calling thread. */
  private void createJobDirectory(JobId job) throws IOException {
    if (!Files.isDirectory(getJobDirectory(job))) {
      UnixAccount.PROCESS_ACCOUNT.run(() -> UserOwnedDirectories.createTraversable(root));
      UserOwnedDirectories.create(getJobDirectory(job));
      UnixAccount.PROCESS_ACCOUNT.run(() -> {
        DirectoryTrees.sync(root);
        DirectoryTrees.sync(requireNonNull(root.getParent()));
      });
    }
  }

  void sendOutputs(ClassAd job, FileSink sink) throws IOException {
    FileTransferSpec transferSpec = new FileTransferSpec(job);

    boolean runsInPlace = SpooledAd.runsInPlace(job);
    List<String> declared = runsInPlace ? transferSpec.getDeclaredOutputs().orElse(null) : null;
    TreeSender sender = new TreeSender(sink);
    try (Directory sandbox = Directory.open(getSandboxDirectory(JobId.of(job)))) {
      for (String name : sandbox.list()) {
        boolean isStream =
            name.equals(FileTransferSpec.STDOUT) || name.equals(FileTransferSpec.STDERR);
        if (!FileTransferSpec.isInternalFile(name)
            && (!runsInPlace || isStream || (declared == null && isNewFile(sandbox, name)))) {
          sender.send(sandbox, name, name);
        }
      }
      for (String entry : requireNonNullElse(declared, List.<String>of())) {
        if (FileTransferSpec.isConfined(entry)) {
          sender.send(sandbox, entry, transferSpec.getTransferName(entry));
        }
      }
    }
  }

  private static boolean isNewFile(Directory sandbox, String name) throws IOException {
    return sandbox
        .findStatus(name)
        .filter(
            status -> status.isRegularFile() && !status.modifiedTime().equals(SPOOLED_INPUT_MTIME))
        .isPresent();
  }

  /** Adds the latest checkpoint, if there is one, to a sandbox. */
  void sendCheckpoint(JobId job, FileSink sandbox) throws IOException {
    OptionalLong latest = findLatestCheckpoint(job);
    if (latest.isPresent()) {
      new TreeSender(sandbox)
          .send(
              Directory.CURRENT,
              FileNames.toString(getCheckpointDirectory(job, latest.getAsLong())),
              "");
    }
  }

  /**
   * A checkpoint replaces the previous one only when it is complete. {@code tag} distinguishes
   * concurrent transfers.
   */
  void receiveCheckpoint(JobId job, String tag, FileSink.Source files) throws IOException {
    createJobDirectory(job);
    for (Path entry : DirectoryTrees.listEntries(getJobDirectory(job))) {
      if (entry.getFileName().toString().startsWith(PARTIAL_PREFIX)) {
        DirectoryTrees.delete(entry);
      }
    }
    Path partial = getJobDirectory(job).resolve(PARTIAL_PREFIX + "-" + tag);
    DirectoryTrees.createPrivate(partial);
    try (Directory directory = Directory.open(partial)) {
      files.sendTo(new TreeWriter(directory, true));
    }
    syncDirectories(partial);
    OptionalLong previous = findLatestCheckpoint(job);
    Files.move(
        partial,
        getCheckpointDirectory(job, previous.orElse(0) + 1),
        StandardCopyOption.ATOMIC_MOVE);
    DirectoryTrees.sync(getJobDirectory(job));
    if (previous.isPresent()) {
      DirectoryTrees.delete(getCheckpointDirectory(job, previous.getAsLong()));
    }
  }

  /** Returns whether the job can have files in the spool. */
  public static boolean isUsedBy(ClassAd job) {
    return new FileTransferSpec(job).usesSpool();
  }

  public void deleteJobDirectory(JobId job) throws IOException {
    UserOwnedDirectories.delete(getJobDirectory(job));
  }

  /** Deletes the directories of jobs that are not in the queue, which a crash can leave behind. */
  public void deleteOrphanedDirectories(Predicate<JobId> isInQueue) throws IOException {
    for (Path directory :
        Files.isDirectory(root) ? DirectoryTrees.listEntries(root) : List.<Path>of()) {
      if (JobId.parse(directory.getFileName().toString()).filter(isInQueue.negate()).isPresent()) {
        UserOwnedDirectories.delete(directory);
      }
    }
  }

  private OptionalLong findLatestCheckpoint(JobId job) throws IOException {
    if (!Files.isDirectory(getJobDirectory(job))) {
      return OptionalLong.empty();
    }
    return DirectoryTrees.listEntries(getJobDirectory(job)).stream()
        .map(path -> path.getFileName().toString())
        .filter(name -> name.matches("\\d{1,18}"))
        .mapToLong(Long::parseLong)
        .max();
  }

  private Path getCheckpointDirectory(JobId job, long number) {
    return getJobDirectory(job).resolve(Long.toString(number));
  }

  private Path getJobDirectory(JobId job) {
    return root.resolve(job.toString());
  }
}
