package kuntur.web.monitoring;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The samples of the last 24 hours. Thread-safe. */
public final class SampleHistory {
  public static final Duration RETENTION = Duration.ofDays(1);
  static final int MAX_POINTS = 360;

  private final Deque<PoolSnapshot.Sample> samples = new ArrayDeque<>();

  synchronized void addSample(PoolSnapshot.Sample sample) {
    samples.add(sample);
    while (samples.element().time() < sample.time() - RETENTION.toSeconds()) {
      samples.remove();
    }
  }

  /**
   * Returns evenly spaced samples over {@code span}, ending with {@code now}. They are aligned to
   * the clock, so that a chart is stable between refreshes.
   */
  public synchronized List<PoolSnapshot.Sample> getSamplesEndingWith(
      PoolSnapshot.Sample now, Duration span) {
    long start =
        Math.max(now.time() - span.toSeconds(), samples.isEmpty() ? 0 : samples.element().time());
    long step = Long.highestOneBit(Math.max(1, 2 * (now.time() - start) / MAX_POINTS));
    Map<Long, PoolSnapshot.Sample> samplesByBucket = new LinkedHashMap<>();
    samples.stream()
        .filter(sample -> sample.time() >= start && sample.time() < now.time())
        .forEach(sample -> samplesByBucket.putIfAbsent(sample.time() / step, sample));
    return Stream.concat(samplesByBucket.values().stream(), Stream.of(now)).toList();
  }
}
