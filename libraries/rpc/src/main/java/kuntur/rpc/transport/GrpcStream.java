package kuntur.rpc.transport;

import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicBoolean;

/** One gRPC stream, with the same interface on the client and the server. Thread-safe. */
abstract class GrpcStream {
  /** Receives a stream's events. No method may block. */
  interface EventListener {
    /** The server has accepted the stream. */
    default void onOpen() {}

    void onMessage(ByteBuffer message);

    void onReady();

    /** The peer has half-closed the stream. */
    void onEndOfStream();

    /** Nothing more can be sent. */
    void onClose(String reason);
  }

  final EventListener eventListener;
  private boolean isHalfClosed;
  private final AtomicBoolean isClosed = new AtomicBoolean();

  GrpcStream(EventListener eventListener) {
    this.eventListener = eventListener;
  }

  abstract void requestMessages(int messageCount);

  abstract boolean isReady();

  abstract void doSend(ByteBuffer message);

  abstract void doHalfClose();

  abstract void doAbort(String reason, boolean wasHalfClosed);

  final synchronized void sendMessage(ByteBuffer message) {
    if (!isHalfClosed) {
      doSend(message);
    }
  }

  /** Signals that no more messages will be sent. */
  final synchronized void halfClose() {
    if (!isHalfClosed) {
      isHalfClosed = true;
      doHalfClose();
    }
  }

  final void abort(String reason) {
    notifyClosed(reason);
    synchronized (this) {
      boolean wasHalfClosed = isHalfClosed;
      isHalfClosed = true;
      doAbort(reason, wasHalfClosed);
    }
  }

  final void notifyClosed(String reason) {
    if (!isClosed.getAndSet(true)) {
      eventListener.onClose(reason);
    }
  }
}
