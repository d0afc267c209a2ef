package kuntur.cli.pool;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import kuntur.cli.framework.CliCommand;
import kuntur.cli.framework.CommandContext;
import kuntur.cli.framework.OptionParser;
import kuntur.config.Config;
import kuntur.os.HeapTrimmer;
import kuntur.os.JvmRestart;
import kuntur.os.PosixSignals;
import kuntur.os.ResourceLimit;
import kuntur.pool.Refusal;
import kuntur.pool.VacateMode;
import kuntur.rpc.RpcSettings;
import kuntur.server.DaemonBootstrap;
import kuntur.server.MasterDaemon;
import kuntur.server.store.StoreLease;

/** {@code condor_master}: runs this machine's roles until it is stopped. */
public final class MasterCommand implements CliCommand {
  /**
   * Set by the launcher with the start-up cache that has no gRPC, TLS or protobuf classes. A JVM
   * loads its whole cache, and only the configuration shows whether this machine needs those.
   */
  private static final String LOCAL_CACHE_PROPERTY = "kuntur.usesLocalCache";

  private boolean foreground;

  @Override
  public int run(CommandContext context, List<String> arguments) throws IOException {
    OptionParser parser =
        new OptionParser(
                "condor_master [-f]",
                "Runs the roles that DAEMON_LIST names. SIGTERM stops them gracefully, SIGQUIT at once, and SIGHUP reloads the configuration.")
            .flag("f|oreground", "stay in the foreground", () -> foreground = true)
            .flag(
                "b|ackground",
                "start in the background, as kuntur up does (the default)",
                () -> foreground = false);
    parser.parseWithoutOperands(arguments);
    if (!foreground) {
      return new UpCommand().run(context, List.of());
    }
    Supplier<Config> configLoader =
        () -> Config.load(context.env(), context.workingDirectory()).forSubsystem("MASTER");
    if (Boolean.getBoolean(LOCAL_CACHE_PROPERTY)
        && RpcSettings.hasCredentials(configLoader.get())) {
      JvmRestart.execute(MasterCommand::switchToRpcCache);
    }
    runRoles(configLoader, context.env(), _ -> {});
    return 0;
  }

  private static String switchToRpcCache(String argument) {
    if (argument.startsWith("-XX:AOTCache=")) {
      return argument.replaceFirst("local-pool\\.aot$", "pool.aot");
    }
    return argument.equals("-D" + LOCAL_CACHE_PROPERTY + "=true")
        ? "-D" + LOCAL_CACHE_PROPERTY + "=false"
        : argument;
  }

  /**
   * Runs the roles, and returns when they have stopped. Calls {@code onStarted} once they are
   * running.
   */
  static void runRoles(
      Supplier<Config> configLoader, Map<String, String> env, Consumer<MasterDaemon> onStarted)
      throws IOException {
    ResourceLimit.raiseOpenFilesLimit();
    try (StoreLease storeLease = DaemonBootstrap.initializeProcess(configLoader.get())) {
      CompletableFuture<MasterDaemon> daemon = new CompletableFuture<>();
      HeapTrimmer.start();
      Thread.ofPlatform()
          .name("signal-handler")
          .daemon()
          .start(() -> handleSignals(storeLease, daemon));
      if (storeLease.acquire()) {
        daemon.complete(new MasterDaemon(configLoader, env, storeLease));
        onStarted.accept(daemon.join());
        daemon.join().awaitStop();
      }
    }
  }

  private static void handleSignals(StoreLease storeLease, CompletableFuture<MasterDaemon> daemon) {
    while (true) {
      try {
        int signal =
            PosixSignals.awaitSignal(
                PosixSignals.HUP, PosixSignals.INT, PosixSignals.QUIT, PosixSignals.TERM);
        if (signal == PosixSignals.HUP) {
          // A standby reads the configuration again when it takes over.
          if (storeLease.isAcquired()) {
            daemon.join().reconfigure();
          }
        } else if (!storeLease.cancelAcquire()) {
          daemon.join().stop(signal == PosixSignals.TERM ? VacateMode.GRACEFUL : VacateMode.FAST);
        }
      } catch (Refusal _) {
        // The configuration error has been logged, and the previous configuration stays in effect.
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
