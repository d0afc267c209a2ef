package kuntur.integration;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import kuntur.os.DirectoryTrees;
import kuntur.os.PosixSignals;
import org.junit.jupiter.api.Test;

/** Output transfer failures in a real pool. */
class OutputTransferFailureTest extends AbstractSandboxJobTest {
  @Test
  void parallelNodesMayShareAFileOnlyIfTheirContentsAgree() throws IOException {
    startPool("");
    String lines =
        "universe = parallel\nmachine_count = 2\n+ParallelShutdownPolicy = \"WAIT_FOR_ALL\"\noutput = out\n";
    String agreeing =
        submitScript("echo same > common; [ $_CONDOR_PROCNO = 1 ] || echo zero", lines);
    pool.awaitJob(agreeing, "JobStatus == 4");
    assertThat(pool.readFile("out") + pool.readFile("common")).isEqualTo("zero\nsame\n");
    String differing =
        submitScript("echo said; echo $_CONDOR_PROCNO > result", lines + "output = out.$(Node)");
    assertThat(awaitHoldReason(differing)).startsWith("12 ").contains("result", "$(Node)");
    assertThat(pool.runSuccessfully("kuntur", "logs", differing)).isEqualTo("said\n");
  }

  @Test
  void aHeldJobsOutputsSurviveACrashAndAShutdownAndAreDeliveredWithoutAnotherRun()
      throws IOException {
    startPool("");
    Path original = Files.createDirectory(pool.workDirectory.resolve("run"));
    String job =
        submitScript(
            "echo ran >> \"$WORK/runs\"; echo said; await go; rm -f *; echo made > result",
            "initialdir = run\noutput = out");
    pool.waitUntil("the job runs", () -> !pool.readFile("runs").isEmpty());
    Path renamed = Files.move(original, pool.workDirectory.resolve("renamed"));
    pool.writeFile("go", "");
    assertThat(awaitHoldReason(job))
        .startsWith("12 ")
        .contains(original.toString(), "No such file");
    assertThat(original).doesNotExist();
    for (int signal : List.of(PosixSignals.KILL, PosixSignals.QUIT)) {
      pool.signalAndWait(signal);
      pool.restart();
    }
    pool.runSuccessfully("condor_qedit", job, "Iwd", "\"" + renamed + "\"");
    pool.runSuccessfully("condor_release", job);
    pool.awaitJob(job, "JobStatus == 4");
    assertThat(
            List.of(
                pool.readFile("runs"),
                pool.readFile("renamed/out"),
                pool.readFile("renamed/result")))
        .containsExactly("ran\n", "said\n", "made\n");
    assertThat(DirectoryTrees.listEntries(renamed)).hasSize(2);
    pool.waitUntil(
        "the sandbox is deleted", () -> pool.root.resolve("execute").toFile().list().length == 0);
  }

  @Test
  void aReleaseRunsTheJobAgainForAnAbsentOutputUnlessTheListIsCorrected() throws IOException {
    startPool("");
    String job =
        submitScript(
            "echo ran >> \"$WORK/runs\"; echo made > result", "transfer_output_files = reslt");
    assertThat(awaitHoldReason(job)).startsWith("12 ").contains("reslt");
    pool.runSuccessfully("condor_release", job);
    pool.awaitJob(job, "NumHolds == 2");
    pool.runSuccessfully("condor_qedit", job, "TransferOutput", "\"result\"");
    pool.runSuccessfully("condor_release", job);
    pool.awaitJob(job, "JobStatus == 4");
    assertThat(List.of(pool.readFile("runs"), pool.readFile("result")))
        .containsExactly("ran\nran\n", "made\n");
  }

  @Test
  void filesThatCollideOnlyAtRunTimeHoldTheJobAndARotatedStreamLosesNothing() throws IOException {
    startPool("");
    String job =
        submitScript(
            "echo first; await out.1; echo second; mkdir a b; echo A > a/r; echo B > b/r",
            "output = out\nstream_output = true\ntransfer_output_files = a/, b/");
    pool.waitUntil("the first line arrives", () -> !pool.readFile("out").isEmpty());
    Files.move(pool.workDirectory.resolve("out"), pool.workDirectory.resolve("out.1"));
    assertThat(awaitHoldReason(job)).startsWith("12 ").contains("a/r", "b/r");
    assertThat(pool.readFile("out.1") + pool.readFile("out")).isEqualTo("first\nsecond\n");

    String truncatingJob =
        submitScript(
            "echo longer line; await go; echo new > /dev/stdout",
            "output = live\nstream_output = true");
    pool.waitUntil("the first line arrives", () -> !pool.readFile("live").isEmpty());
    pool.writeFile("go", "");
    assertJobSucceeds(truncatingJob);
    assertThat(pool.readFile("live")).isEqualTo("new\n");

    String logOverwritingJob = submitScript("echo mine > events", "log = events");
    assertThat(awaitHoldReason(logOverwritingJob)).startsWith("12 ").contains("the event log");
    assertThat(pool.readEventCodes("events")).containsExactly(0, 1, 4, 12);
  }
}
