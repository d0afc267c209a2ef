package kuntur.execute.container;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import kuntur.os.ProcessExit;
import kuntur.os.SubprocessRunner;

/** A program that runs containers. */
public interface ContainerRuntime {
  /** A command line, and what the engine's environment needs besides the pool's own. */
  record Invocation(List<String> command, Map<String, String> environment) {}

  /** May leave hidden files in {@code scratch}. */
  Invocation buildInvocation(ContainerCommand container, Path scratch) throws IOException;

  /** Removes a container whose command has exited. */
  void removeContainer(String name, SubprocessRunner subprocessRunner) throws IOException;

  /** What the exit of the engine's command means. */
  enum ExitKind {
    /** The job's program ran, and the exit status is its own. */
    PROGRAM_EXITED,
    NOT_STARTED,
    OUT_OF_MEMORY,
    /** The engine failed, for a reason that is not the job's. */
    ENGINE_FAILED
  }

  /**
   * Classifies the exit of the runtime's command, before {@link #removeContainer}.
   *
   * @param lastErrorLine the last line of the command's standard error
   * @param subprocessRunner runs in the {@code scratch} that was passed to {@link #buildInvocation}
   */
  ExitKind classifyExit(
      String name, ProcessExit exit, String lastErrorLine, SubprocessRunner subprocessRunner)
      throws IOException;

  /** Pauses or resumes those processes of a container that are not descendants of its command. */
  void setPaused(String name, boolean paused, SubprocessRunner subprocessRunner) throws IOException;
}
