package kuntur.execute.url;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import kuntur.os.SubprocessRunner;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(60)
class HttpTransferTest {
  @TempDir Path directory;
  private final List<HttpServer> servers = new ArrayList<>();
  private final AtomicInteger requestCount = new AtomicInteger();
  private final AtomicBoolean isCancelled = new AtomicBoolean();
  private Duration stallTimeout = Duration.ofSeconds(30);

  @AfterEach
  void stopServers() {
    servers.forEach(server -> server.stop(0));
  }

  /** Returns the host and port. */
  private String startServer(HttpHandler handler) throws IOException {
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          requestCount.incrementAndGet();
          handler.handle(exchange);
        });
    server.start();
    servers.add(server);
    return "127.0.0.1:" + server.getAddress().getPort();
  }

  private static void sendResponse(HttpExchange exchange, int status, String body)
      throws IOException {
    try (exchange) {
      exchange.sendResponseHeaders(status, 0);
      exchange.getResponseBody().write(body.getBytes(UTF_8));
    }
  }

  private Path transferFile(String url, boolean isUpload) throws IOException {
    Path file = directory.resolve("file");
    SubprocessRunner subprocessRunner =
        new SubprocessRunner("test", Map.of(), directory, Duration.ZERO, isCancelled::get);
    new HttpTransfer(
            new UrlTransferRequest(url, file), subprocessRunner, stallTimeout, Duration.ZERO)
        .transferFile(isUpload);
    return file;
  }

  @Test
  void retriesTransientError() throws IOException {
    String host =
        startServer(exchange ->
            sendResponse(
                exchange, requestCount.get() < 3 ? 503 : 200, exchange.getRequestURI().getPath()));
    assertThat(transferFile("http://" + host + "/señal débil", false))
        .content(UTF_8)
        .isEqualTo("/señal débil");
  }

  @Test
  void doesNotRetryPermanentErrorAndRedactsSecrets() throws IOException {
    String host = startServer(exchange -> sendResponse(exchange, 404, "no"));
    assertThatThrownBy(() -> transferFile("http://ana:hunter2@" + host + "/a?token=hunter3", false))
        .hasMessageContaining(host + "/a")
        .hasMessageContaining("HTTP 404")
        .hasMessageNotContaining("hunter");
    assertThat(requestCount).hasValue(1);
    assertThat(directory).isEmptyDirectory();
  }

  @Test
  void truncatedBodyFails() throws IOException {
    String host =
        startServer(exchange -> {
          exchange.sendResponseHeaders(200, 100);
          exchange.getResponseBody().write(new byte[10]);
          exchange.getResponseBody().flush();
          throw new IOException("hanging up");
        });
    assertThatThrownBy(() -> transferFile("http://" + host + "/a", false))
        .hasMessageContaining("after 5 tries");
    assertThat(directory).isEmptyDirectory();
  }

  @Test
  void aLoginDoesNotFollowARedirectToAnotherServer() throws IOException {
    String other =
        startServer(exchange ->
            sendResponse(
                exchange, 200, "login " + exchange.getRequestHeaders().getFirst("Authorization")));
    String host =
        startServer(exchange -> {
          exchange.getResponseHeaders().add("Location", "http://" + other + "/b");
          sendResponse(
              exchange,
              "Basic YTpi".equals(exchange.getRequestHeaders().getFirst("Authorization"))
                  ? 302
                  : 401,
              "");
        });
    assertThat(transferFile("http://a:b@" + host + "/a", false)).hasContent("login null");
  }

  @Test
  void stalledServerTimesOut() throws IOException {
    stallTimeout = Duration.ZERO;
    String host = startServer(_ -> {});
    assertThatThrownBy(() -> transferFile("http://" + host + "/a", false))
        .hasMessageContaining("no data was transferred");
  }

  @Test
  void cancellationAbortsDownload() throws IOException {
    String host = startServer(_ -> isCancelled.set(true));
    assertThatThrownBy(() -> transferFile("http://" + host + "/a", false))
        .hasMessageContaining("the job was stopped");
  }

  @Test
  void uploadUsesPutAndRequiresSuccessStatus() throws IOException {
    Files.writeString(directory.resolve("file"), "data");
    List<String> receivedRequests = new CopyOnWriteArrayList<>();
    String host =
        startServer(exchange -> {
          receivedRequests.add(
              exchange.getRequestMethod()
                  + " "
                  + new String(exchange.getRequestBody().readAllBytes(), UTF_8));
          exchange.getResponseHeaders().add("Location", "/200");
          sendResponse(
              exchange, Integer.parseInt(exchange.getRequestURI().getPath().substring(1)), "");
        });
    transferFile("http://" + host + "/201", true);
    assertThat(receivedRequests).containsExactly("PUT data");
    assertThatThrownBy(() -> transferFile("http://" + host + "/403", true))
        .hasMessageContaining("HTTP 403");
    assertThatThrownBy(() -> transferFile("http://" + host + "/303", true))
        .hasMessageContaining("redirected");
  }
}
