package kuntur.execute.slot;

import java.util.Arrays;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.MachineAttributes;

/** Counts the jobs that a static or partitionable slot has started. */
final class JobStartCounter {
  private static final int RECENT_MINUTES = 20;

  private final long[] countsByMinute = new long[RECENT_MINUTES];
  private long minute;
  private long total;

  void recordStart(long nowSeconds) {
    advanceTo(nowSeconds);
    countsByMinute[(int) (minute % RECENT_MINUTES)]++;
    total++;
  }

  void addAttributes(ClassAd.Builder ad, long nowSeconds) {
    advanceTo(nowSeconds);
    ad.set(MachineAttributes.JOB_STARTS, total)
        .set(MachineAttributes.RECENT_JOB_STARTS, Arrays.stream(countsByMinute).sum());
  }

  private void advanceTo(long nowSeconds) {
    for (minute = Math.max(minute, nowSeconds / 60 - RECENT_MINUTES);
        minute < nowSeconds / 60;
        minute++) {
      countsByMinute[(int) ((minute + 1) % RECENT_MINUTES)] = 0;
    }
  }
}
