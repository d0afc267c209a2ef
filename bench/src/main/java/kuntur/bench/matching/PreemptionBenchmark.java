package kuntur.bench.matching;

import java.io.IOException;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import kuntur.classad.ClassAd;
import kuntur.classad.Evaluator;
import kuntur.config.Config;
import kuntur.match.MatchPolicy;
import kuntur.match.Matchmaker;
import kuntur.match.NegotiationResult;
import kuntur.match.fairshare.SubmitterEntitlement;
import kuntur.pool.NameLists;
import kuntur.pool.messaging.ManagerMessage;

/**
 * Measures preemption when every slot is claimed, and the idle jobs' owners have much better
 * priorities than the claimants.
 */
public final class PreemptionBenchmark {
  private static final int CLAIMANT_COUNT = 50;
  private static final int JOBS_PER_AUTOCLUSTER = 10;
  private static final String POLICY =
      "PREEMPTION_REQUIREMENTS = RemoteUserPrio > SubmitterUserPrio * 1.2 && time() - JobStart > 3600";

  private PreemptionBenchmark() {}

  public static void main(String[] files) throws IOException {
    MatchingWorkload workload = MatchingWorkload.readFiles(files);
    long startNanos = System.nanoTime();
    Matchmaker matchmaker =
        new Matchmaker(
            MatchPolicy.from(Config.of(POLICY)), Evaluator.SYSTEM, InstantSource.system());
    Random random = new Random(1);
    for (ClassAd slot : workload.slots()) {
      matchmaker.putSlot(
          slot.getString("Machine", ""), toClaimedSlot(slot, random), Optional.of(ClassAd.EMPTY));
    }
    Map<String, List<ManagerMessage.Request>> demand = new TreeMap<>();
    for (ClassAd job : workload.jobs()) {
      List<ManagerMessage.Request> requests =
          demand.computeIfAbsent(NameLists.getSubmitterName(job, ""), _ -> new ArrayList<>());
      requests.add(new ManagerMessage.Request(requests.size(), job, JOBS_PER_AUTOCLUSTER, 0));
    }
    demand.forEach(
        (submitter, requests) -> matchmaker.setDemand("queue", submitter, requests, List.of()));
    runCycleAndPrint("first cycle", matchmaker, startNanos);
    runCycleAndPrint("second cycle", matchmaker, System.nanoTime());
    startNanos = System.nanoTime();
    matchmaker.invalidateCachedResults(true);
    runCycleAndPrint("re-evaluating all idle jobs", matchmaker, startNanos);
  }

  private static ClassAd toClaimedSlot(ClassAd slot, Random random) {
    String claimant = "holder" + random.nextInt(CLAIMANT_COUNT);
    int seconds = random.nextInt(36_000);
    return slot.toBuilder()
        .set("State", "Claimed")
        .set("Activity", "Busy")
        .set("ClaimName", slot.getString("Name", ""))
        .set("RemoteSubmitter", claimant)
        .set("RemoteOwner", claimant)
        .set("JobStart", Instant.now().getEpochSecond() - seconds)
        .set("TotalJobRunTime", seconds)
        .set("MaxJobRetirementTime", 0)
        .build();
  }

  private static void runCycleAndPrint(String label, Matchmaker matchmaker, long startNanos) {
    NegotiationResult result =
        matchmaker.negotiate(name ->
            new SubmitterEntitlement(
                name.startsWith("holder") ? 1000 + Math.floorMod(name.hashCode(), 100) : 1,
                0,
                Double.POSITIVE_INFINITY));
    System.out.printf(
        "%s: %d preemptions and %d claim revocations, in %d ms%n",
        label,
        result.matches().size(),
        result.revocations().size(),
        (System.nanoTime() - startNanos) / 1_000_000);
  }
}
