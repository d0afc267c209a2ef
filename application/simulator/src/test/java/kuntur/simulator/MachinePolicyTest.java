package kuntur.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import kuntur.classad.ClassAd;
import kuntur.manager.Accountant;
import kuntur.pool.JobAction;
import kuntur.pool.JobId;
import kuntur.pool.VacateMode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MachinePolicyTest extends SimulatedPoolFixture {
  private static final String RANK_BY_URGENCY_CONFIG = "RANK = TARGET.Urgency ?: 0\n";
  private static final String SIGNAL_IGNORING_JOB = ENDLESS_JOB + "+SimLeavingSeconds = 1e6\n";

  private String getSlotState() {
    ClassAd slot = querySlots("SlotID == 1 && PartitionableSlot =!= true").getFirst();
    return slot.getString("State", "") + "/" + slot.getString("Activity", "");
  }

  @Test
  void slotStaysInOwnerStateUntilStartAllowsJobs() {
    startPool(STATIC_SLOTS_CONFIG + "START = Away =?= true\nIS_OWNER = START =?= false");
    JobId job = submitJobs("ana", "+SimSeconds = 60\nqueue");
    assertThat(getSlotState()).isEqualTo("Owner/Idle");
    updateMachineAd("[Away = true]");
    updateMachineAd("[Away = false]");
    assertThat(getSlotState()).isEqualTo("Claimed/Busy");
    advanceSeconds(60);
    assertJob(job, "JobStatus == 4");
    assertThat(getSlotState()).isEqualTo("Owner/Idle");
  }

  @Test
  void suspendedJobResumesOrIsPreemptedAfterTimeout() {
    startPool(
        STATIC_SLOTS_CONFIG
            + "WANT_SUSPEND = true\nSUSPEND = Typing\nCONTINUE = !Typing\nSTART = Typing =!= true\nPREEMPT = $(ActivityTimer) > 600");
    JobId job = submitJobs("ana", ENDLESS_JOB + "queue");
    advanceSeconds(1000);
    updateMachineAd("[Typing = true]");
    advanceSeconds(100);
    assertThat(getSlotState()).isEqualTo("Claimed/Suspended");
    updateMachineAd("[Typing = false]");
    assertJob(job, "JobStatus == 2 && NumJobStarts == 1 && CumulativeSuspensionTime >= 100");
    updateMachineAd("[Typing = true]");
    advanceSeconds(602);
    assertJob(job, "JobStatus == 1 && VacateReasonCode == 1011");
  }

  @Test
  void jobThatIgnoresSignalIsKilledAfterVacateTimeOrWhenKillIsTrue() {
    startPool(
        STATIC_SLOTS_CONFIG
            + "NUM_CPUS = 2\nSTART = Alarm =!= true\nPREEMPT = Alarm\nMachineMaxVacateTime = 30\nKILL = TARGET.Brief && $(ActivityTimer) > 5");
    JobId plain = submitJobs("ana", SIGNAL_IGNORING_JOB + "queue");
    JobId brief = submitJobs("ana", SIGNAL_IGNORING_JOB + "+Brief = true\nqueue");
    updateMachineAd("[Alarm = true]");
    advanceSeconds(29);
    assertThat(getSlotState()).isEqualTo("Preempting/Vacating");
    assertJob(brief, "JobStatus == 1");
    advanceSeconds(1);
    assertJob(plain, "JobStatus == 1");
  }

  @Test
  void retirementAllowsForVacateTimeAndIsCancelledIfPreemptingJobIsRemoved() {
    startPool(
        STATIC_SLOTS_CONFIG
            + RANK_BY_URGENCY_CONFIG
            + "MaxJobRetirementTime = 3600\nMachineMaxVacateTime = 600\nNEGOTIATOR_CONSIDER_EARLY_PREEMPTION = true");
    submitJobs("ana", SIGNAL_IGNORING_JOB + "queue");
    JobId first = submitJobs("bo", "+Urgency = 1\nqueue");
    assertThat(getSlotState()).isEqualTo("Claimed/Retiring");
    applyAction(JobAction.REMOVE, first);
    assertThat(getSlotState()).isEqualTo("Claimed/Busy");
    JobId second = submitJobs("bo", "+Urgency = 1\n" + ENDLESS_JOB + "queue");
    advanceSeconds(2990);
    assertThat(getSlotState()).isEqualTo("Claimed/Retiring");
    advanceSeconds(20);
    assertThat(getSlotState()).isEqualTo("Preempting/Vacating");
    advanceSeconds(600);
    assertJob(second, "JobStatus == 2");
  }

  @Test
  void jobWaitingForRetirementTakesNewFreeSlot() {
    startPool(
        STATIC_SLOTS_CONFIG
            + RANK_BY_URGENCY_CONFIG
            + "MaxJobRetirementTime = 3600\nNEGOTIATOR_CONSIDER_EARLY_PREEMPTION = true");
    submitJobs("ana", ENDLESS_JOB + "queue");
    JobId urgent = submitJobs("bo", "+Urgency = 1\n" + ENDLESS_JOB + "queue");
    pool.addMachines("n", 1, "");
    advanceSeconds(1);
    assertJob(urgent, "RemoteHost == \"slot1_1@n0\"");
    assertThat(getSlotState()).isEqualTo("Claimed/Busy");
  }

  @Test
  void matchmakerWaitsForRetirementWithoutEarlyPreemption() {
    startPool(STATIC_SLOTS_CONFIG + RANK_BY_URGENCY_CONFIG + "MaxJobRetirementTime = 100");
    submitJobs("ana", ENDLESS_JOB + "queue");
    JobId urgent = submitJobs("bo", "+Urgency = 1\n" + ENDLESS_JOB + "queue");
    advanceSeconds(90);
    assertThat(getSlotState()).isEqualTo("Claimed/Busy");
    advanceSeconds(12);
    assertJob(urgent, "JobStatus == 2");
  }

  @Test
  void preemptingJobAttributesAreDistinctFromRunningJobAttributes() {
    startPool(
        STATIC_SLOTS_CONFIG
            + RANK_BY_URGENCY_CONFIG
            + "STARTD_JOB_ATTRS = Kind\nMaxJobRetirementTime = PreemptingJob.Kind =?= \"preview\" ? 0 : 3600");
    submitJobs("ana", ENDLESS_JOB + "+Kind = \"preview\"\nqueue");
    assertJob(submitJobs("bo", "+Urgency = 1\nqueue"), "JobStatus == 1");
    assertJob(
        submitJobs("bo", ENDLESS_JOB + "+Urgency = 2\n+Kind = \"preview\"\nqueue"),
        "JobStatus == 2");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void dynamicSlotIsPreemptedAloneOrWithSiblings(boolean allowsPslotPreemption) {
    startPool(
        RANK_BY_URGENCY_CONFIG
            + "NUM_CPUS = 4\nNEGOTIATOR_MAX_RESERVED_FRACTION = 0\nALLOW_PSLOT_PREEMPTION = "
            + allowsPslotPreemption);
    submitJobs("ana", ENDLESS_JOB + "+SimLeavingSeconds = 5 * (ProcId + 1)\nqueue 4");
    JobId wide = submitJobs("bo", ENDLESS_JOB + "request_cpus = 2\n+Urgency = 1\nqueue");
    JobId highMemory = submitJobs("bo", ENDLESS_JOB + "request_memory = 2000\n+Urgency = 1\nqueue");
    advanceSeconds(30);
    assertJob(highMemory, "JobStatus == 2 && MemoryProvisioned == 2048");
    assertJob(wide, "JobStatus == " + (allowsPslotPreemption ? 2 : 1));
    assertThat(queryJobs("NumVacates > 0")).hasSize(allowsPslotPreemption ? 3 : 1);
  }

  @Test
  void chirpedValueImmediatelyAffectsMachinePolicyAndPreemptionRequirements() {
    startPool(
        "NUM_CPUS = 2\nSTARTD_JOB_ATTRS = Progress\nPREEMPTION_REQUIREMENTS = MY.Progress < 50\nPREEMPT = TARGET.Progress < 0\nWANT_HOLD = true");
    setAccountValue("low", Accountant.AccountSetting.FACTOR, 1e6);
    JobId first = submitJobs("low", ENDLESS_JOB + "+Progress = 99\nqueue 2");
    JobId second = new JobId(first.cluster(), 1);
    JobId competitor = submitJobs("high", ENDLESS_JOB + "queue");
    pool.getRunners().get("m0").reportAttributes(second, ClassAd.parse("[Progress = 10]"));
    advanceSeconds(0.05);
    assertJob(competitor, "JobStatus == 2");
    pool.getRunners().get("m0").reportAttributes(first, ClassAd.parse("[Progress = -1]"));
    advanceSeconds(0.05);
    assertJob(first, "HoldReasonCode == 21");
  }

  @Test
  void jobIsEvictedWhenRequirementsFailOnlyWithMoveWhenUnfit() {
    startPool("NUM_CPUS = 2\nSTARTD_ATTRS = Health\nHealth = 9");
    JobId movable =
        submitJobs("ana", ENDLESS_JOB + "requirements = Health > 5\nmove_when_unfit = true\nqueue");
    JobId unmovable = submitJobs("ana", ENDLESS_JOB + "requirements = Health > 5\nqueue");
    updateMachineAd("[Health = 2]");
    assertJob(movable, "JobStatus == 1");
    assertJob(unmovable, "JobStatus == 2");
  }

  @Test
  void drainingLetsJobsRetireAndStartsNoneUntilItIsCancelled() {
    startPool(STATIC_SLOTS_CONFIG + "MaxJobRetirementTime = 3600");
    JobId running = submitJobs("ana", "+SimSeconds = 100\nqueue 2");
    JobId next = new JobId(running.cluster(), 1);
    pool.getMachine("m0").getSlotManager().drain(VacateMode.GRACEFUL, "new disk", false);
    advanceSeconds(200);
    assertJob(running, "JobStatus == 4");
    assertJob(next, "JobStatus == 1");
    assertThat(getSlotState()).isEqualTo("Drained/Idle");
    assertThat(getAnalysisSummary(next)).contains("draining");
    assertThatThrownBy(() -> pool.getMachine("m0").getSlotManager().cancelDrain("1"))
        .hasMessageContaining("not that of the request 1");
    pool.getMachine("m0").getSlotManager().cancelDrain();
    advanceSeconds(1);
    assertJob(next, "JobStatus == 2");
  }

  @Test
  void runtimeLimitMetaknobHoldsJob() {
    startPool("use POLICY : HOLD_IF_RUNTIME_EXCEEDS(100)");
    JobId job = submitJobs("ana", ENDLESS_JOB + "queue");
    advanceSeconds(103);
    assertJob(job, "HoldReasonCode == 21 && HoldReasonSubCode == 103");
  }

  @Test
  void immediatePreemptionLoopIsRateLimited() {
    startPool("PREEMPT = true");
    JobId job = submitJobs("ana", ENDLESS_JOB + "queue");
    advanceSeconds(600);
    assertJob(job, "NumVacates > 3 && NumVacates < 60");
  }
}
