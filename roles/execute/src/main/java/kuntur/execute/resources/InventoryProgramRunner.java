package kuntur.execute.resources;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import kuntur.config.syntax.DelimitedLists;
import kuntur.os.SubprocessRunner;

/** Runs the programs that list a machine's resources, each within a time limit. */
public record InventoryProgramRunner(String poolTag, Map<String, String> environment) {
  private static final Duration TIMEOUT = Duration.ofSeconds(30);

  /** Throws unless the program succeeds. */
  String runForOutput(List<String> command) throws IOException {
    SubprocessRunner.Outcome outcome =
        new SubprocessRunner(poolTag, environment, Path.of("/"), TIMEOUT, () -> false).run(command);
    if (!outcome.exit().isSuccess()) {
      throw new IOException(command.getFirst() + " " + outcome.describe());
    }
    return outcome.stdout();
  }

  /** The program of this name on a search path. */
  public static Optional<Path> findOnPath(String name, String searchPath) {
    return DelimitedLists.split(searchPath, ":").stream()
        .map(directory -> Path.of(directory, name))
        .filter(Files::isExecutable)
        .findFirst();
  }
}
