package kuntur.dag.parser;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A PRE, POST or HOLD script, which DAGMan runs as a local process.
 *
 * @param commandLine the program and its arguments, with macros such as {@code $NODE} unexpanded
 */
public record NodeScript(
    ScriptType type,
    List<String> commandLine,
    @Nullable Deferral deferral,
    @Nullable OutputCapture capture) {
  /** The stage of a node at which a script runs. */
  public enum ScriptType {
    PRE,
    POST,
    HOLD
  }

  /**
   * A DEFER clause: if the script exits with {@code exitCode}, it runs again after {@code
   * delaySeconds}.
   */
  public record Deferral(int exitCode, int delaySeconds) {}

  /** A DEBUG clause: the output streams to capture, and the file to append them to. */
  public record OutputCapture(String file, boolean includesStdout, boolean includesStderr) {}
}
