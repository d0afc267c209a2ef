package kuntur.pool;

import java.net.URI;
import java.util.HexFormat;
import java.util.Locale;
import java.util.regex.Pattern;
import kuntur.classad.Bytes;

/** Parses URLs more leniently than the standard allows. */
public final class LenientUrls {
  private static final String UNESCAPED_CHARACTERS = "-._~/!$&'()*+,;=:@";

  /**
   * A login. The second alternative allows a slash in the password, unless a port precedes it. An
   * image's digest also follows an at sign.
   */
  private static final Pattern LOGIN =
      Pattern.compile("(?<=://)(?:[^/\\s]*|[^/\\s:@\\[]*:(?!\\d+/)[^\\s@,;]{0,256})@(?!sha256:)");

  /** A query that has not been redacted. It continues past a space if a parameter follows. */
  private static final Pattern QUERY =
      Pattern.compile("\\?(?!\\.{3}:?(?:\\s|$))\\S+(?:[^&\\n]{0,256}&\\w+=\\S*){0,16}");

  private static final Pattern LONE_PERCENT = Pattern.compile("%(?!\\p{XDigit}{2})");

  private LenientUrls() {}

  /** In {@code name+https://}, what comes before the plus names a credential. */
  public static String getScheme(String url) {
    String fullScheme = url.substring(0, url.indexOf("://"));
    return fullScheme.substring(fullScheme.lastIndexOf('+') + 1).toLowerCase(Locale.ROOT);
  }

  /** Appends {@code name}, percent-encoded, to the path of {@code url}. */
  public static String appendPath(String url, String name) {
    int end = url.contains("?") ? url.indexOf('?') : url.length();
    return url.substring(0, end) + escape(name, UNESCAPED_CHARACTERS) + url.substring(end);
  }

  /** Throws an {@link IllegalArgumentException}, whose message may hold secrets. */
  public static URI parse(String url) {
    String rest = LONE_PERCENT.matcher(url.substring(url.indexOf("://"))).replaceAll("%25");
    return URI.create(getScheme(url) + escape(rest, UNESCAPED_CHARACTERS + "%?[]"));
  }

  /** Removes logins and queries, which may contain secrets, from the URLs in {@code text}. */
  public static String redact(String text) {
    int start = text.indexOf("://");
    if (start < 0) {
      return text;
    }
    // What looks like a login may be the start of a query, whose remainder must then be removed.
    String withoutLogins =
        LOGIN
            .matcher(text.substring(start))
            .replaceAll(login -> login.group().contains("?") ? "?" : "");
    // A URL's path may contain spaces, so any later question mark can start its query.
    return text.substring(0, start) + QUERY.matcher(withoutLogins).replaceAll("?...");
  }

  public static boolean containsSecret(String text) {
    return !redact(text).equals(text);
  }

  /**
   * Redacts a program's message about {@code url}, in which the URL's secrets may also appear
   * alone.
   */
  public static String redact(String text, String url) {
    String redacted = text;
    var login = LOGIN.matcher(url);
    if (login.find()) {
      String userInfo = login.group();
      redacted =
          maskSecret(
              redacted, userInfo.substring(userInfo.indexOf(':') + 1, userInfo.length() - 1));
    }
    return redact(
        url.contains("?") ? maskSecret(redacted, url.substring(url.indexOf('?') + 1)) : redacted);
  }

  private static String maskSecret(String text, String secret) {
    return secret.isEmpty() ? text : text.replace(secret, "...");
  }

  private static String escape(String text, String unescapedCharacters) {
    StringBuilder escaped = new StringBuilder();
    for (byte octet : Bytes.encode(text)) {
      if (octet > 0
          && (Character.isLetterOrDigit(octet) || unescapedCharacters.indexOf(octet) >= 0)) {
        escaped.append((char) octet);
      } else {
        escaped.append('%').append(HexFormat.of().withUpperCase().toHexDigits(octet));
      }
    }
    return escaped.toString();
  }
}
