package kuntur.cli.admin;

import java.io.IOException;
import java.util.List;
import kuntur.cedar.MachineClient;
import kuntur.cli.framework.CliCommand;
import kuntur.cli.framework.CommandContext;
import kuntur.cli.framework.OptionParser;
import kuntur.cli.framework.PoolOptions;
import kuntur.pool.RoleNames;
import kuntur.pool.VacateMode;

/** {@code condor_drain}: starts or cancels the draining of a machine. */
public final class DrainCommand implements CliCommand {
  private VacateMode vacateMode = VacateMode.GRACEFUL;
  private String reason = "by command";
  private boolean resumeOnCompletion;
  private boolean cancel;

  @Override
  public int run(CommandContext context, List<String> arguments) throws IOException {
    PoolOptions poolOptions = new PoolOptions(context);
    poolOptions
        .declareOptions(
            new OptionParser(
                "condor_drain [OPTION...] [MACHINE]",
                "Vacates a machine, and blocks new jobs on it until the drain is cancelled."))
        .flag(
            "g|raceful",
            "give jobs their retirement and vacate times (the default)",
            () -> vacateMode = VacateMode.GRACEFUL)
        .flag("q|uick", "give them only their vacate time", () -> vacateMode = VacateMode.QUICK)
        .flag("f|ast", "kill them at once", () -> vacateMode = VacateMode.FAST)
        .valueOption(
            "rea|son",
            "TEXT",
            "the reason, published as the slots' DrainReason",
            text -> reason = text)
        .flag(
            "res|ume-on-completion",
            "accept jobs again once the machine is drained",
            () -> resumeOnCompletion = true)
        .flag("c|ancel", "cancel the drain", () -> cancel = true)
        .parse(arguments, poolOptions::addName);
    MachineClient machine = poolOptions.connect().machine();
    String name =
        poolOptions.getNames().isEmpty()
            ? RoleNames.getMachineName(poolOptions.getConfig())
            : poolOptions.getNames().getFirst();
    if (cancel) {
      machine.cancelDrain();
      context.println("Sent request to cancel draining on " + name);
    } else {
      context.println(
          "Sent request to drain "
              + name
              + ", with the id "
              + machine.drain(vacateMode, reason, resumeOnCompletion));
    }
    return 0;
  }
}
