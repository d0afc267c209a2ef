package kuntur.cedar.wire;

import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.channels.ByteChannel;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import kuntur.classad.Bytes;
import kuntur.pool.Refusal;
import org.jspecify.annotations.Nullable;

/**
 * Frames on a socket. Between two Kuntur processes, a server may reject any command with an error
 * message, in a frame whose flag value CEDAR does not use.
 */
public final class SocketFrameChannel implements FrameChannel {
  private static final int HEADER_BYTES = 5;
  private static final int BUFFER_BYTES = 1 << 16;
  private static final byte REFUSAL_FLAG = 10;

  /** The maximum that a peer may send before it has authenticated. */
  private static final int MAX_PLAINTEXT_BYTES = 1 << 16;

  private final ByteChannel channel;
  private final ByteBuffer out =
      ByteBuffer.allocate(BUFFER_BYTES + 2 * CedarStream.MAX_SENT_FRAME_BYTES);
  private ByteBuffer in = ByteBuffer.allocate(BUFFER_BYTES).limit(0);
  private WireDialect dialect;
  private final ByteArrayOutputStream sentTranscript = new ByteArrayOutputStream();
  private final ByteArrayOutputStream receivedTranscript = new ByteArrayOutputStream();
  private @Nullable FrameCipher sendCipher;
  private @Nullable FrameCipher receiveCipher;

  /**
   * A Unix socket starts in {@link WireDialect#KUNTUR}, and a TCP socket in {@link
   * WireDialect#HTCONDOR_PLAINTEXT}.
   */
  public SocketFrameChannel(ByteChannel channel, WireDialect dialect) {
    this.channel = channel;
    this.dialect = dialect;
  }

  @Override
  public WireDialect getDialect() {
    return dialect;
  }

  /** Clears the transcript. Shared-port messages are not part of the handshake. */
  public void resetTranscript() {
    sentTranscript.reset();
    receivedTranscript.reset();
  }

  /** Encrypts every frame from now on. */
  public void enableEncryption(byte[] key) {
    byte[] sentDigest = computeDigest(sentTranscript);
    byte[] receivedDigest = computeDigest(receivedTranscript);
    sendCipher = new FrameCipher(key, sentDigest, receivedDigest);
    receiveCipher = new FrameCipher(key, receivedDigest, sentDigest);
    dialect = WireDialect.HTCONDOR_ENCRYPTED;
  }

  /**
   * Sets the dialect for later messages. The handshake's last response always uses HTCondor's
   * encoding.
   */
  public void setDialect(WireDialect negotiated) {
    dialect = negotiated;
  }

  private static byte[] computeDigest(ByteArrayOutputStream transcript) {
    try {
      return MessageDigest.getInstance("SHA-256").digest(transcript.toByteArray());
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public void write(ByteBuffer payload, boolean endsMessage) throws IOException {
    // A relayed frame may be larger than the frames that this side sends.
    while (payload.remaining() > CedarStream.MAX_SENT_FRAME_BYTES) {
      bufferFrame(payload.slice(payload.position(), CedarStream.MAX_SENT_FRAME_BYTES), 0);
      payload.position(payload.position() + CedarStream.MAX_SENT_FRAME_BYTES);
    }
    bufferFrame(payload, endsMessage ? 1 : 0);
  }

  private void bufferFrame(ByteBuffer payload, int flag) throws IOException {
    int start = out.position();
    out.put((byte) flag);
    if (sendCipher == null) {
      out.putInt(payload.remaining()).put(payload);
    } else {
      out.putInt(sendCipher.getEncryptedLength(payload.remaining()));
      sendCipher.encrypt(Arrays.copyOfRange(out.array(), start, out.position()), payload, out);
    }
    if (dialect == WireDialect.HTCONDOR_PLAINTEXT) {
      sentTranscript.write(out.array(), start, out.position() - start);
    }
    if (out.position() >= BUFFER_BYTES) {
      flush();
    }
  }

  /**
   * Ends an exchange in Kuntur's dialect with an error. The client's next read throws a {@link
   * Refusal}.
   */
  public void sendRefusal(Refusal refusal) throws IOException {
    byte[] text = Bytes.encode(RefusalCodec.encode(refusal));
    bufferFrame(
        ByteBuffer.wrap(text, 0, Math.min(text.length, CedarStream.MAX_SENT_FRAME_BYTES)),
        REFUSAL_FLAG);
    flush();
  }

  @Override
  public void flush() throws IOException {
    try {
      for (out.flip(); out.hasRemaining(); ) {
        channel.write(out);
      }
    } catch (IOException e) {
      // A server that closes the connection during a long request has usually sent a refusal first.
      out.clear().limit(0);
      read();
      throw e;
    } finally {
      out.clear();
    }
  }

  @Override
  public Frame read() throws IOException {
    fillBuffer(HEADER_BYTES);
    byte flag = in.get(in.position());
    int length = in.getInt(in.position() + 1);
    int maxLength =
        dialect == WireDialect.HTCONDOR_PLAINTEXT
            ? MAX_PLAINTEXT_BYTES - receivedTranscript.size()
            : MAX_FRAME_BYTES;
    if (length < 0 || length > maxLength) {
      throw new ProtocolException(
          "a frame may hold at most "
              + maxLength
              + " bytes here; is the peer a Kuntur or HTCondor process?");
    }
    fillBuffer(HEADER_BYTES + length);
    int start = in.position();
    ByteBuffer payload = in.slice(start + HEADER_BYTES, length);
    in.position(start + HEADER_BYTES + length);
    if (receiveCipher != null) {
      payload =
          receiveCipher.decrypt(
              Arrays.copyOfRange(in.array(), start, start + HEADER_BYTES), payload);
    } else if (dialect == WireDialect.HTCONDOR_PLAINTEXT) {
      receivedTranscript.write(in.array(), start, HEADER_BYTES + length);
    }
    if (flag == REFUSAL_FLAG && dialect == WireDialect.KUNTUR) {
      byte[] cause = new byte[payload.remaining()];
      payload.get(cause);
      throw RefusalCodec.decode(Bytes.decode(cause));
    }
    return new Frame(payload, flag != 0);
  }

  private void fillBuffer(int requiredBytes) throws IOException {
    if (in.remaining() < requiredBytes) {
      in =
          requiredBytes > in.capacity() ? ByteBuffer.allocate(requiredBytes).put(in) : in.compact();
      try {
        while (in.position() < requiredBytes) {
          if (channel.read(in) < 0) {
            throw new EOFException("the connection was closed; the pool may have stopped");
          }
        }
      } finally {
        in.flip();
      }
    }
  }

  @Override
  public void close() throws IOException {
    channel.close();
  }
}
