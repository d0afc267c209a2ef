package kuntur.cli.framework;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import kuntur.classad.Bytes;
import kuntur.classad.FileNames;

/**
 * The environment, working directory and standard streams of a command. Standard output is
 * buffered, and flushed when the command ends.
 */
public record CommandContext(
    Map<String, String> env,
    Path workingDirectory,
    InputStream in,
    OutputStream out,
    OutputStream err) {

  public void print(String text) {
    writeText(out, text);
  }

  public void println(String line) {
    print(line + "\n");
  }

  /** Flushes standard output, and then writes {@code line} to standard error. */
  public void printError(String line) {
    flush();
    writeText(err, line + "\n");
  }

  public void flush() {
    try {
      out.flush();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Whether standard output is a terminal that supports redrawing and color. */
  public boolean isTerminal() {
    try {
      String device = Files.readSymbolicLink(Path.of("/proc/self/fd/1")).toString();
      return (device.startsWith("/dev/pts/") || device.startsWith("/dev/tty"))
          && !env.getOrDefault("TERM", "dumb").equals("dumb");
    } catch (IOException _) {
      return false;
    }
  }

  /** Resolves a file name from the command line against the working directory. */
  public Path resolvePath(String name) {
    return workingDirectory.resolve(FileNames.toPath(name));
  }

  /** Opens a file that the user named, or standard input for {@code -}. */
  public InputStream openInput(String name) throws IOException {
    if (Files.isDirectory(resolvePath(name))) {
      throw new IOException(name + ": this is a directory, not a file");
    }
    return name.equals("-") ? in : Files.newInputStream(resolvePath(name));
  }

  private static void writeText(OutputStream stream, String text) {
    try {
      stream.write(Bytes.encode(text));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
