package kuntur.server.listener;

import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import kuntur.cedar.security.AuthenticatedPeer;
import kuntur.cedar.security.SecuritySessionCache;
import kuntur.cedar.security.ServerHandshake;
import kuntur.cedar.security.SigningKeys;
import kuntur.cedar.wire.CedarStream;
import kuntur.cedar.wire.CommandCodes;
import kuntur.cedar.wire.ServiceType;
import kuntur.cedar.wire.SinfulAddress;
import kuntur.cedar.wire.SocketFrameChannel;
import kuntur.cedar.wire.TimeoutSocket;
import kuntur.cedar.wire.WireDialect;
import kuntur.classad.ClassAd;
import kuntur.classad.Expr;
import kuntur.classad.SyntaxException;
import kuntur.classad.Value;
import kuntur.classad.attributes.JobAttributes;
import kuntur.classad.attributes.ProtocolAttributes;
import kuntur.classad.attributes.SecurityAttributes;
import kuntur.config.Config;
import kuntur.pool.ErrorCode;
import kuntur.pool.Refusal;
import kuntur.rpc.relay.RelayRequest;

/** The TCP command server, for HTCondor's tools and bindings and for Kuntur's remote tools. */
public final class TcpCommandServer implements Closeable {
  private static final System.Logger LOG = System.getLogger("command");

  /**
   * Unauthenticated remote peers cannot starve local users, and one host cannot starve the others.
   */
  private static final int MAX_REMOTE_HANDSHAKES = 256;

  private static final int MAX_HANDSHAKES_PER_HOST = 64;
  private static final Duration MIN_LOG_INTERVAL = Duration.ofMillis(100);

  /** HTCondor's clients look for an error in the first response ad of these commands. */
  private static final Set<Integer> ERROR_AD_COMMANDS =
      Set.of(
          CommandCodes.QUERY_HISTORY,
          CommandCodes.QUERY_JOB_ADS,
          CommandCodes.QUERY_JOB_ADS_WITH_AUTH,
          CommandCodes.ACT_ON_JOBS,
          CommandCodes.DRAIN_JOBS,
          CommandCodes.CANCEL_DRAIN_JOBS,
          CommandCodes.MACHINE_AD_COMMAND,
          CommandCodes.FETCH_TOKEN,
          CommandCodes.SET_PRIORITY_FACTOR);

  /**
   * These commands issue tokens that could outlive or exceed the caller's own, so only a local
   * account may send them.
   */
  private static final Set<Integer> TOKEN_COMMANDS =
      Set.of(CommandCodes.FETCH_TOKEN, CommandCodes.WEB_LOGIN, CommandCodes.WEB_LOGOUT);

  private final ServerSocketChannel serverChannel;
  private final Supplier<Config> config;
  private final ConnectionRouter router;
  private final SecuritySessionCache sessions = new SecuritySessionCache();
  private final ConnectionLimiter limiter = new ConnectionLimiter();
  private final List<InetAddress> handshakingPeers = new ArrayList<>();
  private final AtomicLong lastLogNanos =
      new AtomicLong(System.nanoTime() - MIN_LOG_INTERVAL.toNanos());

  /** Binds the port. This precedes construction, because the roles need the address to start. */
  public static ServerSocketChannel bind(InetSocketAddress address) throws IOException {
    ServerSocketChannel serverChannel = ServerSocketChannel.open();
    try {
      return serverChannel.bind(address, ConnectionAcceptor.BACKLOG);
    } catch (IOException e) {
      serverChannel.close();
      throw e;
    }
  }

  public TcpCommandServer(
      ServerSocketChannel serverChannel, Supplier<Config> config, ConnectionRouter router) {
    this.serverChannel = serverChannel;
    this.config = config;
    this.router = router;
    ConnectionAcceptor.start(serverChannel, "tcp", this::serveConnection);
  }

  private void serveConnection(SocketChannel channel) {
    try (channel;
        TimeoutSocket socket = new TimeoutSocket(channel)) {
      try {
        new TcpCommandConnection(socket).serve();
      } catch (Refusal | ProtocolException | SyntaxException e) {
        logRejection(socket.getPeerAddress(), String.valueOf(e.getMessage()));
      }
      socket.shutdownGracefully();
    } catch (IOException _) {
      // The client has disconnected.
    }
  }

  /**
   * HTCondor's tools rarely show why they were rejected, so the reason is logged, at a limited
   * rate.
   */
  private void logRejection(InetAddress peer, String reason) {
    long last = lastLogNanos.get();
    long now = System.nanoTime();
    if (now - last >= MIN_LOG_INTERVAL.toNanos() && lastLogNanos.compareAndSet(last, now)) {
      String sanitized =
          reason.substring(0, Math.min(reason.length(), 500)).replaceAll("\\p{Cntrl}", " ");
      LOG.log(
          System.Logger.Level.INFO,
          "rejected a request from " + peer.getHostAddress() + ": " + sanitized);
    }
  }

  private synchronized void beginHandshake(InetAddress peer) throws IOException {
    if (handshakingPeers.size() >= MAX_REMOTE_HANDSHAKES
        || Collections.frequency(handshakingPeers, peer) >= MAX_HANDSHAKES_PER_HOST) {
      logRejection(peer, "too many concurrent handshakes");
      throw new IOException("too many concurrent handshakes");
    }
    handshakingPeers.add(peer);
  }

  private synchronized void endHandshake(InetAddress peer) {
    handshakingPeers.remove(peer);
  }

  @Override
  public void close() throws IOException {
    serverChannel.close();
  }

  /** One connection. */
  private final class TcpCommandConnection {
    private final TimeoutSocket socket;
    private final SocketFrameChannel frames;
    private final CedarStream stream;
    private final Config currentConfig = config.get();
    private ServiceType service = ServiceType.COLLECTOR;
    private String target = "";
    private int command;

    TcpCommandConnection(TimeoutSocket socket) {
      this.socket = socket;
      frames = new SocketFrameChannel(socket, WireDialect.HTCONDOR_PLAINTEXT);
      stream = new CedarStream(frames);
    }

    void serve() throws IOException {
      if (!socket.isLocal()) {
        beginHandshake(socket.getPeerAddress());
      }
      RelayRequest request;
      try {
        request = createRequest(performHandshake());
      } finally {
        endHandshake(socket.getPeerAddress());
      }
      socket.markHandshakeComplete();
      try {
        if (command == CommandCodes.SECURITY_QUERY) {
          stream
              .putAd(ClassAd.EMPTY.with(SecurityAttributes.AUTHORIZATION_SUCCEEDED, true))
              .endMessage()
              .flush();
        } else if (command != CommandCodes.AUTHENTICATE) {
          limiter.runLimited(
              request.caller(),
              () -> router.routeRequest(request, new CommandPrefixFrameChannel(command, frames)));
        }
      } catch (Refusal e) {
        sendError(e);
        throw e;
      }
    }

    private AuthenticatedPeer performHandshake() throws IOException {
      long firstCommand = stream.getLong();
      if (firstCommand == CommandCodes.SHARED_PORT_CONNECT) {
        String id = stream.getString();
        service = ServiceType.fromSharedPortId(id);
        target = SinfulAddress.parseTarget(id);
        stream.discardRestOfMessage();
        frames.resetTranscript();
        firstCommand = stream.getLong();
      }
      if (firstCommand != CommandCodes.AUTHENTICATE) {
        throw new ProtocolException("command " + firstCommand + " was sent without a handshake");
      }
      ServerHandshake handshake =
          new ServerHandshake(
              frames, stream, new SigningKeys(currentConfig), sessions, socket.isLocal());
      command = handshake.getCommand();
      return handshake.complete((authenticatedPeer, requestedCommand) -> {
        if (TOKEN_COMMANDS.contains(requestedCommand)
            && (authenticatedPeer.token().isPresent() || authenticatedPeer.name().isEmpty())) {
          throw new Refusal(
              ErrorCode.PERMISSION_DENIED,
              "only an account of this machine can request a token. Run this there, with no token");
        }
        router.checkAuthorization(createRequest(authenticatedPeer), requestedCommand);
      });
    }

    private RelayRequest createRequest(AuthenticatedPeer authenticatedPeer) {
      TcpPeerIdentity identity =
          TcpPeerIdentity.of(
              authenticatedPeer,
              socket.isLocal() ? List.of() : List.of(socket.getPeerAddress().getHostAddress()),
              currentConfig);
      return new RelayRequest(
          service, target, identity.caller(), identity.maxAccess(), frames.getDialect());
    }

    private void sendError(Refusal refusal) throws IOException {
      if (frames.getDialect() == WireDialect.KUNTUR) {
        frames.sendRefusal(refusal);
      } else if (ERROR_AD_COMMANDS.contains(command)) {
        ClassAd.Builder ad =
            ClassAd.builder()
                .set(ProtocolAttributes.ERROR_STRING, String.valueOf(refusal.getMessage()))
                .set(ProtocolAttributes.ERROR_CODE, 1)
                .set(JobAttributes.OWNER, 0)
                .set(ProtocolAttributes.ACTION_RESULT, 0);
        ad.set(
            ProtocolAttributes.RESULT,
            command == CommandCodes.MACHINE_AD_COMMAND ? Expr.of("Failure") : Value.FALSE);
        stream.putAd(ad.build()).endMessage().flush();
      }
    }
  }
}
