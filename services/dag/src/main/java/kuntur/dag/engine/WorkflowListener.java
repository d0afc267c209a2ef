package kuntur.dag.engine;

import java.util.List;
import kuntur.dag.parser.NodeScript;
import kuntur.dag.progress.Progress;
import kuntur.pool.log.JobEvent;

/** Receives a workflow's events synchronously. */
public interface WorkflowListener {
  default void onNodeStateChanged(NodeExecution node) {}

  /** Called when {@code node} begins an attempt, after its parents are done. */
  default void onAttemptStarting(NodeExecution node) {}

  default void onSubmitResult(NodeExecution node, WorkflowEffects.SubmitResult result) {}

  /** For a NOOP node, the events are synthetic, in cluster 0. */
  default void onJobEvent(NodeExecution node, JobEvent event) {}

  default void onJobsEnded(NodeExecution node) {}

  default void onScriptStarted(NodeExecution node, NodeScript.ScriptType type) {}

  default void onScriptEnded(NodeExecution node, NodeScript.ScriptType type, int exitCode) {}

  default void onAborted(Progress.WorkflowExit exit) {}

  /** Forwards each event to several listeners. */
  record CompositeWorkflowListener(List<WorkflowListener> listeners) implements WorkflowListener {
    @Override
    public void onNodeStateChanged(NodeExecution node) {
      listeners.forEach(listener -> listener.onNodeStateChanged(node));
    }

    @Override
    public void onAttemptStarting(NodeExecution node) {
      listeners.forEach(listener -> listener.onAttemptStarting(node));
    }

    @Override
    public void onSubmitResult(NodeExecution node, WorkflowEffects.SubmitResult result) {
      listeners.forEach(listener -> listener.onSubmitResult(node, result));
    }

    @Override
    public void onJobEvent(NodeExecution node, JobEvent event) {
      listeners.forEach(listener -> listener.onJobEvent(node, event));
    }

    @Override
    public void onJobsEnded(NodeExecution node) {
      listeners.forEach(listener -> listener.onJobsEnded(node));
    }

    @Override
    public void onScriptStarted(NodeExecution node, NodeScript.ScriptType type) {
      listeners.forEach(listener -> listener.onScriptStarted(node, type));
    }

    @Override
    public void onScriptEnded(NodeExecution node, NodeScript.ScriptType type, int exitCode) {
      listeners.forEach(listener -> listener.onScriptEnded(node, type, exitCode));
    }

    @Override
    public void onAborted(Progress.WorkflowExit exit) {
      listeners.forEach(listener -> listener.onAborted(exit));
    }
  }
}
