package kuntur.cli.admin;

import java.io.IOException;
import java.util.List;
import kuntur.cedar.wire.AdvertisedAdType;
import kuntur.classad.ClassAd;
import kuntur.classad.format.AdReader;
import kuntur.cli.framework.CliCommand;
import kuntur.cli.framework.CommandContext;
import kuntur.cli.framework.CommandException;
import kuntur.cli.framework.OptionParser;
import kuntur.cli.framework.PoolOptions;
import kuntur.cli.output.TextFormatting;

/** {@code condor_advertise}: sends ads to the pool, or invalidates them. */
public final class AdvertiseCommand implements CliCommand {
  @Override
  public int run(CommandContext context, List<String> arguments) throws IOException {
    PoolOptions poolOptions = new PoolOptions(context);
    OptionParser parser =
        new OptionParser(
                "condor_advertise [-pool HOST] COMMAND [FILE]",
                "Sends the ads in FILE, or on standard input. COMMAND is UPDATE_AD_GENERIC, INVALIDATE_ADS_GENERIC, UPDATE_STARTD_AD or a similar command.")
            .valueOption(
                "p|ool", "HOST[:PORT]", "the manager of another pool", poolOptions::addPool)
            .flag(
                "m|ultiple t|cp",
                "no effect: multiple ads are always accepted, and always sent over TCP",
                () -> {});
    List<String> operands = parser.parse(arguments);
    if (operands.isEmpty() || operands.size() > 2) {
      throw parser.createUsageError("give a command and at most one file");
    }
    int command =
        AdvertisedAdType.findCommandByName(operands.getFirst())
            .orElseThrow(() -> parser.createUsageError("unknown command " + operands.getFirst()));
    List<ClassAd> ads =
        operands.size() == 1 || operands.getLast().equals("-")
            ? new AdReader(context.in(), "standard input", null).readAll()
            : AdReader.readAll(context.resolvePath(operands.getLast()));
    if (ads.isEmpty()) {
      throw new CommandException("there is no ad to send");
    }
    poolOptions.connectToPool().manager().advertise(command, ads);
    context.println(
        "Sent " + ads.size() + " of " + TextFormatting.formatCountWithNoun(ads.size(), "ad"));
    return 0;
  }
}
