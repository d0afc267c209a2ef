package kuntur.dag.engine;

import java.util.List;
import kuntur.dag.parser.NodeScript;

/** The side effects that a workflow requests. */
public interface WorkflowEffects {
  /** The result of submitting one node's jobs. */
  sealed interface SubmitResult {}

  /** {@code tag} is what the job state log shows beside the node, if anything. */
  record Queued(int cluster, int jobCount, String tag) implements SubmitResult {}

  /** {@code isRetryable} means that the same description could succeed later. */
  record Rejected(String cause, boolean isRetryable) implements SubmitResult {}

  /** Receives a script's exit code on the workflow's thread. A negative code is a signal number. */
  interface ScriptExitHandler {
    void onExit(int exitCode, String lastErrorLine);
  }

  /** Submits the nodes' jobs, and returns one result for each node, in the same order. */
  List<SubmitResult> submitNodes(List<NodeExecution> nodes);

  void removeClusters(List<Integer> clusters, String reason);

  /** Starts a script. {@code exitHandler} is always called later, never from within this call. */
  void startScript(
      NodeExecution node,
      NodeScript script,
      List<String> commandLine,
      ScriptExitHandler exitHandler);

  void killScripts();
}
