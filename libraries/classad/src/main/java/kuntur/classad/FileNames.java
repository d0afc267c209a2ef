package kuntur.classad;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URLDecoder;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;

/**
 * Converts between paths and strings without losing bytes that are not UTF-8. The strings use the
 * escapes of {@link Bytes}.
 *
 * <p>A {@link Path} holds the raw bytes, but {@link Path#of(String, String...)} and {@link
 * Path#toString} apply a charset. File URIs are the only lossless conversion in either direction.
 */
public final class FileNames {
  private static final Path ROOT = Path.of("/");
  private static final HexFormat PERCENT_ENCODING = HexFormat.of().withPrefix("%");

  /** Not a directory, so the stat call in {@link Path#toUri} never reaches a user's mount. */
  private static final String URI_BASE = "/dev/null/";

  private FileNames() {}

  /**
   * Returns the path, absolute or relative, whose bytes are {@code Bytes.encode(name)}.
   *
   * @throws java.nio.file.InvalidPathException if {@code name} contains NUL
   */
  public static Path toPath(String name) {
    if (isAscii(name) || name.indexOf('\0') >= 0) {
      return Path.of(name);
    }
    Path path = name.startsWith("/") ? ROOT : Path.of("");
    for (String component : name.split("/", -1)) {
      path = path.resolve(isAscii(component) ? Path.of(component) : toFileName(component));
    }
    return path;
  }

  /** The inverse of {@link #toPath}. */
  public static String toString(Path path) {
    String text = path.toString();
    if (isAscii(text)) {
      return text;
    }
    Path relative = path.isAbsolute() ? path.subpath(0, path.getNameCount()) : path;
    String encoded = Path.of(URI_BASE).resolve(relative).toUri().getRawPath();
    String octets =
        URLDecoder.decode(encoded.substring(URI_BASE.length()).replace("+", "%2B"), ISO_8859_1);
    return (path.isAbsolute() ? "/" : "") + Bytes.fromOctets(octets);
  }

  /** Returns this process's working directory, whose bytes {@code user.dir} may have lost. */
  public static Path getWorkingDirectory() {
    String directory = System.getProperty("user.dir");
    try {
      return isAscii(directory)
          ? Path.of(directory)
          : Files.readSymbolicLink(Path.of("/proc/self/cwd"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns the entry names of a directory, unordered, or none if it cannot be read. */
  public static List<String> listDirectory(Path directory) {
    List<String> names = new ArrayList<>();
    try (DirectoryStream<Path> entries = Files.newDirectoryStream(directory)) {
      for (Path entry : entries) {
        names.add(toString(entry.getFileName()));
      }
      return List.copyOf(names);
    } catch (IOException | DirectoryIteratorException _) {
      return List.of();
    }
  }

  private static Path toFileName(String component) {
    String encoded = PERCENT_ENCODING.formatHex(Bytes.encode(component));
    return Path.of(URI.create("file:///" + encoded)).getFileName();
  }

  private static boolean isAscii(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (text.charAt(i) >= 0x80) {
        return false;
      }
    }
    return true;
  }
}
