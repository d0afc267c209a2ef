package kuntur.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import kuntur.classad.ClassAd;
import kuntur.manager.Accountant;
import kuntur.pool.JobId;
import org.junit.jupiter.api.Test;

class SharingTest extends SimulatedPoolFixture {
  private static final String GROUPS_CONFIG =
      """
      NUM_CPUS = 20
      GROUP_NAMES = physics, physics.hep, physics.astro, biology
      GROUP_QUOTA_physics = 12
      GROUP_QUOTA_DYNAMIC_physics.hep = 0.75
      GROUP_QUOTA_DYNAMIC_physics.astro = 0.25
      GROUP_QUOTA_biology = 4
      """;
  private static final String MANY_SHORT_JOBS = "+SimSeconds = 50 + random(20)\nqueue 5000";

  private JobId submitInGroup(String group, String description) {
    return submitJobs("ana", "accounting_group = " + group + "\n" + description);
  }

  @Test
  void singleUserFillsPoolAndReleasesHalfToSecondUserAsJobsEnd() {
    startPool("NUM_CPUS = 20\nPRIORITY_HALFLIFE = 1e9");
    submitJobs("ana", MANY_SHORT_JOBS);
    assertThat(countCores("ana")).isEqualTo(20);
    submitJobs("bo", MANY_SHORT_JOBS);
    advanceSeconds(80);
    assertThat(List.of(countCores("ana"), countCores("bo"))).containsExactly(10L, 10L);
    assertThat(queryJobs("NumVacates > 0")).isEmpty();
  }

  @Test
  void floorIsServedFirstAndCeilingAppliesDespiteFreeSlots() {
    startPool("NUM_CPUS = 20");
    setAccountValue("poor", Accountant.AccountSetting.FACTOR, 1e9);
    setAccountValue("poor", Accountant.AccountSetting.FLOOR, 6);
    setAccountValue("rich", Accountant.AccountSetting.CEILING, 9);
    JobId ceilingJob = submitJobs("rich", MANY_SHORT_JOBS);
    assertThat(countCores("rich")).isEqualTo(9);
    assertThat(getAnalysisSummary(new JobId(ceilingJob.cluster(), 100)))
        .contains("ceiling: rich@sim uses 9 of 9");
    submitJobs("plain", MANY_SHORT_JOBS);
    submitJobs("poor", MANY_SHORT_JOBS);
    advanceSeconds(200);
    assertThat(countCores("poor")).isEqualTo(6);
  }

  @Test
  void niceUserGetsOnlyUnrequestedSlots() {
    startPool("NUM_CPUS = 10");
    submitJobs("ana", "nice_user = true\n" + MANY_SHORT_JOBS);
    assertThat(countCores("nice-user.ana")).isEqualTo(10);
    submitJobs("bo", MANY_SHORT_JOBS);
    advanceSeconds(80);
    assertThat(countCores("bo")).isEqualTo(10);
  }

  @Test
  void prioritiesDecayByTheirHalfLifeAndSurviveARestart() {
    startPool("NUM_CPUS = 16\nPRIORITY_HALFLIFE = 3600");
    setAccountValue("ana", Accountant.AccountSetting.FACTOR, 10);
    submitJobs("ana", "request_cpus = 16\n+SimSeconds = 36000\nqueue");
    advanceSeconds(36000 + 3600);
    pool.killProcess(SimulatedPool.MANAGER);
    pool.startProcess(SimulatedPool.MANAGER);
    ClassAd account = pool.getManager().getAccountingAds().getFirst();
    assertThat(account.getDouble("Priority", 0)).isBetween(79.0, 81.0);
    assertThat(account.getDouble("WeightedAccumulatedUsage", 0))
        .isBetween(16 * 35990.0, 16 * 36010.0);
  }

  @Test
  void nestedGroupsStopAtTheirQuotasAndTheRestIsForEveryoneElse() {
    startPool(GROUPS_CONFIG);
    JobId hep = submitInGroup("physics.hep", MANY_SHORT_JOBS);
    assertThat(countCores("physics.hep.ana")).isEqualTo(9);
    assertThat(getAnalysisSummary(new JobId(hep.cluster(), 100)))
        .contains("the group physics.hep uses 9 of 9");
    submitJobs("bo", MANY_SHORT_JOBS);
    assertThat(countCores("bo")).isEqualTo(11);
    submitInGroup("physics.astro", MANY_SHORT_JOBS);
    submitInGroup("biology", MANY_SHORT_JOBS);
    advanceSeconds(200);
    assertThat(
            Stream.of("physics.hep.ana", "physics.astro.ana", "biology.ana", "bo")
                .map(this::countCores))
        .containsExactly(9L, 3L, 4L, 4L);
  }

  @Test
  void surplusStaysWithinParentThatAcceptsNoneAndIsReturnedOnDemand() {
    startPool(
        GROUPS_CONFIG
            + "GROUP_ACCEPT_SURPLUS_physics.hep = true\nGROUP_ACCEPT_SURPLUS_biology = true");
    submitInGroup("physics.hep", MANY_SHORT_JOBS);
    submitInGroup("biology", MANY_SHORT_JOBS);
    assertThat(List.of(countCores("physics.hep.ana"), countCores("biology.ana")))
        .containsExactly(12L, 8L);
    submitInGroup("physics.astro", MANY_SHORT_JOBS);
    advanceSeconds(300);
    assertThat(
            Stream.of("physics.hep.ana", "physics.astro.ana", "biology.ana").map(this::countCores))
        .containsExactly(9L, 3L, 8L);
  }

  @Test
  void configurationRestrictsAccountingGroupsAndUsers() {
    startPool(GROUPS_CONFIG + "GROUP_MEMBERS_physics = an*\nACCOUNTING_USER_CHOOSERS = portal");
    JobId allowed = submitInGroup("physics.hep", "queue");
    submitJobs("portal", "accounting_group = biology\naccounting_group_user = guest\nqueue");
    assertThatThrownBy(() -> submitJobs("bo", "accounting_group = Physics.hep\nqueue"))
        .hasMessageContaining("GROUP_MEMBERS_physics");
    assertThatThrownBy(() -> submitJobs("bo", "accounting_group_user = ana\nqueue"))
        .hasMessageContaining("ACCOUNTING_USER_CHOOSERS");
    JobId other = submitJobs("bo", ENDLESS_JOB + "queue");
    assertThatThrownBy(() -> editJob(other, "AccountingGroup", "\"physics.bo\""))
        .hasMessageContaining("may not use");
    assertJob(allowed, "JobStatus == 4");
  }

  @Test
  void concurrencyLimitIsNeverExceededAcrossRestartsAndPartitions() {
    String configuration =
        "NUM_CPUS = 8\nSOLVER_LIMIT = 5\nCONCURRENCY_LIMIT_DEFAULT_db = 2\nRANK = TARGET.Owner == \"bo\"";
    pool = new SimulatedPool(scheduler, configuration, 30);
    List<String> processes = new ArrayList<>(pool.addMachines("m", 3, configuration));
    processes.addAll(List.of(SimulatedPool.MANAGER, SimulatedPool.QUEUE));
    String description = "+SimSeconds = random(6.0)\n+SimLeavingSeconds = 1\nqueue 400";
    JobId heavy = submitJobs("ana", "concurrency_limits = solver:2\n" + description);
    JobId light = submitJobs("bo", "concurrency_limits = Solver, db.main\n" + description);
    assertThat(getAnalysisSummary(new JobId(heavy.cluster(), 300)))
        .contains("concurrency limit solver");
    long maxUsage = 0;
    for (int step = 0; step < 30_000; step++) {
      String process = processes.get(scheduler.getRandom().nextInt(processes.size()));
      if (step % 500 == 0) {
        pool.killProcess(process);
        scheduler.schedule(500, () -> pool.startProcess(process));
      } else if (step % 500 == 250) {
        pool.setPartitioned(process, true);
        scheduler.schedule(2000, () -> pool.setPartitioned(process, false));
      }
      advanceSeconds(0.01);
      List<JobId> running =
          pool.getRunners().values().stream()
              .flatMap(runner -> runner.getRunningJobs().stream())
              .toList();
      long lightCount = running.stream().filter(id -> id.cluster() == light.cluster()).count();
      assertThat(lightCount).isLessThanOrEqualTo(2);
      maxUsage = Math.max(maxUsage, 2L * running.size() - lightCount);
    }
    assertThat(maxUsage).isEqualTo(5);
  }
}
