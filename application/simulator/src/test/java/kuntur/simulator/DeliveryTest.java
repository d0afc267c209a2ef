package kuntur.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import kuntur.classad.attributes.JobAttributes;
import kuntur.pool.JobAction;
import kuntur.pool.JobId;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The handling of a job whose outputs cannot be written to their destination. */
class DeliveryTest extends SimulatedPoolFixture {
  private JobId job;

  @BeforeEach
  void holdJobOnDeliveryFailure() {
    startPool("");
    pool.getFiles().setReadOnly("/out", true);
    job =
        submitJobs(
            "ana",
            "output = /out\nlog = /log\nallowed_execute_duration = 30\njob_lease_duration = 20\n+SimSeconds = 5\nqueue");
    advanceSeconds(100);
    assertJob(job, "JobStatus == 5 && HoldReasonCode == 12 && HoldReasonSubCode == 30");
    assertJob(job, "RetainedSandbox == \"m0:/sandbox\" && KunturPendingResult is undefined");
    assertThat(getSandboxCount()).isOne();
  }

  @Test
  void releaseDeliversWithoutRerunEvenAfterFailedRetryAndRestart() {
    applyAction(JobAction.RELEASE, job);
    assertJob(job, "JobStatus == 5 && NumHolds == 2");
    pool.killProcess(SimulatedPool.QUEUE);
    pool.startProcess(SimulatedPool.QUEUE);
    advanceSeconds(100);
    pool.getFiles().setReadOnly("/out", false);
    applyAction(JobAction.RELEASE, job);
    assertJob(
        job,
        "JobStatus == 4 && NumJobStarts == 1 && RemoteWallClockTime == 5 && RetainedSandbox is undefined");
    assertThat(pool.getFiles().getPaths()).containsExactly("/log", "/out");
    assertThat(listEvents()).containsExactly(0, 1, 4, 12, 13, 4, 12, 13, 5);
    assertThat(getSandboxCount()).isZero();
  }

  @Test
  void theHeldJobOccupiesNoSlot() {
    JobId other = submitJobs("bo", "queue");
    assertJob(other, "JobStatus == 4");
  }

  @Test
  void aRemovalDeletesTheSandbox() {
    applyAction(JobAction.REMOVE, job);
    assertThat(getSandboxCount()).isZero();
  }

  @Test
  void ownerCanDiscardSandboxAndRerunJob() {
    editJob(job, "RetainedSandbox", "undefined");
    assertThat(getSandboxCount()).isZero();
    assertReleaseRunsTheJobAgain();
  }

  @Test
  void theJobRunsAgainIfItsMachineHasLostTheSandbox() {
    pool.killProcess("m0");
    pool.startProcess("m0");
    advanceSeconds(1);
    assertReleaseRunsTheJobAgain();
  }

  @Test
  void jobRunsElsewhereIfMachineIsDisconnectedUntilLeaseExpires() {
    pool.killProcess("m0");
    pool.addMachines("other", 1, "");
    advanceSeconds(1);
    assertReleaseRunsTheJobAgain();
  }

  private void assertReleaseRunsTheJobAgain() {
    pool.getFiles().setReadOnly("/out", false);
    applyAction(JobAction.RELEASE, job);
    advanceSeconds(100);
    assertJob(job, "JobStatus == 4 && NumJobStarts == 2");
    assertThat(pool.getFiles().readFile("/out"))
        .isEqualTo(findJob(job).getString(JobAttributes.KUNTUR_ATTEMPT, ""));
  }

  private int getSandboxCount() {
    return pool.getRunners().get("m0").getSandboxCount();
  }

  private List<Integer> listEvents() {
    return pool.getFiles()
        .readFile("/log")
        .lines()
        .filter(line -> line.matches("\\d{3} \\(.*"))
        .map(line -> Integer.parseInt(line.substring(0, 3)))
        .toList();
  }
}
