package kuntur.cli.pool;

import java.util.List;
import kuntur.cli.framework.CliCommand;
import kuntur.cli.framework.CommandContext;
import kuntur.cli.framework.OptionParser;
import kuntur.pool.CondorVersion;

/** Prints the version, in the form that programs which expect HTCondor parse. */
public final class VersionCommand implements CliCommand {
  @Override
  public int run(CommandContext context, List<String> arguments) {
    new OptionParser(
            "condor_version",
            "Shows the HTCondor release that Kuntur follows, and Kuntur's own as its BuildID.")
        .parseWithoutOperands(arguments);
    context.println(CondorVersion.CONDOR + "\n" + CondorVersion.PLATFORM);
    return 0;
  }
}
