package kuntur.server;

import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import kuntur.cedar.wire.CedarStream;
import kuntur.cedar.wire.CommandCodes;
import kuntur.cedar.wire.ServiceType;
import kuntur.cedar.wire.WireDialect;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.ProtocolAttributes;
import kuntur.config.Config;
import kuntur.config.DiagnosticException;
import kuntur.pool.AccessLevel;
import kuntur.pool.CallerIdentity;
import kuntur.pool.ErrorCode;
import kuntur.pool.Refusal;
import kuntur.server.listener.CommandRegistry;
import kuntur.server.listener.ConnectionRouter;
import kuntur.web.WebServer;
import kuntur.web.WebSettings;
import org.jspecify.annotations.Nullable;

/** Starts the web server on demand. Until then none of its classes is loaded. */
final class WebServerHost {
  private final ConnectionRouter router;
  private final Map<String, String> env;
  private @Nullable WebServer server;

  WebServerHost(ConnectionRouter router, Map<String, String> env) {
    this.router = router;
    this.env = env;
  }

  /**
   * Starts the server if {@code KUNTUR_WEB_PORT} is set, and restarts it if its settings have
   * changed.
   */
  synchronized void configure(Config config) {
    try {
      if (server != null || config.integer("KUNTUR_WEB_PORT") != 0) {
        startServer(config);
      }
    } catch (Refusal | DiagnosticException e) {
      // A web server failure must not stop the pool. The next kuntur web reports the same error.
      System.getLogger("web").log(System.Logger.Level.ERROR, String.valueOf(e.getMessage()));
    }
  }

  void registerCommands(CommandRegistry registry, Config config) {
    registry.registerCommand(
        ServiceType.MASTER,
        CommandCodes.WEB_LOGIN,
        AccessLevel.READ,
        (stream, caller) -> {
          WebServer webServer = authorizeAndStart(stream, caller, config);
          ClassAd request = stream.receiveAd();
          String token =
              webServer.issueToken(
                  caller.user(),
                  Duration.ofSeconds(request.getLong(ProtocolAttributes.LIFETIME, 0)),
                  request.getBoolean(ProtocolAttributes.READ_ONLY, false));
          stream
              .putAd(
                  ClassAd.EMPTY
                      .with(ProtocolAttributes.URL, webServer.getUrl())
                      .with(ProtocolAttributes.TOKEN, token))
              .endMessage();
        });
    registry.registerCommand(
        ServiceType.MASTER,
        CommandCodes.WEB_LOGOUT,
        AccessLevel.READ,
        (stream, caller) -> {
          WebServer webServer = authorizeAndStart(stream, caller, config);
          stream.receiveAd();
          stream
              .putAd(
                  ClassAd.EMPTY.with(
                      ProtocolAttributes.REVOKED, webServer.revokeTokens(caller.user())))
              .endMessage();
        });
  }

  /**
   * Accepts only Kuntur's tools on this machine. The TCP server rejects token-authenticated callers
   * earlier.
   */
  private WebServer authorizeAndStart(CedarStream stream, CallerIdentity caller, Config config) {
    if (stream.getDialect() != WireDialect.KUNTUR || !caller.hostNames().isEmpty()) {
      throw new Refusal(
          ErrorCode.PERMISSION_DENIED,
          "web tokens are issued only over the pool's Unix socket. Run kuntur web on its machine");
    }
    try {
      return startServer(config);
    } catch (DiagnosticException e) {
      throw new Refusal(ErrorCode.FAILED_PRECONDITION, String.valueOf(e.getMessage()), e);
    }
  }

  private synchronized WebServer startServer(Config config) {
    WebSettings settings = WebSettings.from(config);
    if (server == null || !server.getSettings().equals(settings)) {
      close();
      try {
        server =
            new WebServer(
                settings, caller -> InProcessFrameChannel.createClient(router, caller), env);
      } catch (IOException e) {
        throw new Refusal(
            ErrorCode.FAILED_PRECONDITION, "cannot start the web server: " + e.getMessage(), e);
      }
    }
    return server;
  }

  synchronized void close() {
    if (server != null) {
      server.close();
      server = null;
    }
  }
}
