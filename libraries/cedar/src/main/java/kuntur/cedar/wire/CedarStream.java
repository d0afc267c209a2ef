package kuntur.cedar.wire;

import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import kuntur.classad.Bytes;
import kuntur.classad.ClassAd;
import kuntur.classad.Expr;
import kuntur.classad.Value;
import kuntur.classad.format.AttributeLines;
import kuntur.classad.format.StoredForm;
import kuntur.pool.JobId;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes values in CEDAR messages. Buffered output is flushed at the latest when a read
 * has to wait.
 *
 * <p>Between two Kuntur processes, reals and ads use lossless encodings. HTCondor's encodings round
 * reals, and cannot represent every string.
 */
public final class CedarStream implements Closeable {
  static final int MAX_SENT_FRAME_BYTES = 1 << 14;

  private static final int MAX_VALUE_BYTES = 32 << 20;

  private final FrameChannel frameChannel;
  private final ByteBuffer out = ByteBuffer.allocate(MAX_SENT_FRAME_BYTES);
  private ByteBuffer in = ByteBuffer.allocate(0);
  private boolean isInLastFrame;
  private @Nullable StoredForm storedForm;

  public CedarStream(FrameChannel frameChannel) {
    this.frameChannel = frameChannel;
  }

  public WireDialect getDialect() {
    return frameChannel.getDialect();
  }

  private boolean isKunturDialect() {
    return frameChannel.getDialect() == WireDialect.KUNTUR;
  }

  public CedarStream putLong(long value) throws IOException {
    if (out.remaining() < Long.BYTES) {
      sendFrame(false);
    }
    out.putLong(value);
    return this;
  }

  public CedarStream putByte(int value) throws IOException {
    if (!out.hasRemaining()) {
      sendFrame(false);
    }
    out.put((byte) value);
    return this;
  }

  public CedarStream putDouble(double value) throws IOException {
    if (isKunturDialect()) {
      return putLong(Double.doubleToLongBits(value));
    }
    HtCondorValueCodec.putDouble(this, value);
    return this;
  }

  public CedarStream putString(String text) throws IOException {
    if (isKunturDialect()) {
      return putLengthPrefixed(Bytes.encode(text));
    }
    HtCondorValueCodec.putString(this, text);
    return this;
  }

  /** Writes a null string, which HTCondor distinguishes from an empty one. */
  public CedarStream putNullString() throws IOException {
    if (isKunturDialect()) {
      return putString("");
    }
    HtCondorValueCodec.putNullString(this);
    return this;
  }

  public CedarStream putExpr(Expr expr) throws IOException {
    return putString(isKunturDialect() ? expr.toExactSyntax() : AttributeLines.formatValue(expr));
  }

  public CedarStream putAd(ClassAd ad) throws IOException {
    putAttributes(ad);
    // Two legacy strings follow, which used to hold MyType and TargetType.
    return isKunturDialect() ? this : putString("").putString("");
  }

  /** Writes an ad without the trailing type strings, as a few of HTCondor's responses do. */
  public CedarStream putAttributes(ClassAd ad) throws IOException {
    if (isKunturDialect()) {
      return putAdDelta(ad.toUnchained());
    }
    HtCondorValueCodec.putAttributes(this, ad);
    return this;
  }

  /**
   * Writes only the differences between {@code ad} and its parent, which the peer must already
   * have.
   */
  public CedarStream putAdDelta(ClassAd ad) throws IOException {
    return putLengthPrefixed(StoredForm.encode(ad));
  }

  public CedarStream putBytes(byte[] bytes) throws IOException {
    for (int offset = 0; offset < bytes.length; ) {
      if (!out.hasRemaining()) {
        sendFrame(false);
      }
      int length = Math.min(out.remaining(), bytes.length - offset);
      out.put(bytes, offset, length);
      offset += length;
    }
    return this;
  }

  /** Writes a length and that many bytes. */
  public CedarStream putLengthPrefixed(byte[] bytes) throws IOException {
    return putLong(bytes.length).putBytes(bytes);
  }

  /** Ends the message that is being written. */
  public CedarStream endMessage() throws IOException {
    // HTCondor has no empty messages.
    if (isKunturDialect() || out.position() > 0) {
      sendFrame(true);
    }
    return this;
  }

  public void flush() throws IOException {
    frameChannel.flush();
  }

  private void sendFrame(boolean endsMessage) throws IOException {
    frameChannel.write(out.flip(), endsMessage);
    out.clear();
  }

  public long getLong() throws IOException {
    return in.remaining() >= Long.BYTES
        ? in.getLong()
        : ByteBuffer.wrap(getBytes(Long.BYTES)).getLong();
  }

  public int getInt() throws IOException {
    return (int) getLong();
  }

  public int getByte() throws IOException {
    return getBytes(1)[0] & 0xff;
  }

  public double getDouble() throws IOException {
    return isKunturDialect()
        ? Double.longBitsToDouble(getLong())
        : HtCondorValueCodec.getDouble(this);
  }

  public JobId getJobId() throws IOException {
    return new JobId(getInt(), Math.max(-1, getInt()));
  }

  public String getString() throws IOException {
    return Bytes.decode(
        isKunturDialect() ? getLengthPrefixed() : HtCondorValueCodec.getString(this));
  }

  /**
   * Reads an expression. If the text is malformed, consumes it and throws a {@link
   * SyntaxException}.
   */
  public Expr getExpr() throws IOException {
    String text = getString();
    // HTCondor's tools send an empty string for no constraint.
    return text.isEmpty() ? Value.TRUE : parseExpr(text);
  }

  /** Parses an expression in the syntax of the current dialect. */
  public Expr parseExpr(String text) {
    return isKunturDialect() ? Expr.parse(text) : Expr.parseOld(text);
  }

  public ClassAd getAd() throws IOException {
    if (isKunturDialect()) {
      return getAdDelta(null);
    }
    ClassAd ad = HtCondorValueCodec.getAttributes(this);
    getString();
    getString();
    return ad;
  }

  public ClassAd getAdDelta(@Nullable ClassAd parent) throws IOException {
    storedForm = storedForm == null ? new StoredForm() : storedForm;
    return storedForm.decode(getLengthPrefixed(), parent);
  }

  public byte[] getBytes(int length) throws IOException {
    byte[] bytes = new byte[length];
    for (int offset = 0; offset < length; ) {
      if (isAtEndOfMessage()) {
        throw new ProtocolException("unexpected end of message");
      }
      int chunkLength = Math.min(in.remaining(), length - offset);
      in.get(bytes, offset, chunkLength);
      offset += chunkLength;
    }
    return bytes;
  }

  /** Reads at least one byte and at most {@code maxBytes}, within one frame. */
  public byte[] getAvailableBytes(int maxBytes) throws IOException {
    return getBytes(isAtEndOfMessage() ? 1 : Math.min(maxBytes, in.remaining()));
  }

  /** Reads a length and that many bytes. */
  public byte[] getLengthPrefixed() throws IOException {
    long length = getLong();
    // Bounds the allocation by the number of bytes that an unauthenticated peer may send.
    if (getDialect() == WireDialect.HTCONDOR_PLAINTEXT && length > MAX_SENT_FRAME_BYTES) {
      throw new ProtocolException(
          "a value in a handshake may have at most " + MAX_SENT_FRAME_BYTES + " bytes");
    }
    checkValueLength(length);
    return getBytes((int) length);
  }

  static void checkValueLength(long length) throws ProtocolException {
    if (length < 0 || length > MAX_VALUE_BYTES) {
      throw new ProtocolException("a value may have at most " + MAX_VALUE_BYTES + " bytes");
    }
  }

  public boolean isAtEndOfMessage() throws IOException {
    while (!in.hasRemaining() && !isInLastFrame) {
      frameChannel.flush();
      FrameChannel.Frame frame = frameChannel.read();
      in = frame.payload();
      isInLastFrame = frame.endsMessage();
    }
    return !in.hasRemaining();
  }

  /**
   * Discards the remainder of the current incoming message, so that the next read starts a new one.
   */
  public void discardRestOfMessage() throws IOException {
    while (!isAtEndOfMessage()) {
      in.position(in.limit());
    }
    isInLastFrame = false;
  }

  /** Reads a message that is one ad. */
  public ClassAd receiveAd() throws IOException {
    ClassAd ad = getAd();
    discardRestOfMessage();
    return ad;
  }

  /** Reads a message that is one number. */
  public long receiveLong() throws IOException {
    long number = getLong();
    discardRestOfMessage();
    return number;
  }

  /** Waits until the server has completed or rejected a command that has no response. */
  public void awaitCompletion() throws IOException {
    try {
      discardRestOfMessage();
    } catch (EOFException _) {
      // The server signals completion by closing the connection.
    }
  }

  @Override
  public void close() throws IOException {
    frameChannel.close();
  }
}
