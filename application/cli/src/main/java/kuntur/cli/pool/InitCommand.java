package kuntur.cli.pool;

import java.io.IOException;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import kuntur.cedar.PoolClient;
import kuntur.cli.framework.CliCommand;
import kuntur.cli.framework.CommandContext;
import kuntur.cli.framework.CommandException;
import kuntur.cli.framework.OptionParser;
import kuntur.config.Config;
import kuntur.pool.NameLists;
import kuntur.rpc.RpcSettings;
import kuntur.rpc.tls.CertificateAuthority;
import kuntur.rpc.tls.TlsCredentials;
import kuntur.rpc.transport.HostPort;

/** Makes this machine the manager of a pool that others can join. */
public final class InitCommand implements CliCommand {
  private Optional<String> address = Optional.empty();
  private boolean shouldStart = true;

  @Override
  public int run(CommandContext context, List<String> arguments) throws IOException {
    new OptionParser(
            "kuntur init [-address HOST[:PORT]] [-no-start]",
            "Lets other machines join this machine's pool, starts it, and prints the join command to run on them.")
        .valueOption(
            "a|ddress",
            "HOST[:PORT]",
            "the address at which other machines reach this one",
            text -> address = Optional.of(text))
        .flag(
            "n|o-start",
            "only create the keys, for a service that starts the pool itself",
            () -> shouldStart = false)
        .parseWithoutOperands(arguments);
    ConfigFileAppender appender = new ConfigFileAppender(context);
    Config config = appender.getOriginalConfig();
    Path credentialsDirectory = RpcSettings.getCredentialsDirectory(config);
    boolean isInitialized = RpcSettings.hasCredentials(config);
    if (isInitialized && !TlsCredentials.load(credentialsDirectory).identity().isManager()) {
      throw new CommandException(
          "this machine has joined another pool. To leave it, run kuntur down and delete "
              + credentialsDirectory);
    }
    boolean isRunning = PoolLauncher.findMasterAd(PoolClient.forLocalPool(config)).isPresent();
    addManagerRole(appender, isRunning);
    configureAddress(appender, isInitialized);
    config = appender.save("kuntur init");
    if (!isInitialized) {
      CertificateAuthority.createPoolCredentials(credentialsDirectory);
    }
    if (!shouldStart) {
      context.println(
          "The pool's keys are in "
              + credentialsDirectory
              + ". Once it is up, kuntur token create prints a join command.");
      return 0;
    }
    PoolClient pool = PoolClient.forLocalPool(config);
    if (!PoolLauncher.ensureRunning(context, config).isNewlyStarted()) {
      pool.reconfigure();
    }
    String joinCommand =
        JoinTokenCommand.createJoinCommand(pool, JoinTokenCommand.DEFAULT_LIFETIME, true);
    context.println(
        "The pool is up. To add an execute machine, run this there within a day; for a queue, add -queue:\n\n"
            + joinCommand);
    return 0;
  }

  private static void addManagerRole(ConfigFileAppender appender, boolean isRunning) {
    Set<String> roles =
        NameLists.toCaseInsensitiveSet(appender.getOriginalConfig().getList("DAEMON_LIST"));
    if (roles.contains("COLLECTOR") || roles.contains("NEGOTIATOR")) {
      return;
    } else if (isRunning) {
      throw new CommandException(
          "this machine's roles are running without a manager. Stop them first with: kuntur down");
    }
    boolean hasRole = roles.contains("SCHEDD") || roles.contains("STARTD");
    appender.setKnob(
        "DAEMON_LIST",
        hasRole
            ? String.join(" ", appender.getOriginalConfig().getList("DAEMON_LIST"))
                + " COLLECTOR NEGOTIATOR"
            : "MASTER COLLECTOR NEGOTIATOR SCHEDD STARTD");
  }

  private void configureAddress(ConfigFileAppender appender, boolean isInitialized)
      throws IOException {
    RpcSettings settings = RpcSettings.from(appender.getOriginalConfig());
    Optional<HostPort> specifiedAddress = address.map(text -> HostPort.parse(text, 0));
    specifiedAddress.ifPresent(appender::setManager);
    int port = specifiedAddress.map(HostPort::port).orElse(0);
    if (port == 0 && !isInitialized) {
      // Members must find the manager after a restart, so a port that is selected now is saved in
      // the configuration.
      boolean isPortConfigured =
          NameLists.toCaseInsensitiveSet(appender.getOriginalConfig().getAssignedNames())
              .contains(RpcSettings.PORT_KNOB);
      port = isPortConfigured && settings.managerPort() != 0 ? 0 : findFreePort(settings);
    }
    if (port != 0) {
      appender.setPort(port);
    }
  }

  /** Returns the default port, or an ephemeral one if another pool on this machine uses it. */
  private static int findFreePort(RpcSettings settings) throws IOException {
    try (ServerSocketChannel defaultPortChannel =
        ServerSocketChannel.open().bind(settings.resolveListenAddress(settings.managerPort()))) {
      return defaultPortChannel.socket().getLocalPort();
    } catch (java.net.BindException _) {
      try (ServerSocketChannel ephemeralChannel =
          ServerSocketChannel.open().bind(settings.resolveListenAddress(0))) {
        return ephemeralChannel.socket().getLocalPort();
      } catch (java.net.BindException e) {
        throw new CommandException(
            "cannot listen on "
                + settings.listenHost()
                + ": "
                + e.getMessage()
                + ". Change NETWORK_INTERFACE",
            e);
      }
    }
  }
}
