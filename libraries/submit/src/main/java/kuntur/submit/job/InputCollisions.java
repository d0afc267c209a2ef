package kuntur.submit.job;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import kuntur.classad.FileNames;
import kuntur.classad.attributes.JobAttributes;
import kuntur.pool.filetransfer.FileTransferSpec;
import kuntur.submit.macro.Command;

/** Rejects a job if two different inputs would get the same name in its sandbox. */
final class InputCollisions {
  private static final List<String> TRANSFER_ATTRIBUTES =
      List.of(
          JobAttributes.CMD,
          JobAttributes.TRANSFER_EXECUTABLE,
          JobAttributes.IN,
          JobAttributes.TRANSFER_IN,
          JobAttributes.TRANSFER_INPUT,
          JobAttributes.TRANSFER_PLUGINS,
          JobAttributes.PRESERVE_RELATIVE_PATHS,
          JobAttributes.JAR_FILES,
          JobAttributes.JOB_UNIVERSE);

  /** Bounds the comparison of two directory trees, which may contain symbolic link cycles. */
  private static final int MAX_DEPTH = 40;

  /** A path or URL, and the command that names it. */
  private record InputSource(Command command, String source) {
    InputSource getChild(String name) {
      return new InputSource(command, JobPaths.join(source, name));
    }
  }

  private final JobBuildContext job;
  private final Map<String, InputSource> inputsByName = new LinkedHashMap<>();

  /**
   * Entries with a trailing slash, such as {@code data/}, whose contents are copied to the sandbox
   * root.
   */
  private final List<InputSource> contentsOnlyDirectories = new ArrayList<>();

  private InputCollisions(JobBuildContext job) {
    this.job = job;
  }

  static void checkJob(JobBuildContext job) {
    if (job.canTransferFiles()) {
      new InputCollisions(job)
          .checkInputs(new FileTransferSpec(job.copyAttributes(TRANSFER_ATTRIBUTES)));
    }
  }

  private void checkInputs(FileTransferSpec transfers) {
    if (transfers.transfersExecutable()) {
      addFile(Command.EXECUTABLE, transfers.getExecutable());
    }
    if (transfers.transfersStream(FileTransferSpec.STDIN)) {
      addFile(Command.INPUT, transfers.getStreamPath(FileTransferSpec.STDIN).orElseThrow());
    }
    for (String plugin : transfers.getPlugins().values()) {
      addFile(Command.TRANSFER_PLUGINS, plugin);
    }
    for (String entry : transfers.getInputs()) {
      addInput(
          transfers.getTransferName(entry), new InputSource(Command.TRANSFER_INPUT_FILES, entry));
    }
    for (int i = 0; i < contentsOnlyDirectories.size(); i++) {
      InputSource directory = contentsOnlyDirectories.get(i);
      for (Map.Entry<String, InputSource> namedInput : inputsByName.entrySet()) {
        compareIfPresent(
            namedInput.getKey(), namedInput.getValue(), directory.getChild(namedInput.getKey()), 0);
      }
      for (InputSource earlierInput : contentsOnlyDirectories.subList(0, i)) {
        if (isDirectory(earlierInput) && isDirectory(directory)) {
          compareInputs("", earlierInput, directory, 0);
        }
      }
    }
  }

  private void addFile(Command command, String source) {
    addInput(FileTransferSpec.getBaseName(source), new InputSource(command, source));
  }

  private void addInput(String name, InputSource input) {
    if (name.isEmpty()) {
      contentsOnlyDirectories.add(input);
      return;
    }
    InputSource earlierInput = inputsByName.putIfAbsent(name, input);
    if (earlierInput != null) {
      compareInputs(name, earlierInput, input, 0);
    }
  }

  private void compareIfPresent(String name, InputSource first, InputSource second, int depth) {
    if (Files.exists(getPath(second))) {
      compareInputs(name, first, second, depth);
    }
  }

  /** Two directories merge, so only their contents can collide. */
  private void compareInputs(String name, InputSource first, InputSource second, int depth) {
    if (depth == MAX_DEPTH || isSameFile(first, second)) {
      return;
    }
    if (!isDirectory(first) || !isDirectory(second)) {
      throw job.createException(
          second.command,
          "%s (%s) and %s (%s) would both be %s in the sandbox"
              .formatted(first.source, first.command, second.source, second.command, name),
          "rename one; to keep relative paths in transfer_input_files, "
              + "write preserve_relative_paths = true");
    }
    for (String child : FileNames.listDirectory(getPath(first))) {
      String childName = name.isEmpty() ? child : name + "/" + child;
      compareIfPresent(childName, first.getChild(child), second.getChild(child), depth + 1);
    }
  }

  private boolean isSameFile(InputSource first, InputSource second) {
    if (FileTransferSpec.isUrl(first.source) || FileTransferSpec.isUrl(second.source)) {
      return first.source.equals(second.source);
    }
    try {
      return Files.isSameFile(
          FileNames.toPath(
              job.submissionContext.linkResolver.resolvePath(job.resolveAgainstIwd(first.source))),
          FileNames.toPath(
              job.submissionContext.linkResolver.resolvePath(
                  job.resolveAgainstIwd(second.source))));
    } catch (IOException _) {
      // The paths differ, and one of the files does not exist yet.
      return false;
    }
  }

  private boolean isDirectory(InputSource input) {
    return job.submissionContext.isDirectory(job.resolveAgainstIwd(input.source));
  }

  private Path getPath(InputSource input) {
    return FileNames.toPath(job.resolveAgainstIwd(input.source));
  }
}
