package kuntur.match.fairshare;

import java.math.BigDecimal;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToDoubleFunction;
import kuntur.config.Config;
import kuntur.config.DiagnosticException;
import kuntur.pool.ConcurrencyLimits;

/**
 * Tracks concurrency limits. Usage is counted both from the slots and from the queues, and the
 * larger count applies: either alone may omit jobs while a connection is down or a role restarts.
 */
public final class ConcurrencyLimitTracker {
  private static final int MAX_CACHED_LIMITS = 10_000;

  private final Map<String, Double> slotUsage = new HashMap<>();
  private final Map<String, Double> queueUsage = new HashMap<>();
  private final Map<String, Map<String, Double>> usageByQueue = new HashMap<>();
  private final Map<String, Double> cachedLimits = new HashMap<>();
  private ToDoubleFunction<String> configuredLimits;

  public ConcurrencyLimitTracker(ToDoubleFunction<String> configuredLimits) {
    this.configuredLimits = configuredLimits;
  }

  /**
   * Returns the maximum of each limit: {@code NAME_LIMIT}, else the default for its prefix, else
   * {@code CONCURRENCY_LIMIT_DEFAULT}.
   */
  public static ToDoubleFunction<String> readLimits(Config config) {
    return name -> {
      try {
        double globalDefault = config.getDouble("CONCURRENCY_LIMIT_DEFAULT");
        double prefixDefault =
            name.contains(".")
                ? config.getDouble(
                    "CONCURRENCY_LIMIT_DEFAULT_" + name.substring(0, name.indexOf('.')),
                    globalDefault)
                : globalDefault;
        return config.getDouble(name + "_LIMIT", prefixDefault);
      } catch (DiagnosticException _) {
        // A knob is known to be a limit only when a job names it, so it cannot be validated
        // earlier. An unparsable limit allows no jobs.
        return 0;
      }
    };
  }

  public void reconfigure(ToDoubleFunction<String> newLimits) {
    configuredLimits = newLimits;
    cachedLimits.clear();
  }

  /**
   * Adds or subtracts the usage of a slot's jobs, or of a match until its machine has responded.
   */
  public void addSlotUsage(Map<String, Double> weights, int sign) {
    ConcurrencyLimits.addWeights(slotUsage, weights, sign);
  }

  /** Adds or subtracts the usage of a match, until its queue's next report. */
  public void addQueueUsage(String queue, Map<String, Double> weights, int sign) {
    if (!weights.isEmpty()) {
      ConcurrencyLimits.addWeights(
          usageByQueue.computeIfAbsent(queue, _ -> new HashMap<>()), weights, sign);
      ConcurrencyLimits.addWeights(queueUsage, weights, sign);
    }
  }

  /** Replaces the usage of a queue's jobs. */
  public void setQueueUsage(String queue, Map<String, Double> weights) {
    addQueueUsage(queue, Map.copyOf(usageByQueue.getOrDefault(queue, Map.of())), -1);
    addQueueUsage(queue, weights, 1);
  }

  /** Returns the name of a limit that {@code weights} would exceed. */
  public Optional<String> findExceededLimit(Map<String, Double> weights) {
    return weights.entrySet().stream()
        .filter(
            entry -> getUsage(entry.getKey()) + entry.getValue() > getLimit(entry.getKey()) + 1e-9)
        .map(Map.Entry::getKey)
        .findFirst();
  }

  /** How much more of the limit {@code name} may be used. */
  double getHeadroom(String name) {
    return getLimit(name) + 1e-9 - getUsage(name);
  }

  public String describeLimit(String name, double weight) {
    return "the concurrency limit %s: %s of %s are in use, and it needs %s"
        .formatted(
            name, formatAmount(getUsage(name)), formatAmount(getLimit(name)), formatAmount(weight));
  }

  private double getUsage(String name) {
    return Math.max(slotUsage.getOrDefault(name, 0.0), queueUsage.getOrDefault(name, 0.0));
  }

  private double getLimit(String name) {
    if (cachedLimits.size() > MAX_CACHED_LIMITS) {
      cachedLimits.clear();
    }
    return cachedLimits.computeIfAbsent(name, configuredLimits::applyAsDouble);
  }

  static String formatAmount(double amount) {
    return BigDecimal.valueOf(Math.round(amount * 100), 2).stripTrailingZeros().toPlainString();
  }
}
