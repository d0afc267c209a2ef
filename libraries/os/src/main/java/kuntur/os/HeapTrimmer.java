package kuntur.os;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;

/**
 * Keeps a long-lived JVM's heap proportional to its live data. The serial collector does not
 * collect the old generation while the heap can grow, up to half of the machine's memory.
 */
public final class HeapTrimmer {
  private static final Duration CHECK_INTERVAL = Duration.ofSeconds(10);
  private static final long SLACK_BYTES = 32 << 20;

  private final LongSupplier usedBytes;
  private final Runnable collector;
  private long liveBytes;

  HeapTrimmer(LongSupplier usedBytes, Runnable collector) {
    this.usedBytes = usedBytes;
    this.collector = collector;
    liveBytes = usedBytes.getAsLong();
  }

  public static void start() {
    Runtime runtime = Runtime.getRuntime();
    HeapTrimmer trimmer =
        new HeapTrimmer(() -> runtime.totalMemory() - runtime.freeMemory(), runtime::gc);
    Thread.ofPlatform()
        .name("heap")
        .daemon()
        .start(() -> {
          while (true) {
            LockSupport.parkNanos(CHECK_INTERVAL.toNanos());
            trimmer.collectIfDoubled();
          }
        });
  }

  /** A collection's pause grows with the heap, so it runs only after the used size has doubled. */
  void collectIfDoubled() {
    if (usedBytes.getAsLong() > 2 * liveBytes + SLACK_BYTES) {
      collector.run();
      liveBytes = usedBytes.getAsLong();
    }
  }
}
