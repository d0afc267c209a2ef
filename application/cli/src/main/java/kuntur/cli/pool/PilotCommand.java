package kuntur.cli.pool;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import kuntur.cedar.security.KeyFiles;
import kuntur.cli.framework.CliCommand;
import kuntur.cli.framework.CommandContext;
import kuntur.cli.framework.OptionParser;
import kuntur.config.Config;
import kuntur.os.DirectoryTrees;
import kuntur.pilots.PilotLaunchRequest;
import kuntur.pilots.PilotLifetimePolicy;
import kuntur.pool.RoleNames;
import kuntur.rpc.RpcSettings;
import kuntur.rpc.membership.JoinProtocol;
import kuntur.rpc.tls.JoinToken;
import kuntur.rpc.tls.MembershipRegistry;
import kuntur.rpc.transport.HostPort;
import kuntur.server.PilotLifetimeMonitor;

/**
 * {@code kuntur pilot}: joins a pool as a temporary execute machine, and deletes its files on exit.
 */
public final class PilotCommand implements CliCommand {
  private Duration idleTimeout = PilotLifetimePolicy.PilotLifetimeLimits.DEFAULT_IDLE_TIMEOUT;
  private Duration lifetime = PilotLifetimePolicy.PilotLifetimeLimits.DEFAULT_LIFETIME;
  private Optional<Duration> retirementTime = Optional.empty();

  @Override
  public int run(CommandContext context, List<String> arguments) throws IOException {
    Instant startTime = Instant.now();
    OptionParser parser =
        new OptionParser(
                "kuntur pilot [OPTION...] ADDRESS NAME",
                "Joins a pool with the token in %s, runs jobs in a directory under TMPDIR, and leaves. Its only configuration is the text of %s."
                    .formatted(
                        PilotLaunchRequest.TOKEN_VARIABLE, PilotLaunchRequest.CONFIG_VARIABLE))
            .valueOption(
                "i|dle",
                "TIME",
                "exit after this long with no job (5m)",
                text -> idleTimeout = JoinTokenCommand.parseDuration(text))
            .valueOption(
                "l|ifetime",
                "TIME",
                "exit after this long at the latest (8h)",
                text -> lifetime = JoinTokenCommand.parseDuration(text))
            .valueOption(
                "r|etire",
                "TIME",
                "start no job this long before the lifetime ends (a quarter of it)",
                text -> retirementTime = Optional.of(JoinTokenCommand.parseDuration(text)));
    List<String> operands = parser.parse(arguments);
    PilotLifetimePolicy.PilotLifetimeLimits limits =
        new PilotLifetimePolicy.PilotLifetimeLimits(
            idleTimeout,
            lifetime,
            retirementTime.orElse(
                PilotLifetimePolicy.PilotLifetimeLimits.getDefaultRetirementTime(lifetime)));
    if (operands.size() != 2 || !operands.getLast().matches("[\\w.@-]+")) {
      throw parser.createUsageError(
          "give the manager's address, and a name of letters, digits and ._@-");
    } else if (limits.retirementTime().compareTo(lifetime) >= 0) {
      throw parser.createUsageError("-retire must be shorter than -lifetime");
    } else if (!context.env().containsKey(PilotLaunchRequest.TOKEN_VARIABLE)) {
      throw parser.createUsageError(
          "put a token from kuntur token create into " + PilotLaunchRequest.TOKEN_VARIABLE);
    }
    JoinToken token =
        JoinToken.parse(context.env().getOrDefault(PilotLaunchRequest.TOKEN_VARIABLE, ""));
    HostPort manager =
        HostPort.parse(operands.getFirst(), RpcSettings.from(Config.of("")).managerPort());
    Path directory =
        Files.createTempDirectory(
            context.resolvePath(context.env().getOrDefault("TMPDIR", "/tmp")), "kuntur-pilot-");
    try {
      Map<String, String> env = writePilotConfig(context, directory, manager, operands.getLast());
      Supplier<Config> configLoader = () -> Config.load(env, directory).forSubsystem("MASTER");
      String machineName = RoleNames.getMachineName(configLoader.get().forSubsystem("STARTD"));
      Path credentialsDirectory = RpcSettings.getCredentialsDirectory(configLoader.get());
      KeyFiles.createKeyDirectory(credentialsDirectory);
      JoinProtocol.joinPool(
          manager,
          token,
          new MembershipRegistry.RequestedNames(machineName, "", false),
          credentialsDirectory);
      MasterCommand.runRoles(
          configLoader,
          env,
          daemon -> {
            context.printError(machineName + " has joined the pool at " + manager);
            PilotLifetimeMonitor.start(
                daemon, new PilotLifetimePolicy(limits, startTime), context::printError);
          });
    } finally {
      DirectoryTrees.delete(directory);
    }
    return 0;
  }

  /** Writes the configuration, and returns an environment that selects only that configuration. */
  private static Map<String, String> writePilotConfig(
      CommandContext context, Path directory, HostPort manager, String name) throws IOException {
    // A pilot that root starts runs jobs as other accounts, which must traverse this directory.
    Files.setPosixFilePermissions(directory, DirectoryTrees.toPermissions(0711));
    Path file = directory.resolve("condor_config");
    Files.writeString(
        file,
        """
        LOCAL_DIR = $(CONFIG_ROOT)
        %s
        DAEMON_LIST = MASTER STARTD
        STARTD_NAME = %s
        COLLECTOR_HOST = %s
        %s = %d
        """
            .formatted(
                context.env().getOrDefault(PilotLaunchRequest.CONFIG_VARIABLE, ""),
                name,
                manager.formatHost(),
                RpcSettings.PORT_KNOB,
                manager.port()));
    Map<String, String> env = new HashMap<>(context.env());
    // A batch job inherits the manager's variables.
    env.keySet().removeIf(variable -> variable.matches("(?i)_CONDOR_.*|KUNTUR_PILOT_.*"));
    env.put("CONDOR_CONFIG", file.toString());
    return env;
  }
}
