package kuntur.execute.process;

import java.io.IOException;
import java.nio.channels.ReadableByteChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.JobAttributes;
import kuntur.execute.attempt.JobRunner;
import kuntur.execute.url.UrlTransferExecutor;
import kuntur.os.Directory;
import kuntur.os.DirectoryTrees;
import kuntur.os.FileStatus;
import kuntur.os.OsException;
import kuntur.os.ProcessManager;
import kuntur.pool.HoldOrEvictReason;
import kuntur.pool.NameLists;
import kuntur.pool.filetransfer.FileSink;
import kuntur.pool.filetransfer.FileTransferSpec;
import kuntur.pool.filetransfer.ForwardingSink;
import kuntur.pool.filetransfer.InputFileSender;
import kuntur.pool.filetransfer.JobFileService;
import kuntur.pool.filetransfer.MissingFileException;
import kuntur.pool.filetransfer.PeerUnreachableException;
import kuntur.pool.filetransfer.TreeSender;
import kuntur.pool.filetransfer.TreeWriter;
import kuntur.pool.messaging.AttemptResult;

/** Transfers one attempt's inputs and checkpoints, and finds what the job has changed since. */
public final class SandboxFileTransfer {
  private final Sandbox sandbox;
  private final JobFileService fileService;
  private final JobRunner.Assignment assignment;
  private final FileTransferSpec transferSpec;
  private final JobUrlTransfers urlTransfers;
  private final AtomicLong receivedBytes = new AtomicLong();
  private Map<String, String> inputVersions = Map.of();
  private volatile long sandboxBytes;

  /** {@code urlExecutor} is called only for a job that has URLs. */
  public SandboxFileTransfer(
      Sandbox sandbox,
      JobFileService fileService,
      JobRunner.Assignment assignment,
      Supplier<UrlTransferExecutor> urlExecutor) {
    this.sandbox = sandbox;
    this.fileService = fileService;
    this.assignment = assignment;
    transferSpec = new FileTransferSpec(assignment.job());
    urlTransfers = new JobUrlTransfers(sandbox, urlExecutor);
  }

  /** Transfers the inputs and the latest checkpoint into the sandbox. */
  public void fetchInputs() throws JobSetupException {
    boolean hasQueueInputs = !InputFileSender.hasNoInputs(transferSpec);
    if (!hasQueueInputs && !transferSpec.usesSpool()) {
      return;
    }
    try (Directory directory = sandbox.open()) {
      FileSink sink = new CountingSink(new TreeWriter(directory, false), receivedBytes::addAndGet);
      if (hasQueueInputs) {
        fileService.fetchInputs(assignment.attempt(), rejectReservedNames(sink));
        fetchUrls();
        makeExecutable(directory);
        inputVersions = Sandbox.snapshotEntries(directory);
      }
      // Files from an earlier attempt are outputs too, even if this attempt does not change them.
      if (transferSpec.usesSpool()) {
        fileService.fetchCheckpoint(assignment.attempt(), sink);
      }
      if (receivedBytes.get() > 0 || !transferSpec.getUrlInputs().isEmpty()) {
        ProcessManager.awaitPendingSpawns();
      }
    } catch (PeerUnreachableException e) {
      throw new JobSetupException(
          new HoldOrEvictReason(
              HoldOrEvictReason.JOB_NOT_STARTED, "The inputs did not arrive: " + e.getMessage()));
    } catch (MissingFileException e) {
      if (e.getErrno() == FileTransferSpec.LIMIT_EXCEEDED_ERRNO) {
        throw new JobSetupException(
            new HoldOrEvictReason(
                HoldOrEvictReason.INPUT_TOO_LARGE,
                "Cannot send " + e.getMessage() + ". Raise MaxTransferInputMB"));
      }
      throw new JobSetupException(
          new HoldOrEvictReason(
              HoldOrEvictReason.TRANSFER_INPUT_ERROR,
              e.getErrno(),
              "Transfer input files failure at access point: cannot read " + e.getMessage()));
    } catch (IOException e) {
      // A file and a directory of one name, or too long a name, would fail on any machine.
      boolean isJobFault = !OsException.of("", e).isResourceExhaustion();
      throw new JobSetupException(
          isJobFault ? HoldOrEvictReason.TRANSFER_INPUT_ERROR : HoldOrEvictReason.SCRATCH_ERROR,
          "Transfer input files failure at execution point:",
          sandbox.path(),
          e);
    }
  }

  private static FileSink rejectReservedNames(FileSink delegate) {
    return new ForwardingSink(delegate) {
      @Override
      public void acceptFile(String name, int mode, long size, ReadableByteChannel content)
          throws IOException {
        Sandbox.requireUnreserved(name);
        super.acceptFile(name, mode, size, content);
      }
    };
  }

  private void makeExecutable(Directory directory) throws OsException {
    String program = FileTransferSpec.getBaseName(transferSpec.getExecutable());
    if (transferSpec.transfersExecutable()
        && directory.findStatus(program).filter(FileStatus::isRegularFile).isPresent()) {
      Sandbox.makeExecutable(directory, program);
    }
  }

  /**
   * Downloads the URL inputs. Every failure holds the job, whatever its errno, which may be a
   * plugin's exit code.
   */
  private void fetchUrls() throws JobSetupException {
    try {
      urlTransfers.downloadInputs(transferSpec);
    } catch (IOException e) {
      throw new JobSetupException(
          HoldOrEvictReason.TRANSFER_INPUT_ERROR,
          "Transfer input files failure at execution point: cannot fetch",
          sandbox.path(),
          e);
    }
  }

  /** Returns the job's total {@code BytesRecvd}, if this attempt has added to it. */
  Optional<ClassAd> findReceivedBytesAd() {
    return receivedBytes.get() == 0
        ? Optional.empty()
        : Optional.of(
            ClassAd.builder()
                .set(
                    JobAttributes.BYTES_RECVD,
                    assignment.job().getDouble(JobAttributes.BYTES_RECVD, 0) + receivedBytes.get())
                .build());
  }

  void addTransferAttributes(ClassAd.Builder values) {
    findReceivedBytesAd().ifPresent(values::setAll);
    values
        .set(JobAttributes.LAST_BYTES_RECVD, (double) receivedBytes.get())
        .set(JobAttributes.LAST_BYTES_SENT, 0.0);
  }

  /** Returns whether the inputs are large or include URLs. */
  boolean mayInputTransferBeSlow() {
    return transferSpec.job().getLong(JobAttributes.TRANSFER_INPUT_SIZE_MB, 0) << 20
            >= FileTransferSpec.LARGE_TRANSFER_BYTES
        || !transferSpec.getUrlInputs().isEmpty();
  }

  /** Measures the sandbox, and returns whether the outputs are large or include URLs. */
  boolean mayOutputTransferBeSlow() {
    try {
      sandboxBytes = DirectoryTrees.computeSize(sandbox.path());
    } catch (IOException _) {
      // The transfer reports whatever cannot be read.
    }
    return transferSpec.hasUrlOutputs() || sandboxBytes > FileTransferSpec.LARGE_TRANSFER_BYTES;
  }

  /** Returns a lower bound of the sandbox's peak size. */
  long getPeakSizeLowerBound() {
    return Math.max(receivedBytes.get(), sandboxBytes);
  }

  /** Sends the checkpoint files for the next attempt. Each file keeps its path in the sandbox. */
  void sendCheckpoint() throws IOException {
    ClassAd job = transferSpec.job();
    boolean isListed = job.has(JobAttributes.TRANSFER_CHECKPOINT);
    // A container continues to use its links after the checkpoint.
    if (!transferSpec.requestsContainer()) {
      PrivatePaths.retargetLinks(sandbox, transferSpec);
    }
    try (Directory directory = sandbox.open()) {
      List<String> paths = new ArrayList<>();
      for (String stream : Sandbox.OUTPUT_STREAMS) {
        if (directory.findStatus(stream).isPresent()) {
          paths.add(stream);
        }
      }
      for (String path :
          isListed
              ? NameLists.getFileNames(job, JobAttributes.TRANSFER_CHECKPOINT)
              : OutputSender.listOutputs(directory, transferSpec, inputVersions)) {
        if (isListed || directory.findStatus(path).isPresent()) {
          paths.add(path);
        }
      }
      fileService.storeFiles(
          assignment.attempt(),
          JobFileService.TransferPurpose.CHECKPOINT,
          sink -> {
            TreeSender sender = new TreeSender(sink, Sandbox.RESERVED_FILES::contains);
            for (String path : paths) {
              sender.send(
                  directory,
                  path,
                  path.startsWith("/") ? path : FileTransferSpec.normalizePath(path));
            }
          });
    }
  }

  /** Records the result of a job that has stopped, and returns the sender of its outputs. */
  public OutputSender createOutputSender(
      AttemptResult result, SandboxManifest.Selection selection) {
    SandboxManifest manifest = new SandboxManifest(assignment, result, selection, inputVersions);
    return OutputSender.create(sandbox, manifest, fileService, urlTransfers);
  }
}
