package kuntur.execute.container;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import kuntur.classad.ClassAd;
import kuntur.os.SubprocessRunner;

/**
 * Finds the runtimes that work, by running a shell in each. The images are empty and bind-mount
 * this machine's programs, so nothing is downloaded.
 *
 * @param subprocessRunner runs in an empty directory
 */
public record ContainerRuntimeProbe(
    ContainerRuntimeSettings settings, SubprocessRunner subprocessRunner) {
  private static final System.Logger LOG = System.getLogger("execute");
  private static final int EXPECTED_EXIT_CODE = 37;
  private static final int EMPTY_TAR_BYTES = 1024;
  private static final List<String> HOST_DIRECTORIES = List.of("/bin", "/lib", "/lib64", "/usr");

  private interface ImageFactory {
    String createImage() throws IOException;
  }

  /**
   * Probes each runtime.
   *
   * @param isFirstProbe whether the pool has just started, so that any container with its label is
   *     stale
   */
  public AvailableContainerRuntimes probeRuntimes(boolean isFirstProbe) {
    Optional<ContainerRuntime> directoryRuntime = Optional.empty();
    Optional<ContainerRuntime> sifRuntime = Optional.empty();
    if (settings.apptainer().isPresent()) {
      Path program = settings.apptainer().get();
      ContainerRuntime apptainer =
          new ApptainerRuntime(program, settings.apptainerArguments(), settings.bindPaths());
      directoryRuntime =
          Optional.of(apptainer)
              .filter(_ ->
                  probeRuntime(
                      apptainer, program + " with directories", this::createDirectoryImage));
      sifRuntime =
          directoryRuntime.filter(_ ->
              probeRuntime(apptainer, program + " with .sif files", () -> createSifImage(program)));
    }
    for (Path program : settings.dockerPrograms()) {
      DockerRuntime docker =
          new DockerRuntime(
              program,
              settings.dockerArguments(),
              "kuntur=" + subprocessRunner.poolTag(),
              subprocessRunner.environment());
      if (probeRuntime(docker, program.toString(), () -> createDockerImage(docker, isFirstProbe))) {
        return new AvailableContainerRuntimes(directoryRuntime, sifRuntime, Optional.of(docker));
      }
    }
    // Apptainer runs a Docker image by making a .sif file of it.
    return new AvailableContainerRuntimes(directoryRuntime, sifRuntime, sifRuntime);
  }

  private boolean probeRuntime(
      ContainerRuntime runtime, String description, ImageFactory imageFactory) {
    try {
      Path scratch =
          Files.createDirectories(subprocessRunner.workingDirectory().resolve("scratch"));
      Map<Path, Path> mounts = new LinkedHashMap<>(Map.of(scratch, scratch));
      HOST_DIRECTORIES.stream()
          .map(Path::of)
          .filter(Files::isDirectory)
          .forEach(directory -> mounts.put(directory, directory));
      Files.writeString(scratch.resolve("proof"), "exit ${PROOF:-1}");
      List<String> command = List.of("/bin/sh", "./proof");
      ContainerCommand job =
          new ContainerCommand(
              "kuntur-" + UUID.randomUUID(),
              imageFactory.createImage(),
              true,
              command,
              Map.of("PROOF", Integer.toString(EXPECTED_EXIT_CODE)),
              mounts,
              scratch,
              ClassAd.EMPTY,
              ClassAd.EMPTY);
      try {
        ContainerRuntime.Invocation invocation = runtime.buildInvocation(job, scratch);
        Map<String, String> environment = new LinkedHashMap<>(subprocessRunner.environment());
        environment.putAll(invocation.environment());
        requireExitCode(
            new SubprocessRunner(
                subprocessRunner.poolTag(),
                environment,
                subprocessRunner.workingDirectory(),
                subprocessRunner.timeout(),
                subprocessRunner.isCancelled()),
            invocation.command(),
            EXPECTED_EXIT_CODE);
      } finally {
        runtime.removeContainer(job.name(), subprocessRunner);
      }
      return true;
    } catch (IOException e) {
      LOG.log(
          System.Logger.Level.WARNING,
          "no job will use " + description + ", which failed a test run: " + e.getMessage());
      return false;
    }
  }

  private String createDirectoryImage() throws IOException {
    Path image = subprocessRunner.workingDirectory().resolve("image");
    for (String directory :
        Stream.concat(HOST_DIRECTORIES.stream(), Stream.of("/etc", "/proc", "/sys", "/dev", "/tmp"))
            .toList()) {
      Files.createDirectories(Path.of(image + directory));
    }
    return image.toString();
  }

  private String createSifImage(Path program) throws IOException {
    String image = subprocessRunner.workingDirectory().resolve("image.sif").toString();
    requireExitCode(
        subprocessRunner,
        List.of(program.toString(), "--silent", "build", image, createDirectoryImage()),
        0);
    return image;
  }

  private String createDockerImage(DockerRuntime docker, boolean isFirstProbe) throws IOException {
    String program = docker.program().toString();
    String name = "localhost/kuntur-trial";
    if (!subprocessRunner.run(List.of(program, "image", "inspect", name)).exit().isSuccess()) {
      Path archive =
          Files.write(
              subprocessRunner.workingDirectory().resolve("empty.tar"), new byte[EMPTY_TAR_BYTES]);
      requireExitCode(subprocessRunner, List.of(program, "import", archive.toString(), name), 0);
    }
    if (isFirstProbe) {
      docker.removeStaleContainers(subprocessRunner);
    }
    return ContainerCommand.DOCKER_URL_PREFIX + name;
  }

  private static void requireExitCode(
      SubprocessRunner subprocessRunner, List<String> command, int expectedCode)
      throws IOException {
    SubprocessRunner.Outcome outcome = subprocessRunner.run(command);
    if (outcome.exit().isSignaled() || outcome.exit().codeOrSignal() != expectedCode) {
      throw new IOException("it " + outcome.describe());
    }
  }
}
