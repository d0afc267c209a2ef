package kuntur.os;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Closeable;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/** A pipe that is drained continuously and retains only its last bytes. */
public final class PipeTailBuffer implements Closeable {
  private static final int PIPE_BYTES = 1 << 16;
  private static final ThreadLocal<MemorySegment> BUFFER =
      ThreadLocal.withInitial(() -> Arena.ofAuto().allocate(PIPE_BYTES));

  private final ChildExitWatcher watcher;
  private final int maxBytes;
  private final NativeFileDescriptor.Pipe pipe = NativeFileDescriptor.createPipe();
  private byte[] tailBytes = new byte[0];
  private boolean isClosed;

  PipeTailBuffer(ChildExitWatcher watcher, int maxBytes) throws OsException {
    this.watcher = watcher;
    this.maxBytes = maxBytes;
    pipe.reader().setNonBlocking();
    watcher.watchDescriptor(pipe.reader(), this::drainPipe);
  }

  /** Returns the write end. The caller passes it to a child and then closes it. */
  public NativeFileDescriptor getWriter() {
    return pipe.writer();
  }

  public synchronized String readText() {
    drainPipe();
    return new String(tailBytes, UTF_8);
  }

  private synchronized void drainPipe() {
    if (isClosed) {
      return;
    }
    MemorySegment buffer = BUFFER.get();
    int count = pipe.reader().read(buffer);
    if (count == 0) {
      close();
    } else if (count > 0) {
      int newByteCount = Math.min(count, maxBytes);
      int retainedByteCount = Math.min(tailBytes.length, maxBytes - newByteCount);
      tailBytes =
          Arrays.copyOfRange(
              tailBytes, tailBytes.length - retainedByteCount, tailBytes.length + newByteCount);
      MemorySegment.copy(
          buffer, JAVA_BYTE, count - newByteCount, tailBytes, retainedByteCount, newByteCount);
    }
  }

  @Override
  public synchronized void close() {
    if (!isClosed) {
      isClosed = true;
      watcher.unwatchDescriptor(pipe.reader());
      pipe.reader().close();
      pipe.writer().close();
    }
  }
}
