package kuntur.execute.process;

import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import kuntur.classad.ClassAd;
import kuntur.os.DirectoryTrees;
import kuntur.os.ProcessFamily;
import org.jspecify.annotations.Nullable;

/** Periodically samples a running job's resource usage, and sends its streamed output. */
final class JobUsageSampler {
  private static final long INITIAL_INTERVAL_MILLIS = 250;
  private static final long MAX_INTERVAL_MILLIS = 2000;
  private static final long STREAMING_INTERVAL_MILLIS = 250;

  private final ScheduledExecutorService scheduler;
  private final Executor ownerExecutor;
  private final OutputTransfer outputTransfer;
  private final Duration reportInterval;
  private final Consumer<ClassAd> progressListener;
  private final AtomicBoolean isPollingFiles = new AtomicBoolean();

  // Guarded by this.
  private @Nullable SampledJob currentJob;
  private @Nullable Future<?> nextSample;

  /**
   * The job to sample.
   *
   * @param usageListener receives each measurement, on the scheduler's thread
   */
  record SampledJob(
      ProcessFamily family,
      Optional<JobStreams> streams,
      long limitKb,
      Consumer<ProcessFamily.Usage> usageListener) {}

  JobUsageSampler(
      ScheduledExecutorService scheduler,
      Executor ownerExecutor,
      OutputTransfer outputTransfer,
      Duration reportInterval,
      Consumer<ClassAd> progressListener) {
    this.scheduler = scheduler;
    this.ownerExecutor = ownerExecutor;
    this.outputTransfer = outputTransfer;
    this.reportInterval = reportInterval;
    this.progressListener = progressListener;
  }

  synchronized void start(SampledJob job) {
    currentJob = job;
    scheduleSample(job, INITIAL_INTERVAL_MILLIS);
  }

  /** Stops sampling. No report is sent after this returns. */
  synchronized void stop() {
    currentJob = null;
    if (nextSample != null) {
      nextSample.cancel(false);
    }
  }

  private void scheduleSample(SampledJob job, long delayMillis) {
    nextSample =
        scheduler.schedule(() -> takeSample(job, delayMillis), delayMillis, TimeUnit.MILLISECONDS);
  }

  private void takeSample(SampledJob job, long lastDelayMillis) {
    JobUsageTracker usageTracker = outputTransfer.getUsageTracker();
    ProcessFamily.Usage usage = job.family().measureUsage(job.limitKb());
    usageTracker.recordSample(usage);
    job.usageListener().accept(usage);
    boolean isStreaming = job.streams().filter(JobStreams::hasStreamedOutput).isPresent();
    synchronized (this) {
      if (job.equals(currentJob)) {
        usageTracker.pollUpdate(reportInterval).ifPresent(progressListener);
        scheduleSample(
            job,
            isStreaming
                ? STREAMING_INTERVAL_MILLIS
                : Math.min(2 * lastDelayMillis, MAX_INTERVAL_MILLIS));
      }
    }
    boolean measuresDisk = usageTracker.tryStartDiskMeasurement();
    if ((isStreaming || measuresDisk) && isPollingFiles.compareAndSet(false, true)) {
      ownerExecutor.execute(() -> pollFiles(job.streams(), measuresDisk));
    }
  }

  private void pollFiles(Optional<JobStreams> streams, boolean measuresDisk) {
    try {
      if (streams.isPresent()) {
        streams
            .get()
            .sendStreamedOutput(outputTransfer.getFileService(), outputTransfer.getAttempt());
      }
      if (measuresDisk) {
        outputTransfer
            .getUsageTracker()
            .recordDiskUsage(DirectoryTrees.computeSize(outputTransfer.getSandbox().path()));
      }
    } catch (IOException _) {
      // The next poll retries, and the final transfer reports a failure.
    } finally {
      isPollingFiles.set(false);
    }
  }
}
