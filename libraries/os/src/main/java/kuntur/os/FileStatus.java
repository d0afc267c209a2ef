package kuntur.os;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Instant;

/**
 * A file's metadata.
 *
 * @param mode the type and permission bits, as in {@code st_mode}
 */
public record FileStatus(
    FileStatus.Key key,
    int mode,
    int linkCount,
    int uid,
    int gid,
    long size,
    Instant modifiedTime) {
  /** Identifies a file, whichever path leads to it. */
  public record Key(long device, long inode) {}

  private static final int STATX_BYTES = 256;
  private static final int STATX_BASIC_STATS = 0x7ff;
  private static final int AT_SYMLINK_NOFOLLOW = 0x100;
  private static final int AT_EMPTY_PATH = 0x1000;
  private static final int S_IFMT = 0170000;
  private static final int S_IFDIR = 0040000;
  private static final int S_IFREG = 0100000;
  private static final int S_IFLNK = 0120000;

  /** Reads the status of the entry {@code name} in a directory, or of the descriptor if empty. */
  static FileStatus read(int descriptor, String name, String path) throws OsException {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment statx = arena.allocate(STATX_BYTES, Long.BYTES);
      FileCall.STAT.invokeOrThrow(
          path,
          descriptor,
          Libc.allocateString(arena, name),
          AT_SYMLINK_NOFOLLOW | AT_EMPTY_PATH,
          STATX_BASIC_STATS,
          statx.address());
      // The offsets are those of struct statx, which is the same on every architecture.
      return new FileStatus(
          new Key(statx.get(JAVA_LONG, 136), statx.get(JAVA_LONG, 32)),
          statx.get(JAVA_INT, 28) & 0xffff,
          statx.get(JAVA_INT, 16),
          statx.get(JAVA_INT, 20),
          statx.get(JAVA_INT, 24),
          statx.get(JAVA_LONG, 40),
          Instant.ofEpochSecond(statx.get(JAVA_LONG, 112), statx.get(JAVA_INT, 120)));
    }
  }

  public boolean isRegularFile() {
    return (mode & S_IFMT) == S_IFREG;
  }

  public boolean isDirectory() {
    return (mode & S_IFMT) == S_IFDIR;
  }

  public boolean isSymbolicLink() {
    return (mode & S_IFMT) == S_IFLNK;
  }

  /** Returns the nine permission bits, as in 0644. */
  public int getPermissions() {
    return mode & 0777;
  }

  /** Returns a string that changes when the file is written or replaced. */
  public String getVersion() {
    return key.inode()
        + ":"
        + size
        + ":"
        + modifiedTime.getEpochSecond()
        + "."
        + modifiedTime.getNano();
  }
}
