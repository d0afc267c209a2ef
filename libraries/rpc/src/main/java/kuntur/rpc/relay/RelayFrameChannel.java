package kuntur.rpc.relay;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicBoolean;
import kuntur.cedar.wire.FrameChannel;
import kuntur.cedar.wire.WireDialect;
import kuntur.pool.ErrorCode;
import kuntur.pool.Refusal;
import kuntur.pool.filetransfer.PeerUnreachableException;
import kuntur.rpc.transport.BlockingRpcStream;

/** Carries a tool's CEDAR frames over a blocking RPC stream. */
public final class RelayFrameChannel implements FrameChannel {
  sealed interface RelayMessage {}

  @SuppressWarnings("ArrayRecordComponent") // It is only passed on, never compared.
  record FramePayload(byte[] bytes, boolean endsMessage) implements RelayMessage {}

  record Rejection(ErrorCode code, String reason) implements RelayMessage {}

  private final BlockingRpcStream stream;

  private final WireDialect dialect;

  private RelayFrameChannel(BlockingRpcStream stream, WireDialect dialect) {
    this.stream = stream;
    this.dialect = dialect;
  }

  @Override
  public WireDialect getDialect() {
    return dialect;
  }

  /** Serves {@code request}, whose frames arrive on {@code stream}, and closes the stream. */
  public static void serveRequest(
      BlockingRpcStream stream, RelayRequest request, RelayRequest.RelayRequestHandler handler)
      throws IOException {
    try (stream) {
      try {
        handler.handleRequest(request, new RelayFrameChannel(stream, request.dialect()));
      } catch (Refusal e) {
        stream.sendMessage(
            RelayCodecs.MESSAGE, new Rejection(e.code(), String.valueOf(e.getMessage())));
      }
      stream.halfClose();
    }
  }

  /** Forwards frames in both directions until the server finishes, and closes {@code stream}. */
  public static void relayFrames(FrameChannel client, BlockingRpcStream stream, String serverName)
      throws IOException {
    FrameChannel server = new RelayFrameChannel(stream, client.getDialect());
    AtomicBoolean isClientDisconnected = new AtomicBoolean();
    Thread.ofVirtual()
        .name("relay")
        .start(() -> forwardRequests(client, server, isClientDisconnected));
    try {
      while (true) {
        Frame frame = server.read();
        forwardFrame(frame, client, !stream.hasBufferedInput());
      }
    } catch (EOFException _) {
      // A service ends its response by closing the stream.
    } catch (PeerUnreachableException e) {
      if (!isClientDisconnected.get()) {
        throw new Refusal(
            ErrorCode.UNAVAILABLE,
            "the connection to " + serverName + " failed: " + e.getMessage(),
            e);
      }
    } finally {
      stream.abort("the tool has disconnected");
    }
    client.flush();
  }

  private static void forwardRequests(
      FrameChannel client, FrameChannel server, AtomicBoolean isClientDisconnected) {
    try (server) {
      while (true) {
        Frame frame;
        try {
          frame = client.read();
        } catch (IOException _) {
          isClientDisconnected.set(true);
          return;
        }
        try {
          forwardFrame(frame, server, true);
        } catch (IOException _) {
          // The server has disconnected, and its error may still be in transit.
        }
      }
    } catch (IOException | Refusal _) {
      // Closing the channel has notified the server, if it is still connected.
    }
  }

  private static void forwardFrame(Frame frame, FrameChannel target, boolean shouldFlush)
      throws IOException {
    target.write(frame.payload(), frame.endsMessage());
    if (shouldFlush) {
      target.flush();
    }
  }

  @Override
  public void write(ByteBuffer payload, boolean endsMessage) throws IOException {
    byte[] bytes = new byte[payload.remaining()];
    payload.get(bytes);
    stream.sendMessage(RelayCodecs.MESSAGE, new FramePayload(bytes, endsMessage));
  }

  @Override
  public void flush() throws IOException {
    stream.flush();
  }

  @Override
  public Frame read() throws IOException {
    return switch (stream.receiveMessage(RelayCodecs.MESSAGE)) {
      case FramePayload(byte[] bytes, boolean endsMessage) ->
          new Frame(ByteBuffer.wrap(bytes), endsMessage);
      case Rejection(ErrorCode code, String reason) -> throw new Refusal(code, reason);
    };
  }

  @Override
  public void close() {
    stream.close();
  }
}
