package kuntur.cli.admin;

import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import kuntur.classad.ClassAd;
import kuntur.classad.format.AdReader;
import kuntur.cli.framework.CliCommand;
import kuntur.cli.framework.CommandContext;
import kuntur.cli.framework.CommandException;
import kuntur.cli.framework.OptionParser;
import kuntur.cli.framework.PoolOptions;

/** Sets attributes on a machine's slots. */
public final class UpdateMachineAdCommand implements CliCommand {
  @Override
  public int run(CommandContext context, List<String> arguments) throws IOException {
    PoolOptions poolOptions = new PoolOptions(context);
    OptionParser parser =
        new OptionParser(
            "condor_update_machine_ad [OPTION...] FILE",
            "Sets the file's NAME = VALUE lines on every slot, until the pool restarts. - is standard input.");
    List<String> files = poolOptions.declareOptions(parser).parse(arguments);
    if (files.size() != 1) {
      throw parser.createUsageError("name one file");
    }
    ClassAd.Builder values = ClassAd.builder();
    try (InputStream stream = context.openInput(files.getFirst())) {
      new AdReader(stream, files.getFirst(), null).readAll().forEach(values::setAll);
    }
    ClassAd update = values.build();
    if (update.isEmpty()) {
      throw new CommandException(
          files.getFirst() + " sets no attribute; write lines such as: Reliability = 7");
    }
    poolOptions.connect().machine().updateMachineAd(update);
    return 0;
  }
}
