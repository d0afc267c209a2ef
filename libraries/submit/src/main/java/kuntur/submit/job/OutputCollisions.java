package kuntur.submit.job;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import kuntur.classad.FileNames;
import kuntur.classad.attributes.JobAttributes;
import kuntur.pool.filetransfer.FileTransferSpec;
import kuntur.submit.macro.Command;

/** Rejects a job if two different outputs, streams or event logs have the same destination. */
final class OutputCollisions {
  private static final List<String> TRANSFER_ATTRIBUTES =
      List.of(
          JobAttributes.OUT,
          JobAttributes.ERR,
          JobAttributes.TRANSFER_OUT,
          JobAttributes.TRANSFER_ERR,
          JobAttributes.TRANSFER_OUTPUT,
          JobAttributes.TRANSFER_OUTPUT_REMAPS,
          JobAttributes.OUTPUT_DESTINATION,
          JobAttributes.PRESERVE_RELATIVE_PATHS);

  private record Output(Command command, String source, String destination) {}

  private final JobBuildContext job;
  private final FileTransferSpec transfers;
  private final List<Output> outputs = new ArrayList<>();

  private OutputCollisions(JobBuildContext job) {
    this.job = job;
    transfers = new FileTransferSpec(job.copyAttributes(TRANSFER_ATTRIBUTES));
  }

  static void checkJob(JobBuildContext job) {
    OutputCollisions collisions = new OutputCollisions(job);
    collisions.addLog(Command.LOG);
    collisions.addLog(Command.DAGMAN_LOG);
    collisions.addStream(Command.OUTPUT, FileTransferSpec.STDOUT);
    collisions.addStream(Command.ERROR, FileTransferSpec.STDERR);
    if (job.canTransferFiles()) {
      collisions.addOutputFiles();
    }
    if (collisions.outputs.size() > 1) {
      collisions.requireDistinctDestinations();
    }
  }

  private void addLog(Command command) {
    String file = job.getStringAttribute(command.getAttribute());
    if (!file.isEmpty()) {
      outputs.add(new Output(command, file, file));
    }
  }

  private void addStream(Command command, String name) {
    if (transfers.transfersStream(name)) {
      String file = transfers.getStreamPath(name).orElseThrow();
      outputs.add(
          new Output(
              command, file, job.canTransferFiles() ? transfers.getDestination(name) : file));
    }
  }

  private void addOutputFiles() {
    if (transfers.getDeclaredOutputs().isEmpty()) {
      // Without transfer_output_files, only the outputs that the remaps name are known at submit
      // time.
      for (String name : transfers.getRemaps().keySet()) {
        if (!List.of(
                job.getStringAttribute(JobAttributes.OUT),
                job.getStringAttribute(JobAttributes.ERR),
                FileTransferSpec.STDOUT,
                FileTransferSpec.STDERR)
            .contains(name)) {
          outputs.add(
              new Output(Command.TRANSFER_OUTPUT_REMAPS, name, transfers.getDestination(name)));
        }
      }
    }
    for (String entry : transfers.getDeclaredOutputs().orElse(List.of())) {
      String name = transfers.getTransferName(entry);
      if (!name.isEmpty()) {
        outputs.add(
            new Output(Command.TRANSFER_OUTPUT_FILES, entry, transfers.getDestination(name)));
      }
    }
  }

  private void requireDistinctDestinations() {
    Map<String, Output> outputsByDestination = new HashMap<>();
    for (Output output : outputs) {
      String destination = resolveName(output.destination);
      Output earlierOutput = outputsByDestination.putIfAbsent(destination, output);
      if (earlierOutput == null
          || isSameOutput(earlierOutput, output)
          || isSpecialFile(destination)) {
        continue;
      }
      if (earlierOutput.command != Command.OUTPUT
          || output.command != Command.ERROR
          || !resolveName(earlierOutput.source).equals(resolveName(output.source))) {
        throw job.createException(
            output.command,
            "%s (%s) and %s (%s) would both be written to %s"
                .formatted(
                    earlierOutput.source,
                    earlierOutput.command,
                    output.source,
                    output.command,
                    destination),
            "rename one; to keep relative paths in transfer_output_files, "
                + "write preserve_relative_paths = true");
      }
      // The two streams share a descriptor only if their names are equal strings.
      job.setAttribute(JobAttributes.ERR, earlierOutput.source);
    }
  }

  private static boolean isSameOutput(Output first, Output second) {
    return second.command == Command.DAGMAN_LOG
        || (first.command == second.command
            && FileNames.toPath(first.source)
                .normalize()
                .equals(FileNames.toPath(second.source).normalize()));
  }

  /** Whether writes to the destination cannot replace each other, as with /dev/null or a FIFO. */
  private static boolean isSpecialFile(String destination) {
    Path file = FileNames.toPath(destination);
    return file.isAbsolute()
        && Files.exists(file)
        && !Files.isRegularFile(file)
        && !Files.isDirectory(file);
  }

  private String resolveName(String name) {
    return FileTransferSpec.isUrl(name)
        ? name
        : job.submissionContext.linkResolver.resolvePath(job.resolveAgainstIwd(name));
  }
}
