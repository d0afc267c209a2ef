package kuntur.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import kuntur.pool.JobAction;
import kuntur.pool.JobId;
import kuntur.pool.VacateMode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WideJobsTest extends SimulatedPoolFixture {
  private static final String SMALL_JOBS = "+SimSeconds = 100 + random(500)\nqueue 8000";
  private static final String GANG_JOB = "universe = parallel\noutput = /out.$(Node)\n";

  @ParameterizedTest
  @ValueSource(strings = {"ana", "bo"})
  void wideJobStartsWithinMaxSmallJobDurationDespiteContinuousSmallJobs(String owner) {
    startPool("NUM_CPUS = 32");
    pool.addMachines("n", 3, "NUM_CPUS = 32");
    submitJobs("ana", SMALL_JOBS);
    advanceSeconds(1000);
    JobId wide = submitJobs(owner, "request_cpus = 32\npriority = 1\n" + ENDLESS_JOB + "queue");
    assertThat(getAnalysisSummary(wide)).contains("to empty");
    advanceSeconds(600);
    assertJob(wide, "JobStatus == 2");
    assertThat(queryJobs("JobStatus == 2")).hasSize(1 + 96);
  }

  @Test
  void backfillsOnlyJobsWhoseDeclaredDurationFitsTheWindow() {
    startPool("NUM_CPUS = 4");
    submitJobs("ana", "allowed_execute_duration = 1000\n+SimSeconds = 900\nqueue");
    JobId wide = submitJobs("bo", "request_cpus = 4\n" + ENDLESS_JOB + "queue");
    JobId undeclared = submitJobs("cy", "+SimSeconds = 10\nqueue");
    JobId tooLong = submitJobs("cy", "allowed_execute_duration = 2000\n+SimSeconds = 10\nqueue");
    JobId brief = submitJobs("cy", "allowed_execute_duration = 100\n+SimSeconds = 10\nqueue");
    JobId checkpointing =
        submitJobs(
            "cy",
            "allowed_execute_duration = 100\ncheckpoint_exit_code = 85\n+SimSeconds = 10\nqueue");
    advanceSeconds(100);
    assertJob(brief, "JobStatus == 4");
    assertJob(checkpointing, "JobStatus == 1");
    assertJob(undeclared, "JobStatus == 1");
    assertJob(tooLong, "JobStatus == 1");
    assertThat(getAnalysisSummary(undeclared)).contains("reserved for a wide job of bo@sim");
    advanceSeconds(801);
    assertJob(wide, "JobStatus == 2");
  }

  @Test
  void removingWideJobReleasesItsReservation() {
    startPool("NUM_CPUS = 4");
    submitJobs("ana", ENDLESS_JOB + "queue");
    JobId wide = submitJobs("bo", "request_cpus = 4\nqueue");
    JobId small = submitJobs("cy", ENDLESS_JOB + "queue");
    assertJob(small, "JobStatus == 1");
    applyAction(JobAction.REMOVE, wide);
    assertJob(small, "JobStatus == 2");
  }

  @Test
  void twoGangsThatEachNeedMostOfThePoolRunSequentiallyDespiteSmallJobs() {
    startPool(STATIC_SLOTS_CONFIG + "NUM_CPUS = 4");
    pool.addMachines("n", 2, "NUM_CPUS = 4");
    submitJobs("cy", SMALL_JOBS);
    List<JobId> gangs =
        Stream.of("ana", "bo")
            .map(owner ->
                submitJobs(owner, GANG_JOB + "machine_count = 9\n+SimSeconds = 100\nqueue"))
            .toList();
    for (int second = 0; second < 2500; second++) {
      advanceSeconds(1);
      List<JobId> running =
          pool.getRunners().values().stream()
              .flatMap(runner -> runner.getRunningJobs().stream())
              .toList();
      gangs.forEach(gang -> assertThat(Collections.frequency(running, gang)).isIn(0, 9));
    }
    gangs.forEach(gang -> assertJob(gang, "JobStatus == 4 && NumJobStarts == 1"));
  }

  @Test
  void nodeZeroEndsAGangUnlessItWaitsForAll() {
    startPool("NUM_CPUS = 6");
    String nodes = GANG_JOB + "machine_count = 3\n+SimSeconds = 10 + 100 * Node\n";
    JobId endsWithNodeZero = submitJobs("ana", nodes + "queue");
    JobId waitsForAll =
        submitJobs("ana", nodes + "+ParallelShutdownPolicy = \"WAIT_FOR_ALL\"\nqueue");
    advanceSeconds(20);
    assertJob(endsWithNodeZero, "JobStatus == 4 && ExitCode == 0");
    assertJob(waitsForAll, "JobStatus == 2");
    pool.killProcess(SimulatedPool.QUEUE);
    pool.startProcess(SimulatedPool.QUEUE);
    advanceSeconds(200);
    assertJob(waitsForAll, "JobStatus == 4 && NumJobStarts == 1");
    assertThat(pool.getFiles().getPaths()).containsExactly("/out.0", "/out.1", "/out.2");
    assertThat(pool.getRunners().get("m0").getSandboxCount()).isZero();
  }

  @Test
  void losingOneNodeRestartsGangAndOversizedGangIsExplained() {
    startPool(STATIC_SLOTS_CONFIG + "NUM_CPUS = 3");
    JobId gang = submitJobs("ana", GANG_JOB + "machine_count = 3\n" + ENDLESS_JOB + "queue");
    pool.getMachine("m0").getSlotManager().vacate("slot3", VacateMode.FAST);
    advanceSeconds(2);
    assertJob(gang, "JobStatus == 2 && NumJobStarts == 2");
    assertThat(pool.getRunners().get("m0").getRunningJobs()).hasSize(3);
    assertThat(getAnalysisSummary(submitJobs("ana", GANG_JOB + "machine_count = 4\nqueue")))
        .isEqualTo("needs 4 nodes at once, but the slots that fit it have room for 3");
  }

  @Test
  void submitterOfWideJobsReachesItsFullShare() {
    pool = new SimulatedPool(scheduler, "PRIORITY_HALFLIFE = 600", 1);
    pool.addMachines("m", 4, "NUM_CPUS = 8");
    submitJobs("small", "+SimSeconds = 300 + random(300)\nqueue 1000");
    advanceSeconds(600);
    submitJobs("wide", "request_cpus = 4\n+SimSeconds = 300 + random(300)\nqueue 200");
    advanceSeconds(3600);
    long held = 0;
    for (int minute = 0; minute < 60; minute++) {
      advanceSeconds(60);
      held += countCores("wide");
    }
    assertThat(held / 60).isBetween(13L, 18L);
  }

  @Test
  void reservationIsReleasedWhenConcurrencyLimitBlocksItsJob() {
    pool = new SimulatedPool(scheduler, "SOLVER_LIMIT = 1", 1);
    pool.addMachines("m", 1, "NUM_CPUS = 4");
    submitJobs("small", "+SimSeconds = 100 + random(100)\nqueue 100");
    JobId wide = submitJobs("wide", "request_cpus = 4\nconcurrency_limits = solver\nqueue");
    assertThat(getAnalysisSummary(wide)).contains("to empty");
    pool.addMachines("other", 1, "START = Owner == \"rival\"");
    submitJobs("rival", ENDLESS_JOB + "concurrency_limits = solver\nqueue");
    advanceSeconds(600);
    assertThat(countCores("small")).isEqualTo(4);
  }
}
