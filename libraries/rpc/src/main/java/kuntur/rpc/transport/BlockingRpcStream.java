package kuntur.rpc.transport;

import static java.util.Objects.requireNonNull;

import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.channels.ReadableByteChannel;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.zip.CRC32C;
import kuntur.pool.filetransfer.PeerUnreachableException;
import kuntur.proto.StreamProto;
import kuntur.rpc.codec.EnvelopeDecoder;
import kuntur.rpc.codec.EnvelopeEncoder;
import kuntur.rpc.codec.MessageCodec;
import org.jspecify.annotations.Nullable;

/**
 * A blocking stream of messages and raw bytes, packed into checksummed chunks. Each end buffers a
 * few chunks at most and then blocks. One thread may read while another writes.
 */
public final class BlockingRpcStream implements Closeable {
  public static final String UNKNOWN_TYPE_ERROR =
      "the receiver does not support a message of the sender's later Kuntur; upgrade the receiver";

  static final int PREFETCH_CHUNK_COUNT = 4;
  private static final int CHUNK_BYTES = 1 << 18;
  private static final int INITIAL_BUFFER_BYTES = 1 << 9;
  private static final int HEADER_BYTES = Integer.BYTES;
  private static final int CHECKSUM_BYTES = Integer.BYTES;

  private final EnvelopeEncoder encoder = new EnvelopeEncoder();
  private final EnvelopeDecoder decoder = new EnvelopeDecoder();
  private volatile @Nullable GrpcStream grpcStream;
  private ByteBuffer writeBuffer = ByteBuffer.allocate(0);
  private ByteBuffer readBuffer = ByteBuffer.allocate(0);

  // Guarded by this.
  private final Deque<ByteBuffer> receivedChunks = new ArrayDeque<>();
  private boolean isEndOfStream;
  private boolean isHalfClosed;
  private @Nullable String closeReason;

  BlockingRpcStream() {}

  void attachStream(GrpcStream stream) {
    grpcStream = stream;
  }

  /** Buffers a message, which is sent at the next flush or when a chunk is full. */
  public <T> void sendMessage(MessageCodec<T> codec, T record) throws IOException {
    byte[] bytes = encoder.encodeMessage(codec, requireNonNull(record)).toByteArray();
    ensureCapacity(bytes.length);
    writeBuffer.putInt(bytes.length).put(bytes);
  }

  /** Sends the next {@code size} bytes of a channel. */
  public void sendBytes(long size, ReadableByteChannel content) throws IOException {
    for (long remainingBytes = size; remainingBytes > 0; ) {
      int maxBytes = (int) Math.min(remainingBytes, CHUNK_BYTES);
      ensureCapacity(maxBytes);
      int length = content.read(writeBuffer.slice(writeBuffer.position() + HEADER_BYTES, maxBytes));
      if (length < 0) {
        throw new EOFException("the file became shorter while it was being sent");
      } else if (length > 0) {
        // A negative length distinguishes raw bytes from a message.
        writeBuffer.putInt(-length).position(writeBuffer.position() + length);
        remainingBytes -= length;
      }
    }
  }

  private void ensureCapacity(int byteCount) throws IOException {
    if (writeBuffer.position() + byteCount > CHUNK_BYTES && writeBuffer.position() > 0) {
      // gRPC has copied the chunk when the send returns, so the buffer can be reused.
      sendChunk();
      writeBuffer.clear();
    }
    int requiredBytes = writeBuffer.position() + HEADER_BYTES + byteCount + CHECKSUM_BYTES;
    if (requiredBytes > writeBuffer.capacity()) {
      writeBuffer =
          ByteBuffer.allocate(
                  Math.max(
                      requiredBytes,
                      Math.clamp(2L * writeBuffer.capacity(), INITIAL_BUFFER_BYTES, CHUNK_BYTES)))
              .put(writeBuffer.flip());
    }
  }

  public void flush() throws IOException {
    if (writeBuffer.position() > 0) {
      sendChunk();
    }
    writeBuffer = ByteBuffer.allocate(0);
  }

  private void sendChunk() throws IOException {
    ByteBuffer chunk =
        writeBuffer
            .duplicate()
            .putInt(computeChecksum(writeBuffer.slice(0, writeBuffer.position())))
            .flip();
    GrpcStream stream = requireNonNull(grpcStream);
    synchronized (this) {
      while (closeReason == null && !stream.isReady()) {
        awaitStateChange();
      }
      if (closeReason != null) {
        throw new PeerUnreachableException(closeReason);
      }
    }
    stream.sendMessage(chunk);
  }

  private static int computeChecksum(ByteBuffer bytes) {
    CRC32C crc = new CRC32C();
    crc.update(bytes);
    return (int) crc.getValue();
  }

  /** Throws an {@link EOFException} if the peer has half-closed the stream. */
  public <T> T receiveMessage(MessageCodec<T> codec) throws IOException {
    return receiveIfKnown(codec).orElseThrow(() -> new ProtocolException(UNKNOWN_TYPE_ERROR));
  }

  /** Like {@link #receiveMessage}, but returns empty for a type that a later version has added. */
  public <T> Optional<T> receiveIfKnown(MessageCodec<T> codec) throws IOException {
    if (isAtRawBytes()) {
      throw abortWithError("expected a message but received raw bytes");
    }
    return decoder.decodeMessage(
        codec, StreamProto.Envelope.parseFrom(EnvelopeDecoder.wrapBuffer(readSegment())));
  }

  /** Waits for the next segment, and returns whether it is raw bytes. */
  public boolean isAtRawBytes() throws IOException {
    while (readBuffer.remaining() < HEADER_BYTES) {
      ByteBuffer chunk = takeChunk();
      requireNonNull(grpcStream).requestMessages(1);
      int length = chunk.remaining() - CHECKSUM_BYTES;
      if (length < 0 || chunk.getInt(length) != computeChecksum(chunk.slice(0, length))) {
        throw abortWithError("checksum mismatch: data was corrupted in transit");
      }
      readBuffer = chunk.limit(length);
    }
    return readBuffer.getInt(readBuffer.position()) < 0;
  }

  /** Waits for the next segment, and returns false at the end of the stream. */
  public boolean hasMore() throws IOException {
    try {
      isAtRawBytes();
      return true;
    } catch (EOFException _) {
      return false;
    }
  }

  /** Consumes the segment that {@link #isAtRawBytes} has found. */
  public ByteBuffer readSegment() throws IOException {
    long length = Math.abs((long) readBuffer.getInt());
    if (length > readBuffer.remaining()) {
      throw abortWithError("segment length " + length + " exceeds its chunk");
    }
    ByteBuffer segment = readBuffer.slice(readBuffer.position(), (int) length);
    readBuffer.position(readBuffer.position() + (int) length);
    return segment;
  }

  private synchronized ByteBuffer takeChunk() throws IOException {
    while (receivedChunks.isEmpty()) {
      if (isEndOfStream) {
        throw new EOFException("the peer ended the stream");
      } else if (closeReason != null) {
        throw new PeerUnreachableException(closeReason);
      }
      awaitStateChange();
    }
    return receivedChunks.remove();
  }

  @SuppressWarnings("WaitNotInLoop") // Its callers loop.
  private synchronized void awaitStateChange() throws InterruptedIOException {
    try {
      wait();
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("interrupted");
    }
  }

  /** Flushes and signals that nothing more will be sent. Reading may continue. */
  public void halfClose() throws IOException {
    flush();
    synchronized (this) {
      isHalfClosed = true;
    }
    requireNonNull(grpcStream).halfClose();
  }

  /** Returns why the stream failed, or empty if it is open or the peer ended it normally. */
  public synchronized Optional<String> getFailureReason() {
    return isEndOfStream ? Optional.empty() : Optional.ofNullable(closeReason);
  }

  public synchronized boolean isClosed() {
    return closeReason != null;
  }

  /** Returns whether input can be read without blocking. Only for the reading thread. */
  public boolean hasBufferedInput() {
    return readBuffer.hasRemaining();
  }

  public void abort(String reason) {
    requireNonNull(grpcStream).abort(reason);
  }

  private PeerUnreachableException abortWithError(String reason) {
    abort(reason);
    return new PeerUnreachableException(reason);
  }

  /** Aborts the stream, unless {@link #halfClose} was called. */
  @Override
  public void close() {
    boolean wasHalfClosed;
    synchronized (this) {
      wasHalfClosed = isHalfClosed;
    }
    if (!wasHalfClosed) {
      abort("the stream was closed before its end");
    }
  }

  private synchronized void updateState(Runnable update) {
    update.run();
    notifyAll();
  }

  GrpcStream.EventListener createEventListener() {
    return new GrpcStream.EventListener() {
      @Override
      public void onMessage(ByteBuffer message) {
        updateState(() -> receivedChunks.add(message));
      }

      @Override
      public void onReady() {
        updateState(() -> {});
      }

      @Override
      public void onEndOfStream() {
        updateState(() -> isEndOfStream = true);
      }

      @Override
      public void onClose(String reason) {
        updateState(() -> closeReason = reason);
      }
    };
  }
}
