package kuntur.os;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import kuntur.classad.FileNames;
import org.jspecify.annotations.Nullable;

/**
 * Starts a program in a new session, with default signal handling and only three descriptors.
 *
 * <p>The child enters its control group, sets its limits, gives up root and calls {@code execve}
 * itself, with no program in between. So every failure to launch is an exception with its errno,
 * and every exit status is the program's own.
 */
final class Spawner {
  private static final int MAX_ETXTBSY_ATTEMPTS = 200;
  private static final int O_WRONLY_CLOEXEC = 0x80001;
  private static final int SIG_DFL = 0;

  /**
   * Ignored signals would stay ignored in the program, and a JVM handler must not run in the child.
   * The JVM sets both kinds at its start. glibc reserves 32 and 33.
   */
  private static final int[] SIGNALS_TO_RESET =
      ProcFs.listSignals("SigIgn", "SigCgt")
          .filter(signal -> signal != 32 && signal != 33)
          .toArray();

  private static final Libc SIGNAL = new Libc("signal");
  private static final Libc SETSID = new Libc("setsid");
  private static final Libc OPEN = new Libc("open");
  private static final Libc WRITE = new Libc("write");
  private static final Libc DUP2 = new Libc("dup2");
  private static final Libc CLOSE_FROM = new Libc("closefrom");
  private static final Libc CHDIR = new Libc("chdir");
  private static final Libc EXECVE = new Libc("execve");

  private static final long SPAWN_TIMEOUT_NANOS = TimeUnit.SECONDS.toNanos(5);
  private static final Set<PendingSpawn> PENDING_SPAWNS = ConcurrentHashMap.newKeySet();

  private record PendingSpawn(long startNanos, CountDownLatch done) {}

  private Spawner() {}

  /**
   * Waits with a timeout. A spawn that hangs does so on the user's files, after closing the
   * inherited descriptors.
   */
  static void awaitPendingSpawns() {
    try {
      for (PendingSpawn pendingSpawn : List.copyOf(PENDING_SPAWNS)) {
        long remainingNanos = pendingSpawn.startNanos() + SPAWN_TIMEOUT_NANOS - System.nanoTime();
        var _ = pendingSpawn.done().await(remainingNanos, TimeUnit.NANOSECONDS);
      }
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
  }

  /**
   * Returns the child's pid once its {@code execve} has succeeded. May block on the user's files.
   * The thread must have this process's own ids.
   *
   * @throws OsException whose subject is the working directory or the program, if either is at
   *     fault
   */
  static int spawn(
      SpawnRequest spawnRequest,
      List<String> environment,
      UnixAccount account,
      Confinement confinement)
      throws OsException {
    PendingSpawn pendingSpawn = new PendingSpawn(System.nanoTime(), new CountDownLatch(1));
    PENDING_SPAWNS.add(pendingSpawn);
    try {
      for (int attemptCount = 1; ; attemptCount++) {
        try (Arena arena = Arena.ofConfined()) {
          return spawnOnce(arena, spawnRequest, environment, account, confinement);
        } catch (OsException e) {
          // A child of another thread may briefly hold a file that we have only just written.
          if (e.getErrno() != Libc.ETXTBSY || attemptCount == MAX_ETXTBSY_ATTEMPTS) {
            throw e;
          }
          LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(Math.min(attemptCount, 10)));
        }
      }
    } finally {
      PENDING_SPAWNS.remove(pendingSpawn);
      pendingSpawn.done().countDown();
    }
  }

  private static int spawnOnce(
      Arena arena,
      SpawnRequest spawnRequest,
      List<String> environment,
      UnixAccount account,
      Confinement confinement)
      throws OsException {
    MemorySegment setupErrno = arena.allocate(JAVA_INT);
    MemorySegment execErrno = arena.allocate(JAVA_INT);
    int argumentCount = spawnRequest.arguments().size();
    MemorySegment argv = arena.allocate(JAVA_LONG, argumentCount + 1L);
    for (int index = 0; index < argumentCount; index++) {
      argv.setAtIndex(
          JAVA_LONG, index, Libc.allocateString(arena, spawnRequest.arguments().get(index)));
    }
    MemorySegment argvTerminator = argv.asSlice(argumentCount * JAVA_LONG.byteSize());
    String directory = FileNames.toString(spawnRequest.workingDirectory());
    String program = FileNames.toString(spawnRequest.program());

    try (NativeFileDescriptor cgroupProcs = openCgroupProcs(arena, confinement)) {
      ChildCalls calls = new ChildCalls(arena);
      for (int signal : SIGNALS_TO_RESET) {
        calls.add(SIGNAL, signal, SIG_DFL);
      }
      // From here errno is 0 until a call fails, and no call that succeeds clears it.
      calls.addRestoreErrno(setupErrno);
      calls.add(SETSID);
      if (cgroupProcs != null) {
        calls.add(WRITE, cgroupProcs.getNumber(), Libc.allocateString(arena, "0"), 1);
      }
      calls.add(DUP2, spawnRequest.stdin().getNumber(), 0);
      calls.add(DUP2, spawnRequest.stdout().getNumber(), 1);
      calls.add(DUP2, spawnRequest.stderr().getNumber(), 2);
      // Before Linux 5.9, closefrom sets errno although it succeeds.
      calls.addSaveErrno(setupErrno);
      calls.add(CLOSE_FROM, 3);
      calls.addRestoreErrno(setupErrno);
      addSetLimit(calls, arena, ResourceLimit.INHERITED_OPEN_FILES);
      confinement.resourceLimits().forEach(limit -> addSetLimit(calls, arena, limit));
      if (!account.isProcessAccount()) {
        ThreadCredentials.addDropPrivileges(calls, arena, account);
      }
      calls.addSaveErrno(setupErrno);
      calls.add(CHDIR, Libc.allocateString(arena, directory));
      // The program must not run if any call has failed. An errno of 0 leaves the null pointer that
      // ends argv; any other value is an address in the unmapped first page, and execve fails.
      calls.addSaveErrno(argvTerminator);
      calls.addWithSignalsUnblocked(
          EXECVE,
          Libc.allocateString(arena, program),
          argv.address(),
          Libc.allocateStringArray(arena, environment));
      calls.addSaveErrno(execErrno);

      int pid = calls.startChild();
      if (pid < 0) {
        throw new OsException("creating a process", -pid);
      } else if (execErrno.get(JAVA_INT, 0) == 0) {
        return pid;
      }
      ChildExitWatcher.reap(pid);
      if (setupErrno.get(JAVA_INT, 0) != 0) {
        throw new OsException(
            "setting the process's control group, limits and ids", setupErrno.get(JAVA_INT, 0));
      } else if (argvTerminator.get(JAVA_INT, 0) != 0) {
        throw new OsException(directory, argvTerminator.get(JAVA_INT, 0));
      }
      throw new OsException(program, execErrno.get(JAVA_INT, 0));
    }
  }

  private static @Nullable NativeFileDescriptor openCgroupProcs(
      Arena arena, Confinement confinement) throws OsException {
    if (confinement.controlGroup().isEmpty()) {
      return null;
    }
    String file = confinement.controlGroup().get().getProcsFile().toString();
    return new NativeFileDescriptor(
        OPEN.callOrThrow(file, Libc.allocateString(arena, file), O_WRONLY_CLOEXEC));
  }

  private static void addSetLimit(ChildCalls calls, Arena arena, ResourceLimit limit) {
    calls.add(ResourceLimit.SET_LIMIT, limit.resource().number, limit.allocateStruct(arena));
  }
}
