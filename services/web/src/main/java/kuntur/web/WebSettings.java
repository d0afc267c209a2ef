package kuntur.web;

import java.net.InetAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import kuntur.config.Config;

/**
 * The web server's address, host names, certificate and token file.
 *
 * @param port 0 for an ephemeral port
 * @param hostNames the accepted values of the {@code Host} header; the first is used in links
 */
public record WebSettings(
    InetAddress address,
    int port,
    List<String> hostNames,
    Optional<TlsCertificate> tls,
    Path tokenFile) {
  private static final String PORT_KNOB = "KUNTUR_WEB_PORT";
  private static final String ADDRESS_KNOB = "KUNTUR_WEB_ADDRESS";
  private static final String CERTIFICATE_KNOB = "KUNTUR_WEB_CERTIFICATE";
  private static final String KEY_KNOB = "KUNTUR_WEB_KEY";

  public static WebSettings from(Config config) {
    InetAddress address = parseAddress(config);
    boolean hasCertificate = config.getString(CERTIFICATE_KNOB).isPresent();
    if (hasCertificate != config.getString(KEY_KNOB).isPresent()
        || !(hasCertificate || address.isLoopbackAddress())) {
      throw config
          .createDiagnostic(
              address.isLoopbackAddress()
                  ? (hasCertificate ? CERTIFICATE_KNOB : KEY_KNOB)
                  : ADDRESS_KNOB,
              "TLS needs a certificate and its key, and the web server serves other machines only with TLS",
              "set both " + CERTIFICATE_KNOB + " and " + KEY_KNOB + " to PEM files")
          .toException();
    }
    List<String> hostNames = new ArrayList<>(config.getList("KUNTUR_WEB_NAMES"));
    if (!address.isLoopbackAddress()) {
      hostNames.add(config.expand("$(FULL_HOSTNAME)"));
    }
    String literal = address.getHostAddress();
    hostNames.addAll(
        List.of(
            literal.contains(":") ? "[" + literal + "]" : literal,
            "localhost",
            "127.0.0.1",
            "[::1]"));
    return new WebSettings(
        address,
        parsePort(config),
        hostNames.stream().map(name -> name.toLowerCase(Locale.ROOT)).toList(),
        hasCertificate
            ? Optional.of(
                TlsCertificate.readPemFiles(
                    config.getPath(CERTIFICATE_KNOB), config.getPath(KEY_KNOB)))
            : Optional.empty(),
        config.getPath("SPOOL").resolve("web/tokens.json"));
  }

  private static int parsePort(Config config) {
    long port = config.integer(PORT_KNOB);
    if (port != (char) port) {
      throw config
          .createDiagnostic(PORT_KNOB, port + " is not a port", "write a number up to 65535")
          .toException();
    }
    return (int) port;
  }

  private static InetAddress parseAddress(Config config) {
    try {
      return InetAddress.ofLiteral(config.getString(ADDRESS_KNOB).orElse("127.0.0.1"));
    } catch (IllegalArgumentException _) {
      throw config
          .createDiagnostic(
              ADDRESS_KNOB,
              "this is not an IP address",
              "write one of this machine's, or 0.0.0.0 for all")
          .toException();
    }
  }

  String getScheme() {
    return tls.isPresent() ? "https" : "http";
  }
}
