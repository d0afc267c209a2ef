package kuntur.dag.launch;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Optional;
import kuntur.classad.FileNames;
import kuntur.config.Config;
import kuntur.dag.parser.Dag;

/** A workflow's numbered rescue files. */
public record RescueFileSet(DagFiles files, Config config) {
  private static final int MAX_RESCUE_NUMBER = 999;

  private int getMaxNumber() {
    return Math.clamp(config.integer("DAGMAN_MAX_RESCUE_NUM"), 0, MAX_RESCUE_NUMBER);
  }

  /** The highest number in use, or 0. */
  private int findLastNumber() {
    int number = getMaxNumber();
    while (number > 0 && !Files.exists(files.resolveRescueFile(number))) {
      number--;
    }
    return number;
  }

  /** Returns the number of the rescue file to resume from, or 0. */
  public int getResumeNumber() {
    DagOptions options = files.options();
    String specifiedFile = options.findValue(DagOptions.Option.RESCUE_FILE).orElse("");
    if (!specifiedFile.isEmpty() || options.has(DagOptions.Option.LOAD_SAVE)) {
      int number =
          specifiedFile.matches(".*\\.rescue\\d{3}")
              ? Integer.parseInt(specifiedFile.substring(specifiedFile.length() - 3))
              : 0;
      return files
              .resolveRescueFile(number)
              .normalize()
              .equals(files.directory().resolve(specifiedFile).normalize())
          ? number
          : 0;
    }
    boolean isAutomatic =
        options.getInt(
                DagOptions.Option.AUTO_RESCUE, config.getBoolean("DAGMAN_AUTO_RESCUE") ? 1 : 0)
            != 0;
    return options.getInt(DagOptions.Option.RESCUE_FROM, isAutomatic ? findLastNumber() : 0);
  }

  /** The rescue or save file to start from. */
  public Optional<Path> findResumeFile() {
    DagOptions options = files.options();
    Path baseDirectory =
        options.has(DagOptions.Option.USE_DAG_DIR)
            ? requireNonNull(files.resolvePath("").getParent())
            : files.directory();
    return options
        .findValue(DagOptions.Option.LOAD_SAVE)
        .map(name -> Dag.resolveSaveFile(baseDirectory, name))
        .or(() -> options.findValue(DagOptions.Option.RESCUE_FILE).map(files.directory()::resolve))
        .or(() ->
            Optional.of(getResumeNumber())
                .filter(number -> number > 0)
                .map(files::resolveRescueFile));
  }

  /**
   * Unsets {@code -DoRescueFrom} if that file is missing, as it is for a SUBDAG that failed less
   * often than its parent DAG.
   */
  public void unsetRescueFromIfMissing() {
    if (!Files.exists(
        files.resolveRescueFile(files.options().getInt(DagOptions.Option.RESCUE_FROM, 0)))) {
      files.options().unset(DagOptions.Option.RESCUE_FROM);
    }
  }

  /** Returns the path of the next rescue file, or empty if {@code DAGMAN_MAX_RESCUE_NUM} is 0. */
  public Optional<Path> findNextFile() {
    return getMaxNumber() == 0
        ? Optional.empty()
        : Optional.of(files.resolveRescueFile(Math.min(findLastNumber() + 1, getMaxNumber())));
  }

  /** Archives the rescue files whose numbers are greater than {@code lastRetainedNumber}. */
  public void archiveFilesAfter(int lastRetainedNumber) throws IOException {
    for (int number = findLastNumber(); number > lastRetainedNumber; number--) {
      archiveFile(files.resolveRescueFile(number));
    }
  }

  /** Appends {@code .old} to the name of {@code file}, if it exists. */
  public static void archiveFile(Path file) throws IOException {
    if (Files.exists(file)) {
      Files.move(
          file,
          FileNames.toPath(FileNames.toString(file) + ".old"),
          StandardCopyOption.REPLACE_EXISTING);
    }
  }
}
