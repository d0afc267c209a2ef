package kuntur.execute.process;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import kuntur.classad.ClassAd;
import kuntur.classad.Expr;
import kuntur.classad.FileNames;
import kuntur.classad.attributes.CommonAttributes;
import kuntur.classad.attributes.EventAttributes;
import kuntur.classad.format.AttributeLines;
import kuntur.os.Directory;
import kuntur.os.FileStatus;
import kuntur.os.OpenFile;
import kuntur.os.OsException;
import kuntur.os.SubprocessRunner;
import kuntur.os.UnixAccount;
import kuntur.os.UserOwnedDirectories;
import kuntur.pool.filetransfer.FileTransferSpec;
import kuntur.pool.slot.ConsumptionPolicy;

/** A job's scratch directory, and the reserved files in it. */
public record Sandbox(Path path) {
  static final String JOB_AD = ".job.ad";
  static final String MACHINE_AD = ".machine.ad";
  static final String CHIRP_CONFIG = ".chirp.config";
  static final Set<String> RESERVED_FILES =
      Set.of(JOB_AD, MACHINE_AD, CHIRP_CONFIG, FileTransferSpec.STDOUT, FileTransferSpec.STDERR);

  static final List<String> OUTPUT_STREAMS =
      List.of(FileTransferSpec.STDOUT, FileTransferSpec.STDERR);

  /** Longer than the coarsest timestamp resolution of any file system. */
  private static final Duration INPUT_MIN_AGE = Duration.ofSeconds(2);

  private static final Set<Integer> BROKEN_LINK_ERRORS =
      Set.of(OsException.ENOENT, OsException.ENOTDIR, OsException.ELOOP);

  public void create() throws IOException {
    UserOwnedDirectories.create(path);
  }

  Path resolve(String name) {
    return path.resolve(FileNames.toPath(name));
  }

  Directory open() throws OsException {
    return Directory.open(path);
  }

  void writeAd(String name, ClassAd ad) throws IOException {
    StringBuilder text = new StringBuilder(4096);
    AttributeLines.append(ad, text);
    writeFile(name, text.toString());
  }

  void writeFile(String name, String text) throws IOException {
    OpenFile.writeFile(resolve(name), text);
  }

  /** Rejects an input that would overwrite one of the sandbox's own files, or be overwritten. */
  static void requireUnreserved(String name) throws OsException {
    if (RESERVED_FILES.contains(name)) {
      throw new OsException(
          name,
          OsException.EEXIST,
          "a sandbox has a file of its own with this name. Rename the input");
    }
  }

  static void makeExecutable(Directory directory, String name) throws OsException {
    try (OpenFile file = directory.openForReading(name)) {
      file.setPermissions(0755);
    }
  }

  /**
   * Returns the job's top-level entries. A symbolic link has the status of its target, if that
   * exists.
   */
  static Map<String, FileStatus> listEntries(Directory directory) throws OsException {
    Map<String, FileStatus> entries = new LinkedHashMap<>();
    for (String name : directory.list()) {
      if (!RESERVED_FILES.contains(name) && !FileTransferSpec.isInternalFile(name)) {
        FileStatus status =
            directory
                .findEntryStatus(name)
                .orElseThrow(() -> new OsException(directory.resolve(name), OsException.ENOENT));
        entries.put(name, status.isSymbolicLink() ? followLink(directory, name, status) : status);
      }
    }
    return entries;
  }

  private static FileStatus followLink(Directory directory, String name, FileStatus link)
      throws OsException {
    try {
      return directory.readStatus(name);
    } catch (OsException e) {
      if (!BROKEN_LINK_ERRORS.contains(e.getErrno())) {
        throw e;
      }
      return link;
    }
  }

  /**
   * Returns the version of each top-level entry. Files are backdated first, or a job could rewrite
   * one within the same tick of the file system's clock, and the change would go unnoticed.
   */
  static Map<String, String> snapshotEntries(Directory directory) throws OsException {
    Map<String, String> versions = new HashMap<>();
    for (Map.Entry<String, FileStatus> entry : listEntries(directory).entrySet()) {
      FileStatus status = entry.getValue();
      if (status.isRegularFile()
          && status.linkCount() == 1
          && status.uid() == UnixAccount.getCurrent().uid()
          && directory.findEntryStatus(entry.getKey()).equals(Optional.of(status))) {
        try (OpenFile file = directory.openForReading(entry.getKey())) {
          file.setTimes(status.modifiedTime().minus(INPUT_MIN_AGE));
          status = file.readStatus();
        }
      }
      versions.put(entry.getKey(), status.getVersion());
    }
    return versions;
  }

  /** Returns the attributes of the job's execute event. */
  ClassAd createExecuteEventDetails(ClassAd slot, String address) {
    ClassAd.Builder details =
        ClassAd.builder()
            .set(
                EventAttributes.EXECUTE_HOST, slot.getString(CommonAttributes.MY_ADDRESS, address));
    if (slot.has(CommonAttributes.NAME)) {
      ClassAd properties =
          ClassAd.builder()
              .set(EventAttributes.CONDOR_SCRATCH_DIR, path.toString())
              .setAll(slot.project(ConsumptionPolicy.getResourceNames(slot)))
              .build();
      details
          .set(EventAttributes.SLOT_NAME, slot.getString(CommonAttributes.NAME, ""))
          .set(EventAttributes.EXECUTE_PROPS, new Expr.AdExpr(properties));
    }
    return details.build();
  }

  SubprocessRunner createPluginRunner(RunnerSettings settings, BooleanSupplier isCancelled) {
    Map<String, String> environment = new HashMap<>(settings.getOwnerSubprocessEnvironment());
    environment.put("_CONDOR_JOB_AD", resolve(JOB_AD).toString());
    environment.put("_CONDOR_MACHINE_AD", resolve(MACHINE_AD).toString());
    return new SubprocessRunner(
        settings.getPoolTag(), environment, path, settings.pluginTimeout(), isCancelled);
  }

  /** Makes the sandbox and its manifest survive a reboot. */
  void retain() {
    try {
      SandboxManifest.makeDurable(this);
    } catch (IOException e) {
      ProcessRunner.LOG.log(
          System.Logger.Level.WARNING, "cannot force a sandbox to disk: " + e.getMessage());
    }
  }

  public void delete() {
    try (Closeable _ = holdOpen()) {
      SandboxManifest.delete(this);

      UserOwnedDirectories.delete(path);
    } catch (IOException e) {
      ProcessRunner.LOG.log(
          System.Logger.Level.WARNING,
          "cannot delete a sandbox: " + OsException.of(path.toString(), e).getMessage());
    }
  }

  /**
   * Holds the directory open during its deletion, so that its blocks are not freed under the parent
   * directory's lock.
   */
  private Closeable holdOpen() {
    try {
      return FileChannel.open(path);
    } catch (IOException _) {
      return () -> {};
    }
  }
}
