package kuntur.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import kuntur.classad.ClassAd;
import kuntur.pool.JobId;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The order in which slots are matched, and the replacement of a job that waits for a slot. */
class RankTest extends SimulatedPoolFixture {
  /** As in docs/policy.md. */
  private static final String HTCONDOR_ORDER =
      "NEGOTIATOR_PRE_JOB_RANK = $(NEGOTIATOR_PRE_JOB_RANK) - 100000 * Cpus - Memory";

  private static final String EARLY_PREEMPTION =
      """
      RANK = TARGET.Urgency ?: 0
      MaxJobRetirementTime = PreemptingJob.Kind =?= "preview" ? 0 : 3600
      MachineMaxVacateTime = 60
      NEGOTIATOR_CONSIDER_EARLY_PREEMPTION = true
      NEGOTIATOR_MAX_RESERVED_FRACTION = 0
      """;

  private void startEmptyPool(String configuration) {
    pool = new SimulatedPool(scheduler, configuration, 1);
  }

  private void addMachine(String name, int cpuCount, int score, String configuration) {
    pool.addMachines(
        name,
        1,
        "NUM_CPUS = %d\nSTARTD_ATTRS = Score\nScore = %d\n%s"
            .formatted(cpuCount, score, configuration));
    advanceSeconds(1);
  }

  /** Submits jobs one after another, and returns the machine of each. */
  private List<String> submitAndGetMachines(int jobCount, String description) {
    return IntStream.range(0, jobCount)
        .mapToObj(_ -> findJob(submitJobs("ana", ENDLESS_JOB + description + "\nqueue")))
        .map(job -> job.getString("RemoteHost", "").replaceFirst(".*@", ""))
        .toList();
  }

  private JobId submitWithUrgency(String owner, int urgency, String description) {
    return submitJobs(
        owner, ENDLESS_JOB + "+Urgency = " + urgency + "\n" + description + "\nqueue");
  }

  private List<String> getWaitingSubmitters() {
    return querySlots("PreemptingSubmitter =!= undefined").stream()
        .map(slot -> slot.getString("PreemptingSubmitter", ""))
        .toList();
  }

  @ParameterizedTest
  @CsvSource({
    "'', '', owned0",
    "'', RANK = TARGET.Urgency ?: 0, free0",
    "NEGOTIATOR_PRE_JOB_RANK = RemoteOwner =?= undefined, '', free0",
    "NEGOTIATOR_CONSIDER_EARLY_PREEMPTION = true, '', owned0"
  })
  void machineRankPrecedesFreeBeforeClaimed(
      String negotiator, String freeMachine, String expectedMachine) {
    startEmptyPool(negotiator);
    addMachine("owned", 1, 0, "RANK = TARGET.Urgency ?: 0");
    JobId lowRankJob = submitWithUrgency("bo", 0, "+SimLeavingSeconds = 5");
    addMachine("free", 1, 0, freeMachine);
    JobId urgent = submitWithUrgency("ana", 1, "");
    advanceSeconds(10);
    assertThat(findJob(urgent).getString("RemoteHost", "")).endsWith("@" + expectedMachine);
    assertJob(
        lowRankJob,
        "JobStatus == 2 && NumJobStarts == " + (expectedMachine.equals("owned0") ? 2 : 1));
  }

  @Test
  void staticPartitionableAndDynamicSlotsAdvertiseRank() {
    startPool("NUM_CPUS = 2");
    submitJobs("ana", ENDLESS_JOB + "queue");
    addMachine("static", 1, 0, STATIC_SLOTS_CONFIG);
    assertThat(querySlots("Rank =?= 0.0"))
        .map(slot -> slot.getString("SlotType", ""))
        .containsExactlyInAnyOrder("Static", "Partitionable", "Dynamic");
  }

  @Test
  void machineRankPrecedesJobRankWhichPrecedesReliabilityWhichPrecedesPacking() {
    startEmptyPool("");
    addMachine("large", 8, 1, "");
    addMachine("unreliable", 1, 1, "");
    addMachine("small", 2, 1, "");
    addMachine("scored", 3, 9, "RANK = TARGET.MissingAttribute");
    addMachine("zero", 1, 0, "RANK = 0");
    addMachine("eager", 1, 0, "RANK = 0.01");
    pool.getMachine("unreliable0").getSlotManager().setReliability(5);
    advanceSeconds(1);
    assertThat(submitAndGetMachines(16, "rank = Score").stream().distinct())
        .containsExactly("eager0", "scored0", "small0", "large0", "unreliable0", "zero0");
  }

  @Test
  void jobsFillOneOfSeveralEqualMachinesFirst() {
    startEmptyPool("");
    pool.addMachines("m", 3, "NUM_CPUS = 4");
    advanceSeconds(1);
    assertThat(submitAndGetMachines(4, "").stream().distinct()).hasSize(1);
  }

  @Test
  void oneLineRestoresPackingBeforeJobRank() {
    startEmptyPool(HTCONDOR_ORDER);
    addMachine("large", 4, 9, "");
    addMachine("low", 1, 1, "");
    addMachine("high", 1, 2, "");
    addMachine("eager", 2, 0, "RANK = 1");
    assertThat(submitAndGetMachines(5, "rank = Score"))
        .containsExactly("eager0", "eager0", "high0", "low0", "large0");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "NEGOTIATOR_POST_JOB_RANK",
        "NEGOTIATOR.NEGOTIATOR_POST_JOB_RANK",
        "NEGOTIATOR_PACKING_RANK"
      })
  void aConfiguredRankSpreadsJobs(String knob) {
    startEmptyPool(knob + " = Cpus");
    pool.addMachines("m", 3, "NUM_CPUS = 4");
    advanceSeconds(1);
    assertThat(submitAndGetMachines(3, "")).doesNotHaveDuplicates();
  }

  @Test
  void preemptionRankAndNotPackingChoosesTheVictim() {
    startEmptyPool("PREEMPTION_RANK = Score");
    addMachine("small", 1, 1, "RANK = TARGET.Urgency ?: 0");
    addMachine("large", 2, 9, "RANK = TARGET.Urgency ?: 0");
    submitAndGetMachines(3, "");
    assertThat(submitAndGetMachines(1, "+Urgency = 1")).containsExactly("large0");
  }

  @ParameterizedTest
  @ValueSource(strings = {STATIC_SLOTS_CONFIG, ""})
  void onlyAHigherRankReplacesTheWaitingJobAndRetirementIsEvaluatedForIt(String slotType) {
    startPool(slotType + EARLY_PREEMPTION);
    JobId running = submitJobs("ana", ENDLESS_JOB + "queue");
    JobId first = submitWithUrgency("bo", 2, "accounting_group_user = bo");
    submitWithUrgency("cy", 2, "+Kind = \"preview\"");
    advanceSeconds(5);
    assertThat(getWaitingSubmitters()).containsExactly("bo@sim");

    JobId second = submitWithUrgency("di", 3, "");
    advanceSeconds(5);
    assertThat(getWaitingSubmitters()).containsExactly("di@sim");
    assertThat(querySlots("PreemptingRank == 3 && Activity == \"Retiring\"")).hasSize(1);
    assertJob(running, "JobStatus == 2");

    JobId preview = submitWithUrgency("ed", 4, "+Kind = \"preview\"");
    advanceSeconds(1);
    assertJob(preview, "JobStatus == 2");
    assertJob(running, "JobStatus == 1 && NumVacates == 1");
    assertJob(first, "JobStatus == 1 && NumJobStarts == 0");
    assertJob(second, "JobStatus == 1 && NumJobStarts == 0");
  }

  @Test
  void theReplacedJobIsMatchedElsewhere() {
    startPool(EARLY_PREEMPTION);
    addMachine("other", 1, 0, EARLY_PREEMPTION);
    submitJobs("ana", ENDLESS_JOB + "queue 2");
    JobId replaced = submitWithUrgency("bo", 1, "rank = Machine == \"m0\"");
    submitWithUrgency("cy", 2, "requirements = Machine == \"m0\"");
    advanceSeconds(1);
    assertThat(getWaitingSubmitters()).containsExactly("cy@sim", "bo@sim");
    advanceSeconds(3600);
    assertJob(replaced, "RemoteHost == \"slot1_1@other0\"");
  }

  @Test
  void theWaitingJobIsAlsoReplacedWhileTheVictimVacates() {
    startPool("RANK = TARGET.Urgency ?: 0\nMachineMaxVacateTime = 60");
    submitJobs("ana", ENDLESS_JOB + "+SimLeavingSeconds = 30\nqueue");
    JobId replaced = submitWithUrgency("bo", 1, "");
    JobId urgent = submitWithUrgency("cy", 2, "");
    advanceSeconds(31);
    assertJob(urgent, "JobStatus == 2");
    assertJob(replaced, "JobStatus == 1 && NumJobStarts == 0");
  }

  @Test
  void theReplacementGetsTheResourcesThatWereReservedForTheWaitingJob() {
    startPool(
        EARLY_PREEMPTION
            + "NUM_CPUS = 4\nALLOW_PSLOT_PREEMPTION = true\nMACHINE_RESOURCE_GPUs = GPU-a");
    submitJobs("ana", "+SimSeconds = ProcId == 0 ? 100 : 1e7\nqueue 3");
    String wholeMachine = "request_cpus = 4\nrequest_gpus = 1\nrequire_gpus = true\n";
    JobId replaced = submitWithUrgency("bo", 1, wholeMachine);
    advanceSeconds(200);
    assertThat(querySlots("PreemptingResources.Cpus == 2")).hasSize(2);

    JobId urgent = submitWithUrgency("cy", 2, wholeMachine + "+Kind = \"preview\"");
    advanceSeconds(1);
    assertJob(urgent, "JobStatus == 2 && CpusProvisioned == 4 && AssignedGPUs == \"GPU-a\"");
    assertJob(replaced, "JobStatus == 1");
    ClassAd parent = querySlots("PartitionableSlot").getFirst();
    assertThat(parent.getLong("Cpus", -1)).isZero();
  }

  @Test
  void aReplacementThatFitsInTheReservedResourcesPreemptsNoJob() {
    startPool(EARLY_PREEMPTION + "NUM_CPUS = 2");
    JobId running = submitJobs("ana", ENDLESS_JOB + "queue");
    submitWithUrgency("bo", 1, "request_cpus = 2");
    JobId urgent = submitWithUrgency("cy", 2, "+Kind = \"preview\"");
    advanceSeconds(5);
    assertJob(urgent, "JobStatus == 2");
    assertJob(running, "JobStatus == 2 && NumJobStarts == 1");
    assertThat(getWaitingSubmitters()).isEmpty();
  }
}
