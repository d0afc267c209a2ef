package kuntur.rpc.transport;

import static java.util.Objects.requireNonNullElse;

import io.grpc.CallOptions;
import io.grpc.ChannelCredentials;
import io.grpc.ClientCall;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.Status;
import io.grpc.netty.shaded.io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.shaded.io.netty.channel.ChannelOption;
import java.io.Closeable;
import java.nio.ByteBuffer;
import java.security.cert.CertificateException;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/** One TLS connection to another machine. It does not reconnect: its owner creates a new one. */
public final class RpcConnection implements Closeable {
  /**
   * The status codes that the server itself sends. With any other code, gRPC may have generated the
   * trailers.
   */
  private static final Set<Status.Code> SERVER_STATUS_CODES =
      Set.of(Status.Code.FAILED_PRECONDITION, Status.Code.PERMISSION_DENIED, Status.Code.ABORTED);

  private final ManagedChannel channel;
  private final ProtocolVersion version;
  private volatile boolean isPeerIncompatible;

  public RpcConnection(HostPort address, ChannelCredentials credentials) {
    this(address, credentials, ProtocolVersion.LOCAL);
  }

  RpcConnection(HostPort address, ChannelCredentials credentials, ProtocolVersion version) {
    this.version = version;
    channel =
        NettyChannelBuilder.forAddress(address.host(), address.port(), credentials)
            .directExecutor()
            .withOption(ChannelOption.RECVBUF_ALLOCATOR, RpcMethod.READ_BUFFER_ALLOCATOR)
            .initialFlowControlWindow(RpcMethod.INITIAL_WINDOW_BYTES)
            .disableRetry()
            .disableServiceConfigLookUp()
            .keepAliveTime(RpcMethod.KEEPALIVE_INTERVAL_SECONDS, TimeUnit.SECONDS)
            .keepAliveTimeout(RpcMethod.KEEPALIVE_TIMEOUT_SECONDS, TimeUnit.SECONDS)
            .maxInboundMessageSize(RpcMethod.MAX_MESSAGE_BYTES)
            .build();
  }

  public <I> MessageStream<I> openMessageStream(
      RpcMethod rpcMethod, String subject, MessageStream.MessageStreamHandler<I> handler) {
    MessageStream<I> stream = new MessageStream<>(handler);
    ClientGrpcStream grpcStream = new ClientGrpcStream(rpcMethod, stream.createEventListener());
    stream.attachStream(grpcStream);
    grpcStream.start(subject, MessageStream.PREFETCH_BATCH_COUNT);
    return stream;
  }

  public BlockingRpcStream openBlockingStream(RpcMethod rpcMethod, String subject) {
    BlockingRpcStream stream = new BlockingRpcStream();
    ClientGrpcStream grpcStream = new ClientGrpcStream(rpcMethod, stream.createEventListener());
    stream.attachStream(grpcStream);
    grpcStream.start(subject, BlockingRpcStream.PREFETCH_CHUNK_COUNT);
    return stream;
  }

  /** Whether a stream has failed because of the server's protocol version. */
  public boolean isPeerIncompatible() {
    return isPeerIncompatible;
  }

  /** Waits up to a second for the open streams to end, then closes. */
  public void closeGracefully() {
    try {
      channel.shutdown().awaitTermination(1, TimeUnit.SECONDS);
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
    close();
  }

  @Override
  public void close() {
    channel.shutdownNow();
  }

  private static String describeStatus(Status status) {
    Throwable reason = status.getCause();
    while (reason != null
        && !(reason instanceof CertificateException)
        && reason.getCause() != null) {
      reason = reason.getCause();
    }
    if (status.getCode() == Status.Code.UNIMPLEMENTED) {
      return "it does not have that role, or runs another version of Kuntur";
    }
    return reason != null && reason.getMessage() != null
        ? reason.getMessage()
        : requireNonNullElse(status.getDescription(), "the peer closed the stream");
  }

  private final class ClientGrpcStream extends GrpcStream {
    private final ClientCall<ByteBuffer, ByteBuffer> call;

    ClientGrpcStream(RpcMethod rpcMethod, EventListener events) {
      super(events);
      call =
          channel.newCall(
              rpcMethod.createDescriptor(),
              CallOptions.DEFAULT.withOnReadyThreshold(RpcMethod.MAX_UNSENT_BYTES));
    }

    synchronized void start(String subject, int prefetchCount) {
      Metadata headers = version.toHeaders();
      headers.put(RpcMethod.SUBJECT_HEADER, subject);
      call.start(
          new ClientCall.Listener<>() {
            private boolean hasHeaders;
            private boolean isRejected;

            @Override
            public void onHeaders(Metadata responseHeaders) {
              hasHeaders = true;
              isRejected = !checkVersion(responseHeaders);
              if (!isRejected) {
                eventListener.onOpen();
              }
            }

            @Override
            public void onMessage(ByteBuffer message) {
              if (!isRejected) {
                eventListener.onMessage(message);
              }
            }

            @Override
            public void onReady() {
              eventListener.onReady();
            }

            @Override
            public void onClose(Status status, Metadata trailers) {
              if (!hasHeaders && SERVER_STATUS_CODES.contains(status.getCode())) {
                isRejected = !checkVersion(trailers);
              }
              if (status.isOk() && !isRejected) {
                eventListener.onEndOfStream();
              }
              notifyClosed(describeStatus(status));
            }
          },
          headers);
      call.request(prefetchCount);
    }

    /** Returns whether the server is compatible, and aborts the stream if it is not. */
    private boolean checkVersion(Metadata response) {
      ProtocolVersion peer = ProtocolVersion.fromHeaders(response);
      if (version.isCompatibleWith(peer)) {
        return true;
      }
      isPeerIncompatible = true;
      abort(version.describeMismatch(peer));
      return false;
    }

    @Override
    void requestMessages(int messageCount) {
      call.request(messageCount);
    }

    @Override
    boolean isReady() {
      return call.isReady();
    }

    @Override
    void doSend(ByteBuffer message) {
      call.sendMessage(message);
    }

    @Override
    void doHalfClose() {
      call.halfClose();
    }

    @Override
    void doAbort(String reason, boolean afterEnd) {
      call.cancel(reason, null);
    }
  }
}
