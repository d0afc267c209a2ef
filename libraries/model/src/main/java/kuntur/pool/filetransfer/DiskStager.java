package kuntur.pool.filetransfer;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.channels.ReadableByteChannel;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import kuntur.os.Directory;
import kuntur.os.FileStatus;
import kuntur.os.OpenFile;
import kuntur.os.OsException;
import kuntur.os.PathParts;
import kuntur.os.UnixAccount;
import org.jspecify.annotations.Nullable;

/** Stages files on this machine's file systems, beside their destinations where that is allowed. */
public final class DiskStager implements Stager {
  /**
   * Further files are synced together with syncfs. That also waits for unrelated data, so it is
   * faster only for many files.
   */
  private static final int MAX_SINGLY_SYNCED_FILES = 250;

  private static final int MAX_LINK_DEPTH = 40;
  private static final int OWNER_READ = 0400;
  private static final int OWNER_WRITE = 0200;

  /** Opens the directory for a writable file's new content, if its own directory is read-only. */
  public interface Fallback {
    Directory open() throws IOException;
  }

  /** A destination after its symbolic links have been followed. */
  private record Target(Directory parent, String name, Optional<FileStatus> existing) {}

  private record AbsentFileKey(FileStatus.Key directory, String name) {}

  private final String basePath;
  private final StagedNames names;
  private final Fallback fallback;
  private final WriteFence fence;
  private final List<String> unsyncedFiles = new ArrayList<>();
  private final Set<String> unsyncedDirectories = new LinkedHashSet<>();
  private @Nullable Directory base;
  private @Nullable Directory lastParent;
  private int stagedCount;

  public DiskStager(String basePath, StagedNames names, Fallback fallback, WriteFence fence) {
    this.basePath = basePath;
    this.names = names;
    this.fallback = fallback;
    this.fence = fence;
  }

  /** Returns a stager for a process that runs as the files' owner, and is not a queue. */
  public static DiskStager createUnfenced(String basePath) {
    return new DiskStager(
        basePath,
        StagedNames.createUnique(),
        () -> Directory.open(System.getProperty("java.io.tmpdir", "/tmp")),
        WriteFence.NONE);
  }

  @Override
  public void createDirectories(String path) throws IOException {
    if (!isLastParent(path)) {
      fence.await();
      setLastParent(openBase().createDirectories(path, unsyncedDirectories::add));
    }
  }

  @Override
  public Optional<Object> findFileKey(String path) throws IOException {
    Target target;
    try {
      target = resolveTarget(path);
    } catch (OsException e) {
      if (e.getErrno() != OsException.ENOENT) {
        throw e;
      }
      return Optional.empty();
    }
    if (target.existing().isPresent()) {
      return target.existing().filter(FileStatus::isRegularFile).map(FileStatus::key);
    }
    return Optional.of(new AbsentFileKey(target.parent().readStatus().key(), target.name()));
  }

  @Override
  public Optional<StagedFile> stageFile(
      String path, int mode, long size, ReadableByteChannel content) throws IOException {
    fence.await();
    Target target = resolveTarget(path);
    FileStatus existing = target.existing().orElse(null);
    if (existing == null) {
      return Optional.of(writeStagedFile(target.parent(), target, mode, size, content));
    } else if (!existing.isRegularFile()) {
      try (OpenFile device = target.parent().openForWriting(target.name())) {
        FileContent.copy(size, content, device);
      }
      return Optional.empty();
    }
    // A job's read-only output may replace the copy that an earlier delivery made.
    if (((mode | existing.mode()) & OWNER_WRITE) != 0 || !isOwnedByCurrentAccount(existing)) {
      target.parent().requireWritable(target.name());
    }
    // Until the permissions are copied, only the owner may open the file.
    if (isWritable(target.parent())) {
      return Optional.of(writeStagedFile(target.parent(), target, 0600, size, content));
    }
    try (Directory directory = fallback.open()) {
      return Optional.of(writeStagedFile(directory, target, 0600, size, content));
    }
  }

  private StagedFile writeStagedFile(
      Directory directory, Target target, int mode, long size, ReadableByteChannel content)
      throws IOException {
    String destination = target.parent().resolve(target.name());
    boolean isBesideDestination = directory.equals(target.parent());
    String key = isBesideDestination ? target.name() : destination;
    deleteAbandonedFiles(directory, key);
    String name = names.createName(key);
    try (OpenFile file = createFile(directory, name, mode)) {
      FileContent.copy(size, content, file);
      boolean isWrittenInPlace =
          target.existing().isPresent() && !(isBesideDestination && copyMetadata(target, file));
      boolean isReadable = (target.existing().map(FileStatus::mode).orElse(mode) & OWNER_READ) != 0;
      if (size > 0 && ++stagedCount > MAX_SINGLY_SYNCED_FILES && isReadable) {
        unsyncedFiles.add(directory.resolve(name));
      } else if (size > 0) {
        file.sync();
      }
      return new StagedFile(
          directory.resolve(name),
          destination,
          isWrittenInPlace,
          target.existing().map(FileStatus::getVersion).orElse(""));
    } catch (IOException e) {
      OsException failure = OsException.of(destination, e);
      try {
        directory.deleteIfExists(name);
      } catch (OsException cleanupFailure) {
        failure.addSuppressed(cleanupFailure);
      }
      // The hidden name would mean nothing to the user.
      throw failure.getSubject().equals(directory.resolve(name))
          ? new OsException(destination, failure.getErrno(), failure.getReason())
          : failure;
    }
  }

  private void deleteAbandonedFiles(Directory directory, String key) {
    try {
      for (String name : names.listSuperseded(key)) {
        directory.deleteIfExists(name);
      }
      if (names.beginSweep(directory.getPath())) {
        for (String name : directory.list()) {
          if (FileTransferSpec.isInternalFile(name)
              && names.isAbandoned(name)
              && directory
                  .findEntryStatus(name)
                  .filter(DiskStager::isOwnedByCurrentAccount)
                  .isPresent()) {
            directory.deleteIfExists(name);
          }
        }
      }
    } catch (OsException _) {
      // The directory may be write-only, and a leftover does not harm this transfer.
    }
  }

  private static OpenFile createFile(Directory directory, String name, int mode)
      throws OsException {
    try {
      return directory.createFile(name, mode);
    } catch (OsException e) {
      if (e.getErrno() != OsException.EEXIST) {
        throw e;
      }
      // An interrupted transfer of the same attempt has left it.
      directory.delete(name);
      return directory.createFile(name, mode);
    }
  }

  /**
   * Gives {@code file} the existing file's group and mode. Returns whether nothing else differs.
   */
  private static boolean copyMetadata(Target target, OpenFile file) {
    FileStatus existing = target.existing().orElseThrow();
    if (existing.linkCount() > 1 || !isOwnedByCurrentAccount(existing)) {
      return false;
    }
    try (OpenFile replaced = target.parent().openForReading(target.name())) {
      if ((existing.mode() & OWNER_WRITE) != 0
          && (replaced.hasExtendedAttributes() || file.hasExtendedAttributes())) {
        return false;
      } else if (file.readStatus().gid() != existing.gid()) {
        file.setGroup(existing.gid());
      }
      file.setPermissions(existing.getPermissions());
      return true;
    } catch (OsException _) {
      return false;
    }
  }

  @Override
  public void syncFile(String path) throws IOException {
    if (openBase().findStatus(path).filter(FileStatus::isRegularFile).isPresent()) {
      try (OpenFile file = openBase().openForWriting(path)) {
        file.sync();
      }
    }
  }

  @Override
  public void sync() throws IOException {
    for (int index = 0; index < unsyncedFiles.size(); index++) {
      try (OpenFile file = Directory.CURRENT.openForReading(unsyncedFiles.get(index))) {
        if (index == 0) {
          // This writes them all in a few large steps, but may not report their errors.
          file.syncFileSystem();
        }
        file.sync();
      }
    }
    for (String path : unsyncedDirectories) {
      try (Directory directory = Directory.open(path)) {
        directory.sync();
      }
    }
  }

  @Override
  public void close() {
    Stream.of(base, lastParent).filter(Objects::nonNull).forEach(Directory::close);
  }

  /** A symbolic link is written through, not replaced. */
  private Target resolveTarget(String path) throws OsException {
    String current = path;
    for (int depth = 0; depth < MAX_LINK_DEPTH; depth++) {
      PathParts parts = PathParts.of(current);
      if (!isLastParent(parts.parent())) {
        setLastParent(openBase().openDirectory(parts.parent()));
      }
      Directory parent = requireNonNull(lastParent);
      Optional<FileStatus> status = parent.findEntryStatus(parts.name());
      if (status.filter(FileStatus::isSymbolicLink).isEmpty()) {
        return new Target(parent, parts.name(), status);
      }
      // This lets the kernel refuse the link, as fs.protected_symlinks may.
      parent.findStatus(parts.name());
      current = parent.resolve(parent.readLink(parts.name()));
    }
    throw new OsException(openBase().resolve(path), OsException.ELOOP);
  }

  private boolean isLastParent(String path) throws OsException {
    return lastParent != null && lastParent.getPath().equals(openBase().resolve(path));
  }

  private void setLastParent(Directory directory) {
    if (lastParent != null) {
      lastParent.close();
    }
    lastParent = directory;
  }

  private Directory openBase() throws OsException {
    if (base == null) {
      base = Directory.open(basePath);
    }
    return base;
  }

  private static boolean isWritable(Directory directory) throws OsException {
    try {
      directory.requireWritable(".");
      return true;
    } catch (OsException e) {
      if (e.isResourceExhaustion()) {
        throw e;
      }
      return false;
    }
  }

  private static boolean isOwnedByCurrentAccount(FileStatus status) {
    return status.uid() == UnixAccount.getCurrent().uid();
  }
}
