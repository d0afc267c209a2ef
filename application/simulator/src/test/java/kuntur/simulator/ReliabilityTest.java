package kuntur.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class ReliabilityTest {
  private static final String FAILS_ON_BAD_MACHINES =
      """
      max_retries = 1000000
      +SimSeconds = TARGET.IsBad =?= true ? 5 : 300 + random(600)
      +SimExitCode = TARGET.IsBad =?= true ? 1 : 0
      """;
  private static final String BAD_MACHINE_CONFIG = "STARTD_ATTRS = IsBad\nIsBad = true";

  private final SimulationScheduler scheduler = new SimulationScheduler(1);

  private static long countFailedAttempts(String configuration) {
    SimulationScheduler localScheduler = new SimulationScheduler(1);
    SimulatedPool pool = new SimulatedPool(localScheduler, configuration, 1);
    pool.addMachines("good", 950, "");
    pool.addMachines("bad", 50, BAD_MACHINE_CONFIG);
    var _ = pool.submitJobs("ana", FAILS_ON_BAD_MACHINES + "queue 6000");
    assertThat(
            localScheduler.runUntil(
                () ->
                    pool.getStore().getHistory().size() > 6000
                        && pool.getStore().getJobs().isEmpty(),
                Duration.ofHours(9)))
        .isTrue();
    return pool.getStore().getHistory().stream().filter(record -> !record.endsJob()).count();
  }

  private static double getScore(SimulatedPool pool, String machine) {
    return pool.getManager()
        .getCollector()
        .streamSlots()
        .filter(slot -> slot.getString("Name", "").equals("slot1@" + machine))
        .findAny()
        .orElseThrow()
        .getDouble("MeasuredReliability", 0);
  }

  @Test
  void usingReliabilityCutsAttemptsLostToBlackHolesByNinetyPercent() {
    long withReliability = countFailedAttempts("");
    long withoutReliability = countFailedAttempts("NEGOTIATOR_USE_MEASURED_RELIABILITY = false");
    System.out.println(
        "attempts lost: "
            + withReliability
            + " by default, "
            + withoutReliability
            + " ignoring reliability");
    assertThat(withReliability).isPositive().isLessThanOrEqualTo(withoutReliability / 10);
  }

  @Test
  void scoreDropsWhenFailedJobsSucceedElsewhereAndPersistsAcrossRestarts() {
    SimulatedPool pool = new SimulatedPool(scheduler, "", 1);
    pool.addMachines("bad", 1, BAD_MACHINE_CONFIG);
    pool.addMachines("good", 3, "");
    var _ = pool.submitJobs("ana", FAILS_ON_BAD_MACHINES + "queue 20");
    scheduler.runFor(Duration.ofHours(3));
    assertThat(pool.getStore().getJobs()).isEmpty();
    assertThat(getScore(pool, "good0")).isEqualTo(10);
    assertThat(getScore(pool, "bad0")).isLessThan(6);

    for (String process : List.of(SimulatedPool.MANAGER, "bad0")) {
      pool.killProcess(process);
      pool.startProcess(process);
    }
    scheduler.runFor(Duration.ofSeconds(1));
    assertThat(getScore(pool, "bad0")).isLessThan(6);
    var _ = pool.submitJobs("bo", "+SimSeconds = 100\nqueue 3");
    scheduler.runFor(Duration.ofSeconds(1));
    assertThat(pool.getRunners().get("bad0").getRunningJobs()).as("it loses ties").isEmpty();
  }

  @Test
  void jobsThatFailEverywhereLowerNoScoreAndAreNotDelayed() {
    SimulatedPool pool = new SimulatedPool(scheduler, "", 1);
    List<String> machines = pool.addMachines("good", 4, "");
    var _ = pool.submitJobs("ana", "max_retries = 4\n+SimSeconds = 1\n+SimExitCode = 1\nqueue 80");
    scheduler.runFor(Duration.ofSeconds(110));
    assertThat(pool.getStore().getJobs()).isEmpty();
    assertThat(machines).allMatch(machine -> getScore(pool, machine) == 10);
  }

  @Test
  void scoreDropsWhenMachineIsDisconnectedBeyondJobLease() {
    SimulatedPool pool = new SimulatedPool(scheduler, "", 1);
    pool.addMachines("flaky", 1, "");
    var _ = pool.submitJobs("ana", "job_lease_duration = 20\n+SimSeconds = 1000\nqueue");
    scheduler.runFor(Duration.ofSeconds(5));
    pool.setPartitioned("flaky0", true);
    scheduler.runFor(Duration.ofSeconds(60));
    pool.setPartitioned("flaky0", false);
    scheduler.runFor(Duration.ofSeconds(5));
    assertThat(getScore(pool, "flaky0")).isLessThan(10);
  }

  @Test
  void recordOfRemovedMachineIsDeletedAfterDecay() {
    SimulatedPool pool = new SimulatedPool(scheduler, "", 1);
    pool.addMachines("early", 1, "");
    var _ = pool.submitJobs("ana", "+SimSeconds = 1\nqueue 3");
    scheduler.runFor(Duration.ofMinutes(1));
    pool.killProcess("early0");
    scheduler.runFor(Duration.ofDays(2));
    assertThat(pool.getManager().getReliabilityAd("early0").getDouble("Good", 0)).isPositive();

    scheduler.runFor(Duration.ofDays(12));
    pool.addMachines("late", 1, "");
    scheduler.runFor(Duration.ofHours(2));
    pool.killProcess(SimulatedPool.MANAGER);
    pool.startProcess(SimulatedPool.MANAGER);
    assertThat(pool.getManager().getReliabilityAd("early0").has("Good")).isFalse();
  }
}
