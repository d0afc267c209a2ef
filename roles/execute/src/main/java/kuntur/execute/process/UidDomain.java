package kuntur.execute.process;

import java.util.Locale;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.JobAttributes;
import kuntur.config.Config;
import kuntur.pool.RoleNames;

/**
 * The machines on which an account name means the same person as here.
 *
 * @param skipsHostCheck {@code TRUST_UID_DOMAIN}: a queue's host need not be in the domain that the
 *     queue claims
 */
record UidDomain(String name, boolean skipsHostCheck) {
  /** Which of this machine's accounts a queue's jobs may run as. */
  enum Trust {
    ANY_ACCOUNT,
    PERSONAL_ACCOUNTS,
    NONE
  }

  static UidDomain from(Config config) {
    return new UidDomain(
        config
            .getString("UID_DOMAIN")
            .orElse(RoleNames.getHostName(config))
            .toLowerCase(Locale.ROOT),
        config.getBoolean("TRUST_UID_DOMAIN"));
  }

  Trust computeTrust(ClassAd job, String queue, String ownQueue) {
    if (queue.equals(ownQueue)) {
      return Trust.ANY_ACCOUNT;
    }
    String host = extractDomain(queue);
    // A queue that fails over has a name such as main@, with no host.
    boolean isHostInDomain = host.isEmpty() || ("." + host).endsWith("." + name);
    return extractDomain(job.getString(JobAttributes.USER, "")).equals(name)
            && (skipsHostCheck || isHostInDomain)
        ? Trust.PERSONAL_ACCOUNTS
        : Trust.NONE;
  }

  private static String extractDomain(String qualifiedName) {
    return qualifiedName.substring(qualifiedName.lastIndexOf('@') + 1).toLowerCase(Locale.ROOT);
  }
}
