package kuntur.integration;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import kuntur.cedar.PoolClient;
import kuntur.config.Config;
import kuntur.config.syntax.DelimitedLists;
import kuntur.os.DirectoryTrees;
import kuntur.os.PosixSignals;
import kuntur.os.ProcessManager;

/** Several machines of one pool, each with its own directories, started as a user would. */
final class TestMachines implements AutoCloseable {
  private final Path root;
  private final List<Machine> machines = new ArrayList<>();

  TestMachines(Path root) throws IOException {
    this.root = root;
    // A job may run as another user than the test.
    Files.setPosixFilePermissions(root, DirectoryTrees.toPermissions(0755));
  }

  /** A machine on loopback that is not yet started. */
  Machine addMachine(String name, String configuration) throws IOException {
    return addMachine(name, "127.0.0.1", List.of(), configuration);
  }

  /** {@code commandPrefix} runs a program in the machine's network namespace. */
  Machine addMachine(String name, String address, List<String> commandPrefix, String configuration)
      throws IOException {
    Machine machine =
        new Machine(new TestPool(Files.createDirectories(root.resolve(name))), commandPrefix);
    machine.pool.writeConfig(
        "FULL_HOSTNAME = %s.test\nUID_DOMAIN = test\nNETWORK_INTERFACE = %s\nKUNTUR_MANAGER_PORT = 0\n%s"
            .formatted(name, address, configuration));
    machines.add(machine);
    return machine;
  }

  /** One machine of the pool. */
  record Machine(TestPool pool, List<String> commandPrefix) {
    /** Runs {@code kuntur} as a separate process, which commands that start roles require. */
    CommandResult runKuntur(String... arguments) {
      ProcessBuilder command = pool.createCommand("kuntur", arguments);
      command.command().addAll(0, commandPrefix);
      return CommandResult.of(command);
    }

    /** Runs {@code kuntur init}, and returns the join command that it prints. */
    String initPool() {
      return runKuntur("init").assertSuccess().strip().lines().toList().getLast();
    }

    CommandResult joinPool(String joinCommand, String... options) {
      return runKuntur(
          Stream.concat(DelimitedLists.split(joinCommand).stream().skip(1), Stream.of(options))
              .toArray(String[]::new));
    }

    void killProcess() throws IOException {
      int pid =
          (int)
              PoolClient.forLocalPool(Config.load(pool.env, pool.workDirectory))
                  .fetchProcessAd()
                  .getLong("Pid", 0);
      assertThat(pid).isPositive();
      PosixSignals.send(pid, PosixSignals.KILL);
      pool.waitUntil("the process has exited", () -> !ProcessManager.isAlive(pid));
    }

    void startProcess() {
      runKuntur("up").assertSuccess();
    }

    String readLog() {
      return pool.readFile("../log/MasterLog");
    }

    void awaitNoSandbox() {
      pool.waitUntil(
          "no sandbox is left",
          () ->
              requireNonNull(
                          pool.root
                              .resolve("execute")
                              .toFile()
                              .list((_, name) -> name.startsWith("dir_")))
                      .length
                  == 0);
    }
  }

  @Override
  public void close() {
    machines.reversed().forEach(machine -> machine.pool.runTool("kuntur", "down", "-fast"));
    machines.forEach(machine -> machine.pool.close());
  }
}
