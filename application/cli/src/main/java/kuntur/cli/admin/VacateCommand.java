package kuntur.cli.admin;

import java.io.IOException;
import java.util.List;
import kuntur.cli.framework.CliCommand;
import kuntur.cli.framework.CommandContext;
import kuntur.cli.framework.OptionParser;
import kuntur.cli.framework.PoolOptions;

/** Sends a machine's or a slot's jobs back to their queues. */
public final class VacateCommand implements CliCommand {
  private boolean fast;

  @Override
  public int run(CommandContext context, List<String> arguments) throws IOException {
    PoolOptions poolOptions = new PoolOptions(context);
    poolOptions
        .declareOptions(
            new OptionParser(
                "condor_vacate [OPTION...] [MACHINE | SLOT]...",
                "Sends the jobs of this machine, or of some machines or slots, back to their queues."))
        .flag("g|raceful", "vacate the jobs gracefully (the default)", () -> fast = false)
        .flag("f|ast", "kill the jobs at once", () -> fast = true)
        .flag("a|ll", "every machine of the pool", () -> poolOptions.selectAllMachines("Machine"))
        .parse(arguments, poolOptions::addName);
    return poolOptions.runOnEachMachine((client, name) -> {
      boolean isSlot = PoolOptions.isSlot(name);
      client.machine().vacate(isSlot ? name : "", fast);
      context.println(
          "Sent \""
              + (isSlot ? "Vacate-Claim" : "Vacate-All-Claims")
              + "\" command to "
              + (name.isEmpty() ? "local startd" : "startd " + name));
    });
  }
}
