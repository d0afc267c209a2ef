package kuntur.web.monitoring;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import kuntur.cedar.PoolClient;
import kuntur.cedar.Query;
import kuntur.classad.ClassAd;
import kuntur.classad.Value;
import kuntur.classad.attributes.CommonAttributes;
import kuntur.classad.attributes.JobAttributes;
import kuntur.classad.attributes.SubmitterAttributes;
import kuntur.pool.JobStatus;
import kuntur.pool.JobStatusCounts;
import kuntur.pool.Refusal;

/**
 * The state of the whole pool at one instant.
 *
 * @param problems an error for each role that did not respond, whose data is left empty
 */
public record PoolSnapshot(
    Sample sample,
    List<MachineAggregator.Machine> machines,
    List<Usage> submitters,
    List<String> problems) {
  private static final String NO_GROUP = "<none>";

  /** The pool's cores and the queue's jobs, by state. */
  public record Sample(long time, Map<String, Long> coresByState, Map<String, Long> jobs) {}

  /**
   * The usage of a submitter that has jobs.
   *
   * @param used slot weight, which is cores by default
   * @param share its fair share if every submitter with running or idle jobs had unlimited demand
   */
  public record Usage(
      String name,
      double used,
      double share,
      double priority,
      long running,
      long idle,
      long held) {}

  static PoolSnapshot of(PoolClient pool) {
    List<String> problems = new ArrayList<>();
    JobStatusCounts jobs = new JobStatusCounts();
    try {
      jobs =
          JobStatusCounts.read(
              pool.queue().query(Query.where(Value.TRUE).withLimit(0), false, _ -> {}), "Allusers");
    } catch (IOException | Refusal e) {
      problems.add("The queue does not respond: " + e.getMessage());
    }
    MachineAggregator aggregator = new MachineAggregator();
    List<ClassAd> accounts = new ArrayList<>();
    List<ClassAd> submitterAds = new ArrayList<>();
    try {
      pool.manager()
          .query(
              "Machine",
              Query.where(Value.TRUE).select(MachineAggregator.ATTRIBUTES),
              aggregator::addSlot);
      pool.manager().query("Accounting", Query.where(Value.TRUE), accounts::add);
      pool.manager().query("Submitter", Query.where(Value.TRUE), submitterAds::add);
    } catch (IOException | Refusal e) {
      problems.add("The manager does not respond: " + e.getMessage());
    }
    List<MachineAggregator.Machine> machines = aggregator.finishMachines();
    Map<String, Long> cores = new LinkedHashMap<>();
    MachineAggregator.STATES.forEach(state -> cores.put(state, 0L));
    machines.forEach(machine ->
        machine.coresByState().forEach((state, count) -> cores.merge(state, count, Long::sum)));
    return new PoolSnapshot(
        new Sample(Instant.now().getEpochSecond(), cores, toCountsByState(jobs)),
        machines,
        computeUsage(
            accounts,
            submitterAds,
            machines.stream().mapToLong(MachineAggregator.Machine::cores).sum()),
        problems);
  }

  public static Map<String, Long> toCountsByState(JobStatusCounts statusCounts) {
    Map<String, Long> counts = new LinkedHashMap<>();
    Stream.of(JobStatus.values())
        .filter(status -> status != JobStatus.TRANSFERRING_OUTPUT)
        .forEach(status ->
            counts.put(status.name().toLowerCase(Locale.ROOT), statusCounts.getCount(status)));
    return counts;
  }

  /**
   * Divides each group's quota, and among ungrouped submitters the cores that the active groups
   * leave, in inverse proportion to priority.
   */
  static List<Usage> computeUsage(List<ClassAd> accounts, List<ClassAd> submitterAds, long cores) {
    Map<String, ClassAd> byName =
        accounts.stream()
            .collect(Collectors.toMap(PoolSnapshot::getAdName, ad -> ad, (first, _) -> first));
    // A submitter that has never run a job has no account yet, and gets the best existing priority.
    double bestPriority =
        accounts.stream()
            .mapToDouble(ad -> ad.getDouble(SubmitterAttributes.PRIORITY, Double.MAX_VALUE))
            .filter(priority -> priority < Double.MAX_VALUE)
            .min()
            .orElse(1);
    Map<String, List<Usage>> byGroup = new TreeMap<>();
    submitterAds.stream()
        .collect(Collectors.groupingBy(PoolSnapshot::getAdName))
        .forEach((name, ads) -> {
          ClassAd account = byName.getOrDefault(name, ClassAd.EMPTY);
          Usage usage =
              new Usage(
                  name,
                  account.getDouble(SubmitterAttributes.WEIGHTED_RESOURCES_USED, 0),
                  0,
                  account.getDouble(SubmitterAttributes.PRIORITY, bestPriority),
                  sumAttribute(ads, SubmitterAttributes.RUNNING_JOBS),
                  sumAttribute(ads, SubmitterAttributes.IDLE_JOBS),
                  sumAttribute(ads, SubmitterAttributes.HELD_JOBS));
          String group = account.getString(JobAttributes.ACCOUNTING_GROUP, NO_GROUP);
          byGroup
              .computeIfAbsent(byName.containsKey(group) ? group : NO_GROUP, _ -> new ArrayList<>())
              .add(usage);
        });
    Map<String, Double> quotas = new HashMap<>();
    byGroup.keySet().stream()
        .filter(group -> !group.equals(NO_GROUP))
        .forEach(group ->
            quotas.put(
                group,
                requireNonNull(byName.get(group))
                    .getDouble(SubmitterAttributes.EFFECTIVE_QUOTA, 0)));
    double ungroupedCores =
        Math.max(0, cores - quotas.values().stream().mapToDouble(Double::doubleValue).sum());
    return byGroup.entrySet().stream()
        .flatMap(group ->
            divideShares(quotas.getOrDefault(group.getKey(), ungroupedCores), group.getValue()))
        .sorted(Comparator.comparingDouble(Usage::used).reversed().thenComparing(Usage::name))
        .toList();
  }

  private static Stream<Usage> divideShares(double amount, List<Usage> members) {
    double totalWeight = members.stream().mapToDouble(PoolSnapshot::getShareWeight).sum();
    return members.stream()
        .map(member ->
            new Usage(
                member.name,
                member.used,
                totalWeight == 0 ? 0 : amount * getShareWeight(member) / totalWeight,
                member.priority,
                member.running,
                member.idle,
                member.held));
  }

  private static double getShareWeight(Usage usage) {
    return usage.running + usage.idle == 0 ? 0 : 1 / usage.priority;
  }

  private static String getAdName(ClassAd ad) {
    return ad.getString(CommonAttributes.NAME, "");
  }

  private static long sumAttribute(List<ClassAd> ads, String name) {
    return ads.stream().mapToLong(ad -> ad.getLong(name, 0)).sum();
  }
}
