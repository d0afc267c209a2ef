package kuntur.execute.chirp;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import kuntur.pool.filetransfer.ChirpProtocol;
import org.jspecify.annotations.Nullable;

/** Accepts chirp connections on loopback. A cookie from the sandbox authenticates the job. */
public final class ChirpServer implements Closeable {
  private static final int COOKIE_BYTES = 16;
  private static final int AUTHENTICATION_TIMEOUT_MILLIS = 10_000;
  private static final int MAX_UNAUTHENTICATED_CONNECTIONS = 1_000;

  private final ServerSocket listener =
      new ServerSocket(0, MAX_UNAUTHENTICATED_CONNECTIONS, InetAddress.getLoopbackAddress());
  private final SecureRandom random = new SecureRandom();
  private final Map<String, ChirpSession> sessionsByCookie = new ConcurrentHashMap<>();
  private final Semaphore unauthenticatedPermits = new Semaphore(MAX_UNAUTHENTICATED_CONNECTIONS);

  public ChirpServer() throws IOException {
    Thread.ofPlatform().name("chirp").daemon().start(this::runAcceptLoop);
  }

  /** Registers a job's session, and returns the text of its {@code .chirp.config}. */
  public String registerSession(ChirpSession session) {
    byte[] secret = new byte[COOKIE_BYTES];
    random.nextBytes(secret);
    session.cookie = HexFormat.of().formatHex(secret);
    sessionsByCookie.put(session.cookie, session);
    return listener.getInetAddress().getHostAddress()
        + " "
        + listener.getLocalPort()
        + " "
        + session.cookie
        + "\n";
  }

  public void unregisterSession(ChirpSession session) {
    sessionsByCookie.remove(session.cookie);
  }

  private void runAcceptLoop() {
    while (!listener.isClosed()) {
      try {
        Socket socket = listener.accept();
        unauthenticatedPermits.acquireUninterruptibly();
        Thread.startVirtualThread(() -> serveConnection(socket));
      } catch (IOException _) {
        // The server is closed, or the client has already disconnected.
      }
    }
  }

  private void serveConnection(Socket socket) {
    try (socket) {
      InputStream in = new BufferedInputStream(socket.getInputStream());
      OutputStream out = new BufferedOutputStream(socket.getOutputStream());
      ChirpSession session = authenticate(socket, in);
      ChirpConnection.sendResponse(out, session == null ? ChirpProtocol.NOT_AUTHENTICATED : 0);
      if (session != null) {
        new ChirpConnection(session, in, out)
            .serveRequests(() -> sessionsByCookie.containsKey(session.cookie));
      }
    } catch (IOException _) {
      // The job has disconnected, or has violated the protocol.
    }
  }

  private @Nullable ChirpSession authenticate(Socket socket, InputStream in) throws IOException {
    try {
      socket.setSoTimeout(AUTHENTICATION_TIMEOUT_MILLIS);
      List<String> tokens = ChirpProtocol.readLine(in);
      socket.setSoTimeout(0);
      return tokens.size() == 2 && tokens.getFirst().equals("cookie")
          ? sessionsByCookie.get(tokens.getLast())
          : null;
    } finally {
      unauthenticatedPermits.release();
    }
  }

  @Override
  public void close() throws IOException {
    listener.close();
  }
}
