package kuntur.web.monitoring;

import java.io.Closeable;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import kuntur.cedar.PoolClient;
import org.jspecify.annotations.Nullable;

/**
 * Caches one recent snapshot for all readers. Its lifetime is proportional to the time it took to
 * compute, so monitoring uses a bounded fraction of a core regardless of the pool's size and the
 * number of readers.
 */
public final class PoolSnapshotCache implements Closeable {
  private static final Duration MIN_SAMPLE_INTERVAL = Duration.ofSeconds(5);
  private static final int SAMPLE_INTERVAL_COST_MULTIPLE = 40;
  private static final int CACHE_LIFETIME_COST_MULTIPLE = 10;

  /** How long a reader waits for a new snapshot before it uses the previous one. */
  private static final long REFRESH_TIMEOUT_MILLIS = 100;

  private record CachedPoolSnapshot(PoolSnapshot snapshot, long endNanos, long costNanos) {}

  private final Supplier<PoolSnapshot> snapshotSource;
  private final Duration minSampleInterval;
  private final SampleHistory history = new SampleHistory();
  private final ScheduledExecutorService executor =
      Executors.newSingleThreadScheduledExecutor(
          Thread.ofPlatform().name("sampler").daemon().factory());
  private volatile @Nullable CachedPoolSnapshot latest;
  private CompletableFuture<CachedPoolSnapshot> pendingRefresh = new CompletableFuture<>();

  public PoolSnapshotCache(PoolClient pool) {
    this(() -> PoolSnapshot.of(pool), MIN_SAMPLE_INTERVAL);
  }

  PoolSnapshotCache(Supplier<PoolSnapshot> snapshotSource, Duration minSampleInterval) {
    this.snapshotSource = snapshotSource;
    this.minSampleInterval = minSampleInterval;
  }

  /** Starts sampling. Blocks until the first snapshot is available. */
  public void start() {
    pendingRefresh.complete(sampleAndReschedule());
  }

  public SampleHistory getHistory() {
    return history;
  }

  public PoolSnapshot getSnapshot() {
    CachedPoolSnapshot last = latest;
    if (last != null
        && System.nanoTime() - last.endNanos < CACHE_LIFETIME_COST_MULTIPLE * last.costNanos) {
      return last.snapshot;
    }
    CompletableFuture<CachedPoolSnapshot> next = refreshAsync().copy();
    return (last == null
            ? next
            : next.completeOnTimeout(last, REFRESH_TIMEOUT_MILLIS, TimeUnit.MILLISECONDS))
        .join()
        .snapshot;
  }

  private synchronized CompletableFuture<CachedPoolSnapshot> refreshAsync() {
    if (pendingRefresh.isDone() && !executor.isShutdown()) {
      pendingRefresh = CompletableFuture.supplyAsync(this::takeSnapshot, executor);
    }
    return pendingRefresh;
  }

  private CachedPoolSnapshot takeSnapshot() {
    long startNanos = System.nanoTime();
    PoolSnapshot snapshot = snapshotSource.get();
    long now = System.nanoTime();
    // The cost is capped, so that one slow response, such as from a starting role, does not suspend
    // updates for long.
    CachedPoolSnapshot cached =
        new CachedPoolSnapshot(
            snapshot, now, Math.min(now - startNanos, TimeUnit.SECONDS.toNanos(1)));
    latest = cached;
    return cached;
  }

  private CachedPoolSnapshot sampleAndReschedule() {
    CachedPoolSnapshot cached = takeSnapshot();
    history.addSample(cached.snapshot.sample());
    scheduleSample(SAMPLE_INTERVAL_COST_MULTIPLE * cached.costNanos);
    return cached;
  }

  private synchronized void scheduleSample(long delayNanos) {
    if (!executor.isShutdown()) {
      var _ =
          executor.schedule(
              this::sampleOrRetry,
              Math.max(minSampleInterval.toNanos(), delayNanos),
              TimeUnit.NANOSECONDS);
    }
  }

  /** The executor would discard the exception, and no further sample would be scheduled. */
  private void sampleOrRetry() {
    try {
      sampleAndReschedule();
    } catch (RuntimeException e) {
      System.getLogger("web").log(System.Logger.Level.WARNING, "cannot sample the pool's state", e);
      scheduleSample(0);
    }
  }

  @Override
  public synchronized void close() {
    executor.shutdownNow();
  }
}
