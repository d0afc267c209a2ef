package kuntur.queue.outbox;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.time.Duration;
import kuntur.os.Directory;
import kuntur.os.FileStatus;
import kuntur.os.OpenFile;
import kuntur.os.OsException;
import kuntur.pool.filetransfer.WriteFence;
import kuntur.queue.store.LogCursor;

/**
 * An event log on disk.
 *
 * <p>A queue that may have a standby locks the log before it checks the fence. A primary that is
 * paused after that check still has the lock, so its successor searches the log only after the late
 * write, and does not repeat it.
 */
record DiskLog(String path, OpenFile file, WriteFence fence) implements UserFiles.Log {
  private static final int SEARCH_WINDOW_BYTES = 1 << 16;
  private static final Duration LOCK_TIMEOUT = Duration.ofSeconds(1);

  static DiskLog open(String path, WriteFence fence) throws OsException {
    fence.await();
    DiskLog log =
        new DiskLog(
            path, Directory.CURRENT.openOrCreate(path, Directory.WriteMode.APPEND, 0666), fence);
    try {
      if (log.isLocking() && log.file.readStatus().isRegularFile()) {
        log.file.lock(LOCK_TIMEOUT);
      }
      return log;
    } catch (OsException e) {
      log.close();
      throw e;
    }
  }

  @Override
  public LogCursor getEndCursor() throws IOException {
    FileStatus status = file.readStatus();
    return new LogCursor(status.key().inode(), status.size());
  }

  @Override
  public long findBytes(byte[] bytes, long from) throws IOException {
    if (!file.readStatus().isRegularFile()) {
      return -1;
    }
    String expected = new String(bytes, ISO_8859_1);
    try (OpenFile reader = Directory.CURRENT.openForReading(path)) {
      for (long start = from; start < reader.readSize(); start += SEARCH_WINDOW_BYTES) {
        byte[] window = reader.readRange(start, SEARCH_WINDOW_BYTES + bytes.length);
        int index = new String(window, ISO_8859_1).indexOf(expected);
        if (index >= 0) {
          return start + index;
        }
      }
    }
    return -1;
  }

  @Override
  public void append(byte[] bytes) throws IOException {
    fence.await();
    file.write(bytes);
  }

  @Override
  public void sync() throws IOException {
    if (isLocking()) {
      file.unlock();
    }
    // A log may be a terminal or a pipe, which cannot be synced.
    if (file.readStatus().isRegularFile()) {
      file.sync();
    }
  }

  @Override
  public void close() {
    file.close();
  }

  private boolean isLocking() {
    return !fence.equals(WriteFence.NONE);
  }
}
