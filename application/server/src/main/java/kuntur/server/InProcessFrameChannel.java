package kuntur.server;

import java.io.EOFException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.BooleanSupplier;
import kuntur.cedar.PoolClient;
import kuntur.cedar.wire.CedarStream;
import kuntur.cedar.wire.FrameChannel;
import kuntur.cedar.wire.WireDialect;
import kuntur.pool.AccessLevel;
import kuntur.pool.CallerIdentity;
import kuntur.pool.ErrorCode;
import kuntur.pool.Refusal;
import kuntur.rpc.relay.RelayRequest;
import kuntur.server.listener.ConnectionRouter;
import org.jspecify.annotations.Nullable;

/** One end of an in-memory frame channel between two threads of this process. */
final class InProcessFrameChannel implements FrameChannel {
  private static final int MAX_BUFFERED_BYTES = 1 << 18;
  private static final ExecutorService EXECUTOR =
      Executors.newCachedThreadPool(Thread.ofPlatform().name("inner-", 1).daemon().factory());

  /** A bounded queue of frames in one direction. */
  private static final class FrameQueue {
    private final Deque<Frame> frames = new ArrayDeque<>();
    private int bufferedBytes;
    private boolean isClosed;
    private @Nullable Refusal refusal;

    synchronized void putFrame(Frame frame) throws IOException {
      waitUntil(() -> bufferedBytes <= MAX_BUFFERED_BYTES);
      requireOpen();
      frames.add(frame);
      bufferedBytes += frame.payload().remaining();
      notifyAll();
    }

    synchronized Frame takeFrame() throws IOException {
      waitUntil(() -> !frames.isEmpty());
      if (frames.isEmpty()) {
        requireOpen();
      }
      bufferedBytes -= frames.element().payload().remaining();
      notifyAll();
      return frames.remove();
    }

    synchronized void close(@Nullable Refusal cause) {
      refusal = isClosed ? refusal : cause;
      isClosed = true;
      notifyAll();
    }

    private void requireOpen() throws EOFException {
      if (refusal != null) {
        throw new Refusal(refusal.code(), String.valueOf(refusal.getMessage()), refusal);
      } else if (isClosed) {
        throw new EOFException("the connection was closed; the pool may be stopping");
      }
    }

    private void waitUntil(BooleanSupplier condition) throws InterruptedIOException {
      try {
        while (!isClosed && !condition.getAsBoolean()) {
          wait();
        }
      } catch (InterruptedException _) {
        Thread.currentThread().interrupt();
        throw new InterruptedIOException("the pool is stopping");
      }
    }
  }

  private final FrameQueue inbound;
  private final FrameQueue outbound;

  private InProcessFrameChannel(FrameQueue inbound, FrameQueue outbound) {
    this.inbound = inbound;
    this.outbound = outbound;
  }

  /**
   * Returns a pool client that acts as {@code caller}, whom a server in this process has
   * authenticated.
   */
  static PoolClient createClient(ConnectionRouter router, CallerIdentity caller) {
    return PoolClient.fromConnector((service, target, command) -> {
      InProcessFrameChannel clientEnd =
          new InProcessFrameChannel(new FrameQueue(), new FrameQueue());
      InProcessFrameChannel serverEnd =
          new InProcessFrameChannel(
              /* inbound= */ clientEnd.outbound, /* outbound= */ clientEnd.inbound);
      EXECUTOR.execute(() -> {
        try {
          router.routeRequest(
              new RelayRequest(service, target, caller, AccessLevel.ADMINISTER, WireDialect.KUNTUR),
              serverEnd);
        } catch (Refusal | ProtocolException e) {
          serverEnd.closeWithError(Refusal.from(e, ErrorCode.INVALID_ARGUMENT));
        } catch (IOException _) {
          // The client has disconnected.
        } finally {
          serverEnd.close();
        }
      });
      return new CedarStream(clientEnd).putLong(command);
    });
  }

  @Override
  public void write(ByteBuffer payload, boolean endsMessage) throws IOException {
    outbound.putFrame(
        new Frame(ByteBuffer.allocate(payload.remaining()).put(payload).flip(), endsMessage));
  }

  @Override
  public WireDialect getDialect() {
    return WireDialect.KUNTUR;
  }

  @Override
  public void flush() {}

  @Override
  public Frame read() throws IOException {
    return inbound.takeFrame();
  }

  private void closeWithError(@Nullable Refusal refusal) {
    outbound.close(refusal);
    inbound.close(refusal);
  }

  @Override
  public void close() {
    closeWithError(null);
  }
}
