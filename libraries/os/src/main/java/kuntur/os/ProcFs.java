package kuntur.os;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Reads {@code /proc}. A process may exit at any time, and its files then read as empty. */
final class ProcFs {
  // Fixed by Linux's ABI on both architectures, whatever the kernel's own tick.
  private static final double TICKS_PER_SECOND = 100;

  /** The fields of {@code /proc/PID/stat} that we use. Times include waited-for children. */
  record Stat(
      int pid,
      boolean isZombie,
      int parentPid,
      int sessionId,
      double userSeconds,
      double systemSeconds,
      long startTicks) {}

  static final int OWN_PID = (int) ProcessHandle.current().pid();
  static final int OWN_SESSION_ID = readStat(OWN_PID).orElseThrow().sessionId();

  private ProcFs() {}

  static Optional<Stat> readStat(int pid) {
    String text = readFile(pid + "/stat");
    if (text.isEmpty()) {
      return Optional.empty();
    }
    // The command name, in parentheses, may contain any character. Field 3 of proc(5) follows it.
    String[] fields = ("0 1 2" + text.substring(text.lastIndexOf(')') + 1)).split(" ", -1);
    return Optional.of(
        new Stat(
            pid,
            fields[3].equals("Z"),
            Integer.parseInt(fields[4]),
            Integer.parseInt(fields[6]),
            (Long.parseLong(fields[14]) + Long.parseLong(fields[16])) / TICKS_PER_SECOND,
            (Long.parseLong(fields[15]) + Long.parseLong(fields[17])) / TICKS_PER_SECOND,
            Long.parseLong(fields[22])));
  }

  /** Returns the value of {@code name} in the process's initial environment, or an empty string. */
  static String readEnvironmentVariable(int pid, String name) {
    String environment = "\0" + readFile(pid + "/environ") + "\0";
    int start = environment.indexOf("\0" + name + "=");
    return start < 0
        ? ""
        : environment.substring(start + name.length() + 2, environment.indexOf(0, start + 1));
  }

  /**
   * Parses a line such as {@code RssAnon: 12 kB} in {@code text}. Returns 0 if {@code name} is
   * absent.
   */
  static long parseKilobytes(String text, String name) {
    int start = text.indexOf("\n" + name + ":");
    return start < 0
        ? 0
        : Long.parseLong(
            text.substring(start + name.length() + 2, text.indexOf("kB", start)).strip());
  }

  /** Returns the signals that are in any of the masks {@code names} of this process's status. */
  static IntStream listSignals(String... names) {
    String status = readFile("self/status");
    long mask =
        Stream.of(names)
            .map(name -> status.substring(status.indexOf("\n" + name + ":\t") + name.length() + 3))
            .mapToLong(rest -> Long.parseUnsignedLong(rest, 0, 16, 16))
            .reduce(0, (left, right) -> left | right);
    return IntStream.rangeClosed(1, 64).filter(signal -> ((mask >>> (signal - 1)) & 1) != 0);
  }

  static String readFile(String file) {
    try (InputStream in = new FileInputStream("/proc/" + file)) {
      return new String(in.readNBytes(Integer.MAX_VALUE), ISO_8859_1);
    } catch (IOException _) {
      return "";
    }
  }

  /** Every process that can be seen. */
  static List<Stat> readAllStats() {
    List<Stat> stats = new ArrayList<>();
    for (String name : requireNonNull(new File("/proc").list())) {
      if (Character.isDigit(name.charAt(0))) {
        readStat(Integer.parseInt(name)).ifPresent(stats::add);
      }
    }
    return stats;
  }
}
