package kuntur.os;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.WritableByteChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.concurrent.locks.LockSupport;
import kuntur.classad.Bytes;
import kuntur.classad.FileNames;

/**
 * A file that was opened through a {@link Directory}. Thread-safe: no call can reach a descriptor
 * number that has been closed and reused.
 */
public final class OpenFile implements ReadableByteChannel, WritableByteChannel {
  private static final int BUFFER_BYTES = 1 << 18;
  private static final int MAX_COPY_BYTES = 8 << 20;
  private static final int F_OFD_SETLK = 37;
  private static final short F_WRLCK = 1;
  private static final short F_UNLCK = 2;
  private static final int FLOCK_BYTES = 32;
  private static final long LOCK_POLL_NANOS = 2_000_000;
  private static final int ATTRIBUTE_NAMES_BYTES = 256;
  private static final String SELINUX_LABEL = "security.selinux";

  private final NativeFileDescriptor descriptor;
  private final String path;
  private long readOffset;
  private boolean isOpen = true;

  OpenFile(NativeFileDescriptor descriptor, String path) {
    this.descriptor = descriptor;
    this.path = path;
  }

  /** Opens a regular file by its absolute path. */
  public static OpenFile openForReading(Path file) throws OsException {
    return Directory.CURRENT.openForReading(FileNames.toString(file));
  }

  /** Creates or overwrites a file, given by its absolute path. */
  public static void writeFile(Path file, String text) throws OsException {
    try (OpenFile opened =
        Directory.CURRENT.openOrCreate(
            FileNames.toString(file), Directory.WriteMode.TRUNCATE_AND_APPEND, 0666)) {
      opened.write(Bytes.encode(text));
    }
  }

  public synchronized FileStatus readStatus() throws OsException {
    return FileStatus.read(getNumber(), "", path);
  }

  public long readSize() throws OsException {
    return readStatus().size();
  }

  /** Sets the offset of the next sequential read. */
  public synchronized OpenFile seek(long offset) {
    readOffset = offset;
    return this;
  }

  /** Returns up to {@code maxBytes} from {@code offset}, and fewer only at the end of the file. */
  public synchronized byte[] readRange(long offset, int maxBytes) throws OsException {
    ByteBuffer bytes = ByteBuffer.allocate(maxBytes);
    seek(offset);
    for (int count = 0; count >= 0 && bytes.hasRemaining(); ) {
      count = read(bytes);
    }
    return bytes.hasRemaining() ? Arrays.copyOf(bytes.array(), bytes.position()) : bytes.array();
  }

  /** Returns up to the last {@code maxBytes} as text. */
  public String readTail(int maxBytes) throws OsException {
    return new String(readRange(Math.max(0, readSize() - maxBytes), maxBytes), UTF_8);
  }

  @Override
  public synchronized int read(ByteBuffer target) throws OsException {
    int length = Math.min(target.remaining(), BUFFER_BYTES);
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment buffer = arena.allocate(length);
      int count =
          FileCall.READ.invokeOrThrow(path, getNumber(), buffer.address(), length, readOffset);
      target.put(buffer.asByteBuffer().limit(count));
      readOffset += count;
      return count == 0 && length > 0 ? -1 : count;
    }
  }

  /** Writes all remaining bytes of {@code source}. */
  @Override
  public int write(ByteBuffer source) throws OsException {
    return write(FileCall.WRITE, source, 0);
  }

  public void write(byte[] bytes) throws OsException {
    write(ByteBuffer.wrap(bytes));
  }

  private synchronized int write(FileCall call, ByteBuffer source, long offset) throws OsException {
    int total = source.remaining();
    try (Arena arena = Arena.ofConfined()) {
      // One call for a heap buffer too, so that an append is not interleaved with another's.
      MemorySegment bytes = MemorySegment.ofBuffer(source);
      MemorySegment buffer = source.isDirect() ? bytes : arena.allocate(total).copyFrom(bytes);
      for (int writtenBytes = 0; writtenBytes < total; ) {
        writtenBytes +=
            call.invokeOrThrow(
                path,
                getNumber(),
                buffer.address() + writtenBytes,
                total - writtenBytes,
                offset + writtenBytes);
      }
    } finally {
      Reference.reachabilityFence(source);
    }
    source.position(source.limit());
    return total;
  }

  public void writeAt(long offset, ByteBuffer source) throws OsException {
    write(FileCall.WRITE_AT, source, offset);
  }

  /** Copies up to {@code maxBytes} to {@code target}. Returns the count, or 0 at the end. */
  public synchronized int copyTo(OpenFile target, long maxBytes) throws OsException {
    int copiedBytes =
        target.copyInKernel(getNumber(), readOffset, Math.min(maxBytes, MAX_COPY_BYTES));
    if (copiedBytes > 0) {
      readOffset += copiedBytes;
      return copiedBytes;
    }
    // copy_file_range rejects many pairs of files, and does not report which of the two has failed.
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment buffer = arena.allocate(Math.min(maxBytes, BUFFER_BYTES));
      int count =
          FileCall.READ.invokeOrThrow(
              path, getNumber(), buffer.address(), buffer.byteSize(), readOffset);
      readOffset += count;
      return target.write(buffer.asByteBuffer().limit(count));
    }
  }

  private synchronized int copyInKernel(int source, long offset, long length) throws OsException {
    try (Arena arena = Arena.ofConfined()) {
      return FileCall.COPY.invoke(
          path, source, arena.allocateFrom(JAVA_LONG, offset).address(), getNumber(), 0, length, 0);
    }
  }

  public void truncate(long size) throws OsException {
    invoke(FileCall.TRUNCATE, size);
  }

  public void setPermissions(int permissions) throws OsException {
    invoke(FileCall.SET_MODE, permissions);
  }

  public void setGroup(int gid) throws OsException {
    invoke(FileCall.SET_GROUP, -1, gid);
  }

  /** Sets the access and modification times. */
  public void setTimes(Instant time) throws OsException {
    long seconds = time.getEpochSecond();
    int nanos = time.getNano();
    try (Arena arena = Arena.ofConfined()) {
      invoke(
          FileCall.SET_TIMES,
          arena.allocateFrom(JAVA_LONG, seconds, nanos, seconds, nanos).address());
    }
  }

  /** Whether the file may have an ACL or another extended attribute, besides SELinux's label. */
  public synchronized boolean hasExtendedAttributes() throws OsException {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment names = arena.allocate(ATTRIBUTE_NAMES_BYTES + 1);
      int length =
          FileCall.LIST_ATTRIBUTES.invoke(
              path, getNumber(), names.address(), ATTRIBUTE_NAMES_BYTES);
      return length != 0
          && length != -OsException.EOPNOTSUPP
          && !(length == SELINUX_LABEL.length() + 1 && names.getString(0).equals(SELINUX_LABEL));
    }
  }

  /**
   * Takes an exclusive advisory lock, which ends with {@link #unlock} or {@link #close}. Does
   * nothing on a file system without locks, and fails with EAGAIN after {@code timeout}.
   */
  public void lock(Duration timeout) throws OsException {
    long deadline = System.nanoTime() + timeout.toNanos();
    while (setLock(F_WRLCK) == -OsException.EAGAIN) {
      if (System.nanoTime() - deadline > 0) {
        throw new OsException(path, OsException.EAGAIN, "another process has locked the file");
      }
      LockSupport.parkNanos(LOCK_POLL_NANOS);
    }
  }

  public void unlock() throws OsException {
    setLock(F_UNLCK);
  }

  private synchronized int setLock(short type) throws OsException {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment wholeFile = arena.allocate(FLOCK_BYTES, Long.BYTES);
      wholeFile.set(ValueLayout.JAVA_SHORT, 0, type);
      return FileCall.LOCK.invoke(path, getNumber(), F_OFD_SETLK, wholeFile.address());
    }
  }

  /** Forces the content to disk, and reports any write error that was deferred. */
  public void sync() throws OsException {
    invoke(FileCall.SYNC_DATA);
  }

  /** Forces the whole file system to disk. Not every file system reports errors to this call. */
  public void syncFileSystem() throws OsException {
    invoke(FileCall.SYNC_FILE_SYSTEM);
  }

  /** Transfers ownership of the descriptor to the caller, to pass to a child process. */
  public synchronized NativeFileDescriptor detach() {
    isOpen = false;
    return descriptor;
  }

  @Override
  public synchronized boolean isOpen() {
    return isOpen;
  }

  @Override
  public synchronized void close() {
    if (isOpen) {
      detach().close();
    }
  }

  synchronized void invoke(FileCall call, long... arguments) throws OsException {
    long[] allArguments = new long[arguments.length + 1];
    allArguments[0] = getNumber();
    System.arraycopy(arguments, 0, allArguments, 1, arguments.length);
    call.invokeOrThrow(path, allArguments);
  }

  private int getNumber() throws OsException {
    if (!isOpen) {
      throw new OsException(path, OsException.EBADF);
    }
    return descriptor.getNumber();
  }
}
