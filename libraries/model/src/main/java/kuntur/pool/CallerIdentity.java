package kuntur.pool;

import java.util.List;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.JobAttributes;

/**
 * The authenticated sender of a request.
 *
 * @param hostNames the names and addresses of the caller's machine; empty for a local caller
 */
public record CallerIdentity(String user, boolean isAdministrator, List<String> hostNames) {
  private static final List<String> PRIVATE_ATTRIBUTES =
      List.of(
          JobAttributes.ENVIRONMENT,
          JobAttributes.ENV,
          JobAttributes.MATCH_EXP_ENVIRONMENT,
          JobAttributes.MATCH_EXP_ENV,
          JobAttributes.STDOUT_TAIL,
          JobAttributes.STDERR_TAIL,
          JobAttributes.STDOUT_DIGEST,
          JobAttributes.STDERR_DIGEST);
  private static final List<String> ATTRIBUTES_QUOTING_STDERR =
      List.of(
          JobAttributes.HOLD_REASON, JobAttributes.LAST_HOLD_REASON, JobAttributes.VACATE_REASON);

  public CallerIdentity(String user, boolean isAdministrator) {
    this(user, isAdministrator, List.of());
  }

  public boolean canModify(ClassAd job) {
    return isAdministrator || user.equals(job.getString(JobAttributes.OWNER, ""));
  }

  /**
   * Returns {@code job} without the values that this caller may not read. Constraints are evaluated
   * against the result too, or they could reveal those values.
   */
  public ClassAd redactJob(ClassAd job) {
    ClassAd redacted = job;
    if (!canModify(job)) {
      redacted = UrlSecrets.redact(job);
      for (String name : PRIVATE_ATTRIBUTES) {
        redacted = redacted.without(name);
      }
      for (String name : ATTRIBUTES_QUOTING_STDERR) {
        String reason = redacted.getString(name, "");
        int quoteIndex = reason.indexOf(HoldOrEvictReason.STDERR_QUOTE_PREFIX);
        redacted = quoteIndex < 0 ? redacted : redacted.with(name, reason.substring(0, quoteIndex));
      }
    }
    return redacted;
  }
}
