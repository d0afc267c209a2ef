package kuntur.pool.filetransfer;

import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import kuntur.os.Directory;
import kuntur.os.FileStatus;
import kuntur.os.OpenFile;
import kuntur.os.OsException;
import kuntur.os.PathParts;

/**
 * Sends files and directories to a {@link FileSink}, for one transfer. Symbolic links are followed.
 * A file that cannot be read, or whose name another file has taken, is reported as missing.
 */
public final class TreeSender {
  private static final int MAX_DEPTH = 100;

  private record SentFile(FileStatus.Key key, String path) {}

  private final FileSink sink;
  private final Predicate<String> isExcluded;
  private final Map<String, SentFile> sentFilesByName = new HashMap<>();
  private final Set<FileStatus.Key> ancestors = new HashSet<>();

  public TreeSender(FileSink sink) {
    this(sink, _ -> false);
  }

  /** {@code isExcluded} receives the name that a directory's entry would be sent under. */
  public TreeSender(FileSink sink, Predicate<String> isExcluded) {
    this.sink = sink;
    this.isExcluded = isExcluded;
  }

  /**
   * Sends {@code path} as {@code name}. If {@code name} is empty, a directory's entries are sent
   * without the directory.
   */
  public void send(Directory base, String path, String name) throws IOException {
    for (int slash = name.indexOf('/'); slash > 0; slash = name.indexOf('/', slash + 1)) {
      sink.acceptDirectory(name.substring(0, slash));
    }
    sendEntry(base, path, name);
  }

  private void sendEntry(Directory base, String path, String name) throws IOException {
    FileStatus status;
    try {
      status = base.readStatus(path);
    } catch (OsException e) {
      reportMissing(name, e);
      return;
    }
    if (status.isDirectory()) {
      sendDirectory(base, path, name, status.key());
    } else if (status.isRegularFile()) {
      sendFile(base, path, name.isEmpty() ? PathParts.of(path).name() : name, status);
    } else if (ancestors.isEmpty()) {
      // Inside a directory, sockets and pipes are skipped, since they hold no data.
      reportInvalid(name, base.resolve(path), "not a file or a directory");
    }
  }

  private void sendFile(Directory base, String path, String name, FileStatus status)
      throws IOException {
    SentFile earlier =
        sentFilesByName.putIfAbsent(name, new SentFile(status.key(), base.resolve(path)));
    if (earlier != null) {
      if (!earlier.key().equals(status.key())) {
        String cause =
            "%s is transferred as %s too. Rename one, or set preserve_relative_paths = true"
                .formatted(earlier.path(), name);
        reportMissing(name, new OsException(base.resolve(path), OsException.EEXIST, cause));
      }
      return;
    }
    OpenFile content;
    try {
      content = base.openForReading(path);
    } catch (OsException e) {
      reportMissing(name, e);
      return;
    }
    try (content) {
      sink.acceptFile(name, status.getPermissions(), content.readSize(), content);
    }
  }

  private void sendDirectory(Directory base, String path, String name, FileStatus.Key key)
      throws IOException {
    if (ancestors.contains(key)) {
      reportInvalid(name, base.resolve(path), "this link leads to a directory that contains it");
      return;
    } else if (ancestors.size() > MAX_DEPTH) {
      reportInvalid(name, base.resolve(path), "directories nest more than " + MAX_DEPTH + " deep");
      return;
    }
    Directory directory;
    try {
      directory = base.openDirectory(path);
    } catch (OsException e) {
      reportMissing(name, e);
      return;
    }
    ancestors.add(key);
    try (directory) {
      sendEntries(directory, name);
    } finally {
      ancestors.remove(key);
    }
  }

  private void sendEntries(Directory directory, String name) throws IOException {
    List<String> entries;
    try {
      entries = directory.list();
    } catch (OsException e) {
      reportMissing(name, e);
      return;
    }
    if (!name.isEmpty()) {
      sink.acceptDirectory(name);
    }
    for (String entry : entries) {
      String entryName = name.isEmpty() ? entry : name + "/" + entry;
      if (!FileTransferSpec.isInternalFile(entry) && !isExcluded.test(entryName)) {
        sendEntry(directory, entry, entryName);
      }
    }
  }

  private void reportInvalid(String name, String path, String cause) throws IOException {
    reportMissing(name, new OsException(path, OsException.EINVAL, cause));
  }

  private void reportMissing(String name, OsException failure) throws IOException {
    sink.reportMissingFile(name, failure.getErrno(), String.valueOf(failure.getMessage()));
  }
}
