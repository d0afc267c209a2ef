package kuntur.web.monitoring;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class PoolSnapshotCacheTest {
  @Test
  void samplingContinuesAfterAnException() throws InterruptedException {
    PoolSnapshot snapshot =
        new PoolSnapshot(
            new PoolSnapshot.Sample(0, Map.of(), Map.of()), List.of(), List.of(), List.of());
    CountDownLatch remainingSamples = new CountDownLatch(3);
    Supplier<PoolSnapshot> source =
        () -> {
          remainingSamples.countDown();
          if (remainingSamples.getCount() == 1) {
            throw new IllegalStateException("the second sample fails");
          }
          return snapshot;
        };
    try (PoolSnapshotCache sampler = new PoolSnapshotCache(source, Duration.ofMillis(1))) {
      sampler.start();
      assertThat(remainingSamples.await(1, TimeUnit.MINUTES)).isTrue();
    }
  }
}
