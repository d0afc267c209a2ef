package kuntur.execute.process;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import kuntur.classad.ClassAd;
import kuntur.classad.FileNames;
import kuntur.execute.attempt.JobRunner;
import kuntur.os.Confinement;
import kuntur.os.NativeFileDescriptor;
import kuntur.os.OsException;
import kuntur.os.PrivateMounts;
import kuntur.os.ProcessExit;
import kuntur.os.ProcessFamily;
import kuntur.os.Shebang;
import kuntur.os.SpawnRequest;
import kuntur.os.UnixAccount;
import kuntur.pool.HoldOrEvictReason;
import kuntur.pool.Universe;
import kuntur.pool.filetransfer.FileTransferSpec;
import org.jspecify.annotations.Nullable;

/**
 * Starts one job's processes, and converts a launch error into a hold or requeue cause. The calling
 * thread must have the job's account.
 */
final class JobLauncher {
  /** A started process: the job's executable, its container engine's client, or a script. */
  record JobProcess(
      ProcessFamily family,
      Optional<JobContainer> container,
      CompletableFuture<ProcessExit> exit) {}

  private final ProcessRunner runner;
  private final RunnerSettings settings;
  private final JobRunner.Assignment assignment;
  private final Sandbox sandbox;
  private final boolean usesFileTransfer;
  private final ResourceLimitEnforcer limits;
  private volatile @Nullable JobStreams streams;

  JobLauncher(
      ProcessRunner runner,
      RunnerSettings settings,
      JobRunner.Assignment assignment,
      Sandbox sandbox,
      boolean usesFileTransfer,
      ResourceLimitEnforcer limits) {
    this.runner = runner;
    this.settings = settings;
    this.assignment = assignment;
    this.sandbox = sandbox;
    this.usesFileTransfer = usesFileTransfer;
    this.limits = limits;
  }

  /** Returns null until the job's executable has started. */
  @Nullable JobStreams getStreams() {
    return streams;
  }

  /** Starts the job's executable. After a checkpoint, its output and error are appended to. */
  JobProcess startExecutable() throws JobSetupException {
    ClassAd job = assignment.job();
    JobCommand command = JobCommand.of(assignment, sandbox, usesFileTransfer, settings);
    Optional<JobContainer> container =
        JobContainer.of(
            job,
            sandbox,
            usesFileTransfer,
            runner.getProbedCapabilities().containerRuntimes(),
            settings);
    if (container.isPresent()) {
      command = container.get().wrapCommand(command, assignment, usesFileTransfer);
    }
    JobStreams previous = streams;
    JobStreams current =
        previous != null
            ? previous
            : new JobStreams(
                new FileTransferSpec(job), sandbox, usesFileTransfer, command.workingDirectory());
    try (JobStreams.Descriptors descriptors =
        current.openDescriptors(runner.processManager, previous != null)) {
      JobProcess process = startProcess(command, descriptors, container);
      streams = current;
      return process;
    } catch (OsException e) {
      throw toSetupException(command, e);
    } finally {
      if (streams == null) {
        current.close();
      }
    }
  }

  /** Starts a script, outside any container. Its standard streams are {@code /dev/null}. */
  JobProcess startScript(JobScript script) throws JobSetupException {
    JobCommand command =
        JobCommand.ofScript(script, assignment, sandbox, usesFileTransfer, settings);
    Path nullDevice = Path.of(FileTransferSpec.NULL_DEVICE);
    try (NativeFileDescriptor in = NativeFileDescriptor.openForReading(nullDevice);
        NativeFileDescriptor out = NativeFileDescriptor.openForWriting(nullDevice, true)) {
      return startProcess(command, new JobStreams.Descriptors(in, out, out), Optional.empty());
    } catch (OsException e) {
      throw toSetupException(command, e);
    }
  }

  private JobProcess startProcess(
      JobCommand command, JobStreams.Descriptors descriptors, Optional<JobContainer> container)
      throws JobSetupException, OsException {
    SpawnRequest spawnRequest =
        new SpawnRequest(
            command.program(),
            command.arguments(),
            command.environment(),
            command.workingDirectory(),
            descriptors.in(),
            descriptors.out(),
            descriptors.err());
    Confinement confinement =
        new Confinement(
            limits.createControlGroup(runner.controlGroup, sandbox),
            ResourceLimitEnforcer.computeResourceLimits(assignment.job()),
            // A container has its own temporary directories.
            container.isPresent() ? Optional.empty() : createPrivateMounts(command));
    CompletableFuture<ProcessExit> exit = new CompletableFuture<>();
    ProcessFamily family =
        runner.processManager.startProcess(
            spawnRequest, runner.poolTag, confinement, exit::complete);
    return new JobProcess(family, container, exit);
  }

  private Optional<PrivateMounts> createPrivateMounts(JobCommand command) throws JobSetupException {
    ClassAd job = assignment.job();
    if (!runner.supportsPrivateMounts || Universe.of(job).isLocal()) {
      return Optional.empty();
    }
    List<Path> directories = settings.mounts().evaluateDirectories(job);
    // A slot user's id passes to another owner, who must not find its shared memory segments.
    boolean hasPrivateIpc = JobAccountAllocator.isSlotUser(UnixAccount.getCurrent());
    if (directories.isEmpty() && !hasPrivateIpc) {
      return Optional.empty();
    }
    List<Path> visiblePaths = new ArrayList<>(settings.mounts().poolPaths());
    visiblePaths.addAll(List.of(sandbox.path(), command.workingDirectory(), command.program()));
    if (!usesFileTransfer) {
      FileTransferSpec transferSpec = new FileTransferSpec(job);
      visiblePaths.add(transferSpec.getIwd());
      transferSpec
          .getInputs()
          .forEach(input -> visiblePaths.add(FileNames.toPath(transferSpec.resolvePath(input))));
    }
    return Optional.of(new PrivateMounts(sandbox.path(), directories, visiblePaths, hasPrivateIpc));
  }

  private static JobSetupException toSetupException(JobCommand command, OsException exception) {
    int errno = exception.getErrno();
    if (!exception.isResourceExhaustion()
        && exception.getSubject().equals(FileNames.toString(command.workingDirectory()))) {
      return new JobSetupException(
          HoldOrEvictReason.IWD_ERROR,
          "Cannot enter the job's directory",
          command.workingDirectory(),
          exception);
    } else if (!exception.getSubject().equals(FileNames.toString(command.program()))) {
      // A job's own files can obstruct a mount point, which must not count against the machine.
      boolean isJobFault =
          List.of(OsException.ENOTDIR, OsException.EINVAL, OsException.EACCES).contains(errno);
      return new JobSetupException(
          new HoldOrEvictReason(
              isJobFault
                  ? HoldOrEvictReason.FAILED_TO_CREATE_PROCESS
                  : HoldOrEvictReason.SCRATCH_ERROR,
              errno,
              "Cannot start the job's process: " + exception.getMessage()));
    }
    String hint =
        switch (errno) {
          case OsException.ENOENT ->
              Shebang.diagnoseMissingInterpreter(command.program(), command.workingDirectory())
                  .map(diagnosis -> ": invalid interpreter. " + diagnosis)
                  .orElse("");
          case OsException.ENOEXEC -> ". A script must begin with a line such as #!/bin/sh";
          case OsException.EACCES -> ". Make it executable with chmod +x";
          default -> "";
        };
    return new JobSetupException(
        new HoldOrEvictReason(
            exception.isResourceExhaustion()
                ? HoldOrEvictReason.SCRATCH_ERROR
                : HoldOrEvictReason.FAILED_TO_CREATE_PROCESS,
            errno,
            "Failed to execute " + exception.getMessage() + hint));
  }
}
