package kuntur.os;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** A spawned process and all its descendants. Thread-safe. */
public final class ProcessFamily {
  /** The resource usage of the live members. Memory excludes the page cache. */
  public record Usage(long memoryKb, long virtualKb, double userSeconds, double systemSeconds) {}

  private static final int MAX_SUSPEND_PASSES = 100;

  private final ProcessManager processManager;
  private final int pid;
  private final String familyTag;
  private final Consumer<ProcessExit> onExit;
  private boolean isReaped;

  ProcessFamily(
      ProcessManager processManager, int pid, String familyTag, Consumer<ProcessExit> onExit) {
    this.processManager = processManager;
    this.pid = pid;
    this.familyTag = familyTag;
    this.onExit = onExit;
  }

  public int getPid() {
    return pid;
  }

  /** Signals the root process only, as for a job's soft kill. */
  public synchronized void sendSignal(int signal) {
    if (!isReaped) {
      PosixSignals.send(pid, signal);
    }
  }

  /** Kills the root process. The other members are killed when it is reaped. */
  public void kill() {
    sendSignal(PosixSignals.KILL);
  }

  /** Stops every member, and returns how many there are. */
  public synchronized int suspend() {
    Set<Integer> stoppedPids = new HashSet<>();
    // A member may fork while the others are being stopped.
    for (int pass = 0;
        pass < MAX_SUSPEND_PASSES && stoppedPids.addAll(listMemberPids(ProcessTree.read()));
        pass++) {
      stoppedPids.forEach(member -> PosixSignals.send(member, PosixSignals.STOP));
    }
    return stoppedPids.size();
  }

  public synchronized void resume() {
    listMemberPids(ProcessTree.read())
        .forEach(member -> PosixSignals.send(member, PosixSignals.CONT));
  }

  /**
   * Measures the family's usage. If the sum of resident memory exceeds {@code limitKb}, pages that
   * members share are counted once; that measurement is too slow to take every time.
   */
  public Usage measureUsage(long limitKb) {
    Set<Integer> memberPids = listMemberPids(processManager.getCachedTree());
    long memoryKb = 0;
    long virtualKb = 0;
    double userSeconds = 0;
    double systemSeconds = 0;
    for (int member : memberPids) {
      String status = ProcFs.readFile(member + "/status");
      memoryKb +=
          ProcFs.parseKilobytes(status, "RssAnon") + ProcFs.parseKilobytes(status, "RssShmem");
      virtualKb += ProcFs.parseKilobytes(status, "VmSize");
      Optional<ProcFs.Stat> stat = ProcFs.readStat(member);
      userSeconds += stat.map(ProcFs.Stat::userSeconds).orElse(0.0);
      systemSeconds += stat.map(ProcFs.Stat::systemSeconds).orElse(0.0);
    }
    if (memoryKb > limitKb && memberPids.size() > 1) {
      memoryKb = 0;
      for (int member : memberPids) {
        String rollup = ProcFs.readFile(member + "/smaps_rollup");
        memoryKb +=
            ProcFs.parseKilobytes(rollup, "Pss_Anon") + ProcFs.parseKilobytes(rollup, "Pss_Shmem");
      }
    }
    return new Usage(memoryKb, virtualKb, userSeconds, systemSeconds);
  }

  /** Returns whether the reparented process {@code orphan} belongs to this family. */
  boolean ownsOrphan(ProcFs.Stat orphan, String orphanTag) {
    return orphan.sessionId() == pid || familyTag.equals(orphanTag);
  }

  /** Reaps the exited root process. Until then its pid cannot be reused. */
  synchronized ProcessExit reap() {
    PosixSignals.sendToGroup(pid, PosixSignals.KILL);
    isReaped = true;
    return ChildExitWatcher.reap(pid);
  }

  void notifyExit(ProcessExit exit) {
    onExit.accept(exit);
  }

  private synchronized Set<Integer> listMemberPids(ProcessTree tree) {
    if (isReaped) {
      return Set.of();
    }
    List<Integer> roots = new ArrayList<>(List.of(pid));
    for (ProcFs.Stat orphan : processManager.listOrphans(tree)) {
      if (ownsOrphan(
          orphan,
          ProcFs.readEnvironmentVariable(orphan.pid(), ProcessManager.FAMILY_TAG_VARIABLE))) {
        roots.add(orphan.pid());
      }
    }
    return tree.collectWithDescendants(roots);
  }
}
