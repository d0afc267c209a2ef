package kuntur.pool;

import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.JobAttributes;
import kuntur.config.syntax.DelimitedLists;

/** Reads lists of names that an ad stores in one string, separated by commas or spaces. */
public final class NameLists {
  /**
   * The job attribute that lists the machines on which its latest attempts failed. The matchmaker
   * prefers other machines.
   */
  public static final String FAILED_MACHINES = "FailedMachines";

  private NameLists() {}

  /** Returns the names in {@code attribute}, or an empty list. */
  public static List<String> getNames(ClassAd ad, String attribute) {
    return DelimitedLists.split(ad.getString(attribute, ""));
  }

  /** Returns the comma-separated items of {@code attribute}, which may contain spaces. */
  public static List<String> getFileNames(ClassAd ad, String attribute) {
    return DelimitedLists.splitAtCommas(ad.getString(attribute, ""));
  }

  /** Returns a case-insensitive set of {@code names}. */
  public static Set<String> toCaseInsensitiveSet(Collection<String> names) {
    Set<String> set = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    set.addAll(names);
    return set;
  }

  /** Returns the name to which a job's usage is charged, such as {@code ana@example.org}. */
  public static String getSubmitterName(ClassAd job, String domain) {
    String group = job.getString(JobAttributes.ACCOUNTING_GROUP, "");
    String name = group.isEmpty() ? job.getString(JobAttributes.OWNER, "") : group;
    return name.contains("@") ? name : name + "@" + domain;
  }
}
