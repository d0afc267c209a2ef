package kuntur.execute.process;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import kuntur.classad.ClassAd;
import kuntur.classad.Expr;
import kuntur.classad.attributes.JobAttributes;
import kuntur.classad.attributes.MachineAttributes;
import kuntur.os.ProcessExit;
import kuntur.os.ProcessFamily;

/** What a job has used, sampled while it runs and completed when it ends. */
final class JobUsageTracker {
  private static final Expr MEMORY_USAGE = Expr.parse("((ResidentSetSize + 1023) / 1024)");
  private static final double REPORT_GROWTH_FACTOR = 1.05;
  private static final long DISK_INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(30);

  private final long startNanos = System.nanoTime();
  private long peakMemoryKb;
  private long peakVirtualKb;
  private long peakDiskKb;
  private double userSeconds;
  private double systemSeconds;

  /** The CPU time of the job's processes that have already exited. */
  private double earlierUserSeconds;

  private double earlierSystemSeconds;
  private long nextDiskNanos = startNanos;
  private long reportedAtNanos = startNanos;
  private long reportedMemoryKb;
  private long launchNanos;
  private long exitNanos;

  synchronized void recordSample(ProcessFamily.Usage usage) {
    peakMemoryKb = Math.max(peakMemoryKb, usage.memoryKb());
    peakVirtualKb = Math.max(peakVirtualKb, usage.virtualKb());
    userSeconds = Math.max(userSeconds, usage.userSeconds());
    systemSeconds = Math.max(systemSeconds, usage.systemSeconds());
  }

  synchronized void recordLaunch() {
    launchNanos = System.nanoTime();
  }

  /** Sets how long the last process ran, and the time since it exited. */
  synchronized void addDurations(ClassAd.Builder values) {
    values.set(
        JobAttributes.ACTIVATION_EXECUTION_DURATION,
        TimeUnit.NANOSECONDS.toSeconds(exitNanos - launchNanos));
    values.set(
        JobAttributes.ACTIVATION_TEARDOWN_DURATION,
        TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - exitNanos));
  }

  synchronized void recordExit(ProcessExit exit) {
    exitNanos = System.nanoTime();
    addCpuTime(exit);
  }

  synchronized void addCpuTime(ProcessExit exit) {
    earlierUserSeconds += Math.max(userSeconds, exit.userSeconds());
    earlierSystemSeconds += Math.max(systemSeconds, exit.systemSeconds());
    userSeconds = 0;
    systemSeconds = 0;
  }

  synchronized void recordDiskUsage(long bytes) {
    peakDiskKb = Math.max(peakDiskKb, Math.ceilDiv(bytes, 1024));
  }

  /**
   * Returns whether the sandbox's size is due to be measured, and if so schedules the next
   * measurement.
   */
  synchronized boolean tryStartDiskMeasurement() {
    long now = System.nanoTime();
    boolean isDue = now - nextDiskNanos >= 0;
    nextDiskNanos = isDue ? now + Math.min(DISK_INTERVAL_NANOS, now - startNanos) : nextDiskNanos;
    return isDue;
  }

  /**
   * Returns the usage attributes if memory has grown or the last report is older than {@code
   * interval}.
   */
  synchronized Optional<ClassAd> pollUpdate(Duration interval) {
    long now = System.nanoTime();
    if (peakMemoryKb <= reportedMemoryKb * REPORT_GROWTH_FACTOR
        && now - reportedAtNanos < interval.toNanos()) {
      return Optional.empty();
    }
    reportedMemoryKb = peakMemoryKb;
    reportedAtNanos = now;
    ClassAd.Builder values = ClassAd.builder();
    addUsageAttributes(values);
    return Optional.of(values.build());
  }

  synchronized void addUsageAttributes(ClassAd.Builder values) {
    double user = earlierUserSeconds + userSeconds;
    double system = earlierSystemSeconds + systemSeconds;
    values
        .set(JobAttributes.REMOTE_USER_CPU, roundToHundredths(user))
        .set(JobAttributes.REMOTE_SYS_CPU, roundToHundredths(system));
    values.set(
        MachineAttributes.CPUS_USAGE,
        roundToHundredths((user + system) / Math.max(1, (System.nanoTime() - startNanos) / 1e9)));
    values
        .set(JobAttributes.RESIDENT_SET_SIZE, peakMemoryKb)
        .set(JobAttributes.MEMORY_USAGE, MEMORY_USAGE);
    // HTCondor rounds these sizes and keeps the measured values under NAME_RAW. Neither is rounded
    // here.
    values.set(JobAttributes.RESIDENT_SET_SIZE_RAW, peakMemoryKb);
    if (peakVirtualKb > 0) {
      values
          .set(JobAttributes.IMAGE_SIZE, peakVirtualKb)
          .set(JobAttributes.IMAGE_SIZE_RAW, peakVirtualKb);
    }
    if (peakDiskKb > 0) {
      values
          .set(JobAttributes.DISK_USAGE, peakDiskKb)
          .set(JobAttributes.DISK_USAGE_RAW, peakDiskKb);
    }
  }

  private static double roundToHundredths(double value) {
    return Math.round(value * 100) / 100.0;
  }
}
