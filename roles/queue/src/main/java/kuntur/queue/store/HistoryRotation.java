package kuntur.queue.store;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import kuntur.os.DirectoryTrees;

/**
 * Chooses the history file to append to, and deletes old ones. Files that HTCondor wrote are never
 * changed. If one has the configured name, records go to files named as rotated ones are, which
 * HTCondor's {@code condor_history} also reads.
 */
final class HistoryRotation {
  /** The first line of each file that Kuntur writes. It is an attribute of the first record. */
  static final String OWNERSHIP_LINE = "KunturHistoryFile = true\n";

  private static final DateTimeFormatter TIMESTAMP_FORMAT =
      DateTimeFormatter.ofPattern("yyyyMMdd'T'HHmmss");

  private final Path configuredFile;
  private final int maxRotatedFiles;
  private final boolean isConfiguredFileForeign;

  /** Kuntur's rotated files, oldest first, without {@link #activeFile}. */
  private final List<Path> rotatedFiles = new ArrayList<>();

  private Path activeFile;

  HistoryRotation(Path configuredFile, int maxRotatedFiles) throws IOException {
    this.configuredFile = configuredFile;
    this.maxRotatedFiles = maxRotatedFiles;
    for (Path file : listTimestampedFiles()) {
      if (isOwnFile(file)) {
        rotatedFiles.add(file);
      }
    }
    isConfiguredFileForeign = Files.exists(configuredFile) && !isOwnFile(configuredFile);
    activeFile =
        !isConfiguredFileForeign
            ? configuredFile
            : rotatedFiles.isEmpty() ? chooseTimestampedPath() : rotatedFiles.removeLast();
    if (isConfiguredFileForeign) {
      System.getLogger("queue")
          .log(
              System.Logger.Level.INFO,
              "%s is HTCondor's and stays as it is; new records go to %s"
                  .formatted(configuredFile, activeFile));
    }
  }

  Path getActiveFile() {
    return activeFile;
  }

  /** Returns the file with the latest record. It need not exist. */
  Path getNewestFile() {
    return Files.exists(activeFile) || rotatedFiles.isEmpty() ? activeFile : rotatedFiles.getLast();
  }

  void rotate() throws IOException {
    if (isConfiguredFileForeign) {
      rotatedFiles.add(activeFile);
      activeFile = chooseTimestampedPath();
    } else {
      rotatedFiles.add(Files.move(activeFile, chooseTimestampedPath()));
    }
    while (rotatedFiles.size() > maxRotatedFiles) {
      Files.deleteIfExists(rotatedFiles.removeFirst());
    }
  }

  /**
   * Returns a path that sorts after every existing one. Readers order the files by name, and a busy
   * queue can fill two in one second.
   */
  private Path chooseTimestampedPath() throws IOException {
    List<Path> existing = listTimestampedFiles();
    Path next = createTimestampedPath(LocalDateTime.now(ZoneId.systemDefault()));
    if (existing.isEmpty() || next.compareTo(existing.getLast()) > 0) {
      return next;
    }
    String lastName = existing.getLast().toString();
    return createTimestampedPath(
        LocalDateTime.parse(lastName.substring(lastName.lastIndexOf('.') + 1), TIMESTAMP_FORMAT)
            .plusSeconds(1));
  }

  private Path createTimestampedPath(LocalDateTime time) {
    return configuredFile.resolveSibling(
        configuredFile.getFileName() + "." + TIMESTAMP_FORMAT.format(time));
  }

  private List<Path> listTimestampedFiles() throws IOException {
    Pattern name =
        Pattern.compile(Pattern.quote(configuredFile.getFileName() + ".") + "\\d{8}T\\d{6}");
    return DirectoryTrees.listEntries(requireNonNull(configuredFile.getParent())).stream()
        .filter(file -> name.matcher(file.getFileName().toString()).matches())
        .toList();
  }

  /**
   * Returns whether Kuntur wrote {@code file}. Earlier releases wrote no {@link #OWNERSHIP_LINE},
   * but every job that ran has an attribute with the same prefix. A file of theirs whose first job
   * never ran is treated as HTCondor's.
   */
  private static boolean isOwnFile(Path file) throws IOException {
    try (BufferedReader reader = Files.newBufferedReader(file, ISO_8859_1)) {
      Stream<String> firstRecord = reader.lines().takeWhile(line -> !line.startsWith("***"));
      return Files.size(file) == 0 || firstRecord.anyMatch(line -> line.startsWith("Kuntur"));
    }
  }
}
