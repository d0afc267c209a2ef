package kuntur.cli.admin;

import java.io.IOException;
import java.util.List;
import kuntur.cli.framework.CliCommand;
import kuntur.cli.framework.CommandContext;
import kuntur.cli.framework.CommandException;
import kuntur.cli.framework.OptionParser;
import kuntur.cli.framework.PoolOptions;

/** Runs one of the pool's cron scripts now. */
public final class CronCommand implements CliCommand {
  @Override
  public int run(CommandContext context, List<String> arguments) throws IOException {
    PoolOptions poolOptions = new PoolOptions(context);
    OptionParser parser =
        new OptionParser(
            "kuntur cron run NAME",
            "Runs a script of STARTD_CRON_JOBLIST or SCHEDD_CRON_JOBLIST now, and waits for it.");
    List<String> operands = poolOptions.declareOptions(parser).parse(arguments);
    if (operands.size() != 2 || !operands.getFirst().equals("run")) {
      throw parser.createUsageError("expected run, followed by one script's name");
    }
    String errorText = poolOptions.connect().machine().runScript(operands.getLast());
    if (!errorText.isEmpty()) {
      throw new CommandException(operands.getLast() + ": " + errorText);
    }
    context.println("Ran " + operands.getLast() + ".");
    return 0;
  }
}
