package kuntur.os;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** A limit of {@code setrlimit(2)}. The values are unsigned, so {@link #UNLIMITED} is -1. */
public record ResourceLimit(Resource resource, long soft, long hard) {
  public static final long UNLIMITED = -1;

  /** The numbers are Linux's {@code RLIMIT_} constants. */
  public enum Resource {
    CPU_TIME(0),
    FILE_SIZE(1),
    DATA_SIZE(2),
    STACK_SIZE(3),
    CORE_SIZE(4),
    OPEN_FILES(7);

    final int number;

    Resource(int number) {
      this.number = number;
    }
  }

  static final Libc SET_LIMIT = new Libc("setrlimit");
  private static final Libc GET_LIMIT = new Libc("getrlimit");

  /** Children get this limit, since {@code select} fails on descriptors above 1023. */
  static final ResourceLimit INHERITED_OPEN_FILES = getCurrent(Resource.OPEN_FILES);

  /** Returns this process's limit. */
  public static ResourceLimit getCurrent(Resource resource) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment values = arena.allocate(JAVA_LONG, 2);
      GET_LIMIT.call(resource.number, values.address());
      return new ResourceLimit(
          resource, values.getAtIndex(JAVA_LONG, 0), values.getAtIndex(JAVA_LONG, 1));
    }
  }

  /**
   * Raises this process's soft limit on open files to the hard limit. The JVM is started with
   * {@code -XX:-MaxFDLimit}, or it would do this before the inherited value could be read.
   */
  public static void raiseOpenFilesLimit() throws OsException {
    try (Arena arena = Arena.ofConfined()) {
      SET_LIMIT.callOrThrow(
          "raising the limit on open files",
          Resource.OPEN_FILES.number,
          INHERITED_OPEN_FILES.withSoft(UNLIMITED).allocateStruct(arena));
    }
  }

  /** Returns a copy whose soft limit is {@code value}, or the hard limit if that is lower. */
  public ResourceLimit withSoft(long value) {
    return new ResourceLimit(resource, Long.compareUnsigned(value, hard) < 0 ? value : hard, hard);
  }

  /** Like {@link #withSoft}, and lowers the hard limit to the same value. */
  public ResourceLimit withSoftAndHard(long value) {
    long limit = withSoft(value).soft;
    return new ResourceLimit(resource, limit, limit);
  }

  long allocateStruct(Arena arena) {
    return arena.allocateFrom(JAVA_LONG, soft, hard).address();
  }
}
