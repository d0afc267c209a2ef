package kuntur.rpc.membership;

import io.grpc.ChannelCredentials;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import kuntur.rpc.transport.HostPort;
import kuntur.rpc.transport.MessageStream;
import kuntur.rpc.transport.RpcConnection;
import kuntur.rpc.transport.RpcMethod;
import org.jspecify.annotations.Nullable;

/**
 * Maintains a connection to one machine. When any of its streams fails, it reconnects with
 * exponential backoff and jitter, so that a pool's machines do not all reconnect at once. Confined
 * to {@link RpcControlLoop} unless a method is marked thread-safe.
 */
final class ReconnectingClient {
  private static final long INITIAL_BACKOFF_MILLIS = 100;
  private static final long MAX_BACKOFF_MILLIS = 5_000;

  /**
   * Only an upgrade makes a peer compatible, so an incompatible peer is retried at this long
   * interval.
   */
  private static final Duration VERSION_CHECK_INTERVAL = Duration.ofSeconds(30);

  private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(20);

  private final String serverName;
  private final HostPort address;
  private final ChannelCredentials credentials;
  private final Consumer<Session> streamOpener;
  private final long maxBackoffMillis;
  private volatile @Nullable Session currentSession;
  private volatile String lastFailure = "";
  private long backoffMillis = INITIAL_BACKOFF_MILLIS;
  private boolean isStopped;

  /** {@code streamOpener} opens the first stream of each connection. */
  ReconnectingClient(
      String serverName,
      HostPort address,
      ChannelCredentials credentials,
      Consumer<Session> streamOpener) {
    this(serverName, address, credentials, MAX_BACKOFF_MILLIS, streamOpener);
  }

  ReconnectingClient(
      String serverName,
      HostPort address,
      ChannelCredentials credentials,
      long maxBackoffMillis,
      Consumer<Session> streamOpener) {
    this.maxBackoffMillis = maxBackoffMillis;
    this.serverName = serverName;
    this.address = address;
    this.credentials = credentials;
    this.streamOpener = streamOpener;
    RpcControlLoop.execute(this::connect);
  }

  /** One connection. Its observer methods are thread-safe. */
  final class Session implements RoleStreamHandler.StreamObserver {
    final RpcConnection connection = new RpcConnection(address, credentials);
    private final long startNanos = System.nanoTime();
    private final Set<MessageStream<?>> streams = ConcurrentHashMap.newKeySet();
    private volatile boolean isConnected;

    <I> MessageStream<I> openStream(
        RpcMethod rpcMethod, String subject, MessageStream.MessageStreamHandler<I> handler) {
      MessageStream<I> stream = connection.openMessageStream(rpcMethod, subject, handler);
      streams.add(stream);
      return stream;
    }

    boolean isAbandoned() {
      return !equals(currentSession);
    }

    /** Stops tracking {@code stream}, so that closing it does not fail the connection. */
    void detachStream(MessageStream<?> stream) {
      streams.remove(stream);
    }

    @Override
    public void onOpen(MessageStream<?> stream) {
      isConnected = true;
    }

    @Override
    public void onClose(MessageStream<?> stream, String reason) {
      RpcControlLoop.execute(() -> {
        if (streams.contains(stream)) {
          handleFailure(this, reason);
        }
      });
    }
  }

  private void connect() {
    if (!isStopped) {
      Session session = new Session();
      currentSession = session;
      streamOpener.accept(session);
      RpcControlLoop.schedule(
          CONNECT_TIMEOUT,
          () -> {
            if (!session.isConnected) {
              handleFailure(session, "it does not respond");
            }
          });
    }
  }

  private void handleFailure(Session session, String reason) {
    if (!session.equals(currentSession)) {
      return;
    }
    currentSession = null;
    session.connection.close();
    if (session.connection.isPeerIncompatible()) {
      waitForUpgrade(reason);
      return;
    }
    if (session.isConnected && System.nanoTime() - session.startNanos > CONNECT_TIMEOUT.toNanos()) {
      backoffMillis = INITIAL_BACKOFF_MILLIS;
    }
    if (session.isConnected || !reason.equals(lastFailure)) {
      lastFailure = reason;
      RpcControlLoop.LOG.log(
          System.Logger.Level.WARNING, describeFailure() + "; retrying until it responds");
    }
    RpcControlLoop.schedule(
        Duration.ofMillis(ThreadLocalRandom.current().nextLong(backoffMillis / 2, backoffMillis)),
        this::connect);
    backoffMillis = Math.min(2 * backoffMillis, maxBackoffMillis);
  }

  private void waitForUpgrade(String mismatch) {
    if (!mismatch.equals(lastFailure)) {
      lastFailure = mismatch;
      RpcControlLoop.LOG.log(System.Logger.Level.ERROR, describeFailure());
    }
    backoffMillis = INITIAL_BACKOFF_MILLIS;
    RpcControlLoop.schedule(VERSION_CHECK_INTERVAL, this::connect);
  }

  /** Thread-safe. */
  Optional<Session> getConnectedSession() {
    return Optional.ofNullable(currentSession).filter(session -> session.isConnected);
  }

  /** Thread-safe. */
  String describeFailure() {
    return "cannot reach "
        + serverName
        + " at "
        + address
        + (lastFailure.isEmpty() ? " yet" : ": " + lastFailure);
  }

  /** Stops reconnecting and closes the connection immediately. */
  void abort() {
    isStopped = true;
    Optional.ofNullable(currentSession).ifPresent(session -> session.connection.close());
    currentSession = null;
  }

  /** Stops reconnecting. Returns a blocking task that closes the connection gracefully. */
  Runnable stop() {
    Optional<Session> session = Optional.ofNullable(currentSession);
    isStopped = true;
    currentSession = null;
    return () ->
        session.ifPresent(lastSession -> {
          RpcControlLoop.closeGracefully(lastSession.isConnected ? lastSession.streams : List.of());
          lastSession.connection.closeGracefully();
        });
  }
}
