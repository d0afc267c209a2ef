package kuntur.integration;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Edge cases of running a job that need real processes. */
class ProcessControlTest extends AbstractPoolTest {
  @Test
  void aSuspendedJobIsStoppedAndAVacatedJobGetsItsKillSignal() throws IOException {
    pool.start("");
    pool.writeScript(
        "job.sh",
        "trap 'echo USR1 > \"$WORK/signal\"; exit 0' USR1; echo $$ > \"$WORK/pid\"; await signal");
    String job = pool.submitJob("executable = job.sh\nkill_sig = SIGUSR1\nlog = log\nqueue");
    pool.waitUntil("it runs", () -> pool.readFile("pid").endsWith("\n"));
    pool.runSuccessfully("condor_suspend", job);
    pool.awaitJob(job, "JobStatus == 7");
    pool.waitUntil(
        "it is stopped",
        () ->
            pool.readFile("/proc/" + pool.readFile("pid").strip() + "/status")
                .contains("(stopped)"));
    pool.runSuccessfully("condor_vacate_job", job);
    pool.awaitJob(job, "JobStatus == 4");
    assertThat(pool.readFile("signal")).isEqualTo("USR1\n");
    assertThat(pool.readEventCodes("log")).containsExactly(0, 1, 10, 11, 4, 1, 5);
  }

  @Test
  void aJobOverItsMemoryLimitIsHeldWithUsageAndStderrOrRetriedWithMore() throws IOException {
    pool.start("");
    pool.writeScript(
        "hog.sh", "echo eating >&2; x=$(head -c 200000000 /dev/zero | tr '\\0' x); await go");
    String common = "executable = hog.sh\nrequest_memory = 128\nshould_transfer_files = YES\n";
    String held = pool.submitJob(common + "error = err\nqueue");
    String retried = pool.submitJob(common + "retry_request_memory = 1500\nqueue");
    pool.awaitJob(held, "HoldReasonCode == 34");
    assertThat(pool.queryJobValues(held, "HoldReason"))
        .containsPattern("used \\d{3} MB of memory, over its limit of 128 MB");
    assertThat(pool.readFile("err")).isEqualTo("eating\n");
    pool.awaitJob(retried, "NumJobStarts == 2 && RequestMemory == 1500 && MemoryUsage > 190");
    pool.writeFile("go", "");
    pool.awaitJob(retried, "JobStatus == 4 && RemoteUserCpu + RemoteSysCpu > 0");
  }

  @Test
  @Tag("long")
  void cachedFilesCountAsDiskUsageNotMemoryUsage() throws IOException {
    pool.start("");
    pool.writeScript(
        "job.sh", "head -c 200000000 /dev/zero > big; cat big > /dev/null; await go; rm big");
    String job =
        pool.submitJob(
            "executable = job.sh\nrequest_memory = 128\nshould_transfer_files = YES\nqueue");
    pool.awaitJob(job, "DiskUsage > 190000");
    pool.writeFile("go", "");
    pool.awaitJob(job, "JobStatus == 4 && MemoryUsage < 50");
  }

  @Test
  void theHoldReasonForAMissingOutputStartsWithTheExitCode() throws IOException {
    pool.start("");
    pool.writeScript("crash.sh", "echo 'no such sample' >&2; exit 42");
    String job =
        pool.submitJob(
            "executable = crash.sh\nshould_transfer_files = YES\ntransfer_output_files = result.dat\nqueue");
    pool.awaitJob(job, "HoldReasonCode == 12 && HoldReasonSubCode == 2");
    assertThat(pool.queryJobValues(job, "HoldReason"))
        .matches("The job exited with code 42.*no such sample.*result.dat.*");
  }

  @Test
  void aLocalJobNeedsNoSlotAndCanUseThePool() throws IOException {
    pool.start("START = false");
    pool.writeScript("job.sh", "\"$_CONDOR_BIN/condor_q\" \"$CONDOR_ID\" -af JobUniverse");
    pool.awaitJob(
        pool.submitJob("universe = scheduler\nexecutable = job.sh\noutput = out\nqueue"),
        "JobStatus == 4");
    assertThat(pool.readFile("out")).isEqualTo("7\n");
  }
}
