package kuntur.os;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import kuntur.classad.Bytes;
import kuntur.classad.FileNames;

/** A script's first line. */
public final class Shebang {
  private static final int MAX_LINE_BYTES = 256;
  private static final Pattern INTERPRETER = Pattern.compile("#![ \t]*([^ \t\n\0]+)");

  private Shebang() {}

  /**
   * Returns whether the #! line ends in CRLF. Linux treats the carriage return as part of the
   * interpreter's name.
   */
  public static boolean endsInCrlf(Path path) {
    String prefix = readStart(path).orElse("");
    return prefix.startsWith("#!") && prefix.startsWith("\r\n", prefix.indexOf('\n') - 1);
  }

  /**
   * Explains why executing the existing script {@code program} in {@code workingDirectory} fails
   * with ENOENT.
   */
  public static Optional<String> diagnoseMissingInterpreter(Path program, Path workingDirectory) {
    return readStartAsUser(program)
        .map(INTERPRETER::matcher)
        .filter(Matcher::lookingAt)
        .map(line -> line.group(1))
        .filter(name ->
            isAbsent(
                name.startsWith("/") ? name : FileNames.toString(workingDirectory) + "/" + name))
        .map(name ->
            name.endsWith("\r")
                ? "It has Windows line endings; convert it with dos2unix"
                : "Its #! line names " + name + ", which does not exist");
  }

  /** Unlike {@link #readStart}, this is safe in the server, but it slows a tool's startup. */
  private static Optional<String> readStartAsUser(Path path) {
    try (OpenFile file = OpenFile.openForReading(path)) {
      return Optional.of(Bytes.decode(file.readRange(0, MAX_LINE_BYTES)));
    } catch (OsException _) {
      return Optional.empty();
    }
  }

  private static boolean isAbsent(String path) {
    try {
      return Directory.CURRENT.findStatus(path).isEmpty();
    } catch (OsException _) {
      return false;
    }
  }

  private static Optional<String> readStart(Path path) {
    try (InputStream in = Files.newInputStream(path)) {
      return Optional.of(Bytes.decode(in.readNBytes(MAX_LINE_BYTES)));
    } catch (IOException _) {
      // A program may be executable without being readable.
      return Optional.empty();
    }
  }
}
