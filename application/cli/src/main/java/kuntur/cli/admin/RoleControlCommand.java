package kuntur.cli.admin;

import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import kuntur.cedar.PoolClient;
import kuntur.cedar.RoleControlRequest;
import kuntur.cli.framework.CliCommand;
import kuntur.cli.framework.CommandContext;
import kuntur.cli.framework.OptionParser;
import kuntur.cli.framework.PoolOptions;
import kuntur.pool.VacateMode;

/** {@code condor_off}, {@code condor_on} and {@code condor_restart}. */
public final class RoleControlCommand implements CliCommand {
  private final RoleControlRequest.Action action;
  private final Set<String> roles = new HashSet<>();
  private VacateMode vacateMode = VacateMode.GRACEFUL;

  public RoleControlCommand(RoleControlRequest.Action action) {
    this.action = action;
  }

  @Override
  public int run(CommandContext context, List<String> arguments) throws IOException {
    PoolOptions poolOptions = new PoolOptions(context);
    OptionParser parser =
        poolOptions.declareOptions(
            new OptionParser(
                "condor_" + action.name().toLowerCase(Locale.ROOT) + " [OPTION...] [MACHINE...]",
                getHelpSummary()));
    if (action != RoleControlRequest.Action.ON) {
      parser
          .flag(
              "g|raceful",
              "vacate running jobs gracefully (the default)",
              () -> vacateMode = VacateMode.GRACEFUL)
          .flag("f|ast", "kill running jobs at once", () -> vacateMode = VacateMode.FAST)
          .flag("pe|aceful", "let running jobs finish", () -> vacateMode = VacateMode.PEACEFUL);
    }
    parser
        .flag(
            "al|l",
            "every machine of the pool",
            () -> poolOptions.selectAllMachines("DaemonMaster"))
        .flag("st|artd", "only the execute role", () -> roles.add("startd"))
        .flag("sc|hedd", "only the queue", () -> roles.add("schedd"))
        .flag(
            "m|aster",
            action == RoleControlRequest.Action.OFF
                ? "end the whole process, which condor_on cannot start again"
                : "both roles (the default)",
            () -> roles.add("master"))
        .valueOption(
            "da|emon sub|system",
            "ROLE",
            "startd, schedd or master",
            role -> roles.add(role.toLowerCase(Locale.ROOT)))
        .parse(arguments, poolOptions::addName);
    if (!Set.of("startd", "schedd", "master").containsAll(roles)) {
      throw parser.createUsageError(
          "the role must be startd, schedd or master; a manager stops only with its process");
    }
    return poolOptions.runOnEachMachine((machine, name) ->
        context.println("Sent " + sendCommand(machine) + " to " + formatMasterName(name)));
  }

  private String getHelpSummary() {
    return switch (action) {
      case OFF ->
          "Turns a machine's queue and execute role off, without waiting. Its process keeps running, so that condor_on can start them.";
      case ON ->
          "Turns on the roles that condor_off turned off, or that were added to DAEMON_LIST.";
      case RESTART ->
          "Stops a machine's queue and execute role, and starts them with the reloaded configuration.";
    };
  }

  /** Sends the command to {@code machine}, and returns HTCondor's name for it. */
  private String sendCommand(PoolClient machine) throws IOException {
    if (action == RoleControlRequest.Action.OFF && roles.contains("master")) {
      machine.stop(vacateMode);
      return "\"Kill-Daemon\" command for \"master\"";
    }
    boolean appliesToBothRoles = roles.isEmpty() || roles.contains("master");
    machine.switchRoles(
        new RoleControlRequest(
            action,
            vacateMode,
            appliesToBothRoles || roles.contains("schedd"),
            appliesToBothRoles || roles.contains("startd")));
    return switch (action) {
      case OFF -> appliesToBothRoles ? "\"Kill-All-Daemons\" command" : "\"Kill-Daemon\" command";
      case ON -> appliesToBothRoles ? "\"Spawn-All-Daemons\" command" : "\"Spawn-Daemon\" command";
      case RESTART -> "\"Restart\" command";
    };
  }

  static String formatMasterName(String name) {
    return name.isEmpty() ? "local master" : "master " + name;
  }
}
