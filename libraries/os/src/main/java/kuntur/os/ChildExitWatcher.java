package kuntur.os;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Detects child exits on one thread, through an epoll set of pidfds. */
final class ChildExitWatcher {
  private static final int SYS_PIDFD_OPEN = 434;
  private static final int EPOLL_CLOEXEC = 0x80000;
  private static final int EPOLL_CTL_ADD = 1;
  private static final int EPOLLIN = 1;
  private static final int EPOLLONESHOT = 1 << 30;
  private static final int WNOHANG = 1;
  private static final int RUSAGE_LONGS = 18;
  private static final int MAX_EVENT_COUNT = 256;

  // struct epoll_event is packed on x86-64 only.
  private static final int DATA_OFFSET = "amd64".equals(System.getProperty("os.arch")) ? 4 : 8;
  private static final int EVENT_BYTES = DATA_OFFSET + Long.BYTES;

  private static final Libc SYSCALL = new Libc("syscall");
  private static final Libc EPOLL_CTL = new Libc("epoll_ctl");
  private static final Libc EPOLL_WAIT = new Libc("epoll_wait");
  private static final Libc WAIT = new Libc("wait4");

  private final int epoll;
  private final Map<Integer, Runnable> readCallbacks = new ConcurrentHashMap<>();
  private final MemorySegment events =
      Arena.ofAuto().allocate((long) EVENT_BYTES * MAX_EVENT_COUNT, Long.BYTES);

  ChildExitWatcher() throws OsException {
    epoll = new Libc("epoll_create1").callOrThrow("epoll", EPOLL_CLOEXEC);
  }

  void watchProcess(int pid) throws OsException {
    int pidfd = SYSCALL.callOrThrow("watching a process", SYS_PIDFD_OPEN, pid, 0);
    try {
      registerDescriptor(pidfd, EPOLLIN | EPOLLONESHOT, pid);
    } catch (OsException e) {
      new NativeFileDescriptor(pidfd).close();
      throw e;
    }
  }

  /**
   * Runs {@code onReadable} on the polling thread whenever {@code descriptor} may be readable,
   * until {@link #unwatchDescriptor}.
   */
  void watchDescriptor(NativeFileDescriptor descriptor, Runnable onReadable) throws OsException {
    readCallbacks.put(descriptor.getNumber(), onReadable);
    registerDescriptor(descriptor.getNumber(), EPOLLIN, 0);
  }

  void unwatchDescriptor(NativeFileDescriptor descriptor) {
    readCallbacks.remove(descriptor.getNumber());
  }

  /**
   * Waits up to {@code timeoutMillis} for events, and returns the pids of the children that have
   * exited.
   */
  List<Integer> awaitExits(int timeoutMillis) {
    List<Integer> exitedPids = new ArrayList<>();
    int count = EPOLL_WAIT.call(epoll, events.address(), MAX_EVENT_COUNT, timeoutMillis);
    for (long i = 0; i < count; i++) {
      int pid = events.get(JAVA_INT, i * EVENT_BYTES + DATA_OFFSET);
      int descriptor = events.get(JAVA_INT, i * EVENT_BYTES + DATA_OFFSET + Integer.BYTES);
      if (pid == 0) {
        readCallbacks.getOrDefault(descriptor, () -> {}).run();
      } else {
        new NativeFileDescriptor(descriptor).close();
        exitedPids.add(pid);
      }
    }
    return exitedPids;
  }

  private void registerDescriptor(int descriptor, int eventMask, int pid) throws OsException {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment event = arena.allocate(EVENT_BYTES, Long.BYTES);
      event.set(JAVA_INT, 0, eventMask);
      event.set(JAVA_INT, DATA_OFFSET, pid);
      event.set(JAVA_INT, DATA_OFFSET + Integer.BYTES, descriptor);
      EPOLL_CTL.callOrThrow(
          "watching a process", epoll, EPOLL_CTL_ADD, descriptor, event.address());
    }
  }

  /** Reaps a child that has exited or is about to exit. */
  static ProcessExit reap(int pid) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment status = arena.allocate(JAVA_INT);
      MemorySegment usage = arena.allocate(JAVA_LONG, RUSAGE_LONGS);
      WAIT.call(pid, status.address(), 0, usage.address());
      int signal = status.get(JAVA_INT, 0) & 0x7f;
      int code = (status.get(JAVA_INT, 0) >> 8) & 0xff;
      return new ProcessExit(
          signal != 0, signal != 0 ? signal : code, readSeconds(usage, 0), readSeconds(usage, 2));
    }
  }

  /** Reaps a child if all its threads have exited, and returns whether it did. */
  static boolean reapIfExited(int pid) {
    return WAIT.call(pid, 0, WNOHANG, 0) == pid;
  }

  private static double readSeconds(MemorySegment usage, int index) {
    return usage.getAtIndex(JAVA_LONG, index) + usage.getAtIndex(JAVA_LONG, index + 1L) / 1e6;
  }
}
