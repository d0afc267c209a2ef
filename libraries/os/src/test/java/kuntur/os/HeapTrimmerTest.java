package kuntur.os;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class HeapTrimmerTest {
  private long liveBytes = 20 << 20;
  private long garbageBytes;
  private int collectionCount;
  private final HeapTrimmer trimmer =
      new HeapTrimmer(
          () -> liveBytes + garbageBytes,
          () -> {
            garbageBytes = 0;
            collectionCount++;
          });

  @Test
  void steadyGarbageStaysBounded() {
    for (int iteration = 0; iteration < 1000; iteration++) {
      garbageBytes += 1 << 20;
      trimmer.collectIfDoubled();
      assertThat(garbageBytes).isLessThan(64 << 20);
    }
    assertThat(collectionCount).isBetween(10, 20);
  }

  @Test
  void growingHeapIsCollectedOnlyWhenItDoubles() {
    for (int iteration = 0; iteration < 1000; iteration++) {
      liveBytes += 1 << 20;
      trimmer.collectIfDoubled();
    }
    assertThat(collectionCount).isBetween(3, 5);
  }
}
