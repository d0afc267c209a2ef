package kuntur.dag.engine;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import kuntur.classad.ClassAd;
import kuntur.dag.parser.Dag;
import kuntur.dag.parser.NodeScript;
import kuntur.dag.progress.NodeProgressEntry;
import kuntur.dag.progress.NodeState;
import kuntur.dag.progress.Progress;
import kuntur.pool.JobId;
import kuntur.pool.log.EventType;
import kuntur.pool.log.JobEvent;

/** Runs a workflow on a fake clock, with a fake queue and fake scripts that the test controls. */
final class WorkflowHarness implements WorkflowEffects, WorkflowListener {
  static final WorkflowSettings DEFAULT_SETTINGS =
      new WorkflowSettings(7, false, false, false, 0, 3, 3);
  static final DagThrottles NO_THROTTLES = new DagThrottles(0, 0, 0, 0, 0);

  final Map<String, Integer> clusterSizes = new HashMap<>();
  final Map<String, Rejected> rejections = new HashMap<>();
  final List<JobEvent> log = new ArrayList<>();
  final Map<String, NodeProgressEntry> progressEntries = new HashMap<>();
  WorkflowSettings settings = DEFAULT_SETTINGS;
  DagThrottles throttles = NO_THROTTLES;
  int maxMaterializedJobs = Integer.MAX_VALUE;
  WorkflowStateMachine workflow;

  private final Path directory;
  private final Map<String, Integer> clusters = new HashMap<>();
  private final Map<String, ScriptExitHandler> scripts = new HashMap<>();
  private final List<String> recordedEffects = new ArrayList<>();
  private final Deque<JobEvent> pendingEvents = new ArrayDeque<>();
  private Optional<Progress.WorkflowExit> abort = Optional.empty();
  private Instant now = Instant.EPOCH;
  private int lastCluster = 10;

  WorkflowHarness(Path directory) {
    this.directory = directory;
  }

  /** Starts a workflow. Like the other step methods, returns the effects that resulted. */
  List<String> startWorkflow(String nodeNames, String extraCommands) throws IOException {
    Files.writeString(
        directory.resolve("f.dag"), nodeNames.replaceAll("(\\w+) ?", "JOB $1 s\n") + extraCommands);
    return createAndStartWorkflow(RecoveredDagState.empty());
  }

  /** Simulates a restart of DAGMan, which recovers from the progress entries and the node log. */
  List<String> restartWorkflow() {
    RecoveredDagState recoveredState =
        new RecoveredDagState(Map.copyOf(progressEntries), abort, true);
    log.forEach(recoveredState::applyEvent);
    pendingEvents.clear();
    scripts.clear();
    return createAndStartWorkflow(recoveredState);
  }

  private List<String> createAndStartWorkflow(RecoveredDagState recoveredState) {
    workflow =
        new WorkflowStateMachine(
            Dag.read(directory, List.of("f.dag"), false),
            settings,
            throttles,
            () -> now,
            this,
            this);
    workflow.start(recoveredState);
    return runUntilIdle();
  }

  List<String> runUntilIdle() {
    do {
      while (!pendingEvents.isEmpty()) {
        workflow.handleEvent(pendingEvents.remove());
      }
    } while (workflow.advance() || !pendingEvents.isEmpty());
    List<String> effects = List.copyOf(recordedEffects);
    recordedEffects.clear();
    return effects;
  }

  List<String> advanceClock(int seconds) {
    now = now.plusSeconds(seconds);
    return runUntilIdle();
  }

  void writeEvent(String node, int proc, EventType type, ClassAd details) {
    log.add(new JobEvent(type, new JobId(clusters.get(node), proc), now, details));
    pendingEvents.add(log.getLast());
  }

  List<String> deliverEvent(String node, int proc, EventType type) {
    writeEvent(node, proc, type, ClassAd.EMPTY);
    return runUntilIdle();
  }

  List<String> terminateJob(String node, int exitCode) {
    return terminateJob(node, 0, exitCode);
  }

  List<String> terminateJob(String node, int proc, int exitCode) {
    writeEvent(node, proc, EventType.TERMINATED, ClassAd.EMPTY.with("ReturnValue", exitCode));
    return runUntilIdle();
  }

  List<String> finishScript(String node, int exitCode) {
    scripts.remove(node).onExit(exitCode, "");
    return runUntilIdle();
  }

  NodeState getNodeState(String node) {
    return progressEntries.getOrDefault(node, NodeProgressEntry.NONE).state();
  }

  /** The exit code and the status. */
  String describeExit() {
    return workflow
        .getExit()
        .map(exit -> exit.exitCode() + " " + DagStatus.of(exit.status()))
        .orElse("running");
  }

  @Override
  public List<SubmitResult> submitNodes(List<NodeExecution> nodes) {
    List<SubmitResult> results = new ArrayList<>();
    for (NodeExecution node : nodes) {
      recordedEffects.add(node.getName());
      if (rejections.containsKey(node.getName())) {
        results.add(rejections.get(node.getName()));
        continue;
      }
      int size = clusterSizes.getOrDefault(node.getName(), 1);
      clusters.put(node.getName(), ++lastCluster);
      results.add(new Queued(lastCluster, size, ""));
      for (int proc = 0; proc < Math.min(size, maxMaterializedJobs); proc++) {
        writeEvent(
            node.getName(),
            proc,
            EventType.SUBMIT,
            ClassAd.EMPTY.with("LogNotes", RecoveredDagState.LOG_NOTE_PREFIX + node.getName()));
      }
    }
    return results;
  }

  @Override
  public void removeClusters(List<Integer> removedClusters, String reason) {
    clusters.forEach((node, cluster) -> {
      if (removedClusters.contains(cluster)) {
        recordedEffects.add("rm " + node);
      }
    });
  }

  @Override
  public void startScript(
      NodeExecution node,
      NodeScript script,
      List<String> commandLine,
      ScriptExitHandler exitHandler) {
    recordedEffects.add(String.join(" ", commandLine));
    scripts.put(node.getName(), exitHandler);
  }

  @Override
  public void killScripts() {
    scripts.keySet().forEach(node -> recordedEffects.add("kill " + node));
    scripts.clear();
  }

  @Override
  public void onNodeStateChanged(NodeExecution node) {
    progressEntries.put(node.getName(), node.toProgressEntry());
  }

  @Override
  public void onAborted(Progress.WorkflowExit exit) {
    abort = Optional.of(exit);
  }
}
