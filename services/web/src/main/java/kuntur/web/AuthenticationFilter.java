package kuntur.web;

import static java.util.Objects.requireNonNullElse;

import io.javalin.http.Context;
import io.javalin.http.HttpStatus;
import java.net.InetAddress;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import kuntur.os.UnixAccount;
import kuntur.pool.CallerIdentity;
import kuntur.web.api.ApiException;

/**
 * Checks the Host, Origin and token of every request.
 *
 * <p>The pool's data requires a token in the {@code Authorization} header, which no browser adds
 * automatically, so another site cannot forge a request as a user. A cookie would be insufficient:
 * browsers send it to every port of a host, and other accounts may listen on those ports.
 */
record AuthenticationFilter(WebSettings settings, WebTokenStore tokenStore) {
  private static final String BEARER_PREFIX = "bearer ";
  private static final long COOKIE_MAX_AGE_SECONDS = Duration.ofDays(365).toSeconds();
  private static final String CONTENT_SECURITY_POLICY =
      "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

  /**
   * Sets the security headers, and rejects a request with an unknown Host or a cross-site Origin.
   */
  void checkHostAndOrigin(Context http) {
    http.header("Content-Security-Policy", CONTENT_SECURITY_POLICY)
        .header("X-Content-Type-Options", "nosniff");
    http.header("Referrer-Policy", "no-referrer").header("Cache-Control", "no-store");
    http.header("Cross-Origin-Resource-Policy", "same-origin");
    String host = requireNonNullElse(http.header("Host"), "").toLowerCase(Locale.ROOT);
    if (!settings.hostNames().contains(host.replaceFirst(":\\d*$", ""))) {
      throw new ApiException(
          HttpStatus.FORBIDDEN,
          "this pool is not served under that host name. Add it to KUNTUR_WEB_NAMES");
    }
    String origin = http.header("Origin");
    if (origin != null && !origin.replaceFirst("^https?://", "").equalsIgnoreCase(host)) {
      throw new ApiException(HttpStatus.FORBIDDEN, "cross-origin requests are rejected");
    }
  }

  WebTokenStore.WebTokenRecord authenticate(Context http) {
    String header = requireNonNullElse(http.header("Authorization"), "");
    return tokenStore
        .findToken(
            header.toLowerCase(Locale.ROOT).startsWith(BEARER_PREFIX)
                ? header.substring(BEARER_PREFIX.length()).strip()
                : "")
        .orElseThrow(() ->
            new ApiException(
                HttpStatus.UNAUTHORIZED,
                "this request needs a valid token in the header Authorization: Bearer TOKEN. Get one with: kuntur web -token"));
  }

  /**
   * Returns whether the page's static files may be served. That requires a token in the URL, which
   * also sets a cookie, or that cookie, or a bearer token.
   */
  boolean authorizePageRequest(Context http) {
    String cookieName = "kuntur-page-" + http.req().getLocalPort();
    Optional<WebTokenStore.WebTokenRecord> urlToken =
        Optional.ofNullable(http.queryParam("token")).flatMap(tokenStore::findToken);
    urlToken.ifPresent(tokenRecord ->
        http.header(
            "Set-Cookie",
            "%s=%s; Path=/; Max-Age=%d; HttpOnly; SameSite=Lax%s"
                .formatted(
                    cookieName,
                    tokenRecord.pagePass(),
                    COOKIE_MAX_AGE_SECONDS,
                    settings.tls().isPresent() ? "; Secure" : "")));
    if (urlToken.isEmpty() && http.header("Authorization") != null) {
      authenticate(http);
      return true;
    }
    return urlToken.isPresent()
        || tokenStore.isValidPageCookie(requireNonNullElse(http.cookie(cookieName), ""));
  }

  /**
   * Returns the token's user with the request's remote address, so that host-based authorization
   * applies.
   */
  static CallerIdentity getCaller(WebTokenStore.WebTokenRecord tokenRecord, Context http) {
    String address = http.req().getRemoteAddr().replaceAll("[\\[\\]]", "");
    boolean isLoopback = InetAddress.ofLiteral(address).isLoopbackAddress();
    return new CallerIdentity(
        tokenRecord.user(),
        tokenRecord.user().equals(UnixAccount.PROCESS_ACCOUNT.name()),
        isLoopback ? List.of() : List.of(address));
  }
}
