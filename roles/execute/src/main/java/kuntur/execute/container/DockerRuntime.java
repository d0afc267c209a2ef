package kuntur.execute.container;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import kuntur.classad.attributes.JobAttributes;
import kuntur.classad.attributes.MachineAttributes;
import kuntur.os.OpenFile;
import kuntur.os.ProcessExit;
import kuntur.os.SubprocessRunner;
import kuntur.os.UnixAccount;

/**
 * Docker, or Podman, which accepts the same arguments.
 *
 * @param label identifies this pool's containers
 */
record DockerRuntime(
    Path program, List<String> extraArguments, String label, Map<String, String> poolEnvironment)
    implements ContainerRuntime {
  private static final String STATE_FORMAT =
      "{{.State.Status}} {{.State.ExitCode}} {{.State.OOMKilled}}";

  /** How the init processes of Docker and Podman report a failed execve. */
  private static final Pattern INIT_EXEC_FAILURE =
      Pattern.compile(
          "\\[FATAL tini \\(\\d+\\)] exec .* failed: .*|ERROR \\(catatonit:\\d+\\): failed to exec.*");

  private static final int SHARES_PER_CORE = 100;

  @Override
  public Invocation buildInvocation(ContainerCommand container, Path scratch) throws IOException {
    List<String> command =
        new ArrayList<>(List.of(program.toString(), "run", "--interactive", "--init"));
    command.addAll(
        List.of(
            "--name=" + container.name(),
            "--label=" + label,
            "--workdir=" + container.workingDirectory()));
    command.addAll(List.of("--cap-drop=all", "--security-opt=no-new-privileges"));
    command.add(
        program.endsWith("podman")
            ? "--userns=keep-id"
            : "--user="
                + Files.getAttribute(scratch, "unix:uid")
                + ":"
                + Files.getAttribute(scratch, "unix:gid"));
    container
        .mounts()
        .forEach(
            (hostPath, containerPath) -> command.add("--volume=" + hostPath + ":" + containerPath));
    addResources(container, command);
    Map<String, String> clientEnvironment =
        addEnvironment(container, scratch.resolve(".kuntur-environment"), command);
    String network = container.job().getString(JobAttributes.DOCKER_NETWORK_TYPE, "");
    if (network.equals("host") || container.isNetworkDisabled()) {
      command.add("--network=" + network);
    }
    if (container
        .job()
        .getString(JobAttributes.DOCKER_PULL_POLICY, "")
        .equalsIgnoreCase("always")) {
      command.add("--pull=always");
    }
    List<String> jobArguments = new ArrayList<>(container.command());
    if (container.hasProgram()
        && container.job().getBoolean(JobAttributes.DOCKER_OVERRIDE_ENTRYPOINT, false)) {
      command.add("--entrypoint=" + jobArguments.removeFirst());
    }
    command.addAll(extraArguments);
    // The image name is user input, and must not be parsed as an option.
    command.addAll(
        List.of("--", container.image().substring(ContainerCommand.DOCKER_URL_PREFIX.length())));
    command.addAll(jobArguments);
    return new Invocation(command, clientEnvironment);
  }

  private static void addResources(ContainerCommand container, List<String> command) {
    if (container.slot().has(MachineAttributes.MEMORY)) {
      command.add("--memory=" + container.slot().getLong(MachineAttributes.MEMORY, 0) + "m");
      command.add(
          "--cpu-shares=" + SHARES_PER_CORE * container.slot().getLong(MachineAttributes.CPUS, 1));
    }
    if (!container.getAssignedGpus().isEmpty()) {
      command.add("--gpus=\"device=" + container.getAssignedGpus().replace("CUDA", "") + "\"");
    }
  }

  /**
   * A file keeps the values out of process listings. It cannot hold a line break, so the variables
   * that have one are returned, for the client's own environment.
   */
  private static Map<String, String> addEnvironment(
      ContainerCommand container, Path file, List<String> command) throws IOException {
    Map<String, String> multiLineVariables = new LinkedHashMap<>();
    StringBuilder lines = new StringBuilder();
    container
        .environment()
        .forEach((name, value) -> {
          if (value.contains("\n")) {
            command.add("--env=" + name);
            multiLineVariables.put(name, value);
          } else {
            lines.append(name).append('=').append(value).append('\n');
          }
        });
    Files.deleteIfExists(file);
    OpenFile.writeFile(file, lines.toString());
    command.add("--env-file=" + file);
    return multiLineVariables;
  }

  /** Killing the client leaves its container running. */
  @Override
  public void removeContainer(String name, SubprocessRunner subprocessRunner) throws IOException {
    subprocessRunner.run(List.of(program.toString(), "rm", "--force", "--volumes", name));
  }

  /** Removes the containers that a crash has left. */
  void removeStaleContainers(SubprocessRunner subprocessRunner) throws IOException {
    List<String> listCommand =
        List.of(program.toString(), "ps", "--all", "--quiet", "--filter=label=" + label);
    for (String id : subprocessRunner.run(listCommand).stdout().lines().toList()) {
      removeContainer(id, subprocessRunner);
    }
  }

  /** The client's own failures share exit codes with the job, so the container's state decides. */
  @Override
  public ExitKind classifyExit(
      String name, ProcessExit exit, String lastErrorLine, SubprocessRunner subprocessRunner)
      throws IOException {
    if (exit.isSuccess()) {
      return ExitKind.PROGRAM_EXITED;
    }
    SubprocessRunner.Outcome inspection =
        subprocessRunner.run(
            List.of(program.toString(), "container", "inspect", "--format=" + STATE_FORMAT, name));
    if (!inspection.exit().isSuccess()) {
      // If the runtime responds to the pool's account, it rejected the image or the job's account.
      return isAvailable(subprocessRunner) ? ExitKind.NOT_STARTED : ExitKind.ENGINE_FAILED;
    }
    String state = inspection.stdout().strip();
    if (state.startsWith("created ")) {
      return ExitKind.NOT_STARTED;
    } else if (state.endsWith(" true")) {
      return ExitKind.OUT_OF_MEMORY;
    } else if (exit.isSignaled()
        || !state.matches("(exited|stopped) " + exit.codeOrSignal() + " false")) {
      return ExitKind.ENGINE_FAILED;
    }
    return INIT_EXEC_FAILURE.matcher(lastErrorLine).matches()
        ? ExitKind.NOT_STARTED
        : ExitKind.PROGRAM_EXITED;
  }

  private boolean isAvailable(SubprocessRunner subprocessRunner) throws IOException {
    // With the pool's account, the client must read no configuration from the job's directories.
    SubprocessRunner poolRunner =
        new SubprocessRunner(
            subprocessRunner.poolTag(),
            poolEnvironment,
            Path.of("/"),
            subprocessRunner.timeout(),
            () -> false);
    return UnixAccount.PROCESS_ACCOUNT
        .call(() -> poolRunner.run(List.of(program.toString(), "version")))
        .exit()
        .isSuccess();
  }

  @Override
  public void setPaused(String name, boolean paused, SubprocessRunner subprocessRunner)
      throws IOException {
    SubprocessRunner.Outcome outcome =
        subprocessRunner.run(List.of(program.toString(), paused ? "pause" : "unpause", name));
    if (!outcome.exit().isSuccess()) {
      throw new IOException("the engine " + outcome.describe());
    }
  }
}
