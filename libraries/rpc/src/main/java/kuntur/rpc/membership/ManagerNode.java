package kuntur.rpc.membership;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import kuntur.cedar.wire.FrameChannel;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.CommonAttributes;
import kuntur.pool.ErrorCode;
import kuntur.pool.Refusal;
import kuntur.pool.messaging.ManagerMessage;
import kuntur.rpc.LocalRoleNames;
import kuntur.rpc.MessageEndpoint;
import kuntur.rpc.RpcSettings;
import kuntur.rpc.codec.MessageCodec;
import kuntur.rpc.relay.RelayRequest;
import kuntur.rpc.tls.CertificateIdentity;
import kuntur.rpc.tls.JoinToken;
import kuntur.rpc.tls.MembershipRegistry;
import kuntur.rpc.tls.TlsCredentials;
import kuntur.rpc.transport.HostPort;
import kuntur.rpc.transport.MessageStream;
import kuntur.rpc.transport.RpcMethod;
import kuntur.rpc.transport.RpcServer;
import org.jspecify.annotations.Nullable;

/**
 * The manager's node: it admits members, sends them the queue locations, and relays tools'
 * requests.
 */
public final class ManagerNode extends RpcNode {
  private final MessageEndpoint<ManagerMessage> managerEndpoint;
  private final MembershipRegistry registry;
  private final long epoch;
  private final Supplier<LocalRoleNames> localNames;
  private final Map<String, MemberSession> sessions = new ConcurrentHashMap<>();
  private final ReverseConnectionBroker broker;
  private final RpcServer server;

  // Confined to RpcControlLoop.
  private Optional<String> localQueue = Optional.empty();
  private MembershipMessage.MembershipUpdate lastUpdate =
      new MembershipMessage.MembershipUpdate(List.of(), List.of(), List.of());

  public ManagerNode(
      RpcSettings settings,
      TlsCredentials credentials,
      RelayRequest.RelayRequestHandler localHandler,
      MessageEndpoint<ManagerMessage> managerEndpoint,
      Supplier<LocalRoleNames> localNames,
      long epoch)
      throws IOException {
    super(settings, credentials, localHandler);
    this.managerEndpoint = managerEndpoint;
    this.localNames = localNames;
    this.epoch = epoch;
    registry = new MembershipRegistry(settings.credentialsDirectory(), InstantSource.system());
    broker = new ReverseConnectionBroker(localHandler, localNames, sessions.values());
    RpcControlLoop.execute(this::publishMembership);
    server =
        startServer(
            settings.managerPort(),
            RpcSettings.PORT_KNOB,
            registry.getRevokedSerials(),
            this::registerMethods);
  }

  private void registerMethods(RpcServer rpcServer) {
    RoleStreamHandler.StreamObserver noOpObserver = new RoleStreamHandler.StreamObserver() {};
    rpcServer.registerBlockingMethod(
        RpcMethod.JOIN,
        peer ->
            JoinProtocol.createJoinHandler(
                peer, registry, credentials, settings.credentialsDirectory(), this::isLocalName));
    rpcServer.registerMessageMethod(RpcMethod.MEMBER_TO_MANAGER, MemberSession::new);
    rpcServer.registerMessageMethod(
        RpcMethod.MANAGERS_TERM, _ -> FailoverDetector.createServerHandler(epoch));
    rpcServer.registerMessageMethod(
        RpcMethod.QUEUE_TO_MANAGER,
        peer ->
            new RoleStreamHandler(
                managerEndpoint,
                new MessageEndpoint.Peer(
                    MessageEndpoint.RoleType.QUEUE, requireRemoteName(peer.requireQueueName())),
                noOpObserver));
    rpcServer.registerMessageMethod(
        RpcMethod.MACHINE_TO_MANAGER,
        peer ->
            new RoleStreamHandler(
                managerEndpoint,
                new MessageEndpoint.Peer(
                    MessageEndpoint.RoleType.MACHINE, requireRemoteName(peer.requireMachineName())),
                noOpObserver));
    broker.registerMethods(rpcServer);
  }

  private boolean isLocalName(String name) {
    return localNames.get().hasRole(name) || localNames.get().host().equalsIgnoreCase(name);
  }

  private String requireRemoteName(String name) {
    if (isLocalName(name)) {
      throw new Refusal(
          ErrorCode.FAILED_PRECONDITION,
          "the manager's machine is now named " + name + " too; rename one of them");
    }
    return name;
  }

  public MembershipRegistry getRegistry() {
    return registry;
  }

  public int getPort() {
    return server.getPort();
  }

  public JoinToken createJoinToken(Duration lifetime, boolean admitsQueues) throws IOException {
    return registry.createToken(credentials.getCaFingerprint(), lifetime, admitsQueues);
  }

  public JoinToken createSingleUseToken(
      Duration lifetime, String machine, Duration certificateLifetime) throws IOException {
    return registry.createSingleUseToken(
        credentials.getCaFingerprint(), lifetime, machine, certificateLifetime);
  }

  /** Returns a short identifier of this pool, derived from its CA fingerprint. */
  public String getPoolTag() {
    return credentials.getCaFingerprint().substring(0, 8);
  }

  /** Revokes the certificate of the member {@code name} and aborts its streams. */
  public void revokeMember(String name) throws IOException {
    CertificateIdentity member = registry.revokeMember(name);
    RpcControlLoop.LOG.log(System.Logger.Level.INFO, "revoked " + member.getName());
    server.setRevokedSerials(Set.copyOf(registry.getRevokedSerials()));
    RpcControlLoop.execute(this::publishMembership);
  }

  /** Returns the remote address of {@code member}, or empty if it is not connected. */
  public Optional<String> findMemberAddress(CertificateIdentity member) {
    return Optional.ofNullable(sessions.get(member.serial()))
        .map(session -> session.peer.address().getHostAddress());
  }

  @Override
  public void relayRequest(RelayRequest request, FrameChannel frames) throws IOException {
    broker.routeRequest(request, frames);
  }

  @Override
  public void advertiseMasterAd(ClassAd ad) {
    // This process advertises to its local manager directly.
  }

  @Override
  HostPort getManagerAddress() {
    return new HostPort(server.getLocalAddress().getHostAddress(), getPort());
  }

  @Override
  RpcServer getQueueServer() {
    return server;
  }

  @Override
  void registerRole(MessageEndpoint<?> endpoint) {
    setLocalRole(endpoint.getLocalPeer().roleType(), Optional.of(endpoint.getLocalPeer().name()));
  }

  @Override
  void unregisterRole(MessageEndpoint.RoleType roleType) {
    setLocalRole(roleType, Optional.empty());
  }

  private void setLocalRole(MessageEndpoint.RoleType roleType, Optional<String> name) {
    if (roleType == MessageEndpoint.RoleType.QUEUE) {
      RpcControlLoop.execute(() -> {
        localQueue = name;
        publishMembership();
      });
    }
  }

  private void publishMembership() {
    List<MembershipMessage.QueueLocation> queues = new ArrayList<>();
    localQueue.ifPresent(name ->
        queues.add(
            new MembershipMessage.QueueLocation(
                name, credentials.identity().serial(), new HostPort("", 0))));
    sessions.values().forEach(session -> session.location.ifPresent(queues::add));
    queues.removeIf(
        location -> registry.getRevokedSerials().contains(location.certificateSerial()));
    MembershipMessage.MembershipUpdate update =
        new MembershipMessage.MembershipUpdate(
            queues,
            registry.getRevokedSerials(),
            settings.managers().size() < 2 ? List.of() : settings.managers());
    if (!update.equals(lastUpdate)) {
      lastUpdate = update;
      sessions.values().forEach(session -> session.sendMessage(update));
      applyMembership(update);
    }
  }

  @Override
  public void close() {
    super.close();
    server.close();
  }

  /** The membership stream of one connected member. */
  final class MemberSession implements MessageStream.MessageStreamHandler<MemberRegistration> {
    private final RpcServer.RpcPeer peer;
    private volatile @Nullable MessageStream<?> stream;
    private volatile String host = "";
    private Optional<MembershipMessage.QueueLocation> location = Optional.empty();

    private MemberSession(RpcServer.RpcPeer peer) {
      this.peer = peer;
    }

    CertificateIdentity getIdentity() {
      return peer.identity();
    }

    LocalRoleNames getRoleNames() {
      return new LocalRoleNames(host, getIdentity().machine(), getIdentity().queue());
    }

    void sendMessage(MembershipMessage message) {
      requireNonNull(stream).sendMessage(message);
    }

    @Override
    public MessageCodec<MemberRegistration> getInboundCodec() {
      return MembershipCodecs.REGISTRATION;
    }

    @Override
    public MessageCodec<?> getOutboundCodec() {
      return MembershipCodecs.MESSAGE;
    }

    @Override
    public Executor getExecutor() {
      return RpcControlLoop::execute;
    }

    @Override
    public void onOpen(MessageStream<MemberRegistration> openedStream) {
      stream = openedStream;
      MemberSession previous = sessions.put(getIdentity().serial(), this);
      if (previous != null) {
        requireNonNull(previous.stream)
            .abort("replaced by a newer connection; do two machines share one certificate?");
      }
      sendMessage(lastUpdate);
    }

    @Override
    public void onMessage(MemberRegistration registration) {
      host = registration.masterAd().getString(CommonAttributes.MACHINE, "");
      advertiseAds(
          List.of(
              registration
                  .masterAd()
                  .with(CommonAttributes.MY_TYPE, "DaemonMaster")
                  .with(CommonAttributes.NAME, getIdentity().getName())));
      if (!getIdentity().queue().isEmpty()) {
        location = registration.queueAddress().map(this::toQueueLocation);
        publishMembership();
      }
    }

    private MembershipMessage.QueueLocation toQueueLocation(HostPort boundAddress) {
      String observedHost =
          peer.address().isLoopbackAddress() ? "" : peer.address().getHostAddress();
      return new MembershipMessage.QueueLocation(
          getIdentity().queue(),
          getIdentity().serial(),
          new HostPort(
              boundAddress.host().isEmpty() ? observedHost : boundAddress.host(),
              boundAddress.port()));
    }

    private void advertiseAds(List<ClassAd> ads) {
      managerEndpoint.enqueueMessage(
          new ManagerMessage.Advertise("member " + getIdentity().serial(), ads));
    }

    @Override
    public void onClose(MessageStream<MemberRegistration> closedStream, String reason) {
      if (sessions.remove(getIdentity().serial(), this)) {
        advertiseAds(List.of());
        location.ifPresent(_ -> publishMembership());
      }
    }
  }
}
