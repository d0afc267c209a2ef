package kuntur.server;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import kuntur.cedar.security.SigningKeys;
import kuntur.cedar.wire.AddressFile;
import kuntur.cedar.wire.ServiceType;
import kuntur.cedar.wire.SinfulAddress;
import kuntur.classad.Bytes;
import kuntur.classad.Expr;
import kuntur.classad.format.AttributeLines;
import kuntur.config.Config;
import kuntur.os.DirectoryTrees;
import kuntur.os.UserOwnedDirectories;
import kuntur.pool.CondorVersion;
import kuntur.pool.ErrorCode;
import kuntur.pool.Refusal;
import kuntur.pool.RoleNames;
import kuntur.rpc.MessageEndpoint;
import kuntur.rpc.RpcSettings;
import kuntur.server.listener.TcpCommandServer;

/**
 * The TCP command port of this process, and the address files through which HTCondor's clients find
 * it.
 */
final class CommandPort {
  private static final System.Logger LOG = System.getLogger("master");

  final ServerSocketChannel serverChannel;
  final SinfulAddress sinfulAddress;
  private final List<Path> addressFiles = new ArrayList<>();

  CommandPort(Config config) throws IOException {
    boolean isManager =
        RoleManager.getConfiguredRoles(config).contains(MessageEndpoint.RoleType.MANAGER);
    int collectorPort =
        isManager
            ? config.getList("COLLECTOR_HOST").stream()
                .findFirst()
                .map(host -> SinfulAddress.parse(host, 0).port())
                .orElse(0)
            : 0;
    boolean isExplicitPort =
        collectorPort != 0
            || isKnobSet(config, "SHARED_PORT_PORT")
            || isKnobSet(config, "COLLECTOR_PORT");
    int port =
        collectorPort != 0
            ? collectorPort
            : isManager || isExplicitPort ? RpcSettings.readPort(config, "SHARED_PORT_PORT") : 0;
    // Listen beyond loopback only if the pool is configured for several machines.
    boolean acceptsRemoteClients =
        isKnobSet(config, "NETWORK_INTERFACE") || (isManager && RpcSettings.hasCredentials(config));
    InetAddress host =
        acceptsRemoteClients
            ? RpcSettings.from(config).resolveListenAddress(0).getAddress()
            : InetAddress.getLoopbackAddress();
    serverChannel = bindPort(host, port, isExplicitPort);
    InetSocketAddress boundAddress = (InetSocketAddress) serverChannel.getLocalAddress();
    sinfulAddress =
        SinfulAddress.of(
            host.isAnyLocalAddress()
                ? new InetSocketAddress(config.expand("$(IP_ADDRESS)"), boundAddress.getPort())
                : boundAddress,
            RoleNames.getHostName(config));
  }

  private static boolean isKnobSet(Config config, String knob) {
    return config.getAssignments().stream().anyMatch(macro -> macro.name().equalsIgnoreCase(knob));
  }

  /**
   * Falls back to an ephemeral port unless {@code isExplicitPort}: several users' pools may share a
   * machine, and only one can have the default port.
   */
  private static ServerSocketChannel bindPort(InetAddress host, int port, boolean isExplicitPort)
      throws IOException {
    try {
      return TcpCommandServer.bind(new InetSocketAddress(host, port));
    } catch (java.net.BindException e) {
      if (isExplicitPort || port == 0) {
        throw new Refusal(
            ErrorCode.FAILED_PRECONDITION,
            "cannot listen on "
                + host.getHostAddress()
                + ":"
                + port
                + ": "
                + e.getMessage()
                + ". Stop the process that listens on it, or change the port in COLLECTOR_HOST and SHARED_PORT_PORT; 0 selects a free port",
            e);
      }
      LOG.log(
          System.Logger.Level.WARNING,
          "port "
              + port
              + " is in use, so HTCondor's own tools need COLLECTOR_HOST = 127.0.0.1:0 to find this pool");
      return TcpCommandServer.bind(new InetSocketAddress(host, 0));
    }
  }

  /** Writes the address files, and creates the token signing key if it is missing. */
  void writeAddressFiles(Config config) throws IOException {
    Set<MessageEndpoint.RoleType> roleTypes = RoleManager.getConfiguredRoles(config);
    if (roleTypes.contains(MessageEndpoint.RoleType.MANAGER)) {
      new SigningKeys(config).createIfMissing();
      writeAddressFile(config, ServiceType.COLLECTOR, "");
      writeAddressFile(config, ServiceType.NEGOTIATOR, "");
    }
    if (roleTypes.contains(MessageEndpoint.RoleType.QUEUE)) {
      // Clients prefer this file, so one that HTCondor has left here would mislead them.
      Files.deleteIfExists(config.getPath("SCHEDD_DAEMON_AD_FILE"));
      writeAddressFile(
          config,
          ServiceType.SCHEDD,
          AttributeLines.format("Machine", Expr.of(RoleNames.getHostName(config)))
              + "\n"
              + AttributeLines.format("Name", Expr.of(RoleManager.getRoleNames(config).queue()))
              + "\n");
    }
    if (roleTypes.contains(MessageEndpoint.RoleType.MACHINE)) {
      writeAddressFile(config, ServiceType.STARTD, "");
    }
    writeAddressFile(config, ServiceType.MASTER, "");
  }

  private void writeAddressFile(Config config, ServiceType service, String extraLines)
      throws IOException {
    Path addressFile = AddressFile.of(service, config).path();
    byte[] text =
        Bytes.encode(
            sinfulAddress.forService(service)
                + "\n"
                + CondorVersion.CONDOR
                + "\n"
                + CondorVersion.PLATFORM
                + "\n"
                + extraLines);
    UserOwnedDirectories.createTraversable(requireNonNull(addressFile.getParent()));
    // Tools that root runs read the super address file instead.
    boolean hasSuperAddressFile = service == ServiceType.SCHEDD || service == ServiceType.COLLECTOR;
    for (Path file :
        hasSuperAddressFile
            ? List.of(addressFile, config.getPath(service + "_SUPER_ADDRESS_FILE"))
            : List.of(addressFile)) {
      DirectoryTrees.replaceFile(file, text, 0644);
      addressFiles.add(file);
    }
  }

  void deleteAddressFiles() throws IOException {
    for (Path file : addressFiles) {
      Files.deleteIfExists(file);
    }
  }
}
