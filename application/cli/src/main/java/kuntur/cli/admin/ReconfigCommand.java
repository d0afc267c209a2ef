package kuntur.cli.admin;

import java.io.IOException;
import java.util.List;
import kuntur.cli.framework.CliCommand;
import kuntur.cli.framework.CommandContext;
import kuntur.cli.framework.OptionParser;
import kuntur.cli.framework.PoolOptions;

/** {@code condor_reconfig}: makes machines reload their configuration. */
public final class ReconfigCommand implements CliCommand {
  @Override
  public int run(CommandContext context, List<String> arguments) throws IOException {
    PoolOptions poolOptions = new PoolOptions(context);
    poolOptions
        .declareOptions(
            new OptionParser(
                "condor_reconfig [OPTION...] [MACHINE...]",
                "Makes a machine reload its configuration. Jobs keep running."))
        .flag(
            "full master schedd startd collector negotiator",
            "no effect: all roles are one process",
            () -> {})
        .flag(
            "al|l",
            "every machine of the pool",
            () -> poolOptions.selectAllMachines("DaemonMaster"))
        .valueOption("da|emon sub|system", "ROLE", "no effect: all roles are one process", _ -> {})
        .parse(arguments, poolOptions::addName);
    return poolOptions.runOnEachMachine((machine, name) -> {
      machine.reconfigure();
      context.println("Sent \"Reconfig\" command to " + RoleControlCommand.formatMasterName(name));
    });
  }
}
