package kuntur.execute.container;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import kuntur.os.Directory;
import kuntur.os.OpenFile;
import kuntur.os.ProcessExit;
import kuntur.os.SubprocessRunner;

/**
 * Apptainer or Singularity. The job remains a descendant of this process, and is measured like any
 * other.
 */
record ApptainerRuntime(Path program, List<String> extraArguments, List<String> binds)
    implements ContainerRuntime {
  private static final int FAILURE_EXIT_CODE = 255;
  private static final String WORK_DIRECTORY = ".kuntur-container";
  private static final String START_MARKER = ".kuntur-not-started";

  /** Apptainer's built-in shell sources this file last, just before it executes the program. */
  private static final String START_MARKER_INSIDE = "/.singularity.d/env/zz-kuntur.sh";

  /** The only report of a failed PATH search or execve, which follow the marker's script. */
  private static final Pattern EXEC_FAILURE =
      Pattern.compile("FATAL: +(exec /.* failed: .*|\".*\": executable file not found in \\$PATH)");

  @Override
  public Invocation buildInvocation(ContainerCommand container, Path scratch) throws IOException {
    List<String> command =
        new ArrayList<>(
            List.of(program.toString(), "--silent", container.hasProgram() ? "exec" : "run"));
    command.addAll(
        List.of(
            "--containall",
            "--no-eval",
            "--no-privs",
            "--pwd",
            container.workingDirectory().toString()));
    // Without a directory of its own, /tmp would be a few megabytes of memory.
    command.addAll(List.of("--workdir", createWorkDirectory(scratch)));
    command.addAll(
        List.of("--home", scratch + ":" + container.mounts().getOrDefault(scratch, scratch)));
    // The home is bound as well, or the new /tmp would hide a sandbox that is under /tmp.
    container
        .mounts()
        .forEach((hostPath, containerPath) ->
            command.addAll(List.of("--bind", hostPath + ":" + containerPath)));
    command.addAll(
        List.of("--bind", writeStartMarker(container, scratch) + ":" + START_MARKER_INSIDE));
    binds.forEach(bind -> command.addAll(List.of("--bind", bind)));
    if (!container.getAssignedGpus().isEmpty()) {
      command.add("--nv");
    }
    if (container.isNetworkDisabled()) {
      command.addAll(List.of("--net", "--network", "none"));
    }
    command.addAll(extraArguments);
    command.add(container.image());
    command.addAll(container.command());
    String prefix = program.endsWith("singularity") ? "SINGULARITYENV_" : "APPTAINERENV_";
    Map<String, String> environment = new LinkedHashMap<>();
    container.environment().forEach((name, value) -> environment.put(prefix + name, value));
    environment.remove(prefix + "HOME");
    return new Invocation(command, environment);
  }

  @Override
  public void removeContainer(String name, SubprocessRunner subprocessRunner) {
    // Its processes die with the job's family.
  }

  private static String createWorkDirectory(Path scratch) throws IOException {
    try (Directory sandbox = Directory.open(scratch)) {
      sandbox.createDirectory(WORK_DIRECTORY, 0700);
      return sandbox.resolve(WORK_DIRECTORY);
    }
  }

  /** Writes a script that truncates itself once the container is up and has the job's program. */
  private Path writeStartMarker(ContainerCommand container, Path scratch) throws IOException {
    Path marker = scratch.resolve(START_MARKER);
    Files.deleteIfExists(marker);
    // PATH is not final yet, so only a program that is named by its path can be tested.
    boolean testsProgram = container.hasProgram() && container.command().getFirst().contains("/");
    // The bind creates /.singularity.d/env. In an image without Apptainer's own scripts there, that
    // stops Apptainer from loading the environment, so this script loads it.
    OpenFile.writeFile(
        marker,
        """
        if ! test -f /.singularity.d/env/99-base.sh; then
          if test -f /environment; then . /environment; fi
          . /.inject-%s-env.sh
        fi
        if %s; then : >%s; fi
        """
            .formatted(
                program.endsWith("singularity") && !isApptainerAlias()
                    ? "singularity"
                    : "apptainer",
                testsProgram ? "test -f \"$1\" && test -x \"$1\"" : "true",
                START_MARKER_INSIDE));
    return marker;
  }

  /** Apptainer installs {@code singularity} as a link to itself. */
  private boolean isApptainerAlias() throws IOException {
    return program.toRealPath().endsWith("apptainer");
  }

  @Override
  public ExitKind classifyExit(
      String name, ProcessExit exit, String lastErrorLine, SubprocessRunner subprocessRunner) {
    // A job may have deleted the marker, and then it has run.
    boolean isMarkerIntact =
        subprocessRunner.workingDirectory().resolve(START_MARKER).toFile().length() > 0;
    if (exit.isSignaled()) {
      return isMarkerIntact ? ExitKind.ENGINE_FAILED : ExitKind.PROGRAM_EXITED;
    }
    boolean hasExecFailed =
        exit.codeOrSignal() == FAILURE_EXIT_CODE && EXEC_FAILURE.matcher(lastErrorLine).matches();
    return (isMarkerIntact && !exit.isSuccess()) || hasExecFailed
        ? ExitKind.NOT_STARTED
        : ExitKind.PROGRAM_EXITED;
  }

  @Override
  public void setPaused(String name, boolean paused, SubprocessRunner subprocessRunner) {
    // Its processes are signalled with the job's family.
  }
}
