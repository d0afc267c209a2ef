package kuntur.queue.files;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ReadableByteChannel;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

/** Computes the SHA-256 digest of the bytes that are read through it. */
final class DigestingChannel implements ReadableByteChannel {
  private final ReadableByteChannel source;
  private final MessageDigest digest;

  DigestingChannel(ReadableByteChannel source) {
    this.source = source;
    try {
      digest = MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("every JDK has SHA-256", e);
    }
  }

  @Override
  public int read(ByteBuffer target) throws IOException {
    int start = target.position();
    int count = source.read(target);
    digest.update(target.slice(start, target.position() - start));
    return count;
  }

  String finishDigest() {
    return HexFormat.of().formatHex(digest.digest());
  }

  @Override
  public boolean isOpen() {
    return source.isOpen();
  }

  @Override
  public void close() throws IOException {
    source.close();
  }
}
