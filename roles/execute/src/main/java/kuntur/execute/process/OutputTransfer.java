package kuntur.execute.process;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.Locale;
import java.util.Optional;
import kuntur.classad.ClassAd;
import kuntur.classad.FileNames;
import kuntur.classad.attributes.JobAttributes;
import kuntur.execute.chirp.ChirpSession;
import kuntur.os.ProcessExit;
import kuntur.pool.HoldOrEvictReason;
import kuntur.pool.JobId;
import kuntur.pool.filetransfer.FileTransferSpec;
import kuntur.pool.filetransfer.JobFileService;
import kuntur.pool.filetransfer.MissingFileException;
import kuntur.pool.messaging.AttemptResult;
import org.jspecify.annotations.Nullable;

/**
 * Builds the result of a job that has stopped, and sends its outputs or checkpoint to the queue.
 */
final class OutputTransfer {
  private final JobFileService fileService;
  private final String attempt;
  private final Sandbox sandbox;
  private final SandboxFileTransfer fileTransfer;
  private final boolean usesFileTransfer;
  private final JobUsageTracker usageTracker;
  private final ChirpSession chirpSession;
  private volatile @Nullable OutputSender sender;

  /** {@code usesFileTransfer} is false if the job's files are on a shared file system. */
  OutputTransfer(
      JobFileService fileService,
      String attempt,
      Sandbox sandbox,
      SandboxFileTransfer fileTransfer,
      boolean usesFileTransfer,
      JobUsageTracker usageTracker,
      ChirpSession chirpSession) {
    this.fileService = fileService;
    this.attempt = attempt;
    this.sandbox = sandbox;
    this.fileTransfer = fileTransfer;
    this.usesFileTransfer = usesFileTransfer;
    this.usageTracker = usageTracker;
    this.chirpSession = chirpSession;
  }

  JobFileService getFileService() {
    return fileService;
  }

  String getAttempt() {
    return attempt;
  }

  Sandbox getSandbox() {
    return sandbox;
  }

  JobUsageTracker getUsageTracker() {
    return usageTracker;
  }

  /** Returns whether the checkpoint was saved. A broken connection does not stop the job. */
  boolean saveCheckpoint(ClassAd job, JobStreams streams) throws JobSetupException {
    try {
      if (usesFileTransfer) {
        streams.restoreDeletedFiles();
        fileTransfer.sendCheckpoint();
      }
      return true;
    } catch (MissingFileException e) {
      throw new JobSetupException(
          new HoldOrEvictReason(
              HoldOrEvictReason.FAILED_TO_CHECKPOINT,
              e.getErrno(),
              "The job's checkpoint cannot be saved: " + e.getMessage()));
    } catch (IOException e) {
      logUnsavedCheckpoint(job, e);
      return false;
    }
  }

  /**
   * Sends the files, and returns the result. A later call sends the files again.
   *
   * @param exit null if the job's program never ran to an end
   * @param streams null if it was never started
   */
  AttemptResult deliverOutputs(
      ClassAd job,
      @Nullable ProcessExit exit,
      @Nullable JobStreams streams,
      Optional<HoldOrEvictReason> interruption,
      boolean wasKilled) {
    if (sender != null) {
      return sender.sendOutputs(job);
    }
    AttemptResult result = createResult(exit, streams, interruption);
    if (streams == null) {
      return result;
    }
    try (streams) {
      boolean isStreamedOutputComplete = trySendStreamedOutput(streams);
      if (!usesFileTransfer || exit == null) {
        return result;
      }
      tryRestoreStreams(streams);
      if (!interruption.map(HoldOrEvictReason::isPolicyDecision).orElse(true)) {
        if (!wasKilled && getWhenToTransfer(job).equals("ON_EXIT_OR_EVICT")) {
          trySendCheckpoint(job);
        }
        return result;
      }
      sender =
          fileTransfer.createOutputSender(
              result.withSandbox(FileNames.toString(sandbox.path())),
              selectFiles(job, exit, interruption.isPresent()));
      if (isStreamedOutputComplete) {
        sender.skipStreamedOutputOnce();
      }
    }
    return requireNonNull(sender).sendOutputs(job);
  }

  /** Makes the sandbox of a job whose outputs are undelivered survive a reboot. */
  void retainSandbox() {
    if (sender != null) {
      sender.retainSandbox();
    }
  }

  private boolean trySendStreamedOutput(JobStreams streams) {
    try {
      streams.sendStreamedOutput(fileService, attempt);
      return streams.matchesSentBytes();
    } catch (IOException _) {
      // The stream then goes with the outputs, whose failure is reported.
      return false;
    }
  }

  private static void tryRestoreStreams(JobStreams streams) {
    try {
      streams.restoreDeletedFiles();
    } catch (IOException e) {
      // The transfer then fails, since the stream's file is absent.
      ProcessRunner.LOG.log(System.Logger.Level.WARNING, "cannot restore " + e.getMessage());
    }
  }

  private void trySendCheckpoint(ClassAd job) {
    try {
      fileTransfer.sendCheckpoint();
    } catch (IOException e) {
      logUnsavedCheckpoint(job, e);
    }
  }

  private static void logUnsavedCheckpoint(ClassAd job, IOException cause) {
    ProcessRunner.LOG.log(
        System.Logger.Level.WARNING,
        "the checkpoint of job " + JobId.of(job) + " was not saved: " + cause.getMessage());
  }

  private static SandboxManifest.Selection selectFiles(
      ClassAd job, ProcessExit exit, boolean wasInterrupted) {
    if (wasInterrupted) {
      return SandboxManifest.Selection.STREAM_TAILS;
    }
    boolean succeeded =
        !exit.isSignaled()
            && exit.codeOrSignal() == job.getLong(JobAttributes.JOB_SUCCESS_EXIT_CODE, 0);
    return !succeeded && getWhenToTransfer(job).equals("ON_SUCCESS")
        ? SandboxManifest.Selection.STREAMS
        : SandboxManifest.Selection.OUTPUTS;
  }

  private static String getWhenToTransfer(ClassAd job) {
    return job.getString(JobAttributes.WHEN_TO_TRANSFER_OUTPUT, "").toUpperCase(Locale.ROOT);
  }

  private AttemptResult createResult(
      @Nullable ProcessExit exit,
      @Nullable JobStreams streams,
      Optional<HoldOrEvictReason> interruption) {
    ClassAd.Builder values = ClassAd.builder().setAll(chirpSession.getDelayedAttributes());
    usageTracker.recordDiskUsage(fileTransfer.getPeakSizeLowerBound());
    usageTracker.addUsageAttributes(values);
    fileTransfer.addTransferAttributes(values);
    if (streams != null) {
      streams.addDigests(values);
    }
    if (exit != null) {
      usageTracker.addDurations(values);
    }
    if (exit != null && interruption.isEmpty()) {
      values
          .set(JobAttributes.EXIT_BY_SIGNAL, exit.isSignaled())
          .set(
              exit.isSignaled() ? JobAttributes.EXIT_SIGNAL : JobAttributes.EXIT_CODE,
              exit.codeOrSignal());
    }
    if (streams == null || (exit != null && exit.isSuccess() && interruption.isEmpty())) {
      return AttemptResult.of(values.build(), interruption, "", "");
    }
    return AttemptResult.of(
        values.build(),
        interruption,
        streams.readTail(FileTransferSpec.STDOUT),
        streams.readTail(FileTransferSpec.STDERR));
  }
}
