package kuntur.os;

import static java.util.Objects.requireNonNull;

import java.io.File;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.UnaryOperator;
import kuntur.classad.Bytes;

/** Replaces this JVM by a new one, with the same process id, environment and signal mask. */
public final class JvmRestart {
  private static final int F_SETFD = 2;
  private static final int FD_CLOEXEC = 1;

  private JvmRestart() {}

  /**
   * Executes this JVM's command line, with {@code editArgument} applied. Returns only by failing.
   */
  public static void execute(UnaryOperator<String> editArgument) throws IOException {
    List<String> arguments =
        readNulTerminated("/proc/self/cmdline").stream().map(editArgument).toList();
    // The JVM opens its jars without O_CLOEXEC.
    Libc fcntl = new Libc("fcntl");
    for (String name : requireNonNull(new File("/proc/self/fd").list())) {
      if (Integer.parseInt(name) > 2) {
        fcntl.call(Integer.parseInt(name), F_SETFD, FD_CLOEXEC);
      }
    }
    try (Arena arena = Arena.ofConfined()) {
      new Libc("execve")
          .callOrThrow(
              "restarting the JVM",
              Libc.allocateString(
                  arena, Files.readSymbolicLink(Path.of("/proc/self/exe")).toString()),
              Libc.allocateStringArray(arena, arguments),
              Libc.allocateStringArray(arena, readNulTerminated("/proc/self/environ")));
    }
  }

  private static List<String> readNulTerminated(String file) throws IOException {
    List<String> entries = List.of(Bytes.decode(Files.readAllBytes(Path.of(file))).split("\0", -1));
    return entries.subList(0, entries.size() - 1);
  }
}
