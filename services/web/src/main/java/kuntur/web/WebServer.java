package kuntur.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.javalin.Javalin;
import io.javalin.config.JavalinConfig;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.HandlerType;
import io.javalin.http.HttpResponseException;
import io.javalin.http.HttpStatus;
import io.javalin.util.JavalinException;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import kuntur.cedar.PoolClient;
import kuntur.os.UnixAccount;
import kuntur.pool.CallerIdentity;
import kuntur.pool.ErrorCode;
import kuntur.pool.Refusal;
import kuntur.web.api.ApiException;
import kuntur.web.api.ApiRequest;
import kuntur.web.api.Endpoint;
import kuntur.web.api.JsonSerialization;
import kuntur.web.api.RestApi;
import kuntur.web.api.SubmitHandler;
import kuntur.web.monitoring.PoolSnapshotCache;
import kuntur.web.monitoring.PrometheusMetrics;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.SecureRequestCustomizer;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.thread.QueuedThreadPool;

/**
 * The HTTP server for the web page, the REST API and metrics. It listens from construction until it
 * is closed.
 */
public final class WebServer implements Closeable {
  private static final System.Logger LOG = System.getLogger("web");
  private static final int MAX_THREADS = 256;
  private static final int MIN_THREADS = 4;
  private static final int MAX_CONCURRENT_REQUESTS_PER_USER = 64;
  private static final long MAX_REQUEST_BYTES = 4 << 20;
  private static final Duration MAX_TOKEN_LIFETIME = Duration.ofDays(3650);

  private final WebSettings settings;
  private final Function<CallerIdentity, PoolClient> clientFactory;
  private final WebTokenStore tokenStore;
  private final AuthenticationFilter authenticationFilter;
  private final PoolSnapshotCache snapshotCache;
  private final PrometheusMetrics metrics;
  private final Javalin server;
  private final Map<String, Integer> activeRequestsByUser = new ConcurrentHashMap<>();

  /**
   * Starts the server.
   *
   * @param clientFactory creates a pool client with a caller's permissions
   * @param env the pool's environment, from which a tool finds its configuration
   */
  public WebServer(
      WebSettings settings,
      Function<CallerIdentity, PoolClient> clientFactory,
      Map<String, String> env)
      throws IOException {
    this.settings = settings;
    this.clientFactory = clientFactory;
    tokenStore = new WebTokenStore(settings.tokenFile(), InstantSource.system());
    authenticationFilter = new AuthenticationFilter(settings, tokenStore);
    snapshotCache =
        new PoolSnapshotCache(
            clientFactory.apply(new CallerIdentity(UnixAccount.PROCESS_ACCOUNT.name(), true)));
    metrics = new PrometheusMetrics(snapshotCache);
    List<Endpoint> endpoints =
        RestApi.createEndpoints(
            snapshotCache,
            new SubmitHandler(
                env, "web:" + WebTokenStore.computeDigest(settings.tokenFile().toString())));
    try {
      server = Javalin.create(config -> configureServer(config, endpoints)).start();
    } catch (JavalinException e) {
      Throwable rootCause = e;
      while (rootCause.getCause() != null) {
        rootCause = rootCause.getCause();
      }
      throw new Refusal(
          ErrorCode.FAILED_PRECONDITION,
          "cannot listen on port %d of %s (%s). Change KUNTUR_WEB_PORT or KUNTUR_WEB_ADDRESS"
              .formatted(
                  settings.port(), settings.address().getHostAddress(), rootCause.getMessage()),
          e);
    }
    snapshotCache.start();
    LOG.log(System.Logger.Level.INFO, "listening at " + getUrl());
  }

  public WebSettings getSettings() {
    return settings;
  }

  public String getUrl() {
    return settings.getScheme()
        + "://"
        + settings.hostNames().getFirst()
        + ":"
        + server.port()
        + "/";
  }

  /** Issues a token that authenticates as {@code user}. */
  public String issueToken(String user, Duration lifetime, boolean isReadOnly) throws IOException {
    if (!lifetime.isPositive() || lifetime.compareTo(MAX_TOKEN_LIFETIME) > 0) {
      throw new Refusal(
          ErrorCode.INVALID_ARGUMENT,
          "the token lifetime must be between 1 second and "
              + MAX_TOKEN_LIFETIME.toDays()
              + " days");
    }
    return tokenStore.issueToken(user, lifetime, isReadOnly);
  }

  /** Revokes all tokens of {@code user}, and returns their number. */
  public int revokeTokens(String user) throws IOException {
    return tokenStore.revokeTokens(user);
  }

  private void configureServer(JavalinConfig config, List<Endpoint> endpoints) {
    config.startup.showJavalinBanner = false;
    config.startup.showOldJavalinVersionWarning = false;
    config.startup.startupWatcherEnabled = false;
    config.http.maxRequestSize = MAX_REQUEST_BYTES;
    config.http.prefer405over404 = true;
    QueuedThreadPool threads = new QueuedThreadPool(MAX_THREADS, MIN_THREADS);
    threads.setName("web");
    threads.setDaemon(true);
    threads.setStopTimeout(0);
    config.jetty.threadPool = threads;
    config.jetty.addConnector(this::createConnector);
    RoutesConfig routes = config.routes;
    routes.before(authenticationFilter::checkHostAndOrigin);
    routes.get("/healthz", this::serveHealth);
    routes.get("/metrics", http -> handleAuthenticated(http, false, this::serveMetrics));
    for (Endpoint endpoint : endpoints) {
      routes.addHttpHandler(
          HandlerType.findOrCreate(endpoint.method()),
          RestApi.BASE_PATH + endpoint.path(),
          http ->
              handleAuthenticated(http, endpoint.requiresFullAccess(), endpoint::handleRequest));
    }
    for (String path :
        List.of(
            "/",
            "/{file}.js",
            "/{file}.css",
            "/{file}.svg",
            "/lib/{file}.js",
            "/lib/directives/{file}.js")) {
      routes.get(
          path,
          http -> {
            if (authenticationFilter.authorizePageRequest(http)) {
              StaticAssets.serveAsset(http);
            } else {
              StaticAssets.serveLoginRequiredPage(http);
            }
          });
    }
    routes.exception(
        HttpResponseException.class,
        (e, http) ->
            new ApiException(
                    HttpStatus.forStatus(e.getStatus()),
                    e.getMessage() + ". See " + RestApi.BASE_PATH + "/openapi.json")
                .sendResponse(http));
    routes.exception(Exception.class, (e, http) -> ApiException.of(e).sendResponse(http));
  }

  private ServerConnector createConnector(Server jetty, HttpConfiguration http) {
    http.setSendServerVersion(false);
    // Disables the SNI host check: the authentication filter checks the Host header, and accepts
    // addresses that the certificate does not list.
    http.addCustomizer(new SecureRequestCustomizer(false));
    HttpConnectionFactory connectionFactory = new HttpConnectionFactory(http);
    ServerConnector connector =
        settings
            .tls()
            .map(
                tls -> new ServerConnector(jetty, tls.createSslContextFactory(), connectionFactory))
            .orElseGet(() -> new ServerConnector(jetty, connectionFactory));
    connector.setHost(settings.address().getHostAddress());
    connector.setPort(settings.port());
    return connector;
  }

  private JsonSerialization.ResponseAlreadySent serveMetrics(ApiRequest request)
      throws IOException {
    request.requireReadAccess();
    request
        .http()
        .contentType("text/plain; version=0.0.4; charset=utf-8")
        .result(metrics.renderMetrics().getBytes(UTF_8));
    return JsonSerialization.ResponseAlreadySent.ALREADY;
  }

  private void serveHealth(Context http) {
    boolean isHealthy = snapshotCache.getSnapshot().problems().isEmpty();
    http.status(isHealthy ? HttpStatus.OK : HttpStatus.SERVICE_UNAVAILABLE)
        .result(isHealthy ? "ok\n" : "a role does not respond\n");
  }

  private void handleAuthenticated(
      Context http, boolean requiresFullAccess, Endpoint.Handler<?> handler) throws IOException {
    WebTokenStore.WebTokenRecord tokenRecord = authenticationFilter.authenticate(http);
    if (requiresFullAccess && tokenRecord.isReadOnly()) {
      throw new ApiException(
          HttpStatus.FORBIDDEN, "this token is read-only. Get another with: kuntur web");
    }
    try {
      if (activeRequestsByUser.merge(tokenRecord.user(), 1, Integer::sum)
          > MAX_CONCURRENT_REQUESTS_PER_USER) {
        throw new ApiException(
            HttpStatus.TOO_MANY_REQUESTS,
            tokenRecord.user()
                + " has "
                + MAX_CONCURRENT_REQUESTS_PER_USER
                + " requests in progress already. Wait for some to finish");
      }
      CallerIdentity caller = AuthenticationFilter.getCaller(tokenRecord, http);
      JsonSerialization.sendJson(
          http,
          handler.handle(
              new ApiRequest(
                  http,
                  caller,
                  clientFactory.apply(caller),
                  () -> authenticationFilter.authenticate(http))));
    } finally {
      activeRequestsByUser.merge(tokenRecord.user(), -1, Integer::sum);
    }
  }

  @Override
  public void close() {
    server.stop();
    snapshotCache.close();
  }
}
