package kuntur.cli.pool;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import kuntur.cedar.PoolClient;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.DaemonAttributes;
import kuntur.cli.framework.CliCommand;
import kuntur.cli.framework.CommandContext;
import kuntur.cli.framework.OptionParser;
import kuntur.config.Config;
import kuntur.os.ProcessManager;
import kuntur.pool.VacateMode;

/** {@code kuntur down}: stops the user's pool, and returns when its process has exited. */
public final class DownCommand implements CliCommand {
  private static final long POLL_INTERVAL_NANOS = 10_000_000;
  private static final int POLLS_BEFORE_HINT = 300;

  private VacateMode vacateMode = VacateMode.GRACEFUL;

  @Override
  public int run(CommandContext context, List<String> arguments) throws IOException {
    new OptionParser(
            "kuntur down [-fast | -peaceful]",
            "Stops your pool. Running jobs are vacated, and run again when it is next up.")
        .flag("f|ast", "kill running jobs at once", () -> vacateMode = VacateMode.FAST)
        .flag("p|eaceful", "let running jobs finish", () -> vacateMode = VacateMode.PEACEFUL)
        .parseWithoutOperands(arguments);
    PoolClient client =
        PoolClient.forLocalPool(Config.load(context.env(), context.workingDirectory()));
    Optional<ClassAd> masterAd = PoolLauncher.findMasterAd(client);
    if (masterAd.isEmpty()) {
      context.println("The pool is not running.");
      return 0;
    }
    client.stop(vacateMode);
    for (int pollCount = 0;
        ProcessManager.isAlive((int) masterAd.get().getLong(DaemonAttributes.PID, 0));
        pollCount++) {
      if (pollCount == POLLS_BEFORE_HINT && vacateMode != VacateMode.FAST) {
        context.printError("Waiting for running jobs to exit. To kill them now: kuntur down -fast");
      }
      LockSupport.parkNanos(POLL_INTERVAL_NANOS);
    }
    context.println(
        masterAd.get().has(DaemonAttributes.PRIMARY_HOST)
            ? "The standby is down."
            : "The pool is down. Its queue is kept for the next kuntur up.");
    return 0;
  }
}
