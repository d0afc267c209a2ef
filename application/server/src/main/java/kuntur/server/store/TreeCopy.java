package kuntur.server.store;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import kuntur.os.DirectoryTrees;
import kuntur.os.UnixAccount;

/** Copies a file or a tree with its owners, modes, modification times and symbolic links. */
final class TreeCopy {
  enum Type {
    DIRECTORY,
    FILE,
    LINK
  }

  /** A file's metadata. {@code path} is relative to the root of the tree. */
  record Entry(Path path, Type type, int mode, int uid, int gid, long size, FileTime modified) {}

  private TreeCopy() {}

  /** Lists {@code root} with the rights of {@code reader}, directories before their contents. */
  static List<Entry> list(Path root, UnixAccount reader) throws IOException {
    List<Entry> entries = new ArrayList<>();
    reader.run(() ->
        Files.walkFileTree(
            root,
            new SimpleFileVisitor<>() {
              @Override
              public FileVisitResult preVisitDirectory(
                  Path directory, BasicFileAttributes attributes) throws IOException {
                return visitFile(directory, attributes);
              }

              @Override
              public FileVisitResult visitFile(Path file, BasicFileAttributes attributes)
                  throws IOException {
                if (!attributes.isOther()) {
                  entries.add(createEntry(root, file, attributes));
                }
                return FileVisitResult.CONTINUE;
              }
            }));
    return entries;
  }

  private static Entry createEntry(Path root, Path file, BasicFileAttributes attributes)
      throws IOException {
    Map<String, Object> unix = Files.readAttributes(file, "unix:mode,uid,gid", NOFOLLOW_LINKS);
    return new Entry(
        root.relativize(file),
        attributes.isDirectory()
            ? Type.DIRECTORY
            : attributes.isSymbolicLink() ? Type.LINK : Type.FILE,
        (Integer) requireNonNull(unix.get("mode")) & 0777,
        (Integer) requireNonNull(unix.get("uid")),
        (Integer) requireNonNull(unix.get("gid")),
        attributes.size(),
        attributes.lastModifiedTime());
  }

  /** Copies a tree that only this account can change. */
  static void copy(Path source, Path target) throws IOException {
    copy(source, list(source, UnixAccount.PROCESS_ACCOUNT), UnixAccount.PROCESS_ACCOUNT, target);
  }

  /**
   * Copies {@code entries} to {@code target}, whose parent no other account may be able to enter.
   *
   * @param reader opens the source's files, so that a swapped link cannot lead to another's file
   */
  static void copy(Path source, List<Entry> entries, UnixAccount reader, Path target)
      throws IOException {
    for (Entry entry : entries) {
      Path from = source.resolve(entry.path);
      Path to = target.resolve(entry.path);
      switch (entry.type) {
        case DIRECTORY -> DirectoryTrees.createPrivate(to);
        case LINK -> Files.createSymbolicLink(to, reader.call(() -> Files.readSymbolicLink(from)));
        case FILE -> copyFile(from, reader, to);
      }
    }
    for (Entry entry : entries.reversed()) {
      Path to = target.resolve(entry.path);
      if (entry.type == Type.DIRECTORY) {
        DirectoryTrees.sync(to);
      }
      if (entry.type != Type.LINK) {
        Files.setLastModifiedTime(to, entry.modified);
        Files.setPosixFilePermissions(to, DirectoryTrees.toPermissions(entry.mode));
      }
      if (UnixAccount.canImpersonate()) {
        Files.setAttribute(to, "unix:gid", entry.gid, NOFOLLOW_LINKS);
        Files.setAttribute(to, "unix:uid", entry.uid, NOFOLLOW_LINKS);
      }
    }
  }

  /** Copies a regular file's content to a new file of mode 0600, and forces it to disk. */
  static void copyFile(Path source, UnixAccount reader, Path target) throws IOException {
    try (FileChannel from = reader.call(() -> FileChannel.open(source));
        FileChannel to =
            FileChannel.open(
                target,
                Set.of(StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE),
                PosixFilePermissions.asFileAttribute(DirectoryTrees.toPermissions(0600)))) {
      Channels.newInputStream(from).transferTo(Channels.newOutputStream(to));
      to.force(false);
    }
  }
}
