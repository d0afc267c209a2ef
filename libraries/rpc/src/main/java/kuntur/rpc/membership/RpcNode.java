package kuntur.rpc.membership;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import kuntur.cedar.wire.FrameChannel;
import kuntur.classad.ClassAd;
import kuntur.pool.ErrorCode;
import kuntur.pool.Refusal;
import kuntur.pool.filetransfer.JobFileService;
import kuntur.pool.messaging.ExecuteMessage;
import kuntur.pool.messaging.QueueMessage;
import kuntur.rpc.MessageEndpoint;
import kuntur.rpc.RpcSettings;
import kuntur.rpc.filetransfer.JobFileServiceClient;
import kuntur.rpc.filetransfer.JobFileServiceServer;
import kuntur.rpc.filetransfer.RpcStreamPool;
import kuntur.rpc.relay.RelayRequest;
import kuntur.rpc.tls.CertificateIdentity;
import kuntur.rpc.tls.TlsCredentials;
import kuntur.rpc.transport.HostPort;
import kuntur.rpc.transport.RpcServer;
import org.jspecify.annotations.Nullable;

/**
 * This process as a node of a multi-machine pool: a {@link ManagerNode} if it runs the manager,
 * otherwise a {@link MemberNode}. Roles may be added and removed, by one thread at a time.
 */
public abstract sealed class RpcNode implements Closeable permits ManagerNode, MemberNode {
  final RpcSettings settings;
  final TlsCredentials credentials;
  final RelayRequest.RelayRequestHandler localHandler;

  // Confined to RpcControlLoop.
  private MembershipMessage.MembershipUpdate membership =
      new MembershipMessage.MembershipUpdate(List.of(), List.of(), List.of());
  private volatile @Nullable QueueConnectionManager queueConnections;
  private @Nullable QueueRpcServer queueServer;

  RpcNode(
      RpcSettings settings,
      TlsCredentials credentials,
      RelayRequest.RelayRequestHandler localHandler) {
    this.settings = settings;
    this.credentials = credentials;
    this.localHandler = localHandler;
  }

  /** Relays a tool's connection to its target machine, and returns when the connection ends. */
  public abstract void relayRequest(RelayRequest request, FrameChannel frames) throws IOException;

  /** Advertises the master ad of this process to the pool. */
  public abstract void advertiseMasterAd(ClassAd ad);

  public CertificateIdentity getIdentity() {
    return credentials.identity();
  }

  abstract HostPort getManagerAddress();

  /** Returns the server on which this process's queue accepts streams. */
  abstract RpcServer getQueueServer() throws IOException;

  /** Connects a role of this process to the manager. */
  abstract void registerRole(MessageEndpoint<?> endpoint);

  abstract void unregisterRole(MessageEndpoint.RoleType roleType);

  public void addMachine(MessageEndpoint<ExecuteMessage> endpoint) {
    QueueConnectionManager connections =
        new QueueConnectionManager(endpoint, credentials, this::getManagerAddress);
    queueConnections = connections;
    RpcControlLoop.execute(() -> connections.applyMembership(membership));
    registerRole(endpoint);
  }

  public void addQueue(MessageEndpoint<QueueMessage> endpoint, JobFileServiceServer fileServer)
      throws IOException {
    queueServer = new QueueRpcServer(endpoint, fileServer, getQueueServer());
    registerRole(endpoint);
  }

  public void removeMachine() {
    QueueConnectionManager connections = queueConnections;
    if (connections != null) {
      queueConnections = null;
      unregisterRole(MessageEndpoint.RoleType.MACHINE);
      RpcControlLoop.callAndWait(connections::stop).stream()
          .map(closeTask -> CompletableFuture.runAsync(closeTask, Thread::startVirtualThread))
          .toList()
          .forEach(CompletableFuture::join);
    }
  }

  public void removeQueue() {
    if (queueServer != null) {
      unregisterRole(MessageEndpoint.RoleType.QUEUE);
      requireNonNull(queueServer).close();
      queueServer = null;
    }
  }

  /** Returns the file service of a remote queue, for jobs that run on this machine. */
  public JobFileService getJobFileService(String queue) {
    QueueConnectionManager connections = queueConnections;
    return connections == null
        ? new JobFileServiceClient("", queue, Optional::empty, new RpcStreamPool())
        : connections.getJobFileService(queue);
  }

  /** Must be called on {@link RpcControlLoop}. */
  void applyMembership(MembershipMessage.MembershipUpdate update) {
    membership = update;
    Optional.ofNullable(queueConnections)
        .ifPresent(connections -> connections.applyMembership(update));
  }

  /** Must be called on {@link RpcControlLoop}. */
  void handleManagerChange() {
    Optional.ofNullable(queueConnections)
        .ifPresent(connections -> connections.applyMembership(membership));
  }

  RpcServer startServer(
      int port, String knob, Collection<String> revokedSerials, Consumer<RpcServer> methodRegistrar)
      throws IOException {
    InetSocketAddress address = settings.resolveListenAddress(port);
    RpcServer server = new RpcServer(address, credentials, Set.copyOf(revokedSerials));
    methodRegistrar.accept(server);
    try {
      server.start();
    } catch (IOException e) {
      throw new Refusal(
          ErrorCode.FAILED_PRECONDITION,
          "cannot listen on "
              + new HostPort(address.getHostString(), port)
              + ": "
              + requireNonNullElse(e.getCause(), e).getMessage()
              + ". Change "
              + knob
              + " or NETWORK_INTERFACE",
          e);
    }
    RpcControlLoop.LOG.log(
        System.Logger.Level.INFO,
        "listening on " + new HostPort(address.getHostString(), server.getPort()));
    return server;
  }

  @Override
  public void close() {
    removeMachine();
    removeQueue();
  }
}
