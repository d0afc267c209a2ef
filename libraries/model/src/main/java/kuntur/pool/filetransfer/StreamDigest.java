package kuntur.pool.filetransfer;

import java.io.IOException;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.CRC32C;
import kuntur.os.OpenFile;

/**
 * Identifies what a job wrote to a stream, so that a reader can detect that the file has changed.
 *
 * @param checksum the CRC-32C of the first and the last MiB, which bounds the cost for each job
 */
public record StreamDigest(long size, long checksum) {
  private static final int SAMPLE_BYTES = 1 << 20;
  private static final Pattern FORMAT = Pattern.compile("(\\d{1,18}):(\\p{XDigit}{1,8})");

  /** Computes the digest of the first {@code size} bytes of {@code content}. */
  public static StreamDigest compute(OpenFile content, long size) throws IOException {
    CRC32C checksum = new CRC32C();
    long headEnd = Math.min(size, SAMPLE_BYTES);
    checksum.update(readRange(content, 0, headEnd));
    checksum.update(readRange(content, Math.max(headEnd, size - SAMPLE_BYTES), size));
    return new StreamDigest(size, checksum.getValue());
  }

  static Optional<StreamDigest> parse(String text) {
    Matcher matcher = FORMAT.matcher(text);
    return matcher.matches()
        ? Optional.of(
            new StreamDigest(
                Long.parseLong(matcher.group(1)), Long.parseLong(matcher.group(2), 16)))
        : Optional.empty();
  }

  /** Whether {@code content} starts with the bytes that this digest was computed from. */
  boolean isPrefixOf(OpenFile content) throws IOException {
    return content.readSize() >= size && equals(compute(content, size));
  }

  static byte[] readRange(OpenFile content, long start, long end) throws IOException {
    return content.readRange(start, (int) (end - start));
  }

  @Override
  public String toString() {
    return size + ":" + Long.toHexString(checksum);
  }
}
