package kuntur.dag.launch;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import kuntur.classad.FileNames;
import kuntur.pool.ErrorCode;
import kuntur.pool.Refusal;

/**
 * Allows one DAGMan per workflow. A locked file means that a DAGMan is running; a non-empty file
 * that is not locked means that one was interrupted.
 */
public final class DagLockFile implements Closeable {
  private final Path file;
  private final FileChannel channel;

  private DagLockFile(Path file, FileChannel channel) {
    this.file = file;
    this.channel = channel;
  }

  public static DagLockFile acquire(DagFiles files) throws IOException {
    return acquire(files, false);
  }

  /**
   * If another process holds the lock, waits if {@code blocking} is true, and otherwise throws
   * {@link Refusal}.
   */
  public static DagLockFile acquire(DagFiles files, boolean blocking) throws IOException {
    Path file = files.directory().resolve(FileNames.toPath(files.getLockFileName()));
    FileChannel channel =
        FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
    if ((blocking ? channel.lock() : channel.tryLock()) == null) {
      channel.close();
      throw new Refusal(
          ErrorCode.FAILED_PRECONDITION,
          files.getFileName("")
              + " is running already. Wait for it, or remove it: condor_q shows its id");
    }
    return new DagLockFile(file, channel);
  }

  public boolean hasUnfinishedRun() throws IOException {
    return channel.size() > 0;
  }

  /**
   * Records the process id, so that the next DAGMan runs in recovery mode unless this run finishes.
   */
  public void markStarted() throws IOException {
    channel
        .truncate(0)
        .write(ByteBuffer.wrap((ProcessHandle.current().pid() + "\n").getBytes(UTF_8)));
    channel.force(true);
  }

  public void markFinished() throws IOException {
    Files.deleteIfExists(file);
  }

  @Override
  public void close() throws IOException {
    if (!hasUnfinishedRun()) {
      markFinished();
    }
    channel.close();
  }
}
