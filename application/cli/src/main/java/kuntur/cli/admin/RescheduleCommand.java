package kuntur.cli.admin;

import java.io.IOException;
import java.util.List;
import kuntur.cli.framework.CliCommand;
import kuntur.cli.framework.CommandContext;
import kuntur.cli.framework.OptionParser;
import kuntur.cli.framework.PoolOptions;

/**
 * {@code condor_reschedule}, for compatibility with scripts. Kuntur starts matching after every
 * change without a request.
 */
public final class RescheduleCommand implements CliCommand {
  @Override
  public int run(CommandContext context, List<String> arguments) throws IOException {
    PoolOptions poolOptions = new PoolOptions(context);
    poolOptions
        .declareOptions(
            new OptionParser(
                "condor_reschedule [OPTION...] [QUEUE]",
                "Checks that the pool is up. It is never needed: jobs are matched as soon as anything changes."))
        .parse(arguments, poolOptions::addName);
    poolOptions.connect().fetchProcessAd();
    context.println(
        "The pool is up, and matches jobs as soon as anything changes; there is nothing to reschedule.");
    return 0;
  }
}
