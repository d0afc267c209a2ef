package kuntur.bench.pool;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import kuntur.cli.Main;
import kuntur.cli.framework.CommandContext;
import kuntur.config.syntax.DelimitedLists;
import kuntur.os.DirectoryTrees;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/**
 * Measures the time from an attribute change to the policy's reaction, with 10,000 jobs queued: the
 * machine suspends or continues a running job, and {@code /proc} shows the new state. The tools run
 * in this JVM, so their startup is not measured. Run it from the checkout, after {@code ./build}.
 */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.SampleTime)
@OutputTimeUnit(TimeUnit.MILLISECONDS)
@Warmup(iterations = 0)
@Measurement(iterations = 1, time = 5)
@Fork(value = 1, jvmArgsAppend = "--enable-native-access=ALL-UNNAMED")
@SuppressWarnings("NullAway.Init")
public class ReactionBenchmark {
  private static final long POLL_NANOS = 100_000;
  private static final String CONFIG =
      """
      DAEMON_LIST = MASTER COLLECTOR NEGOTIATOR SCHEDD STARTD
      NUM_CPUS = 1
      WANT_SUSPEND = true
      SUSPEND = TARGET.Pause =?= true || MY.Pause =?= true
      CONTINUE = !($(SUSPEND))
      STARTD_CRON_JOBLIST = relay
      STARTD_CRON_RELAY_MODE = WaitForExit
      STARTD_CRON_RELAY_EXECUTABLE = /usr/bin/tail
      STARTD_CRON_RELAY_ARGS = -F $(LOCAL_DIR)/values
      """;
  private static final String JOBS =
      """
      executable = job.sh
      arguments = $ENV(WORK)
      want_io_proxy = true
      queue 10001
      """;

  private final Map<String, String> env = new HashMap<>(System.getenv());
  private Path workDirectory;
  private Process pool;
  private Path jobStatusFile;
  private boolean isPaused;

  @Setup
  public void startPool() throws IOException {
    workDirectory = Files.createTempDirectory("reaction");
    env.put("WORK", workDirectory.toString());
    env.put(
        "CONDOR_CONFIG",
        Files.writeString(
                workDirectory.resolve("config"), "LOCAL_DIR = " + workDirectory + "\n" + CONFIG)
            .toString());
    Files.createFile(workDirectory.resolve("values"));
    Files.writeString(workDirectory.resolve("jobs.sub"), JOBS);
    Files.writeString(
        workDirectory.resolve("job.sh"),
        "#!/bin/sh\necho $$ $_CONDOR_CHIRP_CONFIG >$1/new && mv $1/new $1/started\nexec sleep 3600\n");
    Files.setPosixFilePermissions(
        workDirectory.resolve("job.sh"), DirectoryTrees.toPermissions(0755));
    ProcessBuilder master = new ProcessBuilder("dist/bin/condor_master", "-f").inheritIO();
    master.environment().putAll(env);
    pool = master.start();
    waitUntil(() -> runTool("condor_q", "-totals") == 0);
    runToolOrThrow("condor_submit", "jobs.sub");
    waitUntil(() -> Files.exists(workDirectory.resolve("started")));
    List<String> started = DelimitedLists.split(Files.readString(workDirectory.resolve("started")));
    jobStatusFile = Path.of("/proc", started.getFirst(), "status");
    env.put("_CONDOR_CHIRP_CONFIG", started.getLast());
  }

  @Benchmark
  public void edit() throws IOException {
    runToolOrThrow("condor_qedit", "1.0", "Pause", togglePause());
    awaitReaction();
  }

  @Benchmark
  public void chirp() throws IOException {
    runToolOrThrow("condor_chirp", "set_job_attr", "Pause", togglePause());
    awaitReaction();
  }

  @Benchmark
  public void cron() throws IOException {
    Files.writeString(
        workDirectory.resolve("values"),
        "Pause = " + togglePause() + "\n-\n",
        StandardOpenOption.APPEND);
    awaitReaction();
  }

  @TearDown
  public void stopPool() throws IOException {
    runToolOrThrow("condor_off", "-fast", "-master");
    pool.onExit().join();
    DirectoryTrees.delete(workDirectory);
  }

  private String togglePause() {
    isPaused = !isPaused;
    return Boolean.toString(isPaused);
  }

  private void awaitReaction() throws IOException {
    waitUntil(() -> Files.readString(jobStatusFile).contains("(stopped)") == isPaused);
  }

  private interface Condition {
    boolean isSatisfied() throws IOException;
  }

  private void waitUntil(Condition condition) throws IOException {
    while (!condition.isSatisfied()) {
      if (!pool.isAlive()) {
        throw new IOException("the pool has stopped");
      }
      LockSupport.parkNanos(POLL_NANOS);
    }
  }

  private void runToolOrThrow(String... command) throws IOException {
    if (runTool(command) != 0) {
      throw new IOException(String.join(" ", command) + " failed");
    }
  }

  private int runTool(String... command) {
    OutputStream nullOutput = OutputStream.nullOutputStream();
    return Main.run(
        new CommandContext(
            env, workDirectory, InputStream.nullInputStream(), nullOutput, nullOutput),
        List.of(command));
  }
}
