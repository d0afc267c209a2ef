package kuntur.execute.process;

import static java.util.Objects.requireNonNull;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.zip.CRC32C;
import kuntur.classad.ClassAd;
import kuntur.classad.FileNames;
import kuntur.os.Directory;
import kuntur.os.FileStatus;
import kuntur.os.NativeFileDescriptor;
import kuntur.os.OpenFile;
import kuntur.os.OsException;
import kuntur.os.PipeTailBuffer;
import kuntur.os.ProcessManager;
import kuntur.os.UnixAccount;
import kuntur.pool.HoldOrEvictReason;
import kuntur.pool.filetransfer.FileChunk;
import kuntur.pool.filetransfer.FileContent;
import kuntur.pool.filetransfer.FileTransferSpec;
import kuntur.pool.filetransfer.JobFileService;
import kuntur.pool.filetransfer.StandardStream;
import kuntur.pool.filetransfer.StreamDigest;
import org.jspecify.annotations.Nullable;

/** Opens a job's standard input, output and error, and reads what the job has written to them. */
final class JobStreams implements Closeable {
  private static final int TAIL_BYTES = 2048;
  private static final int STREAMING_CHUNK_BYTES = 1 << 20;
  private static final Path NULL_DEVICE = Path.of(FileTransferSpec.NULL_DEVICE);

  private final FileTransferSpec transferSpec;
  private final Sandbox sandbox;
  private final boolean usesFileTransfer;
  private final Path workingDirectory;
  private final Map<String, Long> sentBytesByStream = new HashMap<>();
  private final Map<String, CRC32C> sentChecksums = new HashMap<>();

  /** Open while the job runs, since it may delete or replace its streams' files. */
  private final Map<String, OpenFile> readers = new ConcurrentHashMap<>();

  /**
   * Captures the standard error of a job that discards it, so that a crash can still be explained.
   */
  private @Nullable PipeTailBuffer discardedStderrTail;

  JobStreams(
      FileTransferSpec transferSpec,
      Sandbox sandbox,
      boolean usesFileTransfer,
      Path workingDirectory) {
    this.transferSpec = transferSpec;
    this.sandbox = sandbox;
    this.usesFileTransfer = usesFileTransfer;
    this.workingDirectory = workingDirectory;
  }

  /** Returns the output streams that are files of the sandbox. */
  static List<String> listSandboxStreams(FileTransferSpec transferSpec, boolean usesFileTransfer) {
    return Sandbox.OUTPUT_STREAMS.stream()
        .filter(stream -> usesFileTransfer && transferSpec.transfersStream(stream))
        .filter(stream -> stream.equals(FileTransferSpec.STDOUT) || !transferSpec.mergesStreams())
        .toList();
  }

  /** The three descriptors to pass to a child. {@code err} may be the same as {@code out}. */
  record Descriptors(NativeFileDescriptor in, NativeFileDescriptor out, NativeFileDescriptor err)
      implements Closeable {
    @Override
    public void close() {
      List.of(in, out, err).forEach(NativeFileDescriptor::close);
    }
  }

  /** Opens the streams. If {@code isRestart}, output and error are appended to. */
  Descriptors openDescriptors(ProcessManager processes, boolean isRestart)
      throws JobSetupException, OsException {
    close();
    List<NativeFileDescriptor> opened = new ArrayList<>();
    try {
      opened.add(openStream(FileTransferSpec.STDIN, false));
      opened.add(openStream(FileTransferSpec.STDOUT, isRestart));
      opened.add(
          transferSpec.mergesStreams() ? opened.getLast() : openStderr(processes, isRestart));
      return new Descriptors(opened.get(0), opened.get(1), opened.get(2));
    } catch (JobSetupException | OsException | RuntimeException e) {
      opened.forEach(NativeFileDescriptor::close);
      throw e;
    }
  }

  private NativeFileDescriptor openStderr(ProcessManager processes, boolean isRestart)
      throws JobSetupException, OsException {
    if (transferSpec.getStreamPath(FileTransferSpec.STDERR).isPresent()) {
      return openStream(FileTransferSpec.STDERR, isRestart);
    }
    discardedStderrTail = processes.createTailBuffer(TAIL_BYTES);
    return discardedStderrTail.getWriter();
  }

  private NativeFileDescriptor openStream(String stream, boolean isRestart)
      throws JobSetupException {
    Path file = resolveStreamFile(stream);
    boolean isInput = stream.equals(FileTransferSpec.STDIN);
    try {
      // A stream file in the sandbox is non-empty only if it was restored from a checkpoint.
      if (isInput) {
        return NativeFileDescriptor.openForReading(file);
      }
      NativeFileDescriptor descriptor =
          NativeFileDescriptor.openForWriting(file, isRestart || file.startsWith(sandbox.path()));
      try {
        openReader(stream, file);
        return descriptor;
      } catch (OsException e) {
        descriptor.close();
        throw e;
      }
    } catch (OsException e) {
      String streamLabel =
          isInput ? "input" : stream.equals(FileTransferSpec.STDOUT) ? "output" : "error";
      throw new JobSetupException(
          isInput
              ? HoldOrEvictReason.UNABLE_TO_OPEN_INPUT
              : HoldOrEvictReason.UNABLE_TO_OPEN_OUTPUT,
          (JobAccountAllocator.isSlotUser(UnixAccount.getCurrent())
                      && !file.startsWith(sandbox.path())
                  ? "The job runs as a slot user on this machine, so it needs should_transfer_files = YES. "
                  : "")
              + "Failed to open the job's standard "
              + streamLabel,
          file,
          e);
    }
  }

  private void openReader(String stream, Path file) throws OsException {
    try {
      if (!file.equals(NULL_DEVICE) && Files.isRegularFile(file)) {
        readers.put(stream, OpenFile.openForReading(file));
      }
    } catch (OsException e) {
      // A file outside the sandbox may be write-only.
      if (file.startsWith(sandbox.path())) {
        throw e;
      }
    }
  }

  private Optional<OpenFile> findReader(String stream) {
    return Optional.ofNullable(
        readers.get(transferSpec.mergesStreams() ? FileTransferSpec.STDOUT : stream));
  }

  /** Restores each of the sandbox's stream files that the job has deleted or replaced. */
  synchronized void restoreDeletedFiles() throws IOException {
    for (String stream : listSandboxStreams(transferSpec, usesFileTransfer)) {
      OpenFile streamFile = requireNonNull(readers.get(stream));
      FileStatus status = streamFile.readStatus();
      if (status.getPermissions() < 0400) {
        streamFile.setPermissions(0600);
      }
      try (Directory directory = sandbox.open()) {
        Optional<FileStatus> entryStatus = directory.findEntryStatus(stream);
        // A job that wrote nothing to the stream may have put a file in its place on purpose.
        if (entryStatus
            .filter(file ->
                file.key().equals(status.key()) || (status.size() == 0 && file.isRegularFile()))
            .isEmpty()) {
          directory.deleteIfExists(stream);
          try (OpenFile copy = directory.createFile(stream, 0666)) {
            FileContent.copy(status.size(), streamFile.seek(0), copy);
          } catch (IOException e) {
            directory.deleteIfExists(stream);
            throw e;
          }
        }
      }
    }
  }

  private Path resolveStreamFile(String stream) {
    Optional<String> configuredPath = transferSpec.getStreamPath(stream);
    if (configuredPath.isEmpty()) {
      return NULL_DEVICE;
    } else if (!usesFileTransfer || !transferSpec.transfersStream(stream)) {
      return workingDirectory.resolve(FileNames.toPath(configuredPath.get()));
    } else if (stream.equals(FileTransferSpec.STDIN)) {
      return sandbox.resolve(FileTransferSpec.getBaseName(configuredPath.get()));
    }
    return sandbox.resolve(transferSpec.mergesStreams() ? FileTransferSpec.STDOUT : stream);
  }

  boolean hasStreamedOutput() {
    return usesFileTransfer
        && (transferSpec.isStreamed(FileTransferSpec.STDOUT)
            || transferSpec.isStreamed(FileTransferSpec.STDERR));
  }

  /** Sends the bytes that the job has appended to its streamed output and error. */
  synchronized void sendStreamedOutput(JobFileService fileService, String attempt)
      throws IOException {
    for (String stream : listSandboxStreams(transferSpec, usesFileTransfer)) {
      OpenFile content = readers.get(stream);
      if (content != null && transferSpec.isStreamed(stream)) {
        long size = content.readSize();
        for (long sent = sentBytesByStream.getOrDefault(stream, 0L);
            sent < size || !sentBytesByStream.containsKey(stream); ) {
          byte[] chunk =
              content.readRange(sent, (int) Math.min(size - sent, STREAMING_CHUNK_BYTES));
          fileService.appendToStream(attempt, stream, sent, chunk);
          sentChecksums.computeIfAbsent(stream, _ -> new CRC32C()).update(chunk);
          sent += chunk.length;
          size = chunk.length == 0 ? sent : size;
          sentBytesByStream.put(stream, sent);
        }
      }
    }
  }

  /**
   * Returns whether each streamed file contains exactly the bytes that were sent. A job may
   * truncate the file.
   */
  synchronized boolean matchesSentBytes() throws IOException {
    for (Map.Entry<String, CRC32C> sent : sentChecksums.entrySet()) {
      OpenFile content = requireNonNull(readers.get(sent.getKey()));
      CRC32C checksum = new CRC32C();
      ByteBuffer buffer = ByteBuffer.allocate(STREAMING_CHUNK_BYTES);
      content.seek(0);
      while (content.read(buffer.clear()) > 0) {
        checksum.update(buffer.flip());
      }
      if (checksum.getValue() != sent.getValue().getValue()) {
        return false;
      }
    }
    return true;
  }

  synchronized FileChunk readChunk(FileChunk.Request request) throws IOException {
    String name = request.name();
    if (!Sandbox.OUTPUT_STREAMS.contains(name)) {
      return FileChunk.of(
          FileTransferSpec.isConfined(name)
              ? workingDirectory.resolve(FileNames.toPath(name))
              : NULL_DEVICE,
          request);
    }
    Optional<OpenFile> reader = findReader(name);
    return reader.isPresent()
        ? FileChunk.of(reader.get(), request)
        : FileChunk.of(
            resolveStreamFile(name).startsWith(sandbox.path())
                ? resolveStreamFile(name)
                : NULL_DEVICE,
            request);
  }

  String readTail(String stream) {
    if (stream.equals(FileTransferSpec.STDERR) && discardedStderrTail != null) {
      return discardedStderrTail.readText();
    }
    Optional<OpenFile> reader = findReader(stream);
    try {
      return reader.isPresent() ? reader.get().readTail(TAIL_BYTES) : "";
    } catch (OsException _) {
      return "";
    }
  }

  /** Adds the digest of each stream that has a file. It is empty if the file cannot be read. */
  void addDigests(ClassAd.Builder values) {
    for (StandardStream stream : StandardStream.values()) {
      if (transferSpec.getStreamPath(stream.transferName).isPresent()) {
        values.set(
            stream.digestAttribute,
            findReader(stream.transferName).map(JobStreams::computeDigest).orElse(""));
      }
    }
  }

  private static String computeDigest(OpenFile content) {
    try {
      return StreamDigest.compute(content, content.readSize()).toString();
    } catch (IOException _) {
      return "";
    }
  }

  @Override
  public synchronized void close() {
    readers.values().forEach(OpenFile::close);
    readers.clear();
    if (discardedStderrTail != null) {
      discardedStderrTail.close();
    }
  }
}
