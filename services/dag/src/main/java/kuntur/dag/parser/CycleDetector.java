package kuntur.dag.parser;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.SequencedSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import kuntur.config.Diagnostic;

/** Finds a cycle without recursion, since a chain may be a million nodes long. */
final class CycleDetector {
  private static final int MAX_REPORTED_NODES = 30;

  private CycleDetector() {}

  static Optional<Diagnostic> findCycle(Dag dag) {
    int[] pendingDependencyCounts =
        dag.nodes.stream().mapToInt(node -> node.getParentDependencies().size()).toArray();
    int[] pendingParentCounts =
        dag.dependencies.stream().mapToInt(dependency -> dependency.parents().size()).toArray();
    Deque<DagNodeDefinition> readyNodes = new ArrayDeque<>();
    dag.nodes.stream()
        .filter(node -> node.getParentDependencies().isEmpty())
        .forEach(readyNodes::add);
    while (!readyNodes.isEmpty()) {
      for (DagDependency dependency : readyNodes.remove().getChildDependencies()) {
        if (--pendingParentCounts[dependency.index()] == 0) {
          for (DagNodeDefinition child : dependency.children()) {
            if (--pendingDependencyCounts[child.getIndex()] == 0) {
              readyNodes.add(child);
            }
          }
        }
      }
    }
    Predicate<DagNodeDefinition> isBlocked = node -> pendingDependencyCounts[node.getIndex()] > 0;
    return dag.nodes.stream()
        .filter(isBlocked)
        .findFirst()
        .map(node -> createDiagnostic(traceCycle(node, isBlocked)));
  }

  /**
   * Every blocked node has a blocked parent, so following blocked parents eventually revisits a
   * node.
   */
  private static List<DagNodeDefinition> traceCycle(
      DagNodeDefinition start, Predicate<DagNodeDefinition> isBlocked) {
    SequencedSet<DagNodeDefinition> path = new LinkedHashSet<>();
    DagNodeDefinition node = start;
    while (path.add(node)) {
      node =
          node.getParentDependencies().stream()
              .flatMap(dependency -> dependency.parents().stream())
              .filter(isBlocked)
              .findFirst()
              .orElseThrow();
    }
    List<DagNodeDefinition> visitedNodes = List.copyOf(path);
    List<DagNodeDefinition> cycle =
        new ArrayList<>(visitedNodes.subList(visitedNodes.indexOf(node), visitedNodes.size()));
    cycle.add(node);
    return cycle.reversed();
  }

  private static Diagnostic createDiagnostic(List<DagNodeDefinition> cycle) {
    String path =
        cycle.stream()
            .limit(MAX_REPORTED_NODES)
            .map(DagNodeDefinition::getName)
            .collect(Collectors.joining(" -> "));
    path +=
        cycle.size() > MAX_REPORTED_NODES
            ? " -> ... (" + (cycle.size() - 1) + " nodes in all)"
            : "";
    return cycle
        .getFirst()
        .createDiagnostic(
            "error: these nodes form a cycle, so none can start: " + path,
            "remove one of those dependencies from its PARENT line");
  }
}
