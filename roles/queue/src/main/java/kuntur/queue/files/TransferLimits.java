package kuntur.queue.files;

import kuntur.classad.ClassAd;
import kuntur.classad.Evaluator;
import kuntur.classad.Expr;
import kuntur.classad.Value;
import kuntur.classad.attributes.JobAttributes;
import kuntur.config.Config;

/**
 * The configured limits on transfers between the queue and machines.
 *
 * @param maxConcurrentInputs like {@code maxConcurrentOutputs}, no limit if it is 0
 * @param maxInputMb like {@code maxOutputMb}, no limit if it is negative
 */
public record TransferLimits(
    long maxConcurrentInputs, long maxConcurrentOutputs, Expr maxInputMb, Expr maxOutputMb) {
  public static TransferLimits from(Config config) {
    return new TransferLimits(
        config.integer("MAX_CONCURRENT_UPLOADS"),
        config.integer("MAX_CONCURRENT_DOWNLOADS"),
        config.expression("MAX_TRANSFER_INPUT_MB").orElse(Value.UNDEFINED),
        config.expression("MAX_TRANSFER_OUTPUT_MB").orElse(Value.UNDEFINED));
  }

  long getMaxInputBytes(ClassAd job) {
    return evaluateLimitBytes(job, JobAttributes.MAX_TRANSFER_INPUT_MB, maxInputMb);
  }

  long getMaxOutputBytes(ClassAd job) {
    return evaluateLimitBytes(job, JobAttributes.MAX_TRANSFER_OUTPUT_MB, maxOutputMb);
  }

  private static long evaluateLimitBytes(ClassAd job, String jobAttribute, Expr systemLimit) {
    double limitMb =
        job.getDouble(
            jobAttribute, Evaluator.SYSTEM.evaluate(systemLimit, job).asDouble().orElse(-1));
    return limitMb < 0 ? Long.MAX_VALUE : (long) (limitMb * (1 << 20));
  }
}
