package kuntur.os;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/** Looks up system accounts, and caches them for one minute. */
final class PasswdCache {
  private static final long CACHE_TTL_NANOS = TimeUnit.MINUTES.toNanos(1);
  private static final int BUFFER_BYTES = 1 << 16;
  private static final int MAX_GROUP_COUNT = 65_536;
  // The layout of struct passwd, which is the same on both architectures.
  private static final int STRUCT_BYTES = 48;
  private static final int UID_OFFSET = 16;
  private static final int GID_OFFSET = 20;
  private static final int HOME_OFFSET = 32;

  private static final Libc GETPWNAM = new Libc("getpwnam_r");
  private static final Libc GETPWUID = new Libc("getpwuid_r");
  private static final Libc GETGRGID = new Libc("getgrgid_r");
  private static final Libc GETGROUPLIST = new Libc("getgrouplist");

  private record CachedAccount(UnixAccount account, long lookupNanos) {}

  private static final Map<String, CachedAccount> CACHE = new ConcurrentHashMap<>();

  private PasswdCache() {}

  static Optional<UnixAccount> findAccount(String name) {
    CachedAccount cached = CACHE.get(name);
    if (cached != null && System.nanoTime() - cached.lookupNanos() < CACHE_TTL_NANOS) {
      return Optional.of(cached.account());
    }
    Optional<UnixAccount> found = name.contains("\0") ? Optional.empty() : readAccount(name);
    found.ifPresent(account -> CACHE.put(name, new CachedAccount(account, System.nanoTime())));
    return found;
  }

  /** Whether a user or a group has this number. */
  static boolean isIdAssigned(int id) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment entry = arena.allocate(STRUCT_BYTES, Long.BYTES);
      MemorySegment buffer = arena.allocate(BUFFER_BYTES);
      return lookUpEntry(arena, GETPWUID, id, entry, buffer)
          || lookUpEntry(arena, GETGRGID, id, entry, buffer);
    }
  }

  private static Optional<UnixAccount> readAccount(String name) {
    try (Arena arena = Arena.ofConfined()) {
      long key = Libc.allocateString(arena, name);
      MemorySegment entry = arena.allocate(STRUCT_BYTES, Long.BYTES);
      MemorySegment buffer = arena.allocate(BUFFER_BYTES);
      if (!lookUpEntry(arena, GETPWNAM, key, entry, buffer)) {
        return Optional.empty();
      }
      int gid = entry.get(JAVA_INT, GID_OFFSET);
      MemorySegment groups = arena.allocate(JAVA_INT, MAX_GROUP_COUNT);
      int groupCount =
          GETGROUPLIST.call(
              key, gid, groups.address(), arena.allocateFrom(JAVA_INT, MAX_GROUP_COUNT).address());
      long homeOffset = entry.get(JAVA_LONG, HOME_OFFSET) - buffer.address();
      return Optional.of(
          new UnixAccount(
              name,
              entry.get(JAVA_INT, UID_OFFSET),
              gid,
              IntStream.range(0, groupCount).mapToObj(i -> groups.getAtIndex(JAVA_INT, i)).toList(),
              homeOffset >= 0 && homeOffset < BUFFER_BYTES ? buffer.getString(homeOffset) : ""));
    }
  }

  private static boolean lookUpEntry(
      Arena arena, Libc function, long key, MemorySegment entry, MemorySegment buffer) {
    MemorySegment result = arena.allocate(JAVA_LONG);
    function.call(key, entry.address(), buffer.address(), BUFFER_BYTES, result.address());
    return result.get(JAVA_LONG, 0) != 0;
  }
}
