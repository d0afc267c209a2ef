package kuntur.web.api;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Gatherers;
import java.util.stream.Stream;
import kuntur.cedar.Query;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.DagAttributes;
import kuntur.classad.attributes.JobAttributes;
import kuntur.config.DiagnosticException;
import kuntur.dag.parser.Dag;
import kuntur.dag.parser.DagDependency;
import kuntur.dag.parser.DagNodeDefinition;
import kuntur.dag.progress.NodeProgressEntry;
import kuntur.dag.progress.NodeState;
import kuntur.dag.progress.Progress;
import kuntur.pool.JobId;
import kuntur.pool.JobStatus;
import kuntur.pool.Selector;
import org.jspecify.annotations.Nullable;

/**
 * A DAG's graph and node states, read from its files with the caller's permissions.
 *
 * @param note why {@code nodes} is empty, if it is. The counts then come from DAGMan's job ad.
 */
record WorkflowGraph(
    String name,
    long total,
    Map<String, Long> nodesByState,
    List<DagNode> nodes,
    List<DagLink> links,
    @Nullable String note) {
  private static final int MAX_NODES = 5_000;
  private static final long MAX_FILE_BYTES = 16 << 20;
  private static final int IDS_PER_QUERY = 200;

  /**
   * One node.
   *
   * @param depth the length of the longest path to it
   * @param detail why it failed, if it did
   */
  record DagNode(
      String name, String state, int depth, @Nullable String job, int retry, String detail) {}

  /**
   * A dependency: every child waits for every parent. The values are indexes into {@code nodes}.
   */
  record DagLink(List<Integer> parents, List<Integer> children) {}

  private record LoadedWorkflow(Dag dag, Progress progress) {}

  static String getDisplayName(ClassAd dagman) {
    return dagman.getString(JobAttributes.JOB_BATCH_NAME, "DAG: " + JobId.of(dagman).cluster());
  }

  static WorkflowGraph of(ApiRequest request) throws IOException {
    ClassAd dagman = JobQueryHandler.findJob(request);
    if (!dagman.has(DagAttributes.DAG_PROGRESS_FILE)) {
      return createCountsOnly(dagman, "This job is not a DAGMan job, or has not started yet.");
    } else if (dagman.getLong(DagAttributes.DAG_NODES_TOTAL, 0) > MAX_NODES) {
      return createCountsOnly(dagman, "Only workflows of up to " + MAX_NODES + " nodes are drawn.");
    }
    try {
      LoadedWorkflow loaded =
          UserFileAccess.runAsUser(
              request.caller(),
              () ->
                  new LoadedWorkflow(
                      Progress.readDag(dagman, MAX_FILE_BYTES), readProgress(dagman)));
      return loaded.progress.getRunId().equals(Progress.computeRunId(dagman))
              && loaded.dag.getNodes().size() <= MAX_NODES
          ? createGraph(request, dagman, loaded)
          : createCountsOnly(dagman, "Its files have been moved, or overwritten by a later run.");
    } catch (DiagnosticException | InvalidPathException | ApiException e) {
      return createCountsOnly(dagman, "Its files cannot be read: " + e.getMessage());
    }
  }

  private static Progress readProgress(ClassAd dagman) throws IOException {
    Progress progress = Progress.of(dagman).orElseThrow();
    Path file = Path.of(dagman.getString(DagAttributes.DAG_PROGRESS_FILE, ""));
    return Files.isRegularFile(file) && Files.size(file) <= MAX_FILE_BYTES
        ? progress.refresh()
        : progress;
  }

  private static WorkflowGraph createCountsOnly(ClassAd dagman, String note) {
    long total = dagman.getLong(DagAttributes.DAG_NODES_TOTAL, 0);
    Map<String, Long> counts = new LinkedHashMap<>();
    Stream.of("Done", "Queued", "Ready", "Failed", "Futile")
        .forEach(state ->
            counts.put(state.toLowerCase(Locale.ROOT), dagman.getLong("DAG_Nodes" + state, 0)));
    counts.put("waiting", total - counts.values().stream().mapToLong(Long::longValue).sum());
    return new WorkflowGraph(getDisplayName(dagman), total, counts, List.of(), List.of(), note);
  }

  private static WorkflowGraph createGraph(
      ApiRequest request, ClassAd dagman, LoadedWorkflow loaded) throws IOException {
    Map<Integer, JobStatus> jobStatuses = queryStatusByCluster(request, loaded);
    int[] depths = computeDepths(loaded.dag);
    Map<String, Long> counts = new LinkedHashMap<>();
    Stream.of("done", "running", "script", "held", "queued", "ready", "failed", "futile", "waiting")
        .forEach(state -> counts.put(state, 0L));
    List<DagNode> nodes = new ArrayList<>();
    for (DagNodeDefinition node : loaded.dag.getNodes()) {
      NodeProgressEntry report = loaded.progress.getNode(node.getName());
      String state =
          toStateName(report.state(), jobStatuses.getOrDefault(report.cluster(), JobStatus.IDLE));
      counts.merge(state, 1L, Long::sum);
      nodes.add(
          new DagNode(
              node.getName(),
              state,
              depths[node.getIndex()],
              report.cluster() > 0 ? report.cluster() + ".0" : null,
              report.retryCount(),
              report.detail()));
    }
    List<DagLink> links =
        loaded.dag.getDependencies().stream()
            .map(link -> new DagLink(toIndexes(link.parents()), toIndexes(link.children())))
            .toList();
    return new WorkflowGraph(getDisplayName(dagman), nodes.size(), counts, nodes, links, null);
  }

  private static List<Integer> toIndexes(List<DagNodeDefinition> nodes) {
    return nodes.stream().map(DagNodeDefinition::getIndex).toList();
  }

  private static String toStateName(NodeState state, JobStatus jobStatus) {
    return switch (state) {
      case NOT_READY -> "waiting";
      case READY -> "ready";
      case PRERUN, POSTRUN -> "script";
      case SUBMITTED ->
          jobStatus.isActive() ? "running" : jobStatus == JobStatus.HELD ? "held" : "queued";
      case DONE -> "done";
      case ERROR -> "failed";
      case FUTILE -> "futile";
    };
  }

  /** Queries jobs by id, so that the cost does not depend on the queue's length. */
  private static Map<Integer, JobStatus> queryStatusByCluster(
      ApiRequest request, LoadedWorkflow loaded) throws IOException {
    List<JobId> ids =
        loaded.dag.getNodes().stream()
            .map(node -> loaded.progress.getNode(node.getName()))
            .filter(report -> report.state() == NodeState.SUBMITTED)
            .map(report -> new JobId(report.cluster(), 0))
            .toList();
    Map<Integer, JobStatus> statuses = new HashMap<>();
    for (List<JobId> batch : ids.stream().gather(Gatherers.windowFixed(IDS_PER_QUERY)).toList()) {
      Query query =
          Query.where(Selector.of(batch).toConstraint())
              .select(List.of(JobAttributes.CLUSTER_ID, JobAttributes.JOB_STATUS));
      request
          .pool()
          .queue()
          .query(query, false, job -> statuses.put(JobId.of(job).cluster(), JobStatus.of(job)));
    }
    return statuses;
  }

  /** The FINAL node comes after all others. */
  private static int[] computeDepths(Dag dag) {
    int[] depths = new int[dag.getNodes().size()];
    int[] remainingLinks =
        dag.getNodes().stream().mapToInt(node -> node.getParentDependencies().size()).toArray();
    int[] remainingParents =
        dag.getDependencies().stream().mapToInt(link -> link.parents().size()).toArray();
    Deque<DagNodeDefinition> readyNodes =
        new ArrayDeque<>(
            dag.getNodes().stream()
                .filter(node -> node.getParentDependencies().isEmpty())
                .toList());
    int maxDepth = 0;
    // Nodes are visited in order of depth, so a link's last visited parent is its deepest.
    for (DagNodeDefinition node = readyNodes.poll(); node != null; node = readyNodes.poll()) {
      maxDepth = depths[node.getIndex()];
      for (DagDependency link : node.getChildDependencies()) {
        remainingParents[link.index()]--;
        for (DagNodeDefinition child :
            remainingParents[link.index()] == 0 ? link.children() : List.<DagNodeDefinition>of()) {
          depths[child.getIndex()] = maxDepth + 1;
          if (--remainingLinks[child.getIndex()] == 0) {
            readyNodes.add(child);
          }
        }
      }
    }
    DagNodeDefinition finalNode = dag.findSingletonNode(DagNodeDefinition.NodeType.FINAL);
    if (finalNode != null) {
      depths[finalNode.getIndex()] = maxDepth + 1;
    }
    return depths;
  }
}
