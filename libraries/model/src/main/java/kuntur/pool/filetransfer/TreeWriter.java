package kuntur.pool.filetransfer;

import java.io.EOFException;
import java.io.IOException;
import java.nio.channels.ReadableByteChannel;
import kuntur.os.Directory;
import kuntur.os.OpenFile;
import kuntur.os.OsException;
import kuntur.os.PathParts;

/**
 * Writes the files that it receives below {@code root}. It rejects a name that leads outside, and
 * throws at the first failure.
 *
 * @param isDurable whether each file is forced to disk
 */
public record TreeWriter(Directory root, boolean isDurable) implements FileSink {
  private static final int OWNER_READ_WRITE = 0600;

  @Override
  public void acceptDirectory(String name) throws IOException {
    root.createDirectories(requireConfined(name), _ -> {}).close();
  }

  @Override
  public void acceptFile(String name, int mode, long size, ReadableByteChannel content)
      throws IOException {
    PathParts parts = PathParts.of(requireConfined(name));
    try (Directory parent = root.openDirectory(parts.parent())) {
      // A checkpoint's file replaces the input of the same name.
      parent.deleteIfExists(parts.name());
      try (OpenFile file = parent.createFile(parts.name(), mode | OWNER_READ_WRITE)) {
        FileContent.copy(size, content, file);
        if (isDurable) {
          file.sync();
        }
      }
    } catch (EOFException e) {
      throw OsException.of(root.resolve(name), e);
    }
  }

  @Override
  public void reportMissingFile(String name, int errno, String cause) throws IOException {
    throw new MissingFileException(errno, cause);
  }

  private static String requireConfined(String name) throws OsException {
    if (!FileTransferSpec.isConfined(name)) {
      throw new OsException(name, OsException.EACCES, "the name leads outside its directory");
    }
    return name;
  }
}
