package kuntur.pool.filetransfer;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import kuntur.os.OpenFile;

/** A chunk of a running job's file, and its offset in the file. */
@SuppressWarnings("ArrayRecordComponent") // It is only passed on, never compared.
public record FileChunk(long offset, byte[] bytes) {
  public static final int MAX_BYTES = 1 << 20;

  /**
   * The chunk to read.
   *
   * @param name a stream, or a file in the job's working directory on its machine
   * @param offset negative for the file's last bytes
   */
  public record Request(String name, long offset, int maxBytes) {}

  /**
   * Reads a chunk. A file that does not exist yet is empty, and one that has shrunk is read from
   * its start.
   */
  public static FileChunk of(Path file, Request request) throws IOException {
    if (!Files.isRegularFile(file)) {
      return new FileChunk(0, new byte[0]);
    }
    try (OpenFile content = OpenFile.openForReading(file)) {
      return of(content, request);
    }
  }

  public static FileChunk of(OpenFile content, Request request) throws IOException {
    int maxBytes = Math.clamp(request.maxBytes(), 0, MAX_BYTES);
    long size = content.readSize();
    long start = request.offset() < 0 ? Math.max(0, size - maxBytes) : request.offset();
    start = start > size ? 0 : start;
    return new FileChunk(start, content.readRange(start, (int) Math.min(maxBytes, size - start)));
  }

  public long getEndOffset() {
    return offset + bytes.length;
  }
}
