package kuntur.os;

import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A snapshot of the parent-child relation. Not every kernel lists a process's children, so all
 * processes are read.
 */
final class ProcessTree {
  private final long readAtNanos = System.nanoTime();
  private final Map<Integer, List<ProcFs.Stat>> childrenByParentPid =
      ProcFs.readAllStats().stream().collect(Collectors.groupingBy(ProcFs.Stat::parentPid));

  private ProcessTree() {}

  static ProcessTree read() {
    return new ProcessTree();
  }

  long getAgeNanos() {
    return System.nanoTime() - readAtNanos;
  }

  List<ProcFs.Stat> getChildren(int pid) {
    return childrenByParentPid.getOrDefault(pid, List.of());
  }

  Stream<ProcFs.Stat> streamLiveProcesses() {
    return childrenByParentPid.values().stream()
        .flatMap(List::stream)
        .filter(stat -> !stat.isZombie());
  }

  Set<Integer> collectWithDescendants(Collection<Integer> roots) {
    Set<Integer> found = new LinkedHashSet<>();
    Deque<Integer> pendingPids = new ArrayDeque<>(roots);
    while (!pendingPids.isEmpty()) {
      int pid = pendingPids.remove();
      if (found.add(pid)) {
        getChildren(pid).forEach(child -> pendingPids.add(child.pid()));
      }
    }
    return found;
  }
}
