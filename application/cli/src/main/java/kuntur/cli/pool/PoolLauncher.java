package kuntur.cli.pool;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import kuntur.cedar.PoolClient;
import kuntur.cedar.PoolUnreachableException;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.DaemonAttributes;
import kuntur.cli.framework.CommandContext;
import kuntur.cli.framework.CommandException;
import kuntur.config.Config;
import kuntur.os.DirectoryTrees;
import kuntur.os.NativeFileDescriptor;
import kuntur.os.ProcessManager;
import kuntur.os.SpawnRequest;
import kuntur.os.UserOwnedDirectories;

/** Starts the user's pool in the background, unless it is running. */
public final class PoolLauncher {
  private static final long POLL_INTERVAL_NANOS = 10_000_000;
  private static final int MAX_POLLS_AFTER_CONCURRENT_START = 500;
  private static final int OUTPUT_TAIL_BYTES = 4096;

  /** The ad of the pool's process, and whether this call started it. */
  public record RunningPool(ClassAd masterAd, boolean isNewlyStarted) {}

  private PoolLauncher() {}

  public static RunningPool ensureRunning(CommandContext context, Config config)
      throws IOException {
    PoolClient client = PoolClient.forLocalPool(config);
    Optional<ClassAd> runningMasterAd = findMasterAd(client);
    if (runningMasterAd.isPresent()) {
      return new RunningPool(runningMasterAd.get(), false);
    }
    UserOwnedDirectories.createTraversable(config.getPath("LOG"));
    Path outputFile = config.getPath("LOG").resolve("MasterOutput");
    int pid = spawnMaster(context, config, outputFile);
    int remainingPolls = MAX_POLLS_AFTER_CONCURRENT_START;
    for (runningMasterAd = findMasterAd(client);
        runningMasterAd.isEmpty();
        runningMasterAd = findMasterAd(client)) {
      if (ProcessManager.hasChildExited(pid)) {
        String outputTail = DirectoryTrees.readTail(outputFile, OUTPUT_TAIL_BYTES).strip();
        // Another command may have started the pool concurrently; that process will respond soon.
        if (!outputTail.contains("already running") || remainingPolls-- == 0) {
          throw new CommandException("the pool did not start:\n" + outputTail);
        }
      }
      LockSupport.parkNanos(POLL_INTERVAL_NANOS);
    }
    return new RunningPool(
        runningMasterAd.get(), runningMasterAd.get().getLong(DaemonAttributes.PID, 0) == pid);
  }

  static Optional<ClassAd> findMasterAd(PoolClient client) throws IOException {
    try {
      return Optional.of(client.fetchProcessAd());
    } catch (PoolUnreachableException _) {
      return Optional.empty();
    }
  }

  private static int spawnMaster(CommandContext context, Config config, Path outputFile)
      throws IOException {
    Path program =
        Path.of(System.getProperty("kuntur.home", "")).toRealPath().resolve("bin/condor_master");
    Map<String, String> env = new HashMap<>(context.env());
    env.computeIfPresent(
        "CONDOR_CONFIG",
        (_, file) ->
            Files.exists(context.resolvePath(file)) ? context.resolvePath(file).toString() : file);
    try (NativeFileDescriptor in = NativeFileDescriptor.openForReading(Path.of("/dev/null"));
        NativeFileDescriptor out = NativeFileDescriptor.openForWriting(outputFile, false)) {
      // Relative paths in a configuration are resolved against the caller's directory. A personal
      // pool has no configuration file.
      Path workingDirectory =
          config.getFiles().isEmpty() ? Path.of("/") : context.workingDirectory();
      return ProcessManager.startDetached(
          new SpawnRequest(
              program, List.of(program.toString(), "-f"), env, workingDirectory, in, out, out));
    }
  }
}
