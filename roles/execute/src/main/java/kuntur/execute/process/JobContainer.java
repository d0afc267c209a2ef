package kuntur.execute.process;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.UnaryOperator;
import kuntur.classad.ClassAd;
import kuntur.classad.FileNames;
import kuntur.classad.attributes.JobAttributes;
import kuntur.execute.attempt.JobRunner;
import kuntur.execute.container.AvailableContainerRuntimes;
import kuntur.execute.container.ContainerCommand;
import kuntur.execute.container.ContainerRuntime;
import kuntur.os.OsException;
import kuntur.os.ProcessExit;
import kuntur.os.SubprocessRunner;
import kuntur.pool.HoldOrEvictReason;
import kuntur.pool.JobId;
import kuntur.pool.LenientUrls;
import kuntur.pool.filetransfer.FileTransferSpec;

/** The container of a job that requests one. */
record JobContainer(
    ContainerRuntime runtime, String name, String image, Sandbox sandbox, RunnerSettings settings) {
  private static final Duration COMMAND_TIMEOUT = Duration.ofSeconds(60);

  static Optional<JobContainer> of(
      ClassAd job,
      Sandbox sandbox,
      boolean usesFileTransfer,
      AvailableContainerRuntimes runtimes,
      RunnerSettings settings)
      throws JobSetupException {
    FileTransferSpec transferSpec = new FileTransferSpec(job);
    if (!transferSpec.requestsContainer()) {
      return Optional.empty();
    }
    String image = job.getString(JobAttributes.CONTAINER_IMAGE, "");
    if (job.has(JobAttributes.DOCKER_IMAGE)) {
      image =
          ContainerCommand.DOCKER_URL_PREFIX
              + job.getString(JobAttributes.DOCKER_IMAGE, "").replaceFirst("^docker://", "");
    } else if (!FileTransferSpec.isUrl(image)) {
      boolean wasTransferred = usesFileTransfer && job.has(JobAttributes.CONTAINER_IMAGE_FULL_PATH);
      String transferredImage = job.getString(JobAttributes.CONTAINER_IMAGE_FULL_PATH, "");
      image =
          wasTransferred
              ? FileNames.toString(sandbox.resolve(transferSpec.getTransferName(transferredImage)))
              : transferSpec.resolvePath(image);
    }
    Optional<ContainerRuntime> runtime = runtimes.findForImage(image);
    if (runtime.isEmpty()) {
      throw new JobSetupException(
          new HoldOrEvictReason(
              HoldOrEvictReason.FAILED_TO_CREATE_PROCESS,
              OsException.ENOEXEC,
              "This machine has no container engine that can run " + LenientUrls.redact(image)));
    }
    return Optional.of(
        new JobContainer(
            runtime.get(),
            "kuntur-" + JobId.of(job) + "-" + UUID.randomUUID(),
            image,
            sandbox,
            settings));
  }

  /** Returns the runtime's command that runs {@code jobCommand} in the container. */
  JobCommand wrapCommand(
      JobCommand jobCommand, JobRunner.Assignment assignment, boolean usesFileTransfer)
      throws JobSetupException {
    ClassAd job = assignment.job();
    FileTransferSpec transferSpec = new FileTransferSpec(job);
    Path scratch = sandbox.path();
    Path containerScratch =
        Path.of("/").resolve(job.getString(JobAttributes.CONTAINER_TARGET_DIR, scratch.toString()));
    UnaryOperator<String> translate =
        text ->
            (text + "/").startsWith(scratch + "/")
                ? containerScratch + text.substring(scratch.toString().length())
                : text;
    Map<Path, Path> mounts = new LinkedHashMap<>(Map.of(scratch, containerScratch));
    if (!usesFileTransfer) {
      mounts.put(jobCommand.workingDirectory(), jobCommand.workingDirectory());
    }
    List<String> command =
        new ArrayList<>(jobCommand.arguments().subList(1, jobCommand.arguments().size()));
    boolean hasProgram = !transferSpec.getExecutable().isEmpty();
    if (hasProgram) {
      command.addFirst(
          transferSpec.transfersExecutable()
              ? translate.apply(FileNames.toString(jobCommand.program()))
              : transferSpec.getExecutable());
    }
    Map<String, String> environment = new LinkedHashMap<>(jobCommand.environment());
    environment.replaceAll((_, value) -> translate.apply(value));
    environment.put("HOME", containerScratch.toString());
    Path workingDirectory = Path.of(translate.apply(jobCommand.workingDirectory().toString()));
    try {
      ContainerRuntime.Invocation invocation =
          runtime.buildInvocation(
              new ContainerCommand(
                  name,
                  image,
                  hasProgram,
                  command,
                  environment,
                  mounts,
                  workingDirectory,
                  job,
                  assignment.slot()),
              scratch);
      Map<String, String> runtimeEnvironment =
          new LinkedHashMap<>(settings.getOwnerSubprocessEnvironment());
      runtimeEnvironment.putAll(invocation.environment());
      return new JobCommand(
          Path.of(invocation.command().getFirst()),
          invocation.command(),
          runtimeEnvironment,
          jobCommand.workingDirectory());
    } catch (IOException e) {
      throw new JobSetupException(
          HoldOrEvictReason.SCRATCH_ERROR, "Cannot prepare the container", scratch, e);
    }
  }

  /** Removes the container. Returns the cause, if {@code exit} is not the job's own. */
  Optional<HoldOrEvictReason> classifyExitAndRemove(ProcessExit exit, String stderrTail) {
    ContainerRuntime.ExitKind exitKind;
    try {
      String lastLine = stderrTail.strip().lines().reduce("", (_, line) -> line);
      exitKind = runtime.classifyExit(name, exit, lastLine, createSubprocessRunner());
    } catch (IOException e) {
      logFailure("inspect", e);
      exitKind = ContainerRuntime.ExitKind.ENGINE_FAILED;
    }
    try {
      runtime.removeContainer(name, createSubprocessRunner());
    } catch (IOException e) {
      logFailure("remove", e);
    }
    String runtimeExit =
        LenientUrls.redact(new SubprocessRunner.Outcome(exit, "", stderrTail).describe());
    return switch (exitKind) {
      case PROGRAM_EXITED -> Optional.empty();
      case NOT_STARTED ->
          Optional.of(
              new HoldOrEvictReason(
                  HoldOrEvictReason.INVALID_IMAGE,
                  "Cannot start the image %s because its engine %s"
                      .formatted(LenientUrls.redact(image), runtimeExit)));
      case OUT_OF_MEMORY ->
          Optional.of(
              new HoldOrEvictReason(
                  HoldOrEvictReason.OUT_OF_RESOURCES,
                  HoldOrEvictReason.OUT_OF_MEMORY,
                  "The job's container exceeded its memory limit. Raise its RequestMemory and release it"));
      // The standard error may hold the job's own text, which a cause would show to all users.
      case ENGINE_FAILED ->
          Optional.of(
              new HoldOrEvictReason(
                  HoldOrEvictReason.SCRATCH_ERROR,
                  "The machine's container engine failed: its client " + exit.describe()));
    };
  }

  void setPaused(boolean paused) {
    try {
      runtime.setPaused(name, paused, createSubprocessRunner());
    } catch (IOException e) {
      logFailure(paused ? "pause" : "unpause", e);
    }
  }

  private SubprocessRunner createSubprocessRunner() {
    return new SubprocessRunner(
        settings.getPoolTag(),
        settings.getOwnerSubprocessEnvironment(),
        sandbox.path(),
        COMMAND_TIMEOUT,
        () -> false);
  }

  private void logFailure(String action, IOException exception) {
    ProcessRunner.LOG.log(
        System.Logger.Level.WARNING,
        "cannot " + action + " the container " + name + ": " + exception.getMessage());
  }
}
