package kuntur.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import kuntur.pool.JobAction;
import kuntur.pool.JobId;
import org.junit.jupiter.api.Test;

class JobPolicyTest extends SimulatedPoolFixture {
  @Test
  void periodicPolicySeesWallClockTimeOfCurrentRun() {
    startPool("");
    JobId job =
        submitJobs("ana", ENDLESS_JOB + "periodic_remove = RemoteWallClockTime > 3600\nqueue");
    advanceSeconds(3598);
    assertJob(job, "JobStatus == 2");
    advanceSeconds(4);
    assertJob(job, "JobStatus == 3 && regexp(\"PeriodicRemove\", RemoveReason)");
  }

  @Test
  void editTriggersJobPolicyAndSystemPolicy() {
    startPool("SYSTEM_PERIODIC_RELEASE_NAMES = mercy\nSYSTEM_PERIODIC_RELEASE_mercy = Phase == 2");
    JobId job =
        submitJobs(
            "ana",
            ENDLESS_JOB
                + "periodic_hold = Phase == 1\nperiodic_hold_reason = strcat(\"phase \", Phase)\nqueue");
    editJob(job, "Phase", "1");
    assertJob(job, "HoldReason == \"phase 1\" && HoldReasonCode == 3");
    editJob(job, "Phase", "2");
    assertJob(job, "JobStatus == 2 && NumJobStarts == 2");
    applyAction(JobAction.HOLD, job);
    advanceSeconds(100);
    assertJob(job, "JobStatus == 5");
  }

  @Test
  void holdReleaseLoopIsRateLimited() {
    startPool("");
    JobId job = submitJobs("ana", "periodic_hold = true\nperiodic_release = true\nqueue");
    advanceSeconds(600);
    assertJob(job, "NumHolds > 5 && NumHolds < 20");
  }

  @Test
  void retriesStopAtSuccessOrAtMaxRetries() {
    startPool("");
    JobId flaky =
        submitJobs("ana", "max_retries = 5\n+SimExitCode = NumJobCompletions < 2 ? 1 : 0\nqueue");
    JobId broken = submitJobs("ana", "max_retries = 2\n+SimExitCode = 7\nqueue");
    assertJob(flaky, "JobStatus == 4 && NumJobStarts == 3 && ExitCode == 0");
    assertJob(broken, "JobStatus == 4 && NumJobStarts == 3 && ExitCode == 7");
  }

  @Test
  void durationLimitHoldsImmediatelyStartedJobAndMissedDeferralHoldsUnstartedJob() {
    startPool("");
    JobId limited = submitJobs("ana", ENDLESS_JOB + "allowed_execute_duration = 20\nqueue");
    JobId deferred =
        submitJobs(
            "ana", "deferral_time = " + (scheduler.instant().getEpochSecond() + 5) + "\nqueue");
    advanceSeconds(22);
    assertJob(limited, "HoldReasonCode == 47");
    assertJob(deferred, "HoldReasonCode == 20");
  }

  @Test
  void durationLimitsDoNotHoldJobThatFinishedWhileQueueWasDown() {
    startPool("NUM_CPUS = 2");
    String limits = "allowed_execute_duration = 30\nallowed_job_duration = 30\nqueue";
    JobId finished = submitJobs("ana", "+SimSeconds = 4\n" + limits);
    JobId running = submitJobs("ana", ENDLESS_JOB + limits);
    advanceSeconds(1);
    pool.killProcess(SimulatedPool.QUEUE);
    advanceSeconds(90);
    pool.startProcess(SimulatedPool.QUEUE);
    advanceSeconds(10);
    assertJob(finished, "JobStatus == 4");
    assertJob(running, "HoldReasonCode == 46");
  }

  @Test
  void cronJobIsRescheduledAfterEachRunOrMiss() {
    startPool("START = false");
    JobId job = submitJobs("ana", "cron_minute = */15\non_exit_remove = false\nqueue");
    long first = findJob(job).getLong("DeferralTime", 0);
    assertThat(first - scheduler.instant().getEpochSecond()).isBetween(1L, 900L);
    advanceSeconds(1000);
    assertJob(job, "JobStatus == 1 && DeferralTime == " + (first + 900));
  }

  @Test
  void lateMaterializationRespectsLimitsAcrossRestart() {
    startPool("NUM_CPUS = 3");
    JobId job = submitJobs("ana", "max_idle = 2\n+SimSeconds = 10\nqueue 30");
    assertThat(queryJobs("true")).hasSize(5);
    pool.killProcess(SimulatedPool.QUEUE);
    pool.startProcess(SimulatedPool.QUEUE);
    advanceSeconds(35);
    assertThat(queryJobs("JobStatus == 1")).hasSize(2);
    applyAction(JobAction.REMOVE, new JobId(job.cluster(), -1));
    assertThat(pool.getStore().getJobs()).isEmpty();
    assertThat(pool.getStore().getHistory()).hasSize(14);
  }

  @Test
  void countsHoldsAndEvictionsByReason() {
    startPool("");
    JobId job = submitJobs("ana", "on_exit_hold = true\n+SimSeconds = 10\nqueue");
    applyAction(JobAction.VACATE, job);
    applyAction(JobAction.HOLD, job);
    for (int i = 0; i < 2; i++) {
      applyAction(JobAction.RELEASE, job);
      advanceSeconds(15);
    }
    assertJob(job, "NumHoldsByReason.JobPolicy == 2 && NumHoldsByReason.UserRequest == 1");
    assertJob(
        job,
        "NumVacatesByReason.UserVacateJob == 1 && InitialWaitDuration <= 1 && ActivationDuration == 10");
  }

  @Test
  void stickToAndDollarDollarUseFirstMachinesAttributes() {
    startPool(
        STATIC_SLOTS_CONFIG
            + "NUM_CPUS = 3\nSTARTD_ATTRS = Colour\nColour = SlotID == 2 ? \"blue\" : \"red\"\nSTART = SlotID =!= Shut");
    JobId job =
        submitJobs(
            "ana",
            ENDLESS_JOB
                + "stick_to = Colour\n+Seen = \"$$(Colour)/$$(Absent:none)/$$([SlotID * 2])\"\nqueue");
    assertJob(job, "MATCH_EXP_Seen == \"red/none/2\"");
    updateMachineAd("[Shut = 1]");
    applyAction(JobAction.VACATE, job);
    assertJob(
        job,
        "RemoteHost == \"slot3@m0\" && MATCH_EXP_Seen == \"red/none/6\" && MATCH_Colour == \"red\"");
    applyAction(JobAction.REMOVE, job);
    assertJob(
        submitJobs("ana", "arguments = $$(Licence)\nqueue"), "regexp(\"Licence\", HoldReason)");
  }

  @Test
  void transformsPrecedeSubmitRequirementsAndRejectionAbortsSubmission() {
    startPool(
        """
        START = false
        JOB_TRANSFORM_NAMES = Tag
        JOB_TRANSFORM_Tag @=end
          REQUIREMENTS RequestMemory < 1000
          SET Asked $(MY.RequestMemory) * 2
          EVALSET RequestMemory RequestMemory + 1
        @end
        SUBMIT_REQUIREMENT_NAMES = Modest
        SUBMIT_REQUIREMENT_Modest = RequestMemory < 2000
        """);
    assertJob(
        submitJobs("ana", "request_memory = 100\nqueue"), "Asked == 200 && RequestMemory == 101");
    assertThatThrownBy(() -> submitJobs("ana", "request_memory = $(m)\nqueue m in 10, 3000"))
        .hasMessageContaining("Modest");
    assertThat(queryJobs("true")).hasSize(1);
  }

  @Test
  void matchesJobBehindManyUnmatchableAutoclusters() {
    startPool("");
    submitJobs("ana", "request_memory = 5000 + $(Process)\nqueue 3000");
    JobId small = submitJobs("ana", ENDLESS_JOB + "queue");
    advanceSeconds(3);
    assertJob(small, "JobStatus == 2");
  }

  @Test
  void fullDiskRejectsNewJobsAndLosesNone() {
    startPool("");
    JobId running = submitJobs("ana", "+SimSeconds = 10\nqueue 2");
    pool.getStore().setDiskFull(true);
    assertThatThrownBy(() -> submitJobs("ana", "queue"))
        .hasMessageContaining("Make room on its disk");
    advanceSeconds(60);
    pool.getStore().setDiskFull(false);
    advanceSeconds(12);
    assertJob(running, "JobStatus == 4 && NumJobStarts == 1");
    assertThat(pool.getStore().getHistory()).hasSize(2);
  }

  @Test
  void jobThatAlwaysExitsImmediatelyIsRestartedWithBackoff() {
    startPool("");
    JobId job = submitJobs("ana", "+SimSeconds = 0\non_exit_remove = false\nqueue");
    advanceSeconds(600);
    assertJob(job, "NumJobStarts > 20 && NumJobStarts < 60");
  }
}
