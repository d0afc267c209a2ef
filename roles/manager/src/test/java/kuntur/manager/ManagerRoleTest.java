package kuntur.manager;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Optional;
import kuntur.classad.ClassAd;
import kuntur.pool.messaging.ManagerMessage;
import kuntur.pool.messaging.ManagerMessage.AttemptOutcome;
import kuntur.pool.messaging.QueueMessage;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ManagerRoleTest extends ManagerFixture {
  private static final ClassAd PILOT_SLOT =
      createFreeSlot("pilot").with("PartitionableSlot", true).with("Cpus", 8);

  private final ManagerRole manager = new ManagerRole(loop, messageBus, store, createSettings(""));

  @BeforeEach
  void connectQueue() {
    manager.handleMessage(new ManagerMessage.QueueUp(QUEUE));
  }

  private void advertiseSlot(String machine, ClassAd slot, String... processedClaims) {
    manager.handleMessage(
        new ManagerMessage.Slots(
            machine,
            true,
            List.of(new ManagerMessage.Slot(slot, Optional.empty())),
            List.of(),
            List.of(processedClaims)));
  }

  private void claimMachines(String... machines) {
    for (String machine : machines) {
      advertiseSlot(machine, createClaimedSlot(machine, "ana", "claim-" + machine));
    }
  }

  private void reportFailures(String machine, int failureCount) {
    for (int job = 0; job < failureCount; job++) {
      manager.handleMessage(createReport(machine, "ana", "1." + job, AttemptOutcome.JOB_FAILED));
    }
  }

  private String getBlockedSubmitters(String machine) {
    return manager.getReliabilityAd(machine).getString("KeptOff", "");
  }

  private int countWaitingJobs() {
    loop.advanceSeconds(0);
    return manager.getUnmatchedRequests().stream().mapToInt(ManagerMessage.Request::count).sum();
  }

  @Test
  void lostMachinesDoNotCountAsMachinesWhereJobsSucceed() {
    claimMachines("a", "b");
    for (String pilot : List.of("p1", "p2", "p3")) {
      claimMachines(pilot);
      manager.handleMessage(new ManagerMessage.MachineLost(pilot));
      manager.handleMessage(
          new ManagerMessage.AttemptReport(pilot, "ana", "2.0", AttemptOutcome.CONTACT_LOST, 999));
    }
    reportFailures("b", 1);
    reportFailures("a", 10);
    assertThat(getBlockedSubmitters("a")).isEmpty();
    assertThat(manager.getReliabilityAd("p1").getDouble("Score", 10)).isLessThan(10);
  }

  @Test
  void aBlockStopsClaimReuseAndMatchesUntilItExpires() {
    claimMachines("a", "b");
    reportFailures("a", 5);
    assertThat(getBlockedSubmitters("a")).isEqualTo("ana");
    assertThat(messageBus.takeMessages(QUEUE, QueueMessage.StopReuse.class))
        .containsExactly(new QueueMessage.StopReuse("claim-a"));
    advertiseSlot("a", createFreeSlot("a"));
    manager.handleMessage(createDemand("ana", JOB, 1, 0));
    assertThat(takeMatches()).isEmpty();
    loop.advanceSeconds(15);
    assertThat(takeMatches()).map(QueueMessage.Match::machine).containsExactly("a");
  }

  @Test
  void noMachineIsBlockedWhenReliabilityIsDisabled() {
    manager.reconfigure(createSettings("NEGOTIATOR_USE_MEASURED_RELIABILITY = false"));
    claimMachines("a", "b");
    reportFailures("a", 10);
    assertThat(getBlockedSubmitters("a")).isEmpty();
  }

  @Test
  void aClaimIsChargedByWeightUntilItsMachineIsLost() {
    ClassAd slot = createClaimedSlot("a", "ana", "claim").with("Cpus", 4);
    advertiseSlot("a", slot);
    loop.advanceSeconds(10);
    advertiseSlot("a", slot);
    loop.advanceSeconds(10);
    manager.handleMessage(new ManagerMessage.MachineLost("a"));
    loop.advanceSeconds(10);
    assertThat(manager.getAccountingAds())
        .map(ad -> ad.getDouble("WeightedAccumulatedUsage", 0))
        .containsExactly(80.0);
    assertThat(manager.getCollector().streamSlots()).isEmpty();
  }

  @Test
  void aFullReportRemovesTheSlotsThatItOmits() {
    advertiseSlot("a", createFreeSlot("a"));
    advertiseSlot("a", createFreeSlot("a").with("Name", "slot2@a"));
    manager.handleMessage(createDemand("ana", JOB, 2, 0));
    assertThat(takeMatches()).map(QueueMessage.Match::slot).containsExactly("slot2@a");
    assertThat(manager.getCollector().streamSlots()).hasSize(1);
  }

  @Test
  void aProcessedClaimThatNoSlotHasCountsAsRejected() {
    advertiseSlot("a", createFreeSlot("a"));
    manager.handleMessage(createDemand("ana", JOB, 2, 0));
    advertiseSlot("a", createFreeSlot("a"), takeMatches().getFirst().claim());
    assertThat(takeMatches()).isEmpty();
    loop.advanceSeconds(1);
    assertThat(takeMatches()).hasSize(1);
  }

  @Test
  void aLostQueuesAdsAreRemoved() {
    manager.handleMessage(
        new ManagerMessage.Advertise(ManagerMessage.Advertise.getQueueSource(QUEUE), List.of(JOB)));
    assertThat(manager.getCollector().streamNonSlotAds()).hasSize(1);
    manager.handleMessage(new ManagerMessage.QueueLost(QUEUE));
    assertThat(manager.getCollector().streamNonSlotAds()).isEmpty();
  }

  @Test
  void pilotDemandIsCappedByTheCeiling() {
    ClassAd job = JOB.with("RequestCpus", 2).with("Owner", "ana").with("User", "ana@x");
    manager.registerSignificantAttributes(PILOT_SLOT);
    manager.getAccountant().setValue("ana@x", Accountant.AccountSetting.CEILING, 6).join();
    manager.handleMessage(createDemand("ana@x", job, 100, 0));
    assertThat(countWaitingJobs()).isEqualTo(3);
    assertThat(manager.findBlockingLimit(job)).isEmpty();
    advertiseSlot("a", createClaimedSlot("a", "ana@x", "claim").with("Cpus", 5));
    assertThat(countWaitingJobs()).isZero();
    assertThat(manager.findBlockingLimit(job)).get().asString().contains("ceiling");
  }

  @Test
  void pilotDemandOfAGroupsMembersIsCappedByItsQuotaEvenInAnEmptyPool() {
    String groups = "GROUP_NAMES = bio, bio.dna\nGROUP_QUOTA_bio = 20\n";
    manager.reconfigure(createSettings(groups + "GROUP_QUOTA_DYNAMIC_bio.dna = 0.25"));
    manager.registerSignificantAttributes(PILOT_SLOT);
    manager.handleMessage(createDemand("bio.dna.ana@x", JOB, 100, 0));
    assertThat(countWaitingJobs()).isEqualTo(5);
    manager.handleMessage(createDemand("bio.bo@x", JOB, 100, 0));
    assertThat(countWaitingJobs()).isEqualTo(20);
    manager.reconfigure(createSettings(groups + "GROUP_ACCEPT_SURPLUS = true"));
    assertThat(countWaitingJobs()).isEqualTo(200);
  }

  @Test
  void pilotDemandOfAllSubmittersSharesAConcurrencyLimit() {
    manager.reconfigure(createSettings("SOLVER_LIMIT = 3"));
    ClassAd job = JOB.with("ConcurrencyLimits", "solver");
    manager.handleMessage(createDemand("ana", job, 2, 0));
    manager.handleMessage(createDemand("bo", job, 2, 0));
    assertThat(countWaitingJobs()).isEqualTo(3);
  }
}
