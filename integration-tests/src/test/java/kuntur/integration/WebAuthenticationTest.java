package kuntur.integration;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import kuntur.os.DirectoryTrees;
import kuntur.os.PosixSignals;
import kuntur.os.UnixAccount;
import org.junit.jupiter.api.Test;

/** Authentication and authorization in the web server. */
class WebAuthenticationTest extends AbstractPoolTest {
  private RestClient logIn(String... options) {
    return new RestClient(
        pool.runSuccessfully(
            Stream.concat(Stream.of("kuntur", "web"), Stream.of(options)).toArray(String[]::new)));
  }

  private RestClient logInAs(String user) {
    return new RestClient(
        CompletableFuture.supplyAsync(
                () ->
                    UnixAccount.findByName(user)
                        .orElseThrow()
                        .call(() -> pool.runSuccessfully("kuntur", "web")),
                task -> Thread.ofPlatform().start(task))
            .join());
  }

  @Test
  void noWebClassIsLoadedUntilTheServerStarts() throws IOException {
    pool.env.put(
        "KUNTUR_JAVA_OPTIONS", "-Xlog:class+load:file=" + pool.workDirectory.resolve("classes"));
    pool.start("");
    pool.runSuccessfully("condor_reconfig");
    assertThat(pool.readFile("classes"))
        .contains("kuntur.server.WebServerHost")
        .doesNotContain("kuntur.web.", "io.javalin", "org.eclipse.jetty", "io.micrometer");
    assertThat(logIn().loginUrl().toString())
        .matches("http://127\\.0\\.0\\.1:\\d+/\\?token=\\w{48}");
  }

  @Test
  void theApiRequiresAHeaderTokenAndTheSameOrigin() throws IOException {
    pool.start("");
    RestClient rest = logIn();
    for (String path :
        List.of(
            "/",
            "/?token=wrong",
            "/app.js",
            "/lib/echarts.js",
            "/metrics",
            "/api/v1/jobs?" + rest.loginUrl().getQuery())) {
      assertThat(rest.send(rest.createAnonymousRequest(path)).statusCode()).as(path).isEqualTo(401);
    }
    HttpResponse<String> page = rest.send(HttpRequest.newBuilder(rest.loginUrl()));
    assertThat(page.headers().firstValue("Content-Security-Policy").orElseThrow())
        .contains("default-src 'self'");
    String cookie = page.headers().firstValue("Set-Cookie").orElseThrow().replaceFirst(";.*", "");
    for (String path : List.of("/app.js", "/lib/echarts.js", "/lib/lit-html.js")) {
      assertThat(rest.send(rest.createAnonymousRequest(path).header("Cookie", cookie)).statusCode())
          .as(path)
          .isEqualTo(200);
    }
    assertThat(
            rest.send(rest.createAnonymousRequest("/api/v1/jobs").header("Cookie", cookie))
                .statusCode())
        .isEqualTo(401);
    assertThat(
            rest.send(rest.createRequest("jobs").header("Origin", "http://127.0.0.1:1"))
                .statusCode())
        .isEqualTo(403);
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), rest.loginUrl().getPort())) {
      socket
          .getOutputStream()
          .write("GET /healthz HTTP/1.0\r\nHost: elsewhere.invalid\r\n\r\n".getBytes(UTF_8));
      assertThat(new String(socket.getInputStream().readAllBytes(), UTF_8))
          .contains(" 403 ", "KUNTUR_WEB_NAMES");
    }
  }

  @Test
  void tokensSurviveARestartUntilTheyAreRevoked() throws IOException {
    pool.start("");
    RestClient reader = logIn("-read-only");
    String job = pool.submitJob("executable = /bin/true\nhold = true\nqueue");
    assertThat(reader.sendExpecting(403, "POST", "jobs/" + job + "/remove", ""))
        .contains("read-only");
    assertThat(pool.readFile("../spool/web/tokens.json"))
        .isNotEmpty()
        .doesNotContain(reader.loginUrl().getQuery().replace("token=", ""));

    pool.signalAndWait(PosixSignals.QUIT);
    pool.start("KUNTUR_WEB_PORT = " + reader.loginUrl().getPort());
    assertThat(reader.getJson("jobs").get("jobs")).hasSize(1);
    assertThat(pool.runSuccessfully("kuntur", "web", "-revoke")).isEqualTo("Revoked 1 token.\n");
    reader.sendExpecting(401, "GET", "jobs", "");
  }

  @Test
  void aUserHasTheSameRightsAsAtTheSocket() throws IOException {
    assumeTrue(UnixAccount.canImpersonate(), "only root can serve other accounts");
    assumeTrue(
        UnixAccount.findByName("daemon")
            .orElseThrow()
            .call(() -> Installation.getProgramPath("kuntur").toFile().isFile()),
        "other accounts cannot reach this checkout");
    Files.setPosixFilePermissions(pool.root, DirectoryTrees.toPermissions(0755));
    Files.setPosixFilePermissions(pool.workDirectory, DirectoryTrees.toPermissions(0777));
    pool.start("");
    RestClient ann = logInAs("daemon");
    RestClient bob = logInAs("bin");
    pool.writeScript("talk.sh", "echo private; await go");
    String job =
        ann.submitJob(
            pool.workDirectory,
            "executable = talk.sh\noutput = out\nenvironment = KEY=private\nqueue");
    assertThat(pool.queryJobValues(job, "Owner")).isEqualTo("daemon");
    pool.waitUntil(
        "the job's output is visible",
        () -> ann.getText("jobs/" + job + "/output").equals("private\n"));

    assertThat(bob.getText("jobs/" + job)).contains("talk.sh").doesNotContain("private");
    bob.sendExpecting(403, "GET", "jobs/" + job + "/output", "");
    bob.sendExpecting(403, "POST", "jobs/" + job + "/remove", "");
    bob.sendExpecting(403, "PATCH", "jobs/" + job, Map.of("attributes", Map.of("JobPrio", "1")));
    assertThat(bob.sendExpecting(403, "POST", "machines/localhost/drain", ""))
        .contains("ALLOW_ADMINISTRATOR");
    assertThat(
            bob.sendExpecting(
                400,
                "POST",
                "jobs",
                Map.of(
                    "folder",
                    pool.workDirectory.toString(),
                    "description",
                    "include : ../spool/web/tokens.json\nqueue")))
        .doesNotContain("digest");
    pool.writeFile("go", "");
    pool.awaitJob(job, "JobStatus == 4");
    bob.sendExpecting(403, "GET", "jobs/" + job + "/output", "");

    pool.writeConfig("DENY_READ = bin@*");
    pool.runSuccessfully("condor_reconfig");
    for (String path :
        List.of("overview", "jobs", "batches", "machines", "slots", "events", "/metrics")) {
      assertThat(bob.sendExpecting(403, "GET", path, "")).contains("DENY_READ");
    }
    assertThat(ann.getJson("overview").get("user").asText()).isEqualTo("daemon");
  }

  @Test
  void otherMachinesAreServedOnlyWithTls() throws Exception {
    pool.start("KUNTUR_WEB_ADDRESS = 0.0.0.0");
    assertThat(pool.runTool("kuntur", "web").assertFailure())
        .contains("only with TLS", "KUNTUR_WEB_CERTIFICATE");

    Path keys = pool.workDirectory.resolve("web.p12");
    CommandResult.of(
            new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin/keytool").toString(),
                "-genkeypair",
                "-keyalg",
                "EC",
                "-alias",
                "web",
                "-dname",
                "CN=localhost",
                "-storepass",
                "secret",
                "-keystore",
                keys.toString()))
        .assertSuccess();
    KeyStore store = KeyStore.getInstance(keys.toFile(), "secret".toCharArray());
    writePem("web.crt", "CERTIFICATE", store.getCertificate("web").getEncoded());
    writePem("web.key", "PRIVATE KEY", store.getKey("web", "secret".toCharArray()).getEncoded());
    pool.writeConfig(
        "KUNTUR_WEB_NAMES = localhost\nKUNTUR_WEB_CERTIFICATE = $(WORK)/web.crt\nKUNTUR_WEB_KEY = $(WORK)/web.key");
    pool.runSuccessfully("condor_reconfig");

    TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
    trust.init(store);
    SSLContext tls = SSLContext.getInstance("TLS");
    tls.init(null, trust.getTrustManagers(), null);
    try (HttpClient client = HttpClient.newBuilder().sslContext(tls).build()) {
      RestClient rest = new RestClient(logIn().loginUrl(), client);
      assertThat(rest.loginUrl()).hasScheme("https").hasHost("localhost");
      assertThat(logIn().loginUrl().getPort()).isEqualTo(rest.loginUrl().getPort());
      assertThat(rest.getJson("slots").get("slots")).hasSize(1);
    }
  }

  private void writePem(String name, String label, byte[] content) {
    pool.writeFile(
        name,
        "-----BEGIN %1$s-----\n%2$s\n-----END %1$s-----\n"
            .formatted(label, Base64.getMimeEncoder().encodeToString(content)));
  }
}
