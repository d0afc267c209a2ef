package kuntur.cedar.wire;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;
import kuntur.config.syntax.DelimitedLists;
import kuntur.pool.ErrorCode;
import kuntur.pool.Refusal;

/**
 * A TCP address in HTCondor's "sinful string" format, such as {@code <10.0.0.1:9618?sock=schedd>}.
 *
 * @param sharedPortId selects the service behind the port; empty for the collector
 * @param alias the host name, or ""
 */
public record SinfulAddress(String host, int port, String sharedPortId, String alias) {
  private static final Pattern ADDRESS_PATTERN =
      Pattern.compile("<?(\\[[\\p{XDigit}:.]+]|[\\w.-]+)(?::(\\d{1,5}))?(?:\\?([^>]*))?>?");
  private static final int MAX_PORT = 65_535;

  /** Also reads {@code HOST} and {@code HOST:PORT}. Throws a {@link Refusal} for anything else. */
  public static SinfulAddress parse(String text, int defaultPort) {
    java.util.regex.Matcher matcher = ADDRESS_PATTERN.matcher(text.strip());
    int port =
        !matcher.matches()
            ? -1
            : matcher.group(2) == null ? defaultPort : Integer.parseInt(matcher.group(2));
    if (port < 0 || port > MAX_PORT) {
      throw new Refusal(
          ErrorCode.INVALID_ARGUMENT,
          "\"" + text + "\" is not an address; write HOST or HOST:PORT");
    }
    Map<String, String> parameters = new HashMap<>();
    for (String parameter : DelimitedLists.split(requireNonNullElse(matcher.group(3), ""), "&;")) {
      String[] keyAndValue = parameter.split("=", 2);
      parameters.put(keyAndValue[0], keyAndValue[keyAndValue.length - 1]);
    }
    return new SinfulAddress(
        matcher.group(1),
        port,
        parameters.getOrDefault("sock", ""),
        parameters.getOrDefault("alias", ""));
  }

  public static SinfulAddress of(InetSocketAddress address, String alias) {
    String host = address.getAddress().getHostAddress().replaceFirst("%.*", "");
    return new SinfulAddress(
        host.contains(":") ? "[" + host + "]" : host, address.getPort(), "", alias);
  }

  /**
   * Returns the same host and port, addressing {@code service} in the process that listens there.
   */
  public SinfulAddress forService(ServiceType service) {
    return new SinfulAddress(host, port, service.getSharedPortId(), alias);
  }

  /**
   * Returns the same host and port, addressing {@code service} on {@code target}, to which that
   * process relays calls.
   */
  public SinfulAddress forService(ServiceType service, String target) {
    String encodedTarget =
        Base64.getUrlEncoder().withoutPadding().encodeToString(target.getBytes(UTF_8));
    return new SinfulAddress(host, port, service.getSharedPortId() + "." + encodedTarget, alias);
  }

  /** Returns the machine or queue name encoded in {@code sharedPortId}, or "". */
  public static String parseTarget(String sharedPortId) throws ProtocolException {
    try {
      return sharedPortId.contains(".")
          ? new String(
              Base64.getUrlDecoder().decode(sharedPortId.substring(sharedPortId.indexOf('.') + 1)),
              UTF_8)
          : "";
    } catch (IllegalArgumentException _) {
      throw new ProtocolException("there is no such service");
    }
  }

  @Override
  public String toString() {
    return "<"
        + host
        + ":"
        + port
        + "?addrs="
        + host.replace(':', '-')
        + "-"
        + port
        + (alias.isEmpty() ? "" : "&alias=" + alias)
        + "&noUDP"
        + (sharedPortId.isEmpty() ? "" : "&sock=" + sharedPortId)
        + ">";
  }
}
