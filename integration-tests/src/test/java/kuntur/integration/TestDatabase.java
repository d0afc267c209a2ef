package kuntur.integration;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;

/** A new PostgreSQL database, with a TCP relay whose connections a test can close. */
final class TestDatabase implements AutoCloseable {
  /** Which message of a commit is lost when the connection closes. */
  enum LostMessage {
    REQUEST,
    RESPONSE
  }

  private static final String SERVER_URL = System.getenv().getOrDefault("KUNTUR_POSTGRES", "");

  private final String name = "test" + UUID.randomUUID().toString().replace("-", "");
  private final URI server = URI.create(SERVER_URL.substring("jdbc:".length()));
  private final ServerSocket relay = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
  private final AtomicReference<LostMessage> nextLoss = new AtomicReference<>();
  private volatile boolean isUnreachable;

  /** Skips the test unless there is a server. */
  static TestDatabase create() throws IOException {
    assumeTrue(!SERVER_URL.isEmpty(), "this needs PostgreSQL: run it under .ci/with-postgres");
    return new TestDatabase();
  }

  private TestDatabase() throws IOException {
    executeAdminStatement("CREATE DATABASE " + name);
    Thread.startVirtualThread(this::acceptConnections);
  }

  String getUrl() {
    return formatUrl(server.getHost() + ":" + server.getPort());
  }

  /** Sends every statement in plain text, so that the relay can recognize a commit. */
  String getRelayedUrl() {
    return formatUrl("127.0.0.1:" + relay.getLocalPort()) + "&sslmode=disable&prepareThreshold=0";
  }

  private String formatUrl(String address) {
    return "jdbc:postgresql://" + address + "/" + name + "?" + server.getRawQuery();
  }

  String getPassword() {
    return SERVER_URL.replaceFirst(".*password=", "");
  }

  void setUnreachable(boolean unreachable) {
    isUnreachable = unreachable;
    if (unreachable) {
      sockets.forEach(this::closeSocket);
    }
  }

  void interruptNextCommit(LostMessage loss) {
    nextLoss.set(loss);
  }

  boolean hasInterruptedCommit() {
    return nextLoss.get() == null;
  }

  private void acceptConnections() {
    try {
      while (true) {
        Socket client = relay.accept();
        Socket backend = new Socket(server.getHost(), server.getPort());
        sockets.addAll(List.of(client, backend));
        Thread.startVirtualThread(() -> forwardBytes(client, backend, true));
        Thread.startVirtualThread(() -> forwardBytes(backend, client, false));
      }
    } catch (IOException _) {
      // The relay socket was closed at the end of the test.
    }
  }

  private void forwardBytes(Socket from, Socket to, boolean isRequest) {
    byte[] buffer = new byte[1 << 16];
    try {
      to.setTcpNoDelay(true);
      for (int count; !isUnreachable && (count = from.getInputStream().read(buffer)) > 0; ) {
        if (new String(buffer, 0, count, ISO_8859_1).contains("COMMIT\0")
            && nextLoss.compareAndSet(
                isRequest ? LostMessage.REQUEST : LostMessage.RESPONSE, null)) {
          break;
        }
        to.getOutputStream().write(buffer, 0, count);
      }
    } catch (IOException _) {
      // The other direction has ended.
    }
    closeSocket(from);
    closeSocket(to);
  }

  private void closeSocket(Socket socket) {
    try {
      sockets.remove(socket);
      socket.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void executeAdminStatement(String statement) throws IOException {
    try (Connection connection = DriverManager.getConnection(SERVER_URL);
        Statement sql = connection.createStatement()) {
      sql.execute(statement);
    } catch (SQLException e) {
      throw new IOException(e);
    }
  }

  @Override
  public void close() throws IOException {
    relay.close();
    setUnreachable(true);
    executeAdminStatement("DROP DATABASE " + name + " WITH (FORCE)");
  }
}
