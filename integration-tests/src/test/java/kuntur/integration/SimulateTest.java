package kuntur.integration;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** {@code kuntur simulate}, on the example and on what a real pool prints. */
class SimulateTest extends AbstractPoolTest {
  private static final String SLOT =
      "Name = \"slot1@m\"\nCpus = 1\nMemory = 1024\nDisk = 1000000\n";

  private CommandResult runSimulation(String configuration, String... options) {
    pool.writeFile("trial.config", configuration);
    return pool.runTool(
        Stream.concat(
                Stream.of("kuntur", "simulate", "-config", "trial.config", "slots", "work"),
                Stream.of(options))
            .toArray(String[]::new));
  }

  private static String createHistoryAd(
      int cluster, String owner, int submitOffsetSeconds, int seconds) {
    return "ClusterId = %d\nProcId = 0\nJobUniverse = 5\nJobStatus = 4\nRequirements = true\nRequestCpus = 1\nRequestMemory = 1\nRequestDisk = 1\nOwner = \"%s\"\nQDate = %d\nRemoteWallClockTime = %d\n\n"
        .formatted(cluster, owner, 1_700_000_000 + submitOffsetSeconds, seconds);
  }

  @Test
  @Tag("long")
  void theExampleComparesTwoPolicies() {
    ProcessBuilder script = pool.createCommand("../examples/simulate/run.sh");
    assertThat(CommandResult.of(script).assertSuccess())
        .containsPattern("Jobs finished +500 +500\n")
        .containsPattern("Evictions +0 +[1-9]");
    assertThat(pool.readFile("simulation.html"))
        .contains("<figcaption>today.config", "<figcaption>proposed.config", "class.cy")
        .doesNotContain("NaN", "http:", "https:", "<script");
  }

  @Test
  void statisticsMatchTheWorkloadAndNamesAreEscaped() {
    pool.writeFile("slots", SLOT);
    pool.writeFile(
        "work",
        createHistoryAd(2, "<b>bo", 600, 1800)
            + createHistoryAd(1, "ana", 0, 3600)
            + createHistoryAd(3, "ana", 9000, 1800));
    assertThat(runSimulation("").assertSuccess())
        .containsPattern("Time +0\\+03:00:00\n")
        .containsPattern("Cores in use +66.7%\n")
        .containsPattern("<b>bo +trial.config +1 +0.5 +0.0% +0\\+00:50:00");
    assertThat(pool.readFile("simulation.html")).contains("&lt;b&gt;bo").doesNotContain("<b>");
    assertThat(runSimulation("", "-hours", "0.5").assertSuccess())
        .containsPattern("Jobs not finished +2\nCores in use +100.0%");
    CommandResult restricted = runSimulation("START = Owner == \"ana\"");
    assertThat(restricted.stderr()).contains("a job of <b>bo never started");
    assertThat(restricted.assertSuccess())
        .containsPattern("Jobs finished +2\nJobs not finished +1\n");
    assertThat(
            runSimulation("SUBMIT_REQUIREMENT_NAMES = No\nSUBMIT_REQUIREMENT_No = false").stderr())
        .contains("the queue rejected 3 jobs");
  }

  @Test
  void aRealPoolsListingsCanBeReplayed() throws IOException {
    pool.start(
        "MACHINE_RESOURCE_GPUs = GPU-a\nMACHINE_RESOURCE_PROPERTIES_GPUs = [GPU_a = [Capability = 8]]");
    String job =
        pool.submitJob(
            "executable = /bin/true\nlog = log\noutput = out\nrequest_gpus = 1\ngpus_minimum_capability = 7\nqueue");
    pool.waitUntil(
        "the job is history",
        () -> !pool.runSuccessfully("condor_history", job, "-af", "Owner").isEmpty());
    pool.awaitJob(
        pool.submitJob("executable = /bin/sleep\narguments = 600\nrequest_gpus = 1\nqueue"),
        "JobStatus == 2");
    pool.writeFile("slots", pool.runSuccessfully("condor_status", "-long"));
    pool.writeFile("work", pool.runSuccessfully("condor_history", "-long"));
    pool.writeFile("users", pool.runSuccessfully("condor_userprio", "-long"));
    assertThat(runSimulation("", "-priorities", "users").assertSuccess())
        .containsPattern("Jobs finished +1\n");
    assertThat(pool.readFile("simulation.html")).contains("Cores in use, of 4");
  }

  @Test
  void invalidInputGetsSpecificErrors() {
    pool.writeFile("slots", SLOT);
    pool.writeFile("work", "executable = /bin/true\nqueue");
    assertThat(runSimulation("").assertFailure()).contains("work: a job has no run time");
    assertThat(runSimulation("", "-config", "absent.config").assertFailure())
        .contains("absent.config");
    pool.writeFile("work", "");
    assertThat(runSimulation("").assertFailure()).contains("no job to simulate");
    pool.writeFile("slots", "");
    assertThat(runSimulation("").assertFailure()).contains("slots has no slot");
  }
}
