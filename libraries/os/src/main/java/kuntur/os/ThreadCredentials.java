package kuntur.os;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.stream.IntStream;

/**
 * Sets the calling thread's ids with raw system calls, since the C library's wrappers change every
 * thread's.
 */
final class ThreadCredentials {
  private static final boolean IS_ARM = "aarch64".equals(System.getProperty("os.arch"));
  private static final int SETGROUPS = IS_ARM ? 159 : 116;
  private static final int SETRESUID = IS_ARM ? 147 : 117;
  private static final int SETRESGID = IS_ARM ? 149 : 119;
  private static final int SETUID = IS_ARM ? 146 : 105;
  private static final int SETGID = IS_ARM ? 144 : 106;
  private static final int CAPSET = IS_ARM ? 91 : 126;
  private static final int CAPABILITY_VERSION_3 = 0x20080522;
  private static final int CAPABILITY_SET_WORDS = 6;
  private static final int UNCHANGED = -1;
  private static final Libc SYSCALL = new Libc("syscall");

  private ThreadCredentials() {}

  static UnixAccount readProcessAccount() {
    try (Arena arena = Arena.ofConfined()) {
      Libc getGroups = new Libc("getgroups");
      MemorySegment groups = arena.allocate(JAVA_INT, getGroups.call(0, 0));
      getGroups.call(groups.byteSize() / Integer.BYTES, groups.address());
      return new UnixAccount(
          System.getProperty("user.name", ""),
          new Libc("getuid").call(),
          new Libc("getgid").call(),
          IntStream.of(groups.toArray(JAVA_INT)).boxed().toList(),
          System.getProperty("user.home", ""));
    }
  }

  /** Makes a child of root become {@code account} irreversibly, with no capabilities. */
  static void addDropPrivileges(ChildCalls calls, Arena arena, UnixAccount account) {
    int[] groups = account.groups().stream().mapToInt(Integer::intValue).toArray();
    calls.add(SYSCALL, SETGROUPS, groups.length, arena.allocateFrom(JAVA_INT, groups).address());
    calls.add(SYSCALL, SETGID, account.gid());
    calls.add(SYSCALL, SETUID, account.uid());
    calls.add(
        SYSCALL,
        CAPSET,
        arena.allocateFrom(JAVA_INT, CAPABILITY_VERSION_3, 0).address(),
        arena.allocate(JAVA_INT, CAPABILITY_SET_WORDS).address());
  }

  static void setEffectiveIds(UnixAccount account) {
    try (Arena arena = Arena.ofConfined()) {
      int[] groups = account.groups().stream().mapToInt(Integer::intValue).toArray();
      String subject = "working as " + account.name();
      SYSCALL.callOrThrow(subject, SETRESUID, UNCHANGED, 0, UNCHANGED);
      SYSCALL.callOrThrow(
          subject, SETGROUPS, groups.length, arena.allocateFrom(JAVA_INT, groups).address());
      SYSCALL.callOrThrow(subject, SETRESGID, UNCHANGED, account.gid(), UNCHANGED);
      SYSCALL.callOrThrow(subject, SETRESUID, UNCHANGED, account.uid(), UNCHANGED);
    } catch (OsException e) {
      throw new UncheckedIOException(e.getMessage(), e);
    }
  }
}
