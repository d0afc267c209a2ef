package kuntur.rpc.membership;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.grpc.ChannelCredentials;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import java.util.stream.Stream;
import kuntur.cedar.security.KeyFiles;
import kuntur.cedar.wire.FrameChannel;
import kuntur.classad.ClassAd;
import kuntur.pool.ErrorCode;
import kuntur.pool.Refusal;
import kuntur.rpc.MessageEndpoint;
import kuntur.rpc.RpcSettings;
import kuntur.rpc.codec.MessageCodec;
import kuntur.rpc.relay.RelayCodecs;
import kuntur.rpc.relay.RelayFrameChannel;
import kuntur.rpc.relay.RelayRequest;
import kuntur.rpc.tls.CertificateIdentity;
import kuntur.rpc.tls.TlsCredentials;
import kuntur.rpc.transport.BlockingRpcStream;
import kuntur.rpc.transport.HostPort;
import kuntur.rpc.transport.MessageStream;
import kuntur.rpc.transport.RpcConnection;
import kuntur.rpc.transport.RpcMethod;
import kuntur.rpc.transport.RpcServer;
import org.jspecify.annotations.Nullable;

/**
 * The node of a machine that has joined a pool. Its streams to the manager share one connection.
 */
public final class MemberNode extends RpcNode {
  private static final String REVOKED_FILE = "revoked";
  private static final String MANAGERS_FILE = "managers";
  private static final Executor BLOCKING_EXECUTOR =
      Executors.newCachedThreadPool(Thread.ofPlatform().name("remote-tool-", 1).daemon().factory());

  private final ChannelCredentials managerCredentials;
  private final FailoverDetector failoverDetector;
  private volatile HostPort managerAddress;
  private volatile ReconnectingClient client;
  private volatile List<HostPort> announcedManagers;
  private volatile @Nullable RpcServer server;

  // Confined to RpcControlLoop.
  private final Map<MessageEndpoint.RoleType, MessageEndpoint<?>> endpoints =
      new EnumMap<>(MessageEndpoint.RoleType.class);
  private final Map<MessageEndpoint.RoleType, MessageStream<?>> roleStreams =
      new EnumMap<>(MessageEndpoint.RoleType.class);
  private @Nullable MessageStream<?> membershipStream;
  private boolean isClosed;
  private ClassAd masterAd = ClassAd.EMPTY;
  private volatile Optional<HostPort> queueAddress = Optional.empty();
  private volatile List<String> revokedSerials;

  public MemberNode(
      RpcSettings settings,
      TlsCredentials credentials,
      RelayRequest.RelayRequestHandler localHandler)
      throws IOException {
    super(settings, credentials, localHandler);
    managerAddress =
        settings
            .getFirstManager()
            .orElseThrow(() ->
                new Refusal(
                    ErrorCode.FAILED_PRECONDITION,
                    "this machine has joined a pool, but has no manager address. Set CONDOR_HOST"));
    revokedSerials = readListFile(settings, REVOKED_FILE);
    announcedManagers =
        readListFile(settings, MANAGERS_FILE).stream()
            .map(line -> HostPort.parse(line, 0))
            .toList();
    managerCredentials = credentials.toChannelCredentials(CertificateIdentity::isManager);
    failoverDetector = new FailoverDetector(managerCredentials, this::switchManager);
    client = createClient();
    RpcControlLoop.execute(this::updateManagerCandidates);
  }

  private static List<String> readListFile(RpcSettings settings, String name) throws IOException {
    Path file = settings.credentialsDirectory().resolve(name);
    return Files.exists(file) ? Files.readAllLines(file) : List.of();
  }

  private ReconnectingClient createClient() {
    return new ReconnectingClient(
        "the manager",
        managerAddress,
        managerCredentials,
        session ->
            session.openStream(
                RpcMethod.MEMBER_TO_MANAGER, "", new MembershipStreamHandler(session)));
  }

  private void updateManagerCandidates() {
    Set<HostPort> candidates = new HashSet<>(settings.managers());
    candidates.addAll(announcedManagers);
    failoverDetector.setCandidates(isClosed ? Set.of() : candidates);
  }

  private void switchManager(HostPort primary) {
    if (!isClosed && !primary.equals(managerAddress)) {
      RpcControlLoop.LOG.log(System.Logger.Level.INFO, "the manager is now at " + primary);
      client.abort();
      membershipStream = null;
      managerAddress = primary;
      client = createClient();
      handleManagerChange();
    }
  }

  @Override
  HostPort getManagerAddress() {
    return managerAddress;
  }

  @Override
  public void advertiseMasterAd(ClassAd newAd) {
    RpcControlLoop.execute(() -> {
      masterAd = newAd;
      sendRegistration();
    });
  }

  private void sendRegistration() {
    if (membershipStream != null) {
      membershipStream.sendMessage(
          new MemberRegistration(
              masterAd,
              endpoints.containsKey(MessageEndpoint.RoleType.QUEUE)
                  ? queueAddress
                  : Optional.empty()));
    }
  }

  @Override
  RpcServer getQueueServer() throws IOException {
    RpcServer queueServer = server;
    if (queueServer == null) {
      queueServer = startServer(settings.queuePort(), "KUNTUR_QUEUE_PORT", revokedSerials, _ -> {});
      server = queueServer;
      queueServer.setRevokedSerials(Set.copyOf(revokedSerials));
      InetAddress boundAddress = settings.resolveListenAddress(0).getAddress();
      queueAddress =
          Optional.of(
              new HostPort(
                  boundAddress.isAnyLocalAddress() ? "" : boundAddress.getHostAddress(),
                  queueServer.getPort()));
    }
    return queueServer;
  }

  @Override
  void registerRole(MessageEndpoint<?> endpoint) {
    RpcControlLoop.execute(() -> {
      endpoints.put(endpoint.getLocalPeer().roleType(), endpoint);
      sendRegistration();
      if (membershipStream != null) {
        client.getConnectedSession().ifPresent(session -> openRoleStream(endpoint, session));
      }
    });
  }

  private void openRoleStream(MessageEndpoint<?> endpoint, ReconnectingClient.Session session) {
    RpcMethod rpcMethod =
        endpoint.getLocalPeer().roleType() == MessageEndpoint.RoleType.QUEUE
            ? RpcMethod.QUEUE_TO_MANAGER
            : RpcMethod.MACHINE_TO_MANAGER;
    roleStreams.put(
        endpoint.getLocalPeer().roleType(),
        session.openStream(
            rpcMethod,
            endpoint.getLocalPeer().name(),
            new RoleStreamHandler(endpoint, MessageEndpoint.Peer.MANAGER, session)));
  }

  @Override
  void unregisterRole(MessageEndpoint.RoleType roleType) {
    RpcControlLoop.closeGracefully(
        RpcControlLoop.callAndWait(() -> {
          endpoints.remove(roleType);
          sendRegistration();
          List<MessageStream<?>> closingStreams =
              Stream.<MessageStream<?>>ofNullable(roleStreams.remove(roleType)).toList();
          client
              .getConnectedSession()
              .ifPresent(session -> closingStreams.forEach(session::detachStream));
          return closingStreams;
        }));
  }

  @Override
  public void relayRequest(RelayRequest request, FrameChannel frames) throws IOException {
    BlockingRpcStream stream =
        client
            .getConnectedSession()
            .orElseThrow(() -> new Refusal(ErrorCode.UNAVAILABLE, client.describeFailure()))
            .connection
            .openBlockingStream(RpcMethod.TOOL_CALL, "");
    stream.sendMessage(RelayCodecs.REQUEST, request);
    RelayFrameChannel.relayFrames(frames, stream, "the manager");
  }

  private void handleReverseConnect(
      MembershipMessage.ReverseConnectRequest request, RpcConnection connection) {
    try {
      RelayFrameChannel.serveRequest(
          connection.openBlockingStream(RpcMethod.TOOL_ANSWER, request.ticket()),
          request.request(),
          localHandler);
    } catch (IOException _) {
      // The tool has disconnected.
    }
  }

  @Override
  void applyMembership(MembershipMessage.MembershipUpdate update) {
    super.applyMembership(update);
    if (!update.revokedSerials().equals(revokedSerials)) {
      revokedSerials = update.revokedSerials();
      Optional.ofNullable(server)
          .ifPresent(queueServer -> queueServer.setRevokedSerials(Set.copyOf(revokedSerials)));
      BLOCKING_EXECUTOR.execute(() -> writeListFile(REVOKED_FILE, () -> revokedSerials));
    }
    if (!update.managers().equals(announcedManagers)) {
      announcedManagers = update.managers();
      updateManagerCandidates();
      BLOCKING_EXECUTOR.execute(() ->
          writeListFile(
              MANAGERS_FILE, () -> announcedManagers.stream().map(HostPort::toString).toList()));
    }
  }

  /** Persists a list that the machine needs if it restarts while the manager is down. */
  private synchronized void writeListFile(String name, Supplier<List<String>> lines) {
    try {
      KeyFiles.writeSecretFile(
          settings.credentialsDirectory().resolve(name),
          String.join("\n", lines.get()).getBytes(UTF_8));
    } catch (IOException e) {
      RpcControlLoop.LOG.log(
          System.Logger.Level.WARNING, "cannot save the list \"" + name + "\": " + e.getMessage());
    }
  }

  @Override
  public void close() {
    super.close();
    RpcControlLoop.callAndWait(
            () -> {
              isClosed = true;
              updateManagerCandidates();
              return client.stop();
            })
        .run();
    Optional.ofNullable(server).ifPresent(RpcServer::close);
  }

  /** Handles the process's membership stream. The roles' streams are opened after it. */
  private final class MembershipStreamHandler
      implements MessageStream.MessageStreamHandler<MembershipMessage> {
    private final ReconnectingClient.Session session;

    MembershipStreamHandler(ReconnectingClient.Session session) {
      this.session = session;
    }

    @Override
    public MessageCodec<MembershipMessage> getInboundCodec() {
      return MembershipCodecs.MESSAGE;
    }

    @Override
    public MessageCodec<?> getOutboundCodec() {
      return MembershipCodecs.REGISTRATION;
    }

    @Override
    public Executor getExecutor() {
      return RpcControlLoop::execute;
    }

    @Override
    public void onOpen(MessageStream<MembershipMessage> stream) {
      session.onOpen(stream);
      if (session.isAbandoned()) {
        return;
      }
      membershipStream = stream;
      sendRegistration();
      endpoints.values().forEach(endpoint -> openRoleStream(endpoint, session));
    }

    @Override
    public void onMessage(MembershipMessage message) {
      switch (message) {
        case MembershipMessage.MembershipUpdate update -> applyMembership(update);
        case MembershipMessage.ReverseConnectRequest request ->
            BLOCKING_EXECUTOR.execute(() -> handleReverseConnect(request, session.connection));
      }
    }

    @Override
    public void onClose(MessageStream<MembershipMessage> stream, String reason) {
      membershipStream = stream.equals(membershipStream) ? null : membershipStream;
      session.onClose(stream, reason);
    }
  }
}
