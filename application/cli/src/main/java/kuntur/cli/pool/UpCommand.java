package kuntur.cli.pool;

import java.io.IOException;
import java.util.List;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.DaemonAttributes;
import kuntur.cli.framework.CliCommand;
import kuntur.cli.framework.CommandContext;
import kuntur.cli.framework.OptionParser;
import kuntur.config.Config;

/** Starts the user's pool, and returns when it is ready. */
public final class UpCommand implements CliCommand {
  @Override
  public int run(CommandContext context, List<String> arguments) throws IOException {
    new OptionParser("kuntur up", "Starts your pool in the background. It needs no configuration.")
        .parseWithoutOperands(arguments);
    Config config = Config.load(context.env(), context.workingDirectory());
    PoolLauncher.RunningPool pool = PoolLauncher.ensureRunning(context, config);
    ClassAd masterAd = pool.masterAd();
    context.println(
        "%s is %s (process %d). Its log is %s"
            .formatted(
                masterAd.has(DaemonAttributes.PRIMARY_HOST)
                    ? "The standby for " + masterAd.getString(DaemonAttributes.PRIMARY_HOST, "")
                    : "The pool",
                pool.isNewlyStarted() ? "up" : "already up",
                masterAd.getLong(DaemonAttributes.PID, 0),
                masterAd.getString(DaemonAttributes.LOG, "")));
    List<String> ignoredKnobs = config.audit().ignored();
    if (pool.isNewlyStarted() && !ignoredKnobs.isEmpty()) {
      context.printError("These settings have no effect: " + String.join(", ", ignoredKnobs));
    }
    return 0;
  }
}
