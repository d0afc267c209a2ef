package kuntur.os;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicBoolean;
import kuntur.classad.FileNames;

/** A file descriptor that can be passed to a child process. */
public final class NativeFileDescriptor implements Closeable {
  private static final int O_NONBLOCK = 0x800;
  private static final int F_SETFL = 4;
  private static final int O_CLOEXEC = 0x80000;
  private static final int READ_WRITE_FOR_ALL = 0666;

  private static final Libc PIPE = new Libc("pipe2");
  private static final Libc READ = new Libc("read");
  private static final Libc FCNTL = new Libc("fcntl");

  private static final Libc CLOSE = new Libc("close");

  /** Both ends of a pipe. */
  public record Pipe(NativeFileDescriptor reader, NativeFileDescriptor writer) {}

  private final int number;
  private final AtomicBoolean closed = new AtomicBoolean();

  NativeFileDescriptor(int number) {
    this.number = number;
  }

  public static NativeFileDescriptor openForReading(Path file) throws OsException {
    return Directory.CURRENT.openInputDescriptor(FileNames.toString(file));
  }

  /**
   * Opens {@code file} in append mode, creating it if it is absent. Truncates it unless {@code
   * append} is true.
   */
  public static NativeFileDescriptor openForWriting(Path file, boolean append) throws OsException {
    Directory.WriteMode mode =
        append ? Directory.WriteMode.APPEND : Directory.WriteMode.TRUNCATE_AND_APPEND;
    return Directory.CURRENT
        .openOrCreate(FileNames.toString(file), mode, READ_WRITE_FOR_ALL)
        .detach();
  }

  public static Pipe createPipe() throws OsException {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment ends = arena.allocate(JAVA_INT, 2);
      PIPE.callOrThrow("a pipe", ends.address(), O_CLOEXEC);
      return new Pipe(
          new NativeFileDescriptor(ends.getAtIndex(JAVA_INT, 0)),
          new NativeFileDescriptor(ends.getAtIndex(JAVA_INT, 1)));
    }
  }

  /** A stream whose reads block a platform thread. */
  public InputStream newInputStream() {
    return new InputStream() {
      @Override
      public int read() throws IOException {
        byte[] singleByte = new byte[1];
        return read(singleByte, 0, 1) < 0 ? -1 : singleByte[0] & 0xff;
      }

      @Override
      public int read(byte[] bytes, int offset, int length) throws IOException {
        try (Arena arena = Arena.ofConfined()) {
          MemorySegment buffer = arena.allocate(length);
          int count = READ.callOrThrow("a pipe", number, buffer.address(), length);
          MemorySegment.copy(buffer, JAVA_BYTE, 0, bytes, offset, count);
          return count == 0 && length > 0 ? -1 : count;
        }
      }
    };
  }

  /** Makes reads return at once when there is nothing to read. */
  void setNonBlocking() throws OsException {
    FCNTL.callOrThrow("a pipe", number, F_SETFL, O_NONBLOCK);
  }

  /** Returns the number of bytes read, 0 at the end, or a negative errno. */
  int read(MemorySegment buffer) {
    return READ.call(number, buffer.address(), buffer.byteSize());
  }

  int getNumber() {
    return number;
  }

  @Override
  public void close() {
    if (closed.compareAndSet(false, true)) {
      CLOSE.call(number);
    }
  }
}
