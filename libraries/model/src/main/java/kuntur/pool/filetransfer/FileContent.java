package kuntur.pool.filetransfer;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.WritableByteChannel;
import kuntur.os.OpenFile;

/** Copies a file's content between channels, in constant memory. */
public final class FileContent {
  private static final int BUFFER_BYTES = 1 << 18;

  /** Content that is in memory already, and so need not be read into a buffer. */
  public interface Buffered extends ReadableByteChannel {
    /** Returns up to {@code maxBytes}, and none only at the end. */
    ByteBuffer readChunk(long maxBytes) throws IOException;
  }

  private FileContent() {}

  /** Copies exactly {@code size} bytes. */
  public static void copy(long size, ReadableByteChannel source, WritableByteChannel target)
      throws IOException {
    ByteBuffer buffer = ByteBuffer.allocate(0);
    for (long copiedBytes = 0; copiedBytes < size; ) {
      int count;
      if (source instanceof OpenFile sourceFile && target instanceof OpenFile targetFile) {
        count = sourceFile.copyTo(targetFile, size - copiedBytes);
      } else if (source instanceof Buffered buffered) {
        count = writeFully(buffered.readChunk(size - copiedBytes), target);
      } else {
        int length = (int) Math.min(size - copiedBytes, BUFFER_BYTES);
        buffer = buffer.capacity() < length ? ByteBuffer.allocate(length) : buffer;
        source.read(buffer.clear().limit(length));
        count = writeFully(buffer.flip(), target);
      }
      if (count == 0) {
        throw new EOFException("the content ended after " + copiedBytes + " of " + size + " bytes");
      }
      copiedBytes += count;
    }
  }

  private static int writeFully(ByteBuffer bytes, WritableByteChannel target) throws IOException {
    int count = bytes.remaining();
    while (bytes.hasRemaining()) {
      target.write(bytes);
    }
    return count;
  }
}
