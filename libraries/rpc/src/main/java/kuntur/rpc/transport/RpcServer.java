package kuntur.rpc.transport;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.grpc.Grpc;
import io.grpc.Metadata;
import io.grpc.Server;
import io.grpc.ServerCall;
import io.grpc.ServerServiceDefinition;
import io.grpc.Status;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import io.grpc.netty.shaded.io.netty.channel.ChannelOption;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import kuntur.os.PerUserExecutor;
import kuntur.pool.ErrorCode;
import kuntur.pool.Refusal;
import kuntur.rpc.tls.CertificateIdentity;
import kuntur.rpc.tls.PoolTrustManager;
import kuntur.rpc.tls.TlsCredentials;

/** The gRPC server to which the pool's other machines connect. */
public final class RpcServer implements Closeable {
  /** A stream's client: its certificate identity, its subject header and its address. */
  public record RpcPeer(CertificateIdentity identity, String subject, InetAddress address) {
    /**
     * Returns the subject, or throws unless the certificate allows an execute role of that name.
     */
    public String requireMachineName() {
      return requireAuthorizedSubject(identity.mayBeMachine(subject));
    }

    /** Returns the subject, or throws unless the certificate allows a queue of that name. */
    public String requireQueueName() {
      return requireAuthorizedSubject(identity.mayBeQueue(subject));
    }

    private String requireAuthorizedSubject(boolean isAuthorized) {
      if (!isAuthorized) {
        throw new Refusal(
            ErrorCode.PERMISSION_DENIED,
            "the certificate of " + identity.getName() + " is not for a role named " + subject);
      }
      return subject;
    }
  }

  /**
   * Handles one blocking stream on a dedicated thread, and must ensure that the stream is closed.
   */
  public interface BlockingStreamHandler {
    void handleStream(BlockingRpcStream stream) throws IOException;
  }

  private static final System.Logger LOG = System.getLogger("rpc");
  private static final CertificateIdentity UNAUTHENTICATED =
      new CertificateIdentity("", false, "", "");
  private static final int THREADS_PER_MACHINE = 64;
  private static final long IDLE_TIMEOUT_SECONDS = 60;

  // Each of these may throw a Refusal, and must not block.
  private final Map<RpcMethod, Function<RpcPeer, MessageStream.MessageStreamHandler<?>>>
      messageHandlerFactories = new ConcurrentHashMap<>();
  private final Map<RpcMethod, Function<RpcPeer, BlockingStreamHandler>> blockingHandlerFactories =
      new ConcurrentHashMap<>();
  private final Set<ServerGrpcStream> openStreams = ConcurrentHashMap.newKeySet();
  private final PerUserExecutor threads = new PerUserExecutor("rpc-peer", THREADS_PER_MACHINE);
  private final Server server;
  private final ProtocolVersion version;

  /** The incompatible members that have been logged, by certificate serial number. */
  private final Map<String, ProtocolVersion> incompatibleMembers = new ConcurrentHashMap<>();

  private volatile Set<String> revokedSerials;

  public RpcServer(
      InetSocketAddress address, TlsCredentials credentials, Set<String> revokedSerials)
      throws IOException {
    this(address, credentials, revokedSerials, ProtocolVersion.LOCAL);
  }

  RpcServer(
      InetSocketAddress address,
      TlsCredentials credentials,
      Set<String> revokedSerials,
      ProtocolVersion version)
      throws IOException {
    this.version = version;
    this.revokedSerials = revokedSerials;
    ServerServiceDefinition.Builder service =
        ServerServiceDefinition.builder(RpcMethod.SERVICE_NAME);
    for (RpcMethod rpcMethod : RpcMethod.values()) {
      service.addMethod(
          rpcMethod.createDescriptor(), (call, headers) -> acceptCall(rpcMethod, call, headers));
    }
    server =
        NettyServerBuilder.forAddress(address, credentials.toServerCredentials())
            .directExecutor()
            .withChildOption(ChannelOption.RECVBUF_ALLOCATOR, RpcMethod.READ_BUFFER_ALLOCATOR)
            .initialFlowControlWindow(RpcMethod.INITIAL_WINDOW_BYTES)
            .addService(service.build())
            .keepAliveTime(RpcMethod.KEEPALIVE_INTERVAL_SECONDS, TimeUnit.SECONDS)
            .keepAliveTimeout(RpcMethod.KEEPALIVE_TIMEOUT_SECONDS, TimeUnit.SECONDS)
            .permitKeepAliveTime(RpcMethod.KEEPALIVE_INTERVAL_SECONDS / 2, TimeUnit.SECONDS)
            .maxConnectionIdle(IDLE_TIMEOUT_SECONDS, TimeUnit.SECONDS)
            .maxInboundMessageSize(RpcMethod.MAX_MESSAGE_BYTES)
            .build();
  }

  public void start() throws IOException {
    server.start();
  }

  /** Returns an address at which this machine can reach the server. */
  public InetAddress getLocalAddress() {
    InetAddress boundAddress =
        ((InetSocketAddress) server.getListenSockets().getFirst()).getAddress();
    return boundAddress.isAnyLocalAddress() ? InetAddress.getLoopbackAddress() : boundAddress;
  }

  public int getPort() {
    return server.getPort();
  }

  /** {@code handlerFactory} may throw a {@link Refusal}, and must not block. */
  public void registerMessageMethod(
      RpcMethod rpcMethod,
      Function<RpcPeer, MessageStream.MessageStreamHandler<?>> handlerFactory) {
    messageHandlerFactories.put(rpcMethod, handlerFactory);
  }

  /** {@code handlerFactory} may throw a {@link Refusal}, and must not block. */
  public void registerBlockingMethod(
      RpcMethod rpcMethod, Function<RpcPeer, BlockingStreamHandler> handlerFactory) {
    blockingHandlerFactories.put(rpcMethod, handlerFactory);
  }

  /** Aborts the streams of {@code rpcMethod} and rejects new ones. */
  public void unregisterMethod(RpcMethod rpcMethod, String reason) {
    messageHandlerFactories.remove(rpcMethod);
    blockingHandlerFactories.remove(rpcMethod);
    openStreams.stream()
        .filter(grpcStream -> grpcStream.rpcMethod == rpcMethod)
        .forEach(grpcStream -> grpcStream.abort(reason));
  }

  /** Aborts the streams of the certificates in {@code serials} and rejects their new ones. */
  public void setRevokedSerials(Set<String> serials) {
    revokedSerials = serials;
    openStreams.forEach(this::abortIfRevoked);
  }

  private boolean abortIfRevoked(ServerGrpcStream grpcStream) {
    boolean isRevoked = revokedSerials.contains(grpcStream.caller.serial());
    if (isRevoked) {
      grpcStream.abort(
          grpcStream.caller.getName()
              + " was revoked. To readmit it, run kuntur join there with a new token");
    }
    return isRevoked;
  }

  private ServerCall.Listener<ByteBuffer> acceptCall(
      RpcMethod rpcMethod, ServerCall<ByteBuffer, ByteBuffer> call, Metadata headers) {
    InetSocketAddress remoteAddress =
        (InetSocketAddress)
            requireNonNull(call.getAttributes().get(Grpc.TRANSPORT_ATTR_REMOTE_ADDR));
    RpcPeer peer =
        new RpcPeer(
            PoolTrustManager.findClientIdentity(call).orElse(UNAUTHENTICATED),
            requireNonNullElse(headers.get(RpcMethod.SUBJECT_HEADER), ""),
            remoteAddress.getAddress());
    ProtocolVersion peerVersion = ProtocolVersion.fromHeaders(headers);
    if (!version.isCompatibleWith(peerVersion)) {
      logIncompatibleMember(peer, peerVersion);
      // Kuntur 0.1.0 displays the status description verbatim, so it is worded from the client's
      // point of view.
      call.close(
          Status.FAILED_PRECONDITION.withDescription(peerVersion.describeMismatch(version)),
          version.toHeaders());
      return new ServerCall.Listener<>() {};
    }
    try {
      if (peer.identity().equals(UNAUTHENTICATED) && rpcMethod != RpcMethod.JOIN) {
        throw new Refusal(
            ErrorCode.UNAUTHENTICATED, "only the pool's machines may call; run kuntur join first");
      }
      return openStream(rpcMethod, call, peer).createCallListener();
    } catch (Refusal e) {
      call.close(Status.PERMISSION_DENIED.withDescription(e.getMessage()), version.toHeaders());
      return new ServerCall.Listener<>() {};
    }
  }

  private void logIncompatibleMember(RpcPeer peer, ProtocolVersion peerVersion) {
    CertificateIdentity identity = peer.identity();
    if (!identity.equals(UNAUTHENTICATED)
        && !peerVersion.equals(incompatibleMembers.put(identity.serial(), peerVersion))) {
      LOG.log(
          System.Logger.Level.WARNING,
          "rejected "
              + identity.getName()
              + " at "
              + peer.address().getHostAddress()
              + ": "
              + version.describeMismatch(peerVersion));
    }
  }

  private ServerGrpcStream openStream(
      RpcMethod rpcMethod, ServerCall<ByteBuffer, ByteBuffer> call, RpcPeer peer) {
    Function<RpcPeer, MessageStream.MessageStreamHandler<?>> messageFactory =
        messageHandlerFactories.get(rpcMethod);
    Function<RpcPeer, BlockingStreamHandler> blockingFactory =
        blockingHandlerFactories.get(rpcMethod);
    if (messageFactory != null) {
      MessageStream<?> messageStream = new MessageStream<>(messageFactory.apply(peer));
      ServerGrpcStream grpcStream =
          new ServerGrpcStream(
              rpcMethod, call, peer.identity(), messageStream.createEventListener());
      messageStream.attachStream(grpcStream);
      if (grpcStream.start(MessageStream.PREFETCH_BATCH_COUNT)) {
        grpcStream.sendHeadersOnce();
      }
      return grpcStream;
    } else if (blockingFactory == null) {
      throw new Refusal(ErrorCode.UNAVAILABLE, "the role that was called is not running there");
    }
    BlockingStreamHandler handler = blockingFactory.apply(peer);
    BlockingRpcStream stream = new BlockingRpcStream();
    ServerGrpcStream grpcStream =
        new ServerGrpcStream(rpcMethod, call, peer.identity(), stream.createEventListener());
    stream.attachStream(grpcStream);
    if (grpcStream.start(BlockingRpcStream.PREFETCH_CHUNK_COUNT)) {
      threads
          .getExecutor(rpcMethod + " " + peer.identity().getName())
          .execute(() -> runHandler(handler, stream));
    }
    return grpcStream;
  }

  private static void runHandler(BlockingStreamHandler handler, BlockingRpcStream stream) {
    try {
      handler.handleStream(stream);
    } catch (IOException | Refusal e) {
      stream.abort(String.valueOf(e.getMessage()));
    } catch (RuntimeException e) {
      LOG.log(System.Logger.Level.ERROR, "a fault in Kuntur; please report it", e);
      stream.abort("internal error on the other machine; see its log");
    }
  }

  @Override
  public void close() {
    try {
      server.shutdownNow().awaitTermination(1, TimeUnit.SECONDS);
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
  }

  private final class ServerGrpcStream extends GrpcStream {
    final RpcMethod rpcMethod;
    final CertificateIdentity caller;
    private final ServerCall<ByteBuffer, ByteBuffer> call;
    private boolean hasSentHeaders;

    ServerGrpcStream(
        RpcMethod rpcMethod,
        ServerCall<ByteBuffer, ByteBuffer> call,
        CertificateIdentity caller,
        EventListener events) {
      super(events);
      this.rpcMethod = rpcMethod;
      this.call = call;
      this.caller = caller;
    }

    boolean start(int prefetchCount) {
      // Registered before the check, so that a concurrent revocation is not missed.
      openStreams.add(this);
      call.setOnReadyThreshold(RpcMethod.MAX_UNSENT_BYTES);
      call.request(prefetchCount);
      return !abortIfRevoked(this);
    }

    synchronized void sendHeadersOnce() {
      if (!hasSentHeaders) {
        hasSentHeaders = true;
        call.sendHeaders(version.toHeaders());
        eventListener.onOpen();
      }
    }

    ServerCall.Listener<ByteBuffer> createCallListener() {
      return new ServerCall.Listener<>() {
        @Override
        public void onMessage(ByteBuffer message) {
          eventListener.onMessage(message);
        }

        @Override
        public void onReady() {
          eventListener.onReady();
        }

        @Override
        public void onHalfClose() {
          eventListener.onEndOfStream();
        }

        @Override
        public void onCancel() {
          handleClose("the connection was lost");
        }

        @Override
        public void onComplete() {
          handleClose("the peer closed the stream");
        }
      };
    }

    private void handleClose(String reason) {
      openStreams.remove(this);
      notifyClosed(reason);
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
      sendHeadersOnce();
      call.sendMessage(message);
    }

    @Override
    void doHalfClose() {
      call.close(Status.OK, version.toHeaders());
    }

    @Override
    void doAbort(String reason, boolean wasHalfClosed) {
      hasSentHeaders = true;
      if (!wasHalfClosed) {
        call.close(Status.ABORTED.withDescription(reason), version.toHeaders());
      }
    }
  }
}
