package kuntur.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import kuntur.classad.ClassAd;
import kuntur.pool.JobId;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code move_when_unfit} and the machine's {@code START}. */
class MoveWhenUnfitTest extends SimulatedPoolFixture {
  private static final String MOVABLE = "move_when_unfit = true\n";

  @ParameterizedTest
  @ValueSource(strings = {STATIC_SLOTS_CONFIG, ""})
  void onlyJobThatOptedInMovesWhenStartBecomesFalse(String slotType) {
    startPool(slotType + "NUM_CPUS = 2\nSTART = Closed =!= true");
    JobId movable = submitJobs("ana", ENDLESS_JOB + MOVABLE + "queue");
    JobId fixed = submitJobs("ana", ENDLESS_JOB + "queue");
    pool.addMachines("n", 1, "");
    updateMachineAd("[Closed = true]");
    assertJob(movable, "RemoteHost == \"slot1_1@n0\" && VacateReasonCode == 1100");
    assertJob(fixed, "JobStatus == 2 && NumJobStarts == 1");
  }

  @Test
  void aJobOnAReusedClaimMovesWhenAnEditMakesStartFalse() {
    startPool("START = TARGET.JobClass == \"IO\"");
    JobId first =
        submitJobs("ana", MOVABLE + "+JobClass = \"IO\"\n+SimSeconds = ProcId ? 1e7 : 10\nqueue 2");
    JobId second = new JobId(first.cluster(), 1);
    advanceSeconds(20);
    assertJob(second, "JobStatus == 2");
    editJob(second, "JobClass", "\"CPU\"");
    assertJob(second, "JobStatus == 1");
  }

  @Test
  void aJobOnAReusedClaimMovesWhenTheMachineChanges() {
    startPool("START = Closed =!= true");
    JobId first = submitJobs("ana", MOVABLE + "+SimSeconds = ProcId ? 1e7 : 10\nqueue 2");
    advanceSeconds(20);
    updateMachineAd("[Closed = true]");
    assertJob(new JobId(first.cluster(), 1), "JobStatus == 1 && NumJobStarts == 1");
  }

  @Test
  void aJobMovesWhenTheClockMakesStartFalse() {
    startPool(
        "START = time() < " + (SimulationScheduler.DEFAULT_START_TIME.getEpochSecond() + 100));
    JobId job = submitJobs("ana", ENDLESS_JOB + MOVABLE + "queue");
    advanceSeconds(90);
    assertJob(job, "JobStatus == 2");
    advanceSeconds(15);
    assertJob(job, "JobStatus == 1");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        STATIC_SLOTS_CONFIG + "START = State == \"Unclaimed\" && Activity == \"Idle\"",
        STATIC_SLOTS_CONFIG + "START = RemoteOwner =?= undefined",
        STATIC_SLOTS_CONFIG + "START = time() - EnteredCurrentState < 60",
        STATIC_SLOTS_CONFIG + "STARTD_SLOT_ATTRS = State\nSTART = slot1_State =!= \"Claimed\"",
        "START = PartitionableSlot && NumDynamicSlots == 0 && Cpus == 1",
        "START = JobStarts == 0",
        "START = (LoadAvg ?: 0) < 0.3 && (TotalLoadAvg ?: 0) < 0.3",
        "START = TARGET.NumJobStarts == 0 && TARGET.JobStatus == 1",
        "START = TARGET.RemoteHost =?= undefined",
        "START = (TARGET.ResidentSetSize ?: 0) < 1000",
      })
  void aJobIsNotMovedForItsOwnEffectOnStart(String configuration) {
    startPool(configuration);
    JobId job = submitJobs("ana", "+SimSeconds = 300\n" + MOVABLE + "queue");
    pool.getRunners()
        .get("m0")
        .reportAttributes(job, ClassAd.parse("[CpusUsage = 1.0; ResidentSetSize = 9999]"));
    pool.getMachine("m0")
        .getSlotManager()
        .setSensorReadings(ClassAd.parse("[LoadAvg = 1.0; TotalLoadAvg = 1.0]"));
    advanceSeconds(310);
    assertJob(job, "JobStatus == 4 && NumJobStarts == 1");
  }

  @Test
  void aJobThatMakesAPublishedValueFalsifyStartIsMovedThreeTimesAndThenCompletes() {
    startPool("START = DeviceIsBusy =!= true");
    JobId job = submitJobs("ana", "+SimSeconds = 100\n" + MOVABLE + "queue");
    for (int sample = 0; sample < 30; sample++) {
      updateMachineAd("[DeviceIsBusy = " + !queryJobs("JobStatus == 2").isEmpty() + "]");
      advanceSeconds(10);
    }
    assertJob(job, "JobStatus == 4 && NumVacates == 3");
    assertThat(queryJobs("true")).isEmpty();
  }
}
