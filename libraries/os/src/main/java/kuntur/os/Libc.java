package kuntur.os;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.Arrays;
import java.util.List;
import kuntur.classad.Bytes;

/** A C library function. A failed call returns a negative errno. */
final class Libc {
  static final int EINTR = 4;
  static final int ETXTBSY = 26;

  private static final Linker LINKER = Linker.nativeLinker();
  private static final MemoryLayout CALL_STATE = Linker.Option.captureStateLayout();
  private static final long ERRNO_OFFSET =
      CALL_STATE.byteOffset(MemoryLayout.PathElement.groupElement("errno"));

  // On both architectures integers and pointers are passed in the same registers, variadic or not.
  // So one descriptor serves every function, and only one stub is generated at startup.
  private static final MethodHandle CALL =
      LINKER.downcallHandle(
          FunctionDescriptor.of(
              JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG),
          Linker.Option.captureCallState("errno"),
          Linker.Option.firstVariadicArg(1));
  private static final ThreadLocal<MemorySegment> STATE =
      ThreadLocal.withInitial(() -> Arena.ofAuto().allocate(CALL_STATE));

  private final MemorySegment function;

  Libc(String name) {
    function =
        LINKER
            .defaultLookup()
            .find(name)
            .orElseThrow(
                () -> new LinkageError("the C library lacks " + name + "; glibc 2.34 is needed"));
  }

  /** Calls the function, again if a signal interrupts it. A result of -1 becomes -errno. */
  int call(long... arguments) {
    return (int) invoke(arguments);
  }

  /** Calls a function that returns a pointer and cannot fail. */
  long callForAddress(long... arguments) {
    return invoke(arguments);
  }

  long getAddress() {
    return function.address();
  }

  private long invoke(long[] arguments) {
    long[] registers = Arrays.copyOf(arguments, 6);
    MemorySegment state = STATE.get();
    try {
      while (true) {
        long result =
            (long)
                CALL.invokeExact(
                    function,
                    state,
                    registers[0],
                    registers[1],
                    registers[2],
                    registers[3],
                    registers[4],
                    registers[5]);
        int errno = state.get(JAVA_INT, ERRNO_OFFSET);
        if ((int) result != -1 || errno != EINTR) {
          return (int) result == -1 ? -errno : result;
        }
      }
    } catch (Throwable e) {
      throw new LinkageError("a call into the C library failed", e);
    }
  }

  /** Like {@link #call}, but throws on failure. The exception's message names {@code subject}. */
  int callOrThrow(String subject, long... arguments) throws OsException {
    int result = call(arguments);
    if (result < 0) {
      throw new OsException(subject, -result);
    }
    return result;
  }

  /** The address of a C string that lives as long as the arena. */
  static long allocateString(Arena arena, String text) {
    byte[] bytes = Bytes.encode(text);
    MemorySegment memory = arena.allocate(bytes.length + 1L);
    MemorySegment.copy(bytes, 0, memory, JAVA_BYTE, 0, bytes.length);
    return memory.address();
  }

  /** The address of a null-terminated array of C strings. */
  static long allocateStringArray(Arena arena, List<String> texts) {
    MemorySegment array = arena.allocate(JAVA_LONG, texts.size() + 1L);
    for (int i = 0; i < texts.size(); i++) {
      array.setAtIndex(JAVA_LONG, i, allocateString(arena, texts.get(i)));
    }
    return array.address();
  }
}
