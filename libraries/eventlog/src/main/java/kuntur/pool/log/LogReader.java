package kuntur.pool.log;

import static java.util.Objects.requireNonNull;

import java.io.Closeable;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardWatchEventKinds;
import java.nio.file.WatchKey;
import java.nio.file.WatchService;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Duration;
import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import kuntur.classad.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * Reads an event log in any syntax, and follows it as it grows, is rotated or is truncated. Only
 * complete entries are returned. Torn entries, and those of a type that {@link EventType} lacks,
 * are skipped. Not thread-safe.
 */
public final class LogReader implements Closeable {
  private static final int BUFFER_BYTES = 1 << 16;
  private static final int MAX_LINE_BYTES = 1 << 22;

  /** Changes from another machine on a shared file system produce no watch event. */
  private static final long POLL_INTERVAL_MILLIS = 500;

  private final Path path;
  private final LogEntrySplitter splitter = new LogEntrySplitter();
  private FileChannel file;
  private @Nullable Object fileKey;
  private @Nullable WatchService watchService;
  private byte[] buffer = new byte[BUFFER_BYTES];
  private int start;
  private int end;

  /** Starts at the first entry of a file, which must exist. */
  public LogReader(Path path) throws IOException {
    this.path = path.toRealPath();
    BasicFileAttributes attributes = Files.readAttributes(this.path, BasicFileAttributes.class);
    if (!attributes.isRegularFile()) {
      throw new IOException(path + ": this is not a regular file, so it cannot be an event log");
    }
    fileKey = attributes.fileKey();
    file = FileChannel.open(this.path);
  }

  /** Returns the next event, or null if no complete one has been written yet. */
  public @Nullable JobEvent poll() throws IOException {
    do {
      for (int index = start; index < end; index++) {
        if (buffer[index] == '\n') {
          JobEvent event = splitter.addLine(Bytes.decode(buffer, start, index));
          start = index + 1;
          if (event != null) {
            return event;
          }
        }
      }
    } while (fillBuffer() || reopenIfReplaced());
    return null;
  }

  /** Returns the next event, or null if none is written within {@code timeout}. */
  public @Nullable JobEvent next(Duration timeout) throws IOException {
    long startNanos = System.nanoTime();
    while (true) {
      JobEvent event = poll();
      long remainingMillis = timeout.toMillis() - (System.nanoTime() - startNanos) / 1_000_000;
      if (event != null || remainingMillis <= 0) {
        return event;
      }
      awaitChange(Math.min(remainingMillis, POLL_INTERVAL_MILLIS));
    }
  }

  private void awaitChange(long millis) throws IOException {
    if (watchService == null) {
      // Returns immediately, because earlier writes produced no watch event.
      watchService = path.getFileSystem().newWatchService();
      requireNonNull(path.getParent())
          .register(
              watchService,
              StandardWatchEventKinds.ENTRY_MODIFY,
              StandardWatchEventKinds.ENTRY_CREATE);
      return;
    }
    try {
      WatchKey key = watchService.poll(millis, TimeUnit.MILLISECONDS);
      if (key != null) {
        key.pollEvents();
        key.reset();
      }
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("interrupted while waiting for " + path);
    }
  }

  /** Reads more bytes after the incomplete line, and returns whether there were any. */
  private boolean fillBuffer() throws IOException {
    System.arraycopy(buffer, start, buffer, 0, end - start);
    end -= start;
    start = 0;
    if (end == MAX_LINE_BYTES) {
      throw new IOException(
          path + ": this is not an event log, because it has a line of over 4 MiB");
    } else if (end == buffer.length) {
      buffer = Arrays.copyOf(buffer, 2 * end);
    }
    int count = file.read(ByteBuffer.wrap(buffer, end, buffer.length - end));
    end += Math.max(0, count);
    return count > 0;
  }

  /** Returns whether there may be more to read because the log was replaced or truncated. */
  private boolean reopenIfReplaced() throws IOException {
    try {
      Object key = Files.readAttributes(path, BasicFileAttributes.class).fileKey();
      if (Objects.equals(key, fileKey) && file.size() >= file.position()) {
        return false;
      } else if (fillBuffer()) {
        return true; // The old file's last entries came just before it was rotated.
      }
      FileChannel newFile = FileChannel.open(path);
      file.close();
      file = newFile;
      fileKey = key;
      end = 0;
      splitter.reset();
      return true;
    } catch (NoSuchFileException _) {
      return false; // It has been moved away, and the next event will make it again.
    }
  }

  @Override
  public void close() throws IOException {
    file.close();
    if (watchService != null) {
      watchService.close();
    }
  }
}
