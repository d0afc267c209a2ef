package kuntur.queue.files;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ReadableByteChannel;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import kuntur.classad.ClassAd;
import kuntur.classad.Expr;
import kuntur.classad.attributes.JobAttributes;
import kuntur.os.Directory;
import kuntur.os.FileStatus;
import kuntur.os.OpenFile;
import kuntur.os.OsException;
import kuntur.os.PathParts;
import kuntur.pool.JobId;
import kuntur.pool.Universe;
import kuntur.pool.filetransfer.FileChunk;
import kuntur.pool.filetransfer.FileContent;
import kuntur.pool.filetransfer.FileSink;
import kuntur.pool.filetransfer.FileTransferSpec;
import kuntur.pool.filetransfer.InputFileSender;
import kuntur.pool.filetransfer.JobFileService;

/** The queue's implementation of the job file service. Each call runs on its caller's thread. */
public final class LocalJobFileService implements JobFileService {
  /** The requests that change the job itself, and so go through the queue's loop. */
  public interface JobUpdater {
    CompletableFuture<Void> setAttribute(String attempt, String name, Expr value);

    CompletableFuture<Void> appendToEventLog(String attempt, String text);
  }

  private final AttemptFileAccessRegistry accessRegistry;
  private final Spool spool;
  private final JobUpdater jobUpdater;
  private final PeekCoordinator peeks;
  private final Supplier<TransferLimits> limits;
  private final TransferQueue inputQueue;
  private final TransferQueue outputQueue;

  public LocalJobFileService(
      AttemptFileAccessRegistry accessRegistry,
      Spool spool,
      PeekCoordinator peeks,
      Supplier<TransferLimits> limits,
      JobUpdater jobUpdater) {
    this.peeks = peeks;
    this.limits = limits;
    inputQueue = new TransferQueue(() -> limits.get().maxConcurrentInputs());
    outputQueue = new TransferQueue(() -> limits.get().maxConcurrentOutputs());
    this.accessRegistry = accessRegistry;
    this.spool = spool;
    this.jobUpdater = jobUpdater;
  }

  @Override
  public void fetchInputs(String attempt, FileSink sandbox) throws IOException {
    ClassAd job = accessRegistry.getAccess(attempt).getAd();
    FileTransferSpec transferSpec = new FileTransferSpec(job);
    FileSink.Source inputs =
        transferSpec.isSpooled()
            ? sink -> spool.sendInputs(job, sink)
            : sink -> InputFileSender.sendInputs(transferSpec, sink);
    throttleSource(attempt, inputQueue, limits.get().getMaxInputBytes(job), inputs).sendTo(sandbox);
  }

  private FileSink.Source throttleSource(
      String attempt, TransferQueue transferQueue, long maxBytes, FileSink.Source files) {
    return sink -> {
      try (ThrottledFileSink throttledSink =
          new ThrottledFileSink(
              sink, transferQueue, accessRegistry, accessRegistry.getAccess(attempt), maxBytes)) {
        files.sendTo(throttledSink);
      }
    };
  }

  @Override
  public void sendPeekResponse(String attempt, long requestNumber, FileChunk chunk) {
    peeks.handleResponse(attempt, requestNumber, chunk);
  }

  @Override
  public void fetchCheckpoint(String attempt, FileSink sandbox) throws IOException {
    ClassAd job = accessRegistry.getAccess(attempt).getAd();
    if (Spool.isUsedBy(job)) {
      throttleSource(
              attempt,
              inputQueue,
              Long.MAX_VALUE,
              sink -> spool.sendCheckpoint(JobId.of(job), sink))
          .sendTo(sandbox);
    }
  }

  @Override
  public void storeFiles(String attempt, TransferPurpose purpose, FileSink.Source files)
      throws IOException {
    if (purpose == TransferPurpose.OUTPUT) {
      long maxBytes = limits.get().getMaxOutputBytes(accessRegistry.getAccess(attempt).getAd());
      accessRegistry.receiveOutputs(attempt, throttleSource(attempt, outputQueue, maxBytes, files));
      return;
    }
    synchronized (accessRegistry.getAccess(attempt).getJob()) {
      ClassAd job = accessRegistry.getAccess(attempt).getAd();
      requireDeclared(Spool.isUsedBy(job), "checkpoint_exit_code");
      accessRegistry.awaitLeadership();
      spool.receiveCheckpoint(
          JobId.of(job),
          accessRegistry.getAccess(attempt).getStagedNames().createName("checkpoint"),
          sink -> {
            throttleSource(attempt, outputQueue, Long.MAX_VALUE, files).sendTo(sink);
            accessRegistry.awaitLeadership();
          });
    }
  }

  @Override
  public void appendToStream(String attempt, String name, long offset, byte[] bytes)
      throws IOException {
    FileTransferSpec transferSpec = new FileTransferSpec(accessRegistry.getAccess(attempt).getAd());
    requireDeclared(
        !name.equals(FileTransferSpec.STDIN) && transferSpec.isStreamed(name), "stream_output");
    String path =
        transferSpec.resolvePath(
            FileTransferSpec.isUrl(transferSpec.getDestination(name))
                ? transferSpec.getStreamPath(name).orElseThrow()
                : transferSpec.getDestination(name));
    Map<String, Long> writtenOffsets = accessRegistry.getAccess(attempt).getStreamOffsets();
    // A machine repeats a chunk whose acknowledgement it did not get.
    int skippedBytes =
        offset == 0
            ? 0
            : Math.clamp(writtenOffsets.getOrDefault(name, 0L) - offset, 0, bytes.length);
    ByteBuffer chunk = ByteBuffer.wrap(bytes, skippedBytes, bytes.length - skippedBytes);
    accessRegistry.awaitLeadership();
    try (OpenFile file = Directory.CURRENT.openOrCreate(path, Directory.WriteMode.KEEP, 0666)) {
      FileStatus status = file.readStatus();
      if (!status.isRegularFile()) {
        file.write(chunk);
      } else {
        // A file that was rotated or truncated is shorter than the stream.
        file.writeAt(Math.min(offset + skippedBytes, status.size()), chunk);
        if (offset == 0) {
          file.truncate(bytes.length);
        }
      }
    }
    writtenOffsets.put(name, offset + bytes.length);
  }

  @Override
  public void setAttribute(String attempt, String name, Expr value) throws IOException {
    requireChirpPermission(attempt, JobAttributes.WANT_REMOTE_UPDATES);
    awaitUpdate(jobUpdater.setAttribute(attempt, name, value));
  }

  @Override
  public void appendToEventLog(String attempt, String text) throws IOException {
    requireChirpPermission(attempt, JobAttributes.WANT_REMOTE_UPDATES);
    awaitUpdate(jobUpdater.appendToEventLog(attempt, text));
  }

  @Override
  public void readFile(String attempt, String path, FileSink sink) throws IOException {
    try (OpenFile file = Directory.CURRENT.openForReading(resolveRemotePath(attempt, path))) {
      FileStatus status = file.readStatus();
      sink.acceptFile("file", status.getPermissions(), status.size(), file);
    }
  }

  @Override
  public void writeFile(
      String attempt,
      String path,
      WriteMode writeMode,
      int mode,
      long size,
      ReadableByteChannel content)
      throws IOException {
    accessRegistry.awaitLeadership();
    String file = resolveRemotePath(attempt, path);
    if (writeMode == WriteMode.REPLACE) {
      accessRegistry.replaceFile(attempt, file, mode, size, content);
      return;
    }
    try (OpenFile out = Directory.CURRENT.openOrCreate(file, Directory.WriteMode.APPEND, mode)) {
      FileContent.copy(size, content, out);
    }
  }

  @Override
  public void deleteFile(String attempt, String path) throws IOException {
    accessRegistry.awaitLeadership();
    PathParts file = PathParts.of(resolveRemotePath(attempt, path));
    try (Directory directory = Directory.open(file.parent())) {
      directory.delete(file.name());
    }
  }

  private String resolveRemotePath(String attempt, String path) throws IOException {
    return new FileTransferSpec(requireChirpPermission(attempt, JobAttributes.WANT_REMOTE_IO))
        .resolvePath(path);
  }

  /**
   * As in HTCondor, the job must request the I/O proxy, and {@code permissionAttribute} can disable
   * a part of it.
   */
  private ClassAd requireChirpPermission(String attempt, String permissionAttribute)
      throws IOException {
    ClassAd job = accessRegistry.getAccess(attempt).getAd();
    boolean hasProxy =
        job.getBoolean(JobAttributes.WANT_IO_PROXY, false) || Universe.of(job) == Universe.PARALLEL;
    requireDeclared(
        job.getBoolean(permissionAttribute, hasProxy)
            && (hasProxy || permissionAttribute.equals(JobAttributes.WANT_REMOTE_UPDATES)),
        "want_io_proxy = true");
    return job;
  }

  private static void requireDeclared(boolean isDeclared, String command) throws OsException {
    if (!isDeclared) {
      throw new OsException("the job", OsException.EACCES, "it was submitted without " + command);
    }
  }

  private static void awaitUpdate(CompletableFuture<Void> update) throws IOException {
    try {
      update.join();
    } catch (CompletionException e) {
      throw new OsException(
          "the queue",
          OsException.EACCES,
          String.valueOf(requireNonNull(e.getCause()).getMessage()));
    }
  }
}
