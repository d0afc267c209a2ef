package kuntur.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Collectors;
import kuntur.classad.ClassAd;
import kuntur.classad.Evaluator;
import kuntur.match.analysis.JobMatchAnalyzer;
import kuntur.pool.JobAction;
import kuntur.pool.JobId;
import kuntur.pool.MatchAnalysis;
import org.junit.jupiter.api.Test;

/** Named devices with properties, each for one job at a time. */
class DevicesTest extends SimulatedPoolFixture {
  private static final String MIXED_GPUS_CONFIG =
      """
      NUM_CPUS = 4
      MACHINE_RESOURCE_GPUs = GPU-old, GPU-new, GPU-big, GPU-bad
      OFFLINE_MACHINE_RESOURCE_GPUs = GPU-bad
      MACHINE_RESOURCE_PROPERTIES_GPUs = [Common = [Capability = 9.0; GlobalMemoryMb = 16000; ECCEnabled = true]; \\
        GPU_old = [Capability = 6.1]; GPU_big = [GlobalMemoryMb = 80000]]
      """;
  private static final String ONE_GPU_JOB = ENDLESS_JOB + "request_gpus = 1\n";

  private String getAssignedDevices(JobId job) {
    return querySlots("JobId == \"" + job + "\"").stream()
        .map(slot -> slot.getString("AssignedGPUs", ""))
        .collect(Collectors.joining());
  }

  @Test
  void assignsEachJobAnExclusiveDeviceThatMeetsItsRequirement() {
    startPool(MIXED_GPUS_CONFIG);
    assertThat(querySlots("TotalGPUs == 3 && GPUs_ECCEnabled && GPUs_Capability =?= undefined"))
        .hasSize(1);
    JobId big = submitJobs("ana", ONE_GPU_JOB + "gpus_minimum_memory = 40G\nqueue 2");
    JobId recent = submitJobs("ana", ONE_GPU_JOB + "require_gpus = Capability >= 8\nqueue 2");
    assertThat(getAssignedDevices(big)).isEqualTo("GPU-big");
    assertThat(getAssignedDevices(recent)).isEqualTo("GPU-new");
    assertThat(queryJobs("JobStatus == 1")).hasSize(2);
    assertThat(getAssignedDevices(submitJobs("bo", ONE_GPU_JOB + "queue"))).isEqualTo("GPU-old");

    applyAction(JobAction.REMOVE, big);
    assertThat(getAssignedDevices(new JobId(big.cluster(), 1))).isEqualTo("GPU-big");
    assertThat(querySlots("size(AvailableGPUs) == 0")).hasSize(1);
    assertThat(querySlots("ClientMachine == \"sim\"")).hasSize(3);
  }

  @Test
  void preemptsTheSlotsThatHaveMatchingDevices() {
    startPool(MIXED_GPUS_CONFIG + "RANK = TARGET.Owner == \"boss\"\nALLOW_PSLOT_PREEMPTION = true");
    JobId first = submitJobs("ana", ONE_GPU_JOB + "queue 3");
    JobId preemptingJob = submitJobs("boss", ONE_GPU_JOB + "gpus_minimum_memory = 40G\nqueue");
    advanceSeconds(5);
    assertThat(getAssignedDevices(preemptingJob)).isEqualTo("GPU-big");
    assertThat(getAssignedDevices(first)).isEqualTo("GPU-old");
    assertThat(queryJobs("NumVacates > 0")).hasSize(1);
  }

  @Test
  void recentJobStartsCoversTheLastTwentyMinutes() {
    startPool("");
    submitJobs("ana", "+SimSeconds = 1\nqueue 3");
    advanceSeconds(1500);
    submitJobs("ana", ENDLESS_JOB + "queue");
    updateMachineAd("[LoadAvg = 1]");
    assertThat(querySlots("JobStarts == 4 && RecentJobStarts == 1")).hasSize(1);
  }

  @Test
  void analysisSuggestsWhichDeviceRequirementToLower() {
    startPool(MIXED_GPUS_CONFIG);
    ClassAd job = findJob(submitJobs("ana", ONE_GPU_JOB + "gpus_minimum_memory = 200G\nqueue"));
    MatchAnalysis analysis =
        new JobMatchAnalyzer(job, Evaluator.SYSTEM)
            .analyzeSlots(querySlots("true"), pool.getManager().findBlockers(job));
    assertThat(analysis.sentence()).contains("RequireGPUs = GlobalMemoryMb >= GPUsMinMemory");
    assertThat(analysis.advice())
        .contains("To match, set the job's GPUsMinMemory to 80000 (it is 204800).");
  }
}
