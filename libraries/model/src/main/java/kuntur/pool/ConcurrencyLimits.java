package kuntur.pool;

import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import kuntur.classad.ClassAd;
import kuntur.classad.Evaluator;
import kuntur.classad.attributes.JobAttributes;
import kuntur.config.syntax.DelimitedLists;
import org.jspecify.annotations.Nullable;

/** A job's use of concurrency limits, written as in {@code solver:2, licence}. */
public final class ConcurrencyLimits {

  private ConcurrencyLimits() {}

  /** The weight for each limit, by its name in lower case. It may depend on the slot. */
  public static Map<String, Double> of(ClassAd job, @Nullable ClassAd slot, Evaluator evaluator) {
    return job.has(JobAttributes.CONCURRENCY_LIMITS)
        ? parse(
            evaluator.evaluate(JobAttributes.CONCURRENCY_LIMITS, job, slot).asString().orElse(""))
        : Map.of();
  }

  public static Map<String, Double> parse(String text) {
    Map<String, Double> weights = new TreeMap<>();
    for (String term : DelimitedLists.split(text.toLowerCase(Locale.ROOT))) {
      int colon = term.indexOf(':');
      String weight = term.substring(colon + 1);
      weights.merge(
          colon < 0 ? term : term.substring(0, colon),
          colon >= 0 && weight.matches("\\d*\\.?\\d+") ? Double.parseDouble(weight) : 1,
          Double::sum);
    }
    return weights;
  }

  /** Adds {@code weights} to {@code totals}, or subtracts them if {@code sign} is -1. */
  public static void addWeights(Map<String, Double> totals, Map<String, Double> weights, int sign) {
    weights.forEach((name, weight) ->
        totals.merge(name, sign * weight, (a, b) -> Math.abs(a + b) < 1e-9 ? null : a + b));
  }
}
