package kuntur.rpc.filetransfer;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.nio.file.FileSystemException;
import kuntur.os.OsException;
import kuntur.pool.filetransfer.MissingFileException;

/** An entry of a file tree, or the end of a request or response. */
sealed interface FileStreamMessage {
  record DirectoryEntry(String name) implements FileStreamMessage {}

  /** A file header, followed by {@code size} raw bytes. */
  record File(String name, int mode, long size) implements FileStreamMessage {}

  record Missing(String name, int errno, String reason) implements FileStreamMessage {}

  record Done() implements FileStreamMessage {}

  /** The call succeeded without reading all its files, so the stream cannot be reused. */
  record DoneAndClose() implements FileStreamMessage {}

  /** A file error. It may be sent at any point, and the receiver rethrows it. */
  record Failed(boolean isMissing, String path, int errno, String reason)
      implements FileStreamMessage {
    static Failed of(String path, IOException exception) {
      if (exception instanceof MissingFileException missing) {
        return new Failed(true, "", missing.getErrno(), String.valueOf(missing.getMessage()));
      }
      OsException osException =
          OsException.of(
              exception instanceof FileSystemException fileSystemException
                  ? requireNonNullElse(fileSystemException.getFile(), path)
                  : path,
              exception);
      return new Failed(
          false, osException.getSubject(), osException.getErrno(), osException.getReason());
    }

    IOException toException() {
      return isMissing
          ? new MissingFileException(errno, reason)
          : new OsException(path, errno, reason);
    }
  }
}
