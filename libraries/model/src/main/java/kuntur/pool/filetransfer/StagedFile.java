package kuntur.pool.filetransfer;

import java.io.IOException;
import java.time.Duration;
import java.util.Set;
import kuntur.os.Directory;
import kuntur.os.FileStatus;
import kuntur.os.OpenFile;
import kuntur.os.OsException;
import kuntur.os.PathParts;

/**
 * A complete file under a hidden name, which is to replace {@code destination}.
 *
 * @param isWrittenInPlace whether a rename would lose something, such as the destination's hard
 *     links, owner or ACL, or is not allowed
 * @param replacedVersion the destination's {@link FileStatus#getVersion} at staging, or empty
 */
public record StagedFile(
    String path, String destination, boolean isWrittenInPlace, String replacedVersion) {
  private static final Duration LOCK_TIMEOUT = Duration.ofMinutes(10);

  /** The errors of a rename after which a write may still be allowed. */
  private static final Set<Integer> RENAME_DENIALS =
      Set.of(OsException.EPERM, OsException.EACCES, OsException.EBUSY, OsException.EROFS);

  public String getDestinationDirectory() {
    return PathParts.of(destination).parent();
  }

  /**
   * Puts the content at its destination. It is durable once that directory has been synced.
   *
   * @param mayBeRepeat whether a process that has since died may have done this already
   */
  public void publish(boolean mayBeRepeat, WriteFence fence) throws OsException {
    if (mayBeRepeat && isPublished()) {
      return;
    }
    PathParts target = PathParts.of(destination);
    try (Directory directory = Directory.open(target.parent())) {
      if (isWrittenInPlace || !tryRename(directory, target.name(), fence)) {
        writeInPlace(directory, target.name(), fence);
      }
    }
  }

  /** Deletes the staged file, if it still exists. */
  public void delete() throws OsException {
    PathParts parts = PathParts.of(path);
    try (Directory directory = Directory.open(parts.parent())) {
      directory.deleteIfExists(parts.name());
    }
  }

  /** The staged file's absence alone proves nothing: its directory may have been renamed. */
  private boolean isPublished() throws OsException {
    return Directory.CURRENT.findStatus(path).isEmpty()
        && Directory.CURRENT
            .findStatus(destination)
            .filter(status -> !status.getVersion().equals(replacedVersion))
            .isPresent();
  }

  private boolean tryRename(Directory directory, String name, WriteFence fence) throws OsException {
    fence.await();
    try {
      directory.rename(PathParts.of(path).name(), name);
      return true;
    } catch (OsException e) {
      if (!RENAME_DENIALS.contains(e.getErrno()) || directory.findEntryStatus(name).isEmpty()) {
        throw e;
      }
      return false;
    }
  }

  private void writeInPlace(Directory directory, String name, WriteFence fence) throws OsException {
    try (OpenFile source = Directory.CURRENT.openForReading(path);
        OpenFile target = directory.openOrCreate(name, Directory.WriteMode.KEEP, 0600)) {
      // The lock prevents interleaved writes by two jobs, or by a former primary and its successor.
      target.lock(LOCK_TIMEOUT);
      fence.await();
      long size = source.readSize();
      FileContent.copy(size, source, target);
      target.truncate(size);
      target.sync();
    } catch (IOException e) {
      throw OsException.of(destination, e);
    }
    delete();
  }
}
