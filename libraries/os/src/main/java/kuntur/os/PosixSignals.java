package kuntur.os;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Locale;
import java.util.OptionalInt;
import java.util.function.UnaryOperator;

/** Linux's signals: their names, sending them, and waiting for them. */
public final class PosixSignals {
  public static final int HUP = 1;
  public static final int INT = 2;
  public static final int QUIT = 3;
  public static final int KILL = 9;
  public static final int USR1 = 10;
  public static final int TERM = 15;
  public static final int CONT = 18;
  public static final int STOP = 19;

  private static final int SIG_BLOCK = 0;
  private static final int MAX_SIGNAL = 64;
  private static final int SIGSET_BYTES = 128;
  private static final List<String> NAMES =
      List.of(
          ("HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM STKFLT CHLD CONT"
                  + " STOP TSTP TTIN TTOU URG XCPU XFSZ VTALRM PROF WINCH IO PWR SYS")
              .split(" ", -1));
  private static final Libc KILL_FUNCTION = new Libc("kill");

  private PosixSignals() {}

  /** The number of a signal that is written as {@code SIGTERM}, {@code term} or {@code 15}. */
  public static OptionalInt parse(String text) {
    String name = text.strip().toUpperCase(Locale.ROOT);
    int number =
        name.matches("\\d{1,2}")
            ? Integer.parseInt(name)
            : NAMES.indexOf(name.startsWith("SIG") ? name.substring(3) : name) + 1;
    return number >= 1 && number <= MAX_SIGNAL ? OptionalInt.of(number) : OptionalInt.empty();
  }

  /** Signals a process, and returns whether it existed. */
  public static boolean send(int pid, int signal) {
    return pid > 1 && KILL_FUNCTION.call(pid, signal) == 0;
  }

  static void sendToGroup(int leader, int signal) {
    KILL_FUNCTION.call(-leader, signal);
  }

  /**
   * Executes this JVM's command line again with {@code signals} blocked, unless they are blocked
   * already. A thread can change only its own mask, and every thread inherits the first one's.
   */
  public static void restartWithBlocked(int... signals) throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment set = allocateSet(arena, signals);
      MemorySegment previous = allocateSet(arena);
      new Libc("sigprocmask")
          .callOrThrow("blocking signals", SIG_BLOCK, set.address(), previous.address());
      if ((set.get(JAVA_LONG, 0) & ~previous.get(JAVA_LONG, 0)) != 0) {
        JvmRestart.execute(UnaryOperator.identity());
      }
    }
  }

  /** Waits for one of these signals, which every thread must have had blocked from the start. */
  public static int awaitSignal(int... signals) throws OsException {
    try (Arena arena = Arena.ofConfined()) {
      return new Libc("sigwaitinfo")
          .callOrThrow("waiting for a signal", allocateSet(arena, signals).address(), 0);
    }
  }

  private static MemorySegment allocateSet(Arena arena, int... signals) {
    MemorySegment set = arena.allocate(SIGSET_BYTES, Long.BYTES);
    Libc sigaddset = new Libc("sigaddset");
    for (int signal : signals) {
      sigaddset.call(set.address(), signal);
    }
    return set;
  }
}
