package kuntur.os;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;

/** Operations on directory trees. Symbolic links are never followed. */
public final class DirectoryTrees {
  private static final Set<PosixFilePermission> OWNER_ONLY =
      PosixFilePermissions.fromString("rwx------");

  private static final List<PosixFilePermission> PERMISSION_BITS =
      List.of(PosixFilePermission.values());

  private DirectoryTrees() {}

  /** Creates {@code directory} and its missing ancestors with mode 0700. */
  public static void createPrivate(Path directory) throws IOException {
    Files.createDirectories(directory, PosixFilePermissions.asFileAttribute(OWNER_ONLY));
  }

  /** The nine permission bits, as in 0644. */
  public static int toMode(Set<PosixFilePermission> permissions) {
    int mode = 0;
    for (int i = 0; i < PERMISSION_BITS.size(); i++) {
      mode |= permissions.contains(PERMISSION_BITS.get(i)) ? 0400 >> i : 0;
    }
    return mode;
  }

  public static Set<PosixFilePermission> toPermissions(int mode) {
    Set<PosixFilePermission> permissions = EnumSet.noneOf(PosixFilePermission.class);
    for (int i = 0; i < PERMISSION_BITS.size(); i++) {
      if ((mode & (0400 >> i)) != 0) {
        permissions.add(PERMISSION_BITS.get(i));
      }
    }
    return permissions;
  }

  /** Forces a directory's entries to disk, as is needed after a rename. */
  public static void sync(Path directory) throws IOException {
    try (FileChannel channel = FileChannel.open(directory)) {
      channel.force(true);
    }
  }

  /** Replaces {@code file} atomically and durably. */
  public static void replaceFile(Path file, byte[] content, int mode) throws IOException {
    Path directory = requireNonNull(file.getParent());
    Path temporaryFile =
        Files.createTempFile(
            directory, ".draft", "", PosixFilePermissions.asFileAttribute(toPermissions(0600)));
    Files.write(temporaryFile, content, StandardOpenOption.WRITE, StandardOpenOption.SYNC);
    Files.setPosixFilePermissions(temporaryFile, toPermissions(mode));
    Files.move(temporaryFile, file, StandardCopyOption.ATOMIC_MOVE);
    sync(directory);
  }

  /** Returns the entries of {@code directory}, sorted by name. */
  public static List<Path> listEntries(Path directory) throws IOException {
    List<Path> entries = new ArrayList<>();
    try (DirectoryStream<Path> stream = Files.newDirectoryStream(directory)) {
      stream.forEach(entries::add);
    } catch (DirectoryIteratorException e) {
      throw requireNonNull(e.getCause());
    }
    Collections.sort(entries);
    return entries;
  }

  /** Deletes a file or a tree, even one whose directories were made read-only. */
  public static void delete(Path root) throws IOException {
    Deque<Path> pendingPaths = new ArrayDeque<>(List.of(root));
    while (!pendingPaths.isEmpty()) {
      Path path = pendingPaths.element();
      try {
        Files.deleteIfExists(path);
        pendingPaths.pop();
      } catch (DirectoryNotEmptyException _) {
        Files.setPosixFilePermissions(path, OWNER_ONLY);
        listEntries(path).forEach(pendingPaths::push);
      }
    }
  }

  /**
   * Returns the total bytes of the files under {@code root}. Files that cannot be visited are
   * skipped.
   */
  public static long computeSize(Path root) throws IOException {
    AtomicLong bytes = new AtomicLong();
    Files.walkFileTree(
        root,
        new SimpleFileVisitor<>() {
          @Override
          public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
            bytes.addAndGet(attributes.size());
            return FileVisitResult.CONTINUE;
          }

          @Override
          public FileVisitResult visitFileFailed(Path file, IOException exception) {
            return FileVisitResult.CONTINUE;
          }
        });
    return bytes.get();
  }

  /**
   * Returns up to the last {@code maxBytes} of {@code file} as text, or an empty string if it
   * cannot be read.
   */
  public static String readTail(Path file, int maxBytes) {
    try (OpenFile content = OpenFile.openForReading(file)) {
      return content.readTail(maxBytes);
    } catch (IOException _) {
      return "";
    }
  }
}
