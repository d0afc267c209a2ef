package kuntur.pool;

import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.JobAttributes;
import kuntur.classad.attributes.SubmitterAttributes;

/** Orders accounting ads so that each group is followed by its submitters and its subgroups. */
public final class AccountingAdSorter {
  private static final List<String> SUMMED_ATTRIBUTES =
      List.of(
          SubmitterAttributes.RESOURCES_USED,
          SubmitterAttributes.WEIGHTED_RESOURCES_USED,
          SubmitterAttributes.ACCUMULATED_USAGE,
          SubmitterAttributes.WEIGHTED_ACCUMULATED_USAGE);

  private AccountingAdSorter() {}

  public static boolean isGroup(ClassAd ad) {
    return ad.getBoolean(SubmitterAttributes.IS_ACCOUNTING_GROUP, false);
  }

  /** For a stable sort, which leaves a group's submitters in the order that they had. */
  public static Comparator<ClassAd> createComparator() {
    // Replacing dots with NUL sorts a.b before a-b.
    return Comparator.comparing((ClassAd ad) -> getGroupPath(ad).replace('.', '\0'))
        .thenComparing(ad -> !isGroup(ad));
  }

  /** Returns the number of groups that enclose {@code ad}. */
  public static int getDepth(ClassAd ad) {
    return (int) getGroupPath(ad).chars().filter(c -> c == '.').count() + (isGroup(ad) ? 0 : 1);
  }

  /** Returns a group's ad with its subgroups' usage added, or a submitter's ad unchanged. */
  public static ClassAd rollUpUsage(ClassAd ad, List<ClassAd> allAds) {
    if (!isGroup(ad)) {
      return ad;
    }
    List<ClassAd> subtreeGroups =
        allAds.stream()
            .filter(other ->
                isGroup(other)
                    && (getGroupPath(ad).isEmpty()
                        || (getGroupPath(other) + ".").startsWith(getGroupPath(ad) + ".")))
            .toList();
    ClassAd.Builder sum = ad.toBuilder();
    SUMMED_ATTRIBUTES.forEach(name ->
        sum.set(name, subtreeGroups.stream().mapToDouble(group -> group.getDouble(name, 0)).sum()));
    sum.set(
        SubmitterAttributes.LAST_USAGE_TIME,
        subtreeGroups.stream()
            .mapToLong(group -> group.getLong(SubmitterAttributes.LAST_USAGE_TIME, 0))
            .max()
            .orElse(0));
    return sum.build();
  }

  private static String getGroupPath(ClassAd ad) {
    String group = ad.getString(JobAttributes.ACCOUNTING_GROUP, AccountingGroupNames.NONE);
    return group.equals(AccountingGroupNames.NONE) ? "" : group.toLowerCase(Locale.ROOT);
  }
}
