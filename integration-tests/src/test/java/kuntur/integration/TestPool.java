package kuntur.integration;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import kuntur.cli.Main;
import kuntur.cli.framework.CommandContext;
import kuntur.config.syntax.DelimitedLists;
import kuntur.os.PosixSignals;

/** A real pool in a separate process. Tools run inside the test's JVM, which is faster. */
final class TestPool implements AutoCloseable {
  private static final Duration TIMEOUT = Duration.ofSeconds(60);

  final Path root;
  final Path workDirectory;
  final Map<String, String> env = new HashMap<>(Map.of("PATH", "/usr/bin:/bin"));

  /** The command prefix with which {@code condor_master} is started. */
  List<String> masterPrefix = List.of();

  private Process master;

  TestPool(Path root) throws IOException {
    this.root = root.toRealPath();
    workDirectory = Files.createDirectories(this.root.resolve("work"));
    env.put("CONDOR_CONFIG", this.root.resolve("condor_config").toString());
  }

  /**
   * In {@code configuration}, {@code $(WORK)} is the submit directory. By default jobs share {@code
   * /tmp}, because many use the test's files there.
   */
  void writeConfig(String configuration) {
    writeFile(
        "../condor_config",
        "LOCAL_DIR = %s\nWORK = %s\nDAEMON_LIST = MASTER COLLECTOR NEGOTIATOR SCHEDD STARTD\nNUM_CPUS = 4\nMEMORY = 4096\nDOCKER =\nPODMAN =\nMOUNT_UNDER_SCRATCH =\n%s\n"
            .formatted(root, workDirectory, configuration));
  }

  void start(String configuration) throws IOException {
    writeConfig(configuration);
    restart();
  }

  void restart() throws IOException {
    ProcessBuilder masterCommand = createCommand("condor_master", "-f");
    masterCommand.command().addAll(0, masterPrefix);
    master =
        masterCommand
            .redirectErrorStream(true)
            .redirectOutput(root.resolve("master.out").toFile())
            .start();
    waitUntil(
        "the pool answers",
        () -> {
          assertThat(master.isAlive()).as(() -> readFile("../master.out")).isTrue();
          return runTool("condor_q", "-totals").exitStatus() == 0;
        });
  }

  /** Signals the pool's process, waits for its end, and returns its exit status. */
  int signalAndWait(int signal) {
    PosixSignals.send((int) master.pid(), signal);
    return master.onExit().join().exitValue();
  }

  /** Returns the command that runs an installed program as a separate process. */
  ProcessBuilder createCommand(String program, String... arguments) {
    List<String> commandLine =
        new ArrayList<>(List.of(Installation.getProgramPath(program).toString()));
    commandLine.addAll(List.of(arguments));
    ProcessBuilder command = new ProcessBuilder(commandLine).directory(workDirectory.toFile());
    command.environment().clear();
    command.environment().putAll(env);
    return command;
  }

  CommandResult runTool(String... commandLine) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    int status =
        Main.run(
            new CommandContext(env, workDirectory, InputStream.nullInputStream(), out, err),
            List.of(commandLine));
    return new CommandResult(status, out.toString(UTF_8), err.toString(UTF_8));
  }

  String runSuccessfully(String... commandLine) {
    return runTool(commandLine).assertSuccess();
  }

  /** Returns the first job's id. */
  String submitJob(String description) {
    writeFile("job.sub", description);
    return DelimitedLists.split(runSuccessfully("condor_submit", "-terse", "job.sub")).getFirst();
  }

  /**
   * Writes a shell script in which $WORK is the work directory, and {@code await FILE} waits for a
   * file there.
   */
  void writeScript(String name, String body) {
    String prelude =
        "#!/bin/sh\nPATH=/usr/bin:/bin\nWORK='%s'\nchirp='%s'\n"
            .formatted(workDirectory, Installation.HOME.resolve("libexec/condor_chirp"));
    writeFile(
        name,
        prelude
            + "await() { until [ -e \"$WORK/$1\" ] || [ ! -d \"$WORK\" ]; do sleep 0.05; done; }\n"
            + body
            + "\n");
    assertThat(workDirectory.resolve(name).toFile().setExecutable(true, false)).isTrue();
  }

  /** Writes a file atomically. */
  void writeFile(String name, String text) {
    try {
      Path file = workDirectory.resolve(name).normalize();
      Files.createDirectories(file.getParent());
      Files.move(
          Files.writeString(root.resolve("writing"), text), file, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns the empty string if the file does not exist yet. */
  String readFile(String name) {
    try {
      return Files.readString(workDirectory.resolve(name));
    } catch (IOException _) {
      return "";
    }
  }

  /** The values of some expressions in a job, from the queue or else the history. */
  String queryJobValues(String job, String... expressions) {
    String found = "";
    for (Iterator<String> tools = List.of("condor_q", "condor_history").iterator();
        found.isEmpty() && tools.hasNext(); ) {
      found =
          runSuccessfully(
                  Stream.concat(Stream.of(tools.next(), job, "-af"), Stream.of(expressions))
                      .toArray(String[]::new))
              .strip();
    }
    return found;
  }

  void awaitJob(String job, String condition) {
    waitUntil(
        "job " + job + " has " + condition, () -> queryJobValues(job, condition).equals("true"));
  }

  void awaitSlot(String condition) {
    waitUntil(
        "a slot has " + condition,
        () -> !runSuccessfully("condor_status", "-constraint", condition, "-af", "Name").isEmpty());
  }

  /** Returns the event codes of a text event log, without image size updates. */
  List<Integer> readEventCodes(String log) {
    return readFile(log)
        .lines()
        .filter(line -> line.matches("\\d{3} \\(.*"))
        .map(line -> Integer.parseInt(line.substring(0, 3)))
        .filter(eventCode -> eventCode != 6)
        .toList();
  }

  void waitUntil(String description, BooleanSupplier condition) {
    long deadline = System.nanoTime() + TIMEOUT.toNanos();
    while (!condition.getAsBoolean()) {
      assertThat(System.nanoTime() - deadline)
          .as(() -> "timed out waiting until: " + description + "\n" + readFile("../log/MasterLog"))
          .isNegative();
      LockSupport.parkNanos(20_000_000);
    }
  }

  @Override
  public void close() {
    if (master != null && master.isAlive()) {
      assertThat(signalAndWait(PosixSignals.QUIT)).isZero();
    }
    assertThat(readFile("../log/MasterLog")).doesNotContain("a fault in Kuntur");
  }
}
