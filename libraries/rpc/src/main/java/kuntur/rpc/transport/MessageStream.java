package kuntur.rpc.transport;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import kuntur.pool.Refusal;
import kuntur.proto.StreamProto;
import kuntur.rpc.codec.EnvelopeDecoder;
import kuntur.rpc.codec.EnvelopeEncoder;
import kuntur.rpc.codec.MessageCodec;
import org.jspecify.annotations.Nullable;

/**
 * A bidirectional, ordered message stream. Sending never blocks: the stream is aborted if the peer
 * reads too slowly. Each side requests more messages only after its handler has processed earlier
 * ones.
 */
public final class MessageStream<I> {
  /**
   * Handles one end of a stream. Its methods are called on its executor, which must preserve their
   * order.
   */
  public interface MessageStreamHandler<I> {
    MessageCodec<? extends I> getInboundCodec();

    MessageCodec<?> getOutboundCodec();

    Executor getExecutor();

    void onOpen(MessageStream<I> stream);

    /** Throwing a {@link Refusal} aborts the stream. */
    void onMessage(I message);

    /** Called exactly once, even if the stream never opened. */
    void onClose(MessageStream<I> stream, String reason);
  }

  private static final System.Logger LOG = System.getLogger("rpc");

  static final int PREFETCH_BATCH_COUNT = 2;

  /** Pending messages are references to the sender's objects, so each uses little memory. */
  static final int MAX_PENDING_MESSAGES = 500_000;

  private static final Duration STALL_TIMEOUT = Duration.ofMinutes(2);
  private static final int BATCH_BYTES = 1 << 16;
  private static final Executor WRITER_EXECUTOR =
      Executors.newFixedThreadPool(
          Math.ceilDiv(Runtime.getRuntime().availableProcessors(), 4),
          Thread.ofPlatform().name("link-", 1).daemon().factory());

  private final MessageStreamHandler<I> handler;
  private final EnvelopeEncoder encoder = new EnvelopeEncoder();
  private final EnvelopeDecoder decoder = new EnvelopeDecoder();
  private final CompletableFuture<Void> closeFuture = new CompletableFuture<>();
  private volatile @Nullable GrpcStream grpcStream;
  private volatile boolean isAborted;
  private boolean hasSkippedMessage;

  // Guarded by this.
  private final Deque<Object> pendingMessages = new ArrayDeque<>();
  private long lastProgressNanos;
  private boolean isWriting;
  private boolean isClosing;

  MessageStream(MessageStreamHandler<I> handler) {
    this.handler = handler;
  }

  void attachStream(GrpcStream stream) {
    grpcStream = stream;
  }

  public void sendMessage(Object message) {
    boolean isTooSlow;
    synchronized (this) {
      if (closeFuture.isDone()) {
        return;
      } else if (pendingMessages.isEmpty()) {
        lastProgressNanos = System.nanoTime();
      }
      pendingMessages.add(message);
      isTooSlow =
          pendingMessages.size() > MAX_PENDING_MESSAGES
              || System.nanoTime() - lastProgressNanos > STALL_TIMEOUT.toNanos();
    }
    if (isTooSlow) {
      abort("send queue overflow: the peer reads too slowly");
    } else {
      scheduleWrite();
    }
  }

  /** Aborts the stream. Messages that were received but not yet delivered are dropped. */
  public void abort(String reason) {
    isAborted = true;
    requireNonNull(grpcStream).abort(reason);
  }

  /**
   * Closes the stream after the pending messages are sent. The result completes when it is closed.
   */
  public CompletableFuture<Void> closeGracefully() {
    synchronized (this) {
      isClosing = true;
    }
    scheduleWrite();
    return closeFuture.copy();
  }

  private synchronized void scheduleWrite() {
    if (!isWriting && (isClosing || !pendingMessages.isEmpty())) {
      isWriting = true;
      WRITER_EXECUTOR.execute(this::writeBatch);
    }
  }

  /** Writes one batch per task, so that streams share the writer threads fairly. */
  private void writeBatch() {
    GrpcStream stream = requireNonNull(grpcStream);
    try {
      StreamProto.Batch.Builder batch = StreamProto.Batch.newBuilder();
      int batchBytes = 0;
      for (Object next = stream.isReady() ? pollMessage() : null;
          next != null;
          next = batchBytes < BATCH_BYTES ? pollMessage() : null) {
        StreamProto.Envelope envelope = encoder.encodeMessage(handler.getOutboundCodec(), next);
        batch.addEnvelopes(envelope);
        batchBytes += envelope.getSerializedSize();
      }
      if (batch.getEnvelopesCount() > 0) {
        stream.sendMessage(ByteBuffer.wrap(batch.build().toByteArray()));
      }
    } catch (RuntimeException e) {
      abort("a message cannot be sent: " + e);
    }
    boolean shouldHalfClose;
    synchronized (this) {
      shouldHalfClose = isClosing && pendingMessages.isEmpty();
      isWriting = !pendingMessages.isEmpty() && stream.isReady();
      if (isWriting) {
        WRITER_EXECUTOR.execute(this::writeBatch);
      }
    }
    if (shouldHalfClose) {
      stream.halfClose();
    }
  }

  private synchronized @Nullable Object pollMessage() {
    lastProgressNanos = System.nanoTime();
    return pendingMessages.poll();
  }

  /** Skips messages of types that a later version has added. */
  private List<I> decodeBatch(ByteBuffer bytes) throws IOException {
    List<I> messages = new ArrayList<>();
    for (StreamProto.Envelope envelope :
        StreamProto.Batch.parseFrom(EnvelopeDecoder.wrapBuffer(bytes)).getEnvelopesList()) {
      Optional<? extends I> message = decoder.decodeMessage(handler.getInboundCodec(), envelope);
      if (message.isPresent()) {
        messages.add(message.get());
      } else if (!hasSkippedMessage) {
        hasSkippedMessage = true;
        LOG.log(
            System.Logger.Level.INFO,
            "skipping messages of an unknown type from a peer that runs a later Kuntur");
      }
    }
    return messages;
  }

  private void deliverBatch(List<I> batch) {
    try {
      for (Iterator<I> messages = batch.iterator(); messages.hasNext() && !isAborted; ) {
        handler.onMessage(messages.next());
      }
    } catch (Refusal e) {
      abort(String.valueOf(e.getMessage()));
    } catch (RuntimeException e) {
      // The rest of the batch is lost, and only aborting the stream tells both sides.
      abort("internal error while handling a message");
      throw e;
    }
    requireNonNull(grpcStream).requestMessages(1);
  }

  GrpcStream.EventListener createEventListener() {
    return new GrpcStream.EventListener() {
      @Override
      public void onOpen() {
        handler
            .getExecutor()
            .execute(() -> {
              if (!isAborted) {
                handler.onOpen(MessageStream.this);
              }
            });
      }

      @Override
      public void onMessage(ByteBuffer message) {
        try {
          List<I> batch = decodeBatch(message);
          handler.getExecutor().execute(() -> deliverBatch(batch));
        } catch (IOException e) {
          abort(String.valueOf(e.getMessage()));
        }
      }

      @Override
      public void onReady() {
        scheduleWrite();
      }

      @Override
      public void onEndOfStream() {
        var _ = closeGracefully();
      }

      @Override
      public void onClose(String reason) {
        synchronized (MessageStream.this) {
          closeFuture.complete(null);
          pendingMessages.clear();
        }
        handler
            .getExecutor()
            .execute(() -> {
              isAborted = true;
              handler.onClose(MessageStream.this, reason);
            });
      }
    };
  }
}
