package kuntur.queue.files;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.nio.channels.ReadableByteChannel;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import kuntur.classad.ClassAd;
import kuntur.os.OsException;
import kuntur.os.PathParts;
import kuntur.pool.GangAttributes;
import kuntur.pool.HoldOrEvictReason;
import kuntur.pool.filetransfer.FileSink;
import kuntur.pool.filetransfer.FileTransferSpec;
import kuntur.pool.filetransfer.StagedFile;
import kuntur.pool.filetransfer.Stager;
import kuntur.pool.filetransfer.StandardStream;
import kuntur.queue.jobs.EventLogTargets;
import org.jspecify.annotations.Nullable;

/**
 * Stages the files that a sandbox sends, if the job declared them. One failure does not stop the
 * other files.
 */
final class OutputReceiver implements FileSink {
  /** What a destination file is used for. Any other use takes precedence over an empty stream. */
  private record FileUse(String description, boolean isEmptyStream) {}

  private final FileTransferSpec transferSpec;
  private final Stager stager;
  private final Optional<Set<String>> declaredOutputs;
  private final Map<Object, FileUse> usesByFile = new HashMap<>();
  private final Map<String, StagedFile> stagedByPath = new LinkedHashMap<>();
  private final Map<StagedFile, String> digests = new LinkedHashMap<>();
  private @Nullable HoldOrEvictReason failure;
  private boolean isOutputAbsent;

  OutputReceiver(ClassAd job, Stager stager) {
    this.stager = stager;
    transferSpec = new FileTransferSpec(job);
    declaredOutputs =
        transferSpec
            .getDeclaredOutputs()
            .map(names ->
                names.stream().map(transferSpec::getTransferName).collect(Collectors.toSet()));
  }

  /**
   * Stages every file that {@code outputs} sends. On return, the files are on disk or a failure is
   * recorded.
   */
  void receiveOutputs(FileSink.Source outputs) throws IOException {
    List<String> streamedOutputs =
        Stream.of(FileTransferSpec.STDOUT, FileTransferSpec.STDERR)
            .filter(stream ->
                transferSpec.isStreamed(stream)
                    && !FileTransferSpec.isUrl(transferSpec.getDestination(stream)))
            .filter(
                stream -> stream.equals(FileTransferSpec.STDOUT) || !transferSpec.mergesStreams())
            .toList();
    EventLogTargets.listPaths(transferSpec.job()).forEach(log -> reservePath(log, "the event log"));
    streamedOutputs.forEach(
        stream -> reservePath(transferSpec.getDestination(stream), describeOutput(stream)));
    outputs.sendTo(this);
    try {
      for (String stream : streamedOutputs) {
        stager.syncFile(transferSpec.getDestination(stream));
      }
      stager.sync();
    } catch (IOException e) {
      recordFailure(StagedOutputs.createWriteFailureReason(transferSpec.resolvePath("."), e));
    }
  }

  StagedOutputs getStagedOutputs() {
    return new StagedOutputs(
        List.copyOf(stagedByPath.values()), Optional.ofNullable(failure), isOutputAbsent, digests);
  }

  @Override
  public void acceptDirectory(String name) {
    // An undeclared parent directory of a declared file is created with that file, at its
    // destination.
    if (isDeclared(name) && declaredOutputs.isPresent()) {
      writeOutput(name, stager::createDirectories);
    }
  }

  @Override
  public void acceptFile(String name, int mode, long size, ReadableByteChannel content) {
    writeOutput(
        name,
        path -> {
          stager.createDirectories(PathParts.of(path).parent());
          if (claimDestination(
              path, new FileUse(describeOutput(name), size == 0 && isStream(name)))) {
            stageFile(path, mode, size, content);
          }
        });
  }

  private void stageFile(String path, int mode, long size, ReadableByteChannel content)
      throws IOException {
    // Another node of a parallel job may send a file to the same destination.
    ReadableByteChannel source =
        size > 0 && GangAttributes.getNodeCount(transferSpec.job()) > 1
            ? new DigestingChannel(content)
            : content;
    Optional<StagedFile> staged = stager.stageFile(path, mode, size, source);
    staged.ifPresent(file -> stagedByPath.put(file.path(), file));
    if (staged.isPresent() && source instanceof DigestingChannel digesting) {
      digests.put(staged.get(), digesting.finishDigest());
    }
  }

  @Override
  public void reportMissingFile(String name, int errno, String cause) {
    isOutputAbsent |=
        errno == OsException.ENOENT && !cause.startsWith(FileTransferSpec.UPLOAD_FAILURE_PREFIX);
    recordFailure(
        errno == FileTransferSpec.LIMIT_EXCEEDED_ERRNO
            ? new HoldOrEvictReason(
                HoldOrEvictReason.OUTPUT_TOO_LARGE,
                "Cannot send " + cause + ". Raise MaxTransferOutputMB")
            : new HoldOrEvictReason(
                HoldOrEvictReason.TRANSFER_OUTPUT_ERROR,
                errno,
                "Transfer output files failure at execution point: cannot send " + cause));
  }

  private void reservePath(String path, String description) {
    try {
      stager
          .findFileKey(path)
          .ifPresent(file -> usesByFile.put(file, new FileUse(description, false)));
    } catch (IOException e) {
      // If the path cannot be resolved at all, no output can reach that file either.
      if (OsException.of(path, e).isResourceExhaustion()) {
        recordFailure(StagedOutputs.createWriteFailureReason(path, e));
      }
    }
  }

  /**
   * Reserves the destination for {@code use}, and returns whether to write the file. Throws if the
   * destination has another use.
   */
  private boolean claimDestination(String path, FileUse use) throws IOException {
    Object file = stager.findFileKey(path).orElse(null);
    FileUse other = file == null ? null : usesByFile.get(file);
    if (other != null && !other.isEmptyStream() && !other.description().equals(use.description())) {
      if (use.isEmptyStream()) {
        return false;
      }
      throw new OsException(
          transferSpec.resolvePath(path),
          OsException.EEXIST,
          "%s and %s would both be written to this file. Change the job's output, error or transfer_output_remaps"
              .formatted(other.description(), use.description()));
    }
    if (file != null) {
      usesByFile.put(file, use);
    }
    return true;
  }

  private interface PathWriter {
    void writeTo(String path) throws IOException;
  }

  private void writeOutput(String name, PathWriter writer) {
    String destination = transferSpec.getDestination(name);
    try {
      if (!isDeclared(name) || FileTransferSpec.isUrl(destination)) {
        throw new OsException(name, OsException.EACCES, "the job did not declare this output");
      }
      writer.writeTo(destination);
    } catch (IOException e) {
      recordFailure(
          StagedOutputs.createWriteFailureReason(transferSpec.resolvePath(destination), e));
    }
  }

  private boolean isDeclared(String name) {
    if (isStream(name)) {
      return transferSpec.getStreamPath(name).isPresent();
    } else if (FileTransferSpec.isInternalFile(FileTransferSpec.getBaseName(name))) {
      return false;
    } else if (!FileTransferSpec.isConfined(name) || declaredOutputs.isEmpty()) {
      return FileTransferSpec.isConfined(name) && !name.contains("/");
    }
    for (int end = name.length(); end > 0; end = name.lastIndexOf('/', end - 1)) {
      if (declaredOutputs.get().contains(name.substring(0, end))) {
        return true;
      }
    }
    return declaredOutputs.get().contains("");
  }

  private static boolean isStream(String name) {
    return StandardStream.fromTransferName(name).isPresent();
  }

  private static String describeOutput(String name) {
    return StandardStream.fromTransferName(name)
        .map(stream -> "the job's " + stream.description)
        .orElseGet(() -> "the output " + name);
  }

  private void recordFailure(HoldOrEvictReason cause) {
    failure = requireNonNullElse(failure, cause);
  }
}
