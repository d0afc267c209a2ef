package kuntur.rpc.transport;

import static java.util.Objects.requireNonNullElse;

import java.util.regex.Pattern;
import kuntur.pool.ErrorCode;
import kuntur.pool.Refusal;

/** A host and a TCP port. */
public record HostPort(String host, int port) {
  private static final Pattern PATTERN =
      Pattern.compile("(?:\\[([0-9a-fA-F:.]+)]|([A-Za-z0-9][A-Za-z0-9.-]*))(?::(\\d{1,5}))?");
  private static final int MAX_PORT = 65_535;

  /** Reads {@code HOST}, {@code HOST:PORT} or {@code [IPV6]:PORT}. */
  public static HostPort parse(String text, int defaultPort) {
    var matcher = PATTERN.matcher(text);
    if (!matcher.matches()
        || (matcher.group(3) != null && Integer.parseInt(matcher.group(3)) > MAX_PORT)) {
      throw new Refusal(
          ErrorCode.INVALID_ARGUMENT,
          "the manager's address must be HOST or HOST:PORT, with an IPv6 address in brackets");
    }
    return new HostPort(
        requireNonNullElse(matcher.group(1), matcher.group(2)),
        matcher.group(3) == null ? defaultPort : Integer.parseInt(matcher.group(3)));
  }

  public String formatHost() {
    return host.contains(":") ? "[" + host + "]" : host;
  }

  @Override
  public String toString() {
    return formatHost() + ":" + port;
  }
}
