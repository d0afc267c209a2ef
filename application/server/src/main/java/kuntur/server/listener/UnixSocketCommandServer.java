package kuntur.server.listener;

import static java.util.Objects.requireNonNull;

import java.io.Closeable;
import java.io.IOException;
import java.net.ProtocolException;
import java.net.StandardProtocolFamily;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.UserPrincipal;
import jdk.net.ExtendedSocketOptions;
import kuntur.cedar.wire.CedarStream;
import kuntur.cedar.wire.CommandCodes;
import kuntur.cedar.wire.FrameChannel;
import kuntur.cedar.wire.LocalSocket;
import kuntur.cedar.wire.ServiceType;
import kuntur.cedar.wire.SocketFrameChannel;
import kuntur.cedar.wire.WireDialect;
import kuntur.os.DirectoryTrees;
import kuntur.os.UnixAccount;
import kuntur.os.UserOwnedDirectories;
import kuntur.pool.AccessLevel;
import kuntur.pool.CallerIdentity;
import kuntur.pool.ErrorCode;
import kuntur.pool.Refusal;
import kuntur.rpc.relay.RelayRequest;

/**
 * The Unix socket server for local tools. The kernel reports the peer's account, so there is no
 * handshake.
 */
public final class UnixSocketCommandServer implements Closeable {
  private final ConnectionLimiter limiter = new ConnectionLimiter();
  private final Path socket;
  private final ConnectionRouter router;
  private final ServerSocketChannel serverChannel =
      ServerSocketChannel.open(StandardProtocolFamily.UNIX);
  private final UserPrincipal owner;

  /** The caller holds the pool's lock, so an existing socket file is stale. */
  public UnixSocketCommandServer(Path socket, ConnectionRouter router) throws IOException {
    this.socket = socket;
    this.router = router;
    UserOwnedDirectories.createTraversable(requireNonNull(socket.getParent()));
    Files.deleteIfExists(socket);
    LocalSocket.withAddress(
        socket, address -> serverChannel.bind(address, ConnectionAcceptor.BACKLOG));
    Files.setPosixFilePermissions(
        socket, DirectoryTrees.toPermissions(UnixAccount.canImpersonate() ? 0666 : 0600));
    owner = Files.getOwner(socket);
    ConnectionAcceptor.start(serverChannel, "tool", this::serveConnection);
  }

  private void serveConnection(SocketChannel channel) {
    try (SocketFrameChannel frames = new SocketFrameChannel(channel, WireDialect.KUNTUR)) {
      try {
        UserPrincipal user = channel.getOption(ExtendedSocketOptions.SO_PEERCRED).user();
        if (!user.equals(owner) && !UnixAccount.canImpersonate()) {
          throw TcpPeerIdentity.createNotOwnerError();
        }
        CallerIdentity caller = new CallerIdentity(user.getName(), user.equals(owner));
        limiter.runLimited(caller, () -> handleRequest(frames, caller));
      } catch (Refusal | ProtocolException e) {
        frames.sendRefusal(Refusal.from(e, ErrorCode.INVALID_ARGUMENT));
      }
    } catch (IOException | Refusal _) {
      // The tool has disconnected.
    }
  }

  private void handleRequest(FrameChannel frames, CallerIdentity caller) throws IOException {
    CedarStream stream = new CedarStream(frames);
    if (stream.getLong() != CommandCodes.SHARED_PORT_CONNECT) {
      throw new ProtocolException("a connection must first name a service");
    }
    ServiceType service = ServiceType.fromSharedPortId(stream.getString());
    String target = stream.isAtEndOfMessage() ? "" : stream.getString();
    stream.discardRestOfMessage();
    router.routeRequest(
        new RelayRequest(service, target, caller, AccessLevel.ADMINISTER, WireDialect.KUNTUR),
        frames);
  }

  @Override
  public void close() throws IOException {
    Files.deleteIfExists(socket);
    serverChannel.close();
  }
}
