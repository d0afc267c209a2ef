package kuntur.os;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Spawns every child of this JVM, reports its exit, and then kills its descendants.
 *
 * <p>A family's process group is killed immediately. The JVM is also a subreaper, so an orphaned
 * descendant becomes its child, even after {@code setsid}. The orphan's session, or a tag in its
 * environment, identifies its family. An orphan with neither is killed once every family that
 * started before it has exited.
 */
public final class ProcessManager {
  static final String FAMILY_TAG_VARIABLE = "KUNTUR_FAMILY";

  private static final int WNOHANG = 1;
  private static final int PR_SET_CHILD_SUBREAPER = 36;
  private static final int IDLE_SWEEP_INTERVAL_MILLIS = 30_000;
  private static final int MAX_KILL_PASSES = 100;
  private static final long KILL_PASS_DELAY_NANOS = 2_000_000;
  private static final long TREE_CACHE_TTL_NANOS = 500_000_000;
  private static final long MAX_SWEEP_DELAY_NANOS = 500_000_000;
  // A sweep reads all of /proc, so jobs that exit in quick succession share one.
  private static final int SWEEP_DELAY_FACTOR = 50;

  private static @Nullable ProcessManager instance;

  private final ChildExitWatcher exitWatcher = new ChildExitWatcher();
  private final Map<Integer, ProcessFamily> familiesByPid = new ConcurrentHashMap<>();
  private final Set<String> spawningTags = ConcurrentHashMap.newKeySet();
  private final AtomicLong spawnCount = new AtomicLong();
  private @Nullable ProcessTree cachedTree;

  // Accessed only by the reaper thread.
  private Set<Integer> orphansAtLastSweep = Set.of();
  private Set<String> spawningTagsAtLastSweep = Set.of();

  private ProcessManager() throws OsException {
    new Libc("prctl").callOrThrow("becoming a subreaper", PR_SET_CHILD_SUBREAPER, 1);
  }

  /** Returns the JVM's single instance. */
  public static synchronized ProcessManager getInstance() throws OsException {
    if (instance == null) {
      instance = new ProcessManager();
      Thread.ofPlatform().name("reaper").daemon().start(instance::runReaperLoop);
    }
    return instance;
  }

  /**
   * Starts a program as the account that this thread impersonates. May block on the files that
   * {@code spawnRequest} names.
   *
   * @param poolTag the tag by which {@link #killTaggedProcesses} finds the processes after a crash
   * @param onExit called on the reaper thread
   */
  public ProcessFamily startProcess(
      SpawnRequest spawnRequest, String poolTag, Consumer<ProcessExit> onExit) throws OsException {
    return startProcess(spawnRequest, poolTag, Confinement.NONE, onExit);
  }

  /** Starts a program under the restrictions of {@code confinement}. */
  public ProcessFamily startProcess(
      SpawnRequest spawnRequest,
      String poolTag,
      Confinement confinement,
      Consumer<ProcessExit> onExit)
      throws OsException {
    String familyTag = poolTag + ":" + ProcFs.OWN_PID + ":" + spawnCount.incrementAndGet();
    List<String> environment =
        formatEnvironment(spawnRequest.withVariable(FAMILY_TAG_VARIABLE, familyTag).environment());
    UnixAccount account = UnixAccount.getCurrent();
    UnixAccount.ThrowingSupplier<Integer, OsException> spawn =
        () -> Spawner.spawn(spawnRequest, environment, account, confinement);
    spawningTags.add(familyTag);
    ProcessFamily family = null;
    try {
      int pid =
          confinement.privateMounts().isPresent()
              ? confinement.privateMounts().get().spawnInNamespace(account, spawn)
              : UnixAccount.PROCESS_ACCOUNT.call(spawn);
      family = new ProcessFamily(this, pid, familyTag, onExit);
      familiesByPid.put(pid, family);
      exitWatcher.watchProcess(pid);
      return family;
    } catch (OsException e) {
      if (family != null) {
        family.reap();
        familiesByPid.remove(family.getPid());
      }
      throw e;
    } finally {
      spawningTags.remove(familyTag);
    }
  }

  /**
   * Waits until files that this JVM has written and closed can be run. A child that another thread
   * is starting holds every descriptor for a moment, and Linux will not run a file that is open for
   * writing.
   */
  public static void awaitPendingSpawns() {
    Spawner.awaitPendingSpawns();
  }

  /** Creates a pipe for a child's output that retains only the last {@code maxBytes}. */
  public PipeTailBuffer createTailBuffer(int maxBytes) throws OsException {
    return new PipeTailBuffer(exitWatcher, maxBytes);
  }

  /** Starts a program that outlives this JVM, which must not otherwise use this class. */
  public static int startDetached(SpawnRequest spawnRequest) throws OsException {
    List<String> environment = formatEnvironment(spawnRequest.environment());
    environment.removeIf(entry -> entry.startsWith(FAMILY_TAG_VARIABLE + "="));
    return Spawner.spawn(spawnRequest, environment, UnixAccount.PROCESS_ACCOUNT, Confinement.NONE);
  }

  /**
   * Whether a child from {@link #startDetached} has exited. {@link #isAlive} cannot tell: while a
   * JVM executes itself again, /proc shows its first thread as a zombie.
   */
  public static boolean hasChildExited(int pid) {
    return new Libc("wait4").call(pid, 0, WNOHANG, 0) != 0;
  }

  /** Whether a process exists and has not ended. */
  public static boolean isAlive(int pid) {
    return ProcFs.readStat(pid).filter(stat -> !stat.isZombie()).isPresent();
  }

  /** Kills the processes that any JVM started with {@code poolTag}, and returns their count. */
  public static int killTaggedProcesses(String poolTag) {
    Set<Integer> killed = new HashSet<>();
    Set<Integer> sessions = new HashSet<>();
    for (int pass = 0; pass < MAX_KILL_PASSES; pass++) {
      ProcessTree tree = ProcessTree.read();
      tree.streamLiveProcesses()
          .filter(stat -> stat.sessionId() != ProcFs.OWN_SESSION_ID)
          .filter(stat ->
              ProcFs.readEnvironmentVariable(stat.pid(), FAMILY_TAG_VARIABLE)
                  .startsWith(poolTag + ":"))
          .forEach(stat -> sessions.add(stat.sessionId()));
      List<Integer> roots =
          tree.streamLiveProcesses()
              .filter(stat -> sessions.contains(stat.sessionId()))
              .map(ProcFs.Stat::pid)
              .toList();
      if (roots.isEmpty()) {
        break;
      }
      killed.addAll(killTrees(tree, roots));
      LockSupport.parkNanos(KILL_PASS_DELAY_NANOS);
    }
    return killed.size();
  }

  /** Returns a process tree that is recent enough for usage measurement. All families share it. */
  synchronized ProcessTree getCachedTree() {
    if (cachedTree == null || cachedTree.getAgeNanos() > TREE_CACHE_TTL_NANOS) {
      cachedTree = ProcessTree.read();
    }
    return cachedTree;
  }

  /** Returns this JVM's adopted children, and any children that are being spawned. */
  List<ProcFs.Stat> listOrphans(ProcessTree tree) {
    return tree.getChildren(ProcFs.OWN_PID).stream()
        .filter(child ->
            child.sessionId() != ProcFs.OWN_SESSION_ID && !familiesByPid.containsKey(child.pid()))
        .toList();
  }

  private void runReaperLoop() {
    long nextSweepNanos = System.nanoTime();
    boolean isSweepPending = false;
    while (true) {
      int delayMillis =
          (int) Math.max(0, Math.ceilDiv(nextSweepNanos - System.nanoTime(), 1_000_000));
      Map<ProcessFamily, ProcessExit> exits = new LinkedHashMap<>();
      for (int pid :
          exitWatcher.awaitExits(isSweepPending ? delayMillis : IDLE_SWEEP_INTERVAL_MILLIS)) {
        ProcessFamily family = requireNonNull(familiesByPid.remove(pid));
        exits.put(family, family.reap());
      }
      long startNanos = System.nanoTime();
      boolean isOverdue =
          startNanos - nextSweepNanos > TimeUnit.MILLISECONDS.toNanos(IDLE_SWEEP_INTERVAL_MILLIS);
      isSweepPending |= !exits.isEmpty() || (isOverdue && !familiesByPid.isEmpty());
      if (isSweepPending && startNanos - nextSweepNanos >= 0) {
        isSweepPending = sweepOrphans();
        long now = System.nanoTime();
        nextSweepNanos =
            now + Math.min(MAX_SWEEP_DELAY_NANOS, SWEEP_DELAY_FACTOR * (now - startNanos));
      }
      exits.forEach(ProcessFamily::notifyExit);
    }
  }

  /**
   * Kills the orphans of exited families and reaps zombies. Returns whether another sweep is
   * needed.
   */
  private boolean sweepOrphans() {
    ProcessTree tree = ProcessTree.read();
    Set<String> currentSpawningTags = Set.copyOf(spawningTags);
    boolean haveEarlierSpawnsFinished =
        Collections.disjoint(currentSpawningTags, spawningTagsAtLastSweep);
    List<ProcFs.Stat> orphans = listOrphans(tree);
    List<Integer> abandonedPids = new ArrayList<>();
    boolean needsAnotherSweep = false;
    for (ProcFs.Stat orphan : orphans) {
      int pid = orphan.pid();
      if (!currentSpawningTags.isEmpty()
          && !(haveEarlierSpawnsFinished && orphansAtLastSweep.contains(pid))) {
        // It may be a child that is being spawned, whose exit status the sweep must not consume.
        needsAnotherSweep = true;
      } else if (orphan.isZombie() && ChildExitWatcher.reapIfExited(pid)) {
        // Its children may have been reparented to this JVM after the tree was read.
        needsAnotherSweep = true;
      } else if (!belongsToLiveFamily(orphan) && isAbandoned(orphan)) {
        abandonedPids.add(pid);
      }
    }
    orphansAtLastSweep = orphans.stream().map(ProcFs.Stat::pid).collect(Collectors.toSet());
    spawningTagsAtLastSweep = currentSpawningTags;
    return !killTrees(tree, abandonedPids).isEmpty() || needsAnotherSweep;
  }

  private boolean belongsToLiveFamily(ProcFs.Stat orphan) {
    String familyTag = ProcFs.readEnvironmentVariable(orphan.pid(), FAMILY_TAG_VARIABLE);
    return familiesByPid.values().stream().anyMatch(family -> family.ownsOrphan(orphan, familyTag));
  }

  private boolean isAbandoned(ProcFs.Stat orphan) {
    return ProcFs.readEnvironmentVariable(orphan.pid(), FAMILY_TAG_VARIABLE)
            .contains(":" + ProcFs.OWN_PID + ":")
        || familiesByPid.keySet().stream()
            .flatMap(pid -> ProcFs.readStat(pid).stream())
            .noneMatch(familyRoot -> familyRoot.startTicks() <= orphan.startTicks());
  }

  private static Set<Integer> killTrees(ProcessTree tree, List<Integer> roots) {
    Set<Integer> members = tree.collectWithDescendants(roots);
    members.forEach(pid -> PosixSignals.send(pid, PosixSignals.KILL));
    return members;
  }

  private static List<String> formatEnvironment(Map<String, String> environment) {
    List<String> entries = new ArrayList<>(environment.size() + 1);
    environment.forEach((name, value) -> entries.add(name + "=" + value));
    return entries;
  }
}
