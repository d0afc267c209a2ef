package kuntur.dag.report;

import static java.util.Objects.requireNonNull;

import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.function.Consumer;
import kuntur.classad.Bytes;
import kuntur.classad.FileNames;
import kuntur.os.OsException;

/** Appends text to a file, buffering it until {@link #flush}. */
public final class BufferedLineWriter implements Closeable {
  private final Path path;
  private final OutputStream out;

  public BufferedLineWriter(Path path) throws IOException {
    this.path = path;
    out =
        new BufferedOutputStream(
            Files.newOutputStream(path, StandardOpenOption.CREATE, StandardOpenOption.APPEND),
            1 << 16);
  }

  /**
   * Writes a temporary file and renames it to {@code path}, so that no reader sees partial content.
   */
  public static void replaceAtomically(Path path, Consumer<BufferedLineWriter> content)
      throws IOException {
    Path temporaryFile = FileNames.toPath(FileNames.toString(path) + ".tmp");
    Files.deleteIfExists(temporaryFile);
    try (BufferedLineWriter writer = new BufferedLineWriter(temporaryFile)) {
      content.accept(writer);
    } catch (UncheckedIOException e) {
      throw requireNonNull(e.getCause());
    }
    Files.move(temporaryFile, path, StandardCopyOption.ATOMIC_MOVE);
  }

  /** Returns the message of {@code exception}, including the affected file. */
  public static String describeError(IOException exception) {
    return String.valueOf(
        (exception instanceof FileSystemException e
                ? OsException.of(String.valueOf(e.getFile()), e)
                : exception)
            .getMessage());
  }

  public void append(String text) {
    try {
      out.write(Bytes.encode(text));
    } catch (IOException e) {
      throw new UncheckedIOException(OsException.of(path.toString(), e));
    }
  }

  public void flush() {
    try {
      out.flush();
    } catch (IOException e) {
      throw new UncheckedIOException(OsException.of(path.toString(), e));
    }
  }

  @Override
  public void close() throws IOException {
    out.close();
  }
}
