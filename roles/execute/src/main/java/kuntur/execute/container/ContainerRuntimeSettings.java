package kuntur.execute.container;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import kuntur.config.Config;
import kuntur.execute.resources.InventoryProgramRunner;

/** The configured container runtimes. Any of them may be absent or broken. */
public record ContainerRuntimeSettings(
    Optional<Path> apptainer,
    List<String> apptainerArguments,
    List<String> bindPaths,
    List<Path> dockerPrograms,
    List<String> dockerArguments) {

  public static ContainerRuntimeSettings from(Config config, String searchPath) {
    Stream<Path> onPath =
        Stream.of("apptainer", "singularity")
            .flatMap(name -> InventoryProgramRunner.findOnPath(name, searchPath).stream());
    return new ContainerRuntimeSettings(
        config.getString("SINGULARITY").map(Path::of).or(onPath::findFirst),
        readArguments(config, "SINGULARITY_EXTRA_ARGUMENTS"),
        config.getList("SINGULARITY_BIND_PATHS"),
        Stream.of("DOCKER", "PODMAN")
            .flatMap(knob -> config.getString(knob).stream())
            .map(Path::of)
            .filter(Files::isExecutable)
            .toList(),
        readArguments(config, "DOCKER_EXTRA_ARGUMENTS"));
  }

  private static List<String> readArguments(Config config, String knob) {
    return kuntur.config.ArgumentList.splitV1(config.getString(knob).orElse(""));
  }

  public boolean hasAnyRuntime() {
    return apptainer.isPresent() || !dockerPrograms.isEmpty();
  }
}
