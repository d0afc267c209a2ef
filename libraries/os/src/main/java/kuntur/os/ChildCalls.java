package kuntur.os;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;

/**
 * A list of C library calls for a new child process to make before {@code execve}.
 *
 * <p>Java code cannot run in a forked child, and {@code posix_spawn} cannot set ids, resource
 * limits or a control group. So each call becomes a {@code makecontext(3)} context whose {@code
 * uc_link} is the next one, and {@code clone(2)} starts the child at the first. As with {@code
 * vfork}, the child shares this process's memory and the calling thread's {@code errno}, and that
 * thread is suspended until the child has called {@code execve} successfully or has exited.
 *
 * <p>The list has no branches: every call is made, whether or not an earlier one failed. A function
 * must be async-signal-safe, and take at most three integer or pointer arguments.
 */
final class ChildCalls {
  private static final int CLONE_VM = 0x100;
  private static final int CLONE_VFORK = 0x4000;
  private static final int SIGCHLD = 17;
  private static final int MAX_ARGUMENT_COUNT = 3;
  private static final int EXIT_CODE_AFTER_LAST_CALL = 127;

  // The layout of glibc's ucontext_t on aarch64 and x86-64.
  private static final boolean IS_ARM = "aarch64".equals(System.getProperty("os.arch"));
  private static final long CONTEXT_BYTES = IS_ARM ? 4608 : 1024;
  private static final long LINK_OFFSET = 8;
  private static final long STACK_POINTER_OFFSET = 16;
  private static final long STACK_SIZE_OFFSET = 32;
  private static final long SIGNAL_MASK_OFFSET = IS_ARM ? 40 : 296;
  private static final int ALIGNMENT = 16;

  private static final long STACK_BYTES = 16 << 10;

  /** More than {@code makecontext} writes at the top of a context's stack. */
  private static final long START_FRAME_BYTES = 64;

  private static final Libc CLONE = new Libc("clone");
  private static final Libc GET_CONTEXT = new Libc("getcontext");
  private static final Libc MAKE_CONTEXT = new Libc("makecontext");
  private static final Libc SET_CONTEXT = new Libc("setcontext");
  private static final Libc ERRNO_LOCATION = new Libc("__errno_location");
  private static final Libc MEMCPY = new Libc("memcpy");
  private static final Libc EXIT = new Libc("_exit");

  private record Call(Libc function, List<Long> arguments, boolean blocksSignals) {}

  private final Arena arena;
  private final long errnoAddress = ERRNO_LOCATION.callForAddress();
  private final List<Call> calls = new ArrayList<>();

  /** The thread must not block between this constructor and {@link #startChild}, if virtual. */
  ChildCalls(Arena arena) {
    this.arena = arena;
  }

  /** Adds a call, which is made with all signals blocked. */
  void add(Libc function, long... arguments) {
    calls.add(new Call(function, LongStream.of(arguments).boxed().toList(), true));
  }

  /** Adds a call that is made with an empty signal mask. */
  void addWithSignalsUnblocked(Libc function, long... arguments) {
    calls.add(new Call(function, LongStream.of(arguments).boxed().toList(), false));
  }

  /** Adds a step that copies {@code errno} to the first four bytes of {@code destination}. */
  void addSaveErrno(MemorySegment destination) {
    add(MEMCPY, destination.address(), errnoAddress, JAVA_INT.byteSize());
  }

  /** Adds a step that sets {@code errno} to the value that {@code source} has at that time. */
  void addRestoreErrno(MemorySegment source) {
    add(MEMCPY, errnoAddress, source.address(), JAVA_INT.byteSize());
  }

  /** Returns the child's pid, or a negative errno. The child exits after its last call. */
  int startChild() {
    add(EXIT, EXIT_CODE_AFTER_LAST_CALL);
    MemorySegment contexts = arena.allocate(CONTEXT_BYTES * calls.size(), ALIGNMENT);
    long stack =
        arena.allocate(STACK_BYTES + START_FRAME_BYTES * calls.size(), ALIGNMENT).address();
    for (int index = 0; index < calls.size(); index++) {
      Call call = calls.get(index);
      MemorySegment context = contexts.asSlice(index * CONTEXT_BYTES, CONTEXT_BYTES);
      GET_CONTEXT.call(context.address());
      context.set(JAVA_LONG, LINK_OFFSET, context.address() + CONTEXT_BYTES);
      context.set(JAVA_LONG, SIGNAL_MASK_OFFSET, call.blocksSignals() ? -1 : 0);
      // One stack serves all calls. Later calls start higher, so their start frames stay intact.
      context.set(JAVA_LONG, STACK_POINTER_OFFSET, stack);
      context.set(JAVA_LONG, STACK_SIZE_OFFSET, STACK_BYTES + (index + 1) * START_FRAME_BYTES);
      long[] arguments = new long[3 + MAX_ARGUMENT_COUNT];
      arguments[0] = context.address();
      arguments[1] = call.function().getAddress();
      arguments[2] = call.arguments().size();
      for (int position = 0; position < call.arguments().size(); position++) {
        arguments[3 + position] = call.arguments().get(position);
      }
      MAKE_CONTEXT.call(arguments);
    }
    return CLONE.call(
        SET_CONTEXT.getAddress(),
        stack + STACK_BYTES,
        CLONE_VM | CLONE_VFORK | SIGCHLD,
        contexts.address());
  }
}
