package kuntur.simulator.replay;

import java.util.NavigableMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;

/** A piecewise constant function of time in integer seconds, such as the number of cores in use. */
public final class StepFunction {
  private final NavigableMap<Long, Double> deltas = new TreeMap<>();

  /** Adds {@code amount} over the interval from {@code from} to {@code to}. */
  void addInterval(long from, long to, double amount) {
    if (to > from) {
      deltas.merge(from, amount, Double::sum);
      deltas.merge(to, -amount, Double::sum);
    }
  }

  /** Returns the mean over the time in which {@code other} is positive, or NaN if it never is. */
  public double getMeanWhilePositive(StepFunction other) {
    SortedSet<Long> times = new TreeSet<>(deltas.keySet());
    times.addAll(other.deltas.keySet());
    double level = 0;
    double otherLevel = 0;
    double area = 0;
    long duration = 0;
    long previousTime = 0;
    for (long time : times) {
      if (otherLevel > 0) {
        area += level * (double) (time - previousTime);
        duration += time - previousTime;
      }
      level += deltas.getOrDefault(time, 0.0);
      otherLevel += other.deltas.getOrDefault(time, 0.0);
      previousTime = time;
    }
    return area / (double) duration;
  }

  /**
   * Returns the mean in each of {@code intervalCount} equal intervals from 0 to {@code seconds}.
   */
  public double[] getIntervalMeans(long seconds, int intervalCount) {
    double width = (double) seconds / intervalCount;
    double[] means = new double[intervalCount];
    double[] levelChanges = new double[intervalCount + 1];
    deltas
        .headMap(seconds)
        .forEach((time, delta) -> {
          int interval = Math.min(intervalCount - 1, (int) (time / width));
          means[interval] += delta * (interval + 1 - time / width);
          levelChanges[interval + 1] += delta;
        });
    double level = 0;
    for (int interval = 0; interval < intervalCount; interval++) {
      level += levelChanges[interval];
      means[interval] += level;
    }
    return means;
  }
}
