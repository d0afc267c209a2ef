package kuntur.match;

import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import kuntur.classad.ClassAd;
import kuntur.classad.Evaluator;
import kuntur.classad.attributes.CommonAttributes;
import kuntur.classad.attributes.JobAttributes;
import kuntur.match.fairshare.SubmitterEntitlement;
import kuntur.pool.JobId;
import kuntur.pool.NameLists;
import kuntur.pool.messaging.ManagerMessage;
import kuntur.pool.messaging.QueueMessage;
import kuntur.pool.slot.AutoclusterKeyFactory;

/**
 * Matches jobs to slots once, without a running pool. All submitters have equal priority and
 * nothing is preempted.
 */
public final class OfflineMatcher {
  /** A job, and the name of the slot that it would get. */
  public record Placement(ClassAd job, String slot) {}

  private static final Comparator<ClassAd> QUEUE_ORDER =
      Comparator.<ClassAd>comparingLong(job -> -job.getLong(JobAttributes.JOB_PRIO, 0))
          .thenComparing(JobId::of);

  private OfflineMatcher() {}

  /** Slots must have distinct names. The clock is fixed at {@code now}. */
  public static List<Placement> matchJobs(
      List<ClassAd> slots, List<ClassAd> jobs, MatchPolicy policy, Instant now) {
    InstantSource clock = InstantSource.fixed(now);
    Matchmaker matchmaker =
        new Matchmaker(policy, new Evaluator(clock, new SplittableRandom()), clock);
    slots.forEach(slot ->
        matchmaker.putSlot(slot.getString(CommonAttributes.MACHINE, ""), slot, Optional.empty()));

    QueueMessage.SignificantAttributes significant = matchmaker.getSignificantAttributes();
    AutoclusterKeyFactory keys =
        new AutoclusterKeyFactory(significant.names(), significant.hasDynamicReferences());
    Map<String, Map<Object, Deque<ClassAd>>> bySubmitter = new LinkedHashMap<>();
    for (ClassAd job : jobs) {
      bySubmitter
          .computeIfAbsent(NameLists.getSubmitterName(job, ""), _ -> new LinkedHashMap<>())
          .computeIfAbsent(keys.computeKey(job), _ -> new ArrayDeque<>())
          .add(job);
    }
    List<Deque<ClassAd>> autoclusters = new ArrayList<>();
    bySubmitter.forEach((submitter, byKey) -> {
      List<ManagerMessage.Request> requests = new ArrayList<>();
      for (Deque<ClassAd> autocluster : byKey.values()) {
        requests.add(
            new ManagerMessage.Request(
                autoclusters.size(), autocluster.element(), autocluster.size(), 0));
        autoclusters.add(autocluster);
      }
      requests.sort(Comparator.comparing(ManagerMessage.Request::job, QUEUE_ORDER));
      matchmaker.setDemand("", submitter, requests, List.of());
    });

    List<Placement> placements = new ArrayList<>();
    // Splitting a partitionable slot can make it match a job that it did not, so repeat until a
    // cycle has no match.
    for (List<SlotMatch> matches = matchmaker.negotiate(_ -> SubmitterEntitlement.EQUAL).matches();
        !matches.isEmpty();
        matches = matchmaker.negotiate(_ -> SubmitterEntitlement.EQUAL).matches()) {
      matches.forEach(match ->
          placements.add(
              new Placement(
                  match.getNodeIndex() == 0
                      ? autoclusters.get((int) match.getAutoclusterId()).remove()
                      : placements.getLast().job(),
                  match.getSlotName())));
    }
    return placements;
  }
}
