package kuntur.execute.process;

import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.JobAttributes;
import kuntur.execute.url.UrlTransferExecutor;
import kuntur.os.Directory;
import kuntur.os.OpenFile;
import kuntur.os.OsException;
import kuntur.pool.HoldOrEvictReason;
import kuntur.pool.JobId;
import kuntur.pool.filetransfer.FileSink;
import kuntur.pool.filetransfer.FileTransferSpec;
import kuntur.pool.filetransfer.JobFileService;
import kuntur.pool.filetransfer.PeerUnreachableException;
import kuntur.pool.filetransfer.TreeSender;
import kuntur.pool.messaging.AttemptResult;

/** Sends a finished job's outputs from its sandbox, each time that its queue requests them. */
public final class OutputSender {
  private static final long STREAM_TAIL_BYTES = 1 << 20;

  private final Sandbox sandbox;
  private final SandboxManifest manifest;
  private final JobFileService fileService;
  private final JobUrlTransfers urlTransfers;
  private boolean isManifestWritten;
  private boolean isStreamedOutputComplete;

  private OutputSender(
      Sandbox sandbox,
      SandboxManifest manifest,
      JobFileService fileService,
      JobUrlTransfers urlTransfers,
      boolean isManifestWritten) {
    this.sandbox = sandbox;
    this.manifest = manifest;
    this.fileService = fileService;
    this.urlTransfers = urlTransfers;
    this.isManifestWritten = isManifestWritten;
  }

  static OutputSender create(
      Sandbox sandbox,
      SandboxManifest manifest,
      JobFileService fileService,
      JobUrlTransfers urlTransfers) {
    return new OutputSender(sandbox, manifest, fileService, urlTransfers, false);
  }

  /** Returns the sender for a sandbox that an earlier process has left with {@code manifest}. */
  public static OutputSender recover(
      Sandbox sandbox,
      SandboxManifest manifest,
      JobFileService fileService,
      Supplier<UrlTransferExecutor> urlExecutor) {
    return new OutputSender(
        sandbox, manifest, fileService, new JobUrlTransfers(sandbox, urlExecutor), true);
  }

  /**
   * Omits the streamed outputs from the next transfer, since the queue has received them
   * completely.
   */
  synchronized void skipStreamedOutputOnce() {
    isStreamedOutputComplete = true;
  }

  /**
   * Sends the files that {@code job} declares now, which may have been edited since it ran.
   *
   * @return the job's result, with the transfer's size and any failure on this machine
   */
  public synchronized AttemptResult sendOutputs(ClassAd job) {
    tryWriteManifest();
    FileTransferSpec transferSpec = new FileTransferSpec(job);
    AtomicLong sentBytes = new AtomicLong();
    ClassAd.Builder values = manifest.result().values().toBuilder();
    Optional<HoldOrEvictReason> failure = Optional.empty();
    try (Directory directory = sandbox.open()) {
      List<String> paths = List.of();
      if (manifest.selection() == SandboxManifest.Selection.OUTPUTS) {

        PrivatePaths.retargetLinks(sandbox, transferSpec);
        paths = listOutputs(directory, transferSpec, manifest.inputVersions());
        addSkippedDirectories(directory, transferSpec, values);
      }
      FileSink.Source files = createSource(directory, transferSpec, paths);
      fileService.storeFiles(
          manifest.assignment().attempt(),
          JobFileService.TransferPurpose.OUTPUT,
          sink -> files.sendTo(new CountingSink(sink, sentBytes::addAndGet)));
    } catch (IOException e) {
      failure = toTransferFailureReason(job, e);
    }
    isStreamedOutputComplete = false;
    values
        .set(JobAttributes.LAST_BYTES_SENT, (double) sentBytes.get())
        .set(
            JobAttributes.BYTES_SENT,
            manifest.assignment().job().getDouble(JobAttributes.BYTES_SENT, 0) + sentBytes.get());
    return manifest.result().withValues(values.build()).withTransferFailure(failure);
  }

  /** Makes the sandbox survive a reboot, since its job is held until it can be delivered. */
  public synchronized void retainSandbox() {
    tryWriteManifest();
    sandbox.retain();
  }

  /**
   * Writes the manifest, and only logs a failure: sending the outputs may be what frees a full
   * disk.
   */
  private void tryWriteManifest() {
    if (!isManifestWritten) {
      try {
        manifest.write(sandbox);
        isManifestWritten = true;
      } catch (IOException e) {
        ProcessRunner.LOG.log(
            System.Logger.Level.WARNING, "cannot write a sandbox's manifest: " + e.getMessage());
      }
    }
  }

  /**
   * Returns the hold reason, or empty if the queue was unreachable. The queue then requests the
   * outputs again when it reconnects.
   */
  private Optional<HoldOrEvictReason> toTransferFailureReason(ClassAd job, IOException failure) {
    if (failure instanceof PeerUnreachableException
        || (failure instanceof OsException osException
            && osException.getErrno() == JobFileService.ATTEMPT_ENDED)) {
      ProcessRunner.LOG.log(
          System.Logger.Level.INFO,
          "the files of job " + JobId.of(job) + " wait for its queue: " + failure.getMessage());
      return Optional.empty();
    }
    return Optional.of(
        JobSetupException.createReason(
            HoldOrEvictReason.TRANSFER_OUTPUT_ERROR,
            "Transfer output files failure at execution point:",
            sandbox.path().toString(),
            failure));
  }

  /** Uploads the files whose destination is a URL, and returns the source of the others. */
  private FileSink.Source createSource(
      Directory directory, FileTransferSpec transferSpec, List<String> paths) throws OsException {
    FileSink.Source files =
        sink -> {
          sendStreams(directory, transferSpec, sink);
          TreeSender sender = new TreeSender(sink, Sandbox.RESERVED_FILES::contains);
          for (String path : paths) {
            sender.send(
                directory,
                PrivatePaths.translate(sandbox, path),
                transferSpec.getTransferName(path));
          }
        };
    if (!transferSpec.hasUrlOutputs()) {
      return files;
    }
    Map<String, String> namesByPath = new LinkedHashMap<>();
    JobStreams.listSandboxStreams(transferSpec, true)
        .forEach(stream -> namesByPath.put(stream, stream));
    for (String path : paths) {
      namesByPath.put(PrivatePaths.translate(sandbox, path), transferSpec.getTransferName(path));
    }
    Optional<OsException> uploadFailure =
        urlTransfers.tryUpload(directory, transferSpec, namesByPath);
    return sink -> {
      files.sendTo(JobUrlTransfers.excludeUrlOutputs(transferSpec, sink));
      if (uploadFailure.isPresent()) {
        sink.reportMissingFile(
            "",
            uploadFailure.get().getErrno(),
            FileTransferSpec.UPLOAD_FAILURE_PREFIX + uploadFailure.get().getMessage());
      }
    };
  }

  private void sendStreams(Directory directory, FileTransferSpec transferSpec, FileSink sink)
      throws IOException {
    // Sends the streams that the job had when it ran and still declares.
    for (String stream :
        JobStreams.listSandboxStreams(new FileTransferSpec(manifest.assignment().job()), true)) {
      boolean isStreamed = transferSpec.isStreamed(stream);
      if (transferSpec.transfersStream(stream) && !(isStreamed && isStreamedOutputComplete)) {
        try (OpenFile content = directory.openForReading(stream)) {
          long size = content.readSize();
          boolean isTail =
              manifest.selection() == SandboxManifest.Selection.STREAM_TAILS && !isStreamed;
          long start = isTail ? Math.max(0, size - STREAM_TAIL_BYTES) : 0;
          sink.acceptFile(stream, 0666, size - start, content.seek(start));
        }
      }
    }
  }

  /** Returns the declared outputs, or else the top-level files that are new or have changed. */
  static List<String> listOutputs(
      Directory directory, FileTransferSpec transferSpec, Map<String, String> inputVersions)
      throws OsException {
    Optional<List<String>> declared = transferSpec.getDeclaredOutputs();
    if (declared.isPresent()) {
      return declared.get();
    }
    String program =
        transferSpec.transfersExecutable()
            ? FileTransferSpec.getBaseName(transferSpec.getExecutable())
            : "";
    List<String> changed = new ArrayList<>();
    Sandbox.listEntries(directory)
        .forEach((name, status) -> {
          if (status.isRegularFile()
              && !name.equals(program)
              && !status.getVersion().equals(inputVersions.get(name))) {
            changed.add(name);
          }
        });
    return changed;
  }

  private void addSkippedDirectories(
      Directory directory, FileTransferSpec transferSpec, ClassAd.Builder values)
      throws OsException {
    // A directory without subdirectories has two links, on the file systems that count them.
    if (transferSpec.getDeclaredOutputs().isPresent() || directory.readStatus().linkCount() == 2) {
      return;
    }
    String skipped =
        Sandbox.listEntries(directory).entrySet().stream()
            .filter(entry -> entry.getValue().isDirectory())
            .map(Map.Entry::getKey)
            .filter(name -> !manifest.inputVersions().containsKey(name))
            .collect(Collectors.joining(","));
    if (!skipped.isEmpty()) {
      values.set(JobAttributes.UNTRANSFERRED_DIRECTORIES, skipped);
    }
  }
}
