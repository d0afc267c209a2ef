package kuntur.cli.security;

import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;
import kuntur.cedar.wire.ServiceType;
import kuntur.cli.framework.CliCommand;
import kuntur.cli.framework.CommandContext;
import kuntur.cli.framework.OptionParser;
import kuntur.cli.framework.PoolOptions;
import kuntur.pool.AccessLevel;
import kuntur.pool.NameLists;
import kuntur.pool.Refusal;

/** Tests whether the caller has the specified authorization levels at a service. */
public final class PingCommand implements CliCommand {
  private String daemonType = "SCHEDD";

  @Override
  public int run(CommandContext context, List<String> arguments) throws IOException {
    PoolOptions poolOptions = new PoolOptions(context);
    OptionParser parser =
        new OptionParser(
                "condor_ping [OPTION...] READ | WRITE | ADMINISTRATOR | ALL ...",
                "Tests whether you have these authorization levels.")
            .valueOption(
                "ty|pe",
                "DAEMON",
                "query MASTER, COLLECTOR, NEGOTIATOR or STARTD, instead of SCHEDD",
                value -> daemonType = value);
    Set<String> requestedLevels =
        NameLists.toCaseInsensitiveSet(poolOptions.declareOptions(parser).parse(arguments));
    List<AccessLevel> rights =
        Stream.of(AccessLevel.values())
            .filter(right ->
                requestedLevels.contains("ALL") || requestedLevels.contains(right.knobName))
            .toList();
    if (rights.isEmpty()
        || (!requestedLevels.contains("ALL") && rights.size() < requestedLevels.size())) {
      throw parser.createUsageError("the authorization levels are READ, WRITE and ADMINISTRATOR");
    }
    ServiceType service = ServiceType.fromSharedPortId(daemonType.toLowerCase(Locale.ROOT));
    int exitStatus = 0;
    for (AccessLevel right : rights) {
      try {
        poolOptions.connect().ping(service, right);
        context.println(right.knobName + " command succeeded");
      } catch (Refusal e) {
        context.printError(right.knobName + " failed: " + e.getMessage());
        exitStatus = 1;
      }
    }
    return exitStatus;
  }
}
