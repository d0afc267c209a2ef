package kuntur.dag.engine;

import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.EnumMap;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Set;
import kuntur.dag.parser.NodeScript;

/** Tracks the scripts that are running, queued or deferred. */
final class ScriptScheduler {
  private record ScriptInvocation(
      NodeExecution node, NodeScript script, WorkflowEffects.ScriptExitHandler exitHandler) {}

  private static final class ScriptQueue {
    final Deque<ScriptInvocation> waiting = new ArrayDeque<>();
    final Set<ScriptInvocation> running = Collections.newSetFromMap(new IdentityHashMap<>());
  }

  private final WorkflowEffects effects;
  private final WorkflowListener listener;
  private final TimerQueue timers;
  private final ScriptMacros macros;
  private final Map<NodeScript.ScriptType, ScriptQueue> queuesByType =
      new EnumMap<>(NodeScript.ScriptType.class);

  ScriptScheduler(
      WorkflowEffects effects, WorkflowListener listener, TimerQueue timers, ScriptMacros macros) {
    this.effects = effects;
    this.listener = listener;
    this.timers = timers;
    this.macros = macros;
  }

  private ScriptQueue getQueue(NodeScript.ScriptType type) {
    return queuesByType.computeIfAbsent(type, _ -> new ScriptQueue());
  }

  void enqueueScript(
      NodeExecution node, NodeScript script, WorkflowEffects.ScriptExitHandler exitHandler) {
    getQueue(script.type()).waiting.add(new ScriptInvocation(node, script, exitHandler));
  }

  void startWaitingScripts(NodeScript.ScriptType type, DagThrottles throttles) {
    ScriptQueue queue = getQueue(type);
    while (!queue.waiting.isEmpty()
        && DagThrottles.isBelowLimit(throttles.getScriptLimit(type), queue.running.size())) {
      ScriptInvocation invocation = queue.waiting.remove();
      queue.running.add(invocation);
      listener.onScriptStarted(invocation.node(), type);
      effects.startScript(
          invocation.node(),
          invocation.script(),
          macros.expandArguments(invocation.script(), invocation.node()),
          (exitCode, lastErrorLine) -> {
            if (queue.running.remove(invocation)) {
              handleScriptExit(invocation, exitCode, lastErrorLine);
            }
          });
    }
  }

  private void handleScriptExit(ScriptInvocation invocation, int exitCode, String lastErrorLine) {
    NodeScript.Deferral deferral = invocation.script().deferral();
    if (deferral != null && deferral.exitCode() == exitCode) {
      timers.schedule(
          deferral.delaySeconds(),
          () -> getQueue(invocation.script().type()).waiting.add(invocation));
    } else {
      listener.onScriptEnded(invocation.node(), invocation.script().type(), exitCode);
      invocation.exitHandler().onExit(exitCode, lastErrorLine);
    }
  }

  int countRunning(NodeScript.ScriptType type) {
    return getQueue(type).running.size();
  }

  boolean hasActiveScripts(NodeScript.ScriptType type) {
    return countRunning(type) > 0 || !getQueue(type).waiting.isEmpty();
  }

  /** Kills the running scripts and discards the queued ones. Their exit handlers are not called. */
  void cancelAll() {
    effects.killScripts();
    for (ScriptQueue queue : queuesByType.values()) {
      queue.waiting.clear();
      queue.running.clear();
    }
  }
}
