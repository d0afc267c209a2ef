package kuntur.pool.filetransfer;

import java.io.IOException;
import java.nio.channels.ReadableByteChannel;
import java.util.Optional;

/** Stages the files of one transfer. Paths are absolute, or relative to its base directory. */
public interface Stager extends AutoCloseable {

  /** Creates a directory and its missing ancestors, but never the base directory. */
  void createDirectories(String path) throws IOException;

  /**
   * Returns a value that is equal for all paths that resolve to one file, whether or not that
   * exists yet. Returns nothing for a device or a pipe, and if the file's directory is missing.
   */
  Optional<Object> findFileKey(String path) throws IOException;

  /**
   * Writes a file under a hidden name, in a directory that exists. Returns nothing if {@code path}
   * is a device or a pipe, which receives the content at once.
   */
  Optional<StagedFile> stageFile(String path, int mode, long size, ReadableByteChannel content)
      throws IOException;

  /** Forces a file that was written by other means to disk, if it is a regular file. */
  void syncFile(String path) throws IOException;

  /** Returns when everything that was staged is on disk. */
  void sync() throws IOException;

  @Override
  void close();
}
