package kuntur.rpc;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import kuntur.config.Config;
import kuntur.pool.ErrorCode;
import kuntur.pool.Refusal;
import kuntur.rpc.tls.TlsCredentials;
import kuntur.rpc.transport.HostPort;

/**
 * The addresses on which a machine listens and to which it connects.
 *
 * @param credentialsDirectory the directory of its keys and certificates
 * @param managers the manager and its standbys
 * @param listenHost empty to listen on all addresses
 * @param queuePort 0 for an ephemeral port
 */
public record RpcSettings(
    Path credentialsDirectory,
    List<HostPort> managers,
    String listenHost,
    int managerPort,
    int queuePort) {
  public static final String PORT_KNOB = "KUNTUR_MANAGER_PORT";
  private static final int MAX_PORT = 65_535;

  public static RpcSettings from(Config config) {
    int port = readPort(config, PORT_KNOB);
    // A port in COLLECTOR_HOST is the CEDAR port, not the RPC port.
    List<HostPort> managers =
        config.getList("COLLECTOR_HOST").stream()
            .map(host ->
                new HostPort(HostPort.parse(host.replaceFirst("\\?.*", ""), port).host(), port))
            .distinct()
            .toList();
    String listenHost = config.getString("NETWORK_INTERFACE").orElse("*").strip();
    return new RpcSettings(
        getCredentialsDirectory(config),
        managers,
        listenHost.equals("*") ? "" : listenHost,
        port,
        readPort(config, "KUNTUR_QUEUE_PORT"));
  }

  public Optional<HostPort> getFirstManager() {
    return managers.stream().findFirst();
  }

  public static Path getCredentialsDirectory(Config config) {
    return config.getPath("KUNTUR_CREDENTIALS");
  }

  /** Returns whether this machine has created or joined a multi-machine pool. */
  public static boolean hasCredentials(Config config) {
    return Files.exists(getCredentialsDirectory(config).resolve(TlsCredentials.CERTIFICATE_FILE));
  }

  public static int readPort(Config config, String knob) {
    long port = config.integer(knob);
    if (port < 0 || port > MAX_PORT) {
      throw config
          .createDiagnostic(knob, port + " is not a port", "write a number up to " + MAX_PORT)
          .toException();
    }
    return (int) port;
  }

  /**
   * Returns the address to bind. {@code NETWORK_INTERFACE} is an address or a network device name.
   */
  public InetSocketAddress resolveListenAddress(int port) throws IOException {
    if (listenHost.isEmpty()) {
      return new InetSocketAddress(port);
    }
    java.net.NetworkInterface device = java.net.NetworkInterface.getByName(listenHost);
    InetSocketAddress address =
        device == null
            ? new InetSocketAddress(listenHost, port)
            : new InetSocketAddress(
                device
                    .inetAddresses()
                    .min(Comparator.comparingInt(candidate -> candidate.getAddress().length))
                    .orElseThrow(() ->
                        new Refusal(
                            ErrorCode.INVALID_ARGUMENT,
                            "the network device " + listenHost + " has no address")),
                port);
    if (address.isUnresolved()) {
      throw new Refusal(
          ErrorCode.INVALID_ARGUMENT,
          "NETWORK_INTERFACE = "
              + listenHost
              + " is not an address of this machine. Specify one address, one device name, or *");
    }
    return address;
  }
}
