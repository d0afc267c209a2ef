package kuntur.integration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import kuntur.execute.resources.InventoryProgramRunner;
import kuntur.os.DirectoryTrees;

/** Third-party servers that a test starts in its own directory and stops afterwards. */
final class ExternalServers implements AutoCloseable {
  static final String PATH = System.getenv("PATH") + ":/usr/sbin";

  final Path directory;
  final Map<String, String> env = new HashMap<>(Map.of("PATH", PATH));
  private final List<Process> processes = new ArrayList<>();

  ExternalServers(Path directory) throws IOException {
    this.directory = Files.createDirectories(directory);
    env.put("HOME", directory.toString());
  }

  /**
   * Skips the test unless {@code kuntur.slow} is set, and then fails it if one of {@code programs}
   * is missing.
   */
  static void requirePrograms(String... programs) {
    assumeTrue(
        Boolean.getBoolean("kuntur.slow"),
        "it needs " + String.join(", ", programs) + " and -Dkuntur.slow=true, as in .ci/run");
    assertThat(programs)
        .allMatch(name -> InventoryProgramRunner.findOnPath(name, PATH).isPresent(), "is on PATH");
  }

  static int findFreePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }

  private ProcessBuilder createCommand(String... arguments) {
    ProcessBuilder command = new ProcessBuilder(arguments).directory(directory.toFile());
    command
        .command()
        .set(0, InventoryProgramRunner.findOnPath(arguments[0], PATH).orElseThrow().toString());
    command.environment().clear();
    command.environment().putAll(env);
    return command;
  }

  void startServer(String... arguments) throws IOException {
    processes.add(
        createCommand(arguments)
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.appendTo(directory.resolve("output").toFile()))
            .start());
  }

  CommandResult runCommand(String... arguments) {
    assertThat(processes)
        .as(() -> DirectoryTrees.readTail(directory.resolve("output"), 4096))
        .allMatch(Process::isAlive);
    return CommandResult.of(createCommand(arguments));
  }

  @Override
  public void close() {
    for (Process server : processes.reversed()) {
      server.descendants().forEach(ProcessHandle::destroyForcibly);
      server.destroyForcibly().onExit().join();
    }
  }
}
