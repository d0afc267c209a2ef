package kuntur.pool.messaging;

import java.util.List;
import java.util.Optional;
import kuntur.classad.ClassAd;
import kuntur.classad.Expr;
import kuntur.classad.attributes.JobAttributes;
import kuntur.pool.AdLists;
import kuntur.pool.HoldOrEvictReason;

/**
 * How an attempt ended.
 *
 * @param values final values for the job's ad. They include {@code ExitBySignal} if it ran.
 * @param interruption why the job did not exit by itself, if it did not
 * @param sandbox the sandbox's path, if it has files that the queue must receive; else empty
 * @param transferFailure why the machine could not send those files
 * @param stdoutTail the end of its standard output, unless it succeeded
 */
public record AttemptResult(
    ClassAd values,
    Optional<HoldOrEvictReason> interruption,
    String sandbox,
    Optional<HoldOrEvictReason> transferFailure,
    String stdoutTail,
    String stderrTail) {
  // The attribute names of the stored form.
  private static final String VALUES_FIELD = "Values";
  private static final String INTERRUPTION_FIELD = "Interruption";
  private static final String SANDBOX_FIELD = "Sandbox";
  private static final String TRANSFER_FAILURE_FIELD = "TransferFailure";
  private static final String OUT_TAIL_FIELD = "OutTail";
  private static final String ERR_TAIL_FIELD = "ErrTail";

  /** Returns the result of an interrupted attempt that has no values and no files. */
  public static AttemptResult ofInterruption(HoldOrEvictReason cause) {
    return of(ClassAd.EMPTY, Optional.of(cause), "", "");
  }

  /** Returns the result of an attempt that has no files to send. */
  public static AttemptResult of(
      ClassAd values,
      Optional<HoldOrEvictReason> interruption,
      String stdoutTail,
      String stderrTail) {
    return new AttemptResult(values, interruption, "", Optional.empty(), stdoutTail, stderrTail);
  }

  public static AttemptResult fromAd(ClassAd ad) {
    return new AttemptResult(
        AdLists.getAd(ad, VALUES_FIELD),
        HoldOrEvictReason.find(ad, INTERRUPTION_FIELD),
        ad.getString(SANDBOX_FIELD, ""),
        HoldOrEvictReason.find(ad, TRANSFER_FAILURE_FIELD),
        ad.getString(OUT_TAIL_FIELD, ""),
        ad.getString(ERR_TAIL_FIELD, ""));
  }

  /** Returns the stored form, which {@link #fromAd} reads. */
  public ClassAd toAd() {
    ClassAd.Builder ad =
        ClassAd.builder()
            .set(VALUES_FIELD, new Expr.AdExpr(values))
            .set(SANDBOX_FIELD, sandbox)
            .set(OUT_TAIL_FIELD, stdoutTail)
            .set(ERR_TAIL_FIELD, stderrTail);
    interruption.ifPresent(cause -> ad.set(INTERRUPTION_FIELD, cause.toExpr()));
    transferFailure.ifPresent(cause -> ad.set(TRANSFER_FAILURE_FIELD, cause.toExpr()));
    return ad.build();
  }

  public AttemptResult withValues(ClassAd newValues) {
    return new AttemptResult(
        newValues, interruption, sandbox, transferFailure, stdoutTail, stderrTail);
  }

  public AttemptResult withSandbox(String path) {
    return new AttemptResult(values, interruption, path, transferFailure, stdoutTail, stderrTail);
  }

  public AttemptResult withTransferFailure(Optional<HoldOrEvictReason> failure) {
    return new AttemptResult(values, interruption, sandbox, failure, stdoutTail, stderrTail);
  }

  /**
   * Returns whether the machine has files for the queue. It keeps them until the result is
   * acknowledged.
   */
  public boolean hasFiles() {
    return !sandbox.isEmpty();
  }

  public boolean isSuccess() {
    return interruption.isEmpty() && values.getLong(JobAttributes.EXIT_CODE, -1) == 0;
  }

  /**
   * Prefixes {@code message} with the job's exit status and last error lines, if the job failed.
   */
  public String prependJobFailure(String message) {
    boolean bySignal = values.getBoolean(JobAttributes.EXIT_BY_SIGNAL, false);
    long codeOrSignal =
        values.getLong(bySignal ? JobAttributes.EXIT_SIGNAL : JobAttributes.EXIT_CODE, 0);
    if (codeOrSignal == 0) {
      return message;
    }
    List<String> lines = stderrTail.strip().lines().toList();
    String lastLines =
        String.join(" | ", lines.subList(Math.max(0, lines.size() - 3), lines.size()));
    return (bySignal ? "The job was killed by signal " : "The job exited with code ")
        + codeOrSignal
        + (lastLines.isEmpty()
            ? ""
            : HoldOrEvictReason.STDERR_QUOTE_PREFIX + truncateStart(lastLines, 400) + "\"")
        + ". "
        + message;
  }

  private static String truncateStart(String text, int maxLength) {
    return text.length() <= maxLength ? text : "..." + text.substring(text.length() - maxLength);
  }
}
