package kuntur.integration;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.util.stream.Stream;
import kuntur.os.DirectoryTrees;
import kuntur.os.PosixSignals;
import kuntur.os.UnixAccount;
import org.junit.jupiter.api.Test;

class FirstJobTest extends AbstractPoolTest {
  @Test
  void aSweepRunsInSandboxesAndReturnsItsFiles() throws IOException {
    pool.start("");
    pool.writeScript(
        "square.sh", "echo $(($1 * $(cat factor))) > made.$1; pwd; echo note >&2; exit $2");
    pool.writeFile("factor", "3");
    pool.submitJob(
        """
        executable = square.sh
        arguments = $(n) $(Process)
        transfer_input_files = factor
        output = out.$(n)
        error = err.$(n)
        log = log
        should_transfer_files = YES
        queue n in (3, 5, 7)
        """);
    pool.runSuccessfully("condor_wait", "log");
    assertThat(Stream.of("made.3", "made.5", "made.7", "err.5").map(pool::readFile))
        .containsExactly("9\n", "15\n", "21\n", "note\n");
    assertThat(pool.readFile("out.3")).startsWith(pool.root.resolve("execute").toString());
    assertThat(pool.readEventCodes("log")).containsExactlyInAnyOrder(0, 0, 0, 1, 1, 1, 5, 5, 5);
    pool.awaitJob("1.2", "JobStatus == 4 && ExitCode == 2");
    pool.waitUntil(
        "the sandboxes are deleted",
        () -> pool.root.resolve("execute").toFile().list().length == 0);
  }

  @Test
  void bothRequirementsApplyAndRankSelectsTheSlot() throws IOException {
    pool.start(
        """
        SLOT_TYPE_0_PARTITIONABLE = false
        STARTD_ATTRS = Speed
        Speed = SlotID * 10
        START = SlotID != 4 || TARGET.Project =?= "vip"
        """);
    String job =
        pool.submitJob("executable = /bin/true\nrequirements = Speed != 30\nrank = Speed\nqueue");
    pool.awaitJob(job, "JobStatus == 4");
    assertThat(pool.queryJobValues(job, "LastRemoteHost")).startsWith("slot2@");
  }

  @Test
  void anUnmatchableJobGetsAWarningAndBlocksNoOtherJob() throws IOException {
    pool.start("");
    pool.writeFile("huge.sub", "executable = /bin/true\nrequest_memory = 64GB\nqueue");
    CommandResult submitted = pool.runTool("condor_submit", "huge.sub");
    assertThat(submitted.assertSuccess()).endsWith("1 job(s) submitted to cluster 1.\n");
    assertThat(submitted.stderr()).contains("set the job's RequestMemory to 4096 (it is 65536)");
    pool.awaitJob(pool.submitJob("executable = /bin/true\nqueue"), "JobStatus == 4");
    assertThat(pool.queryJobValues("1.0", "JobStatus")).isEqualTo("1");
  }

  @Test
  void aGracefulStopSignalsTheJobAndPreservesTheQueue() throws IOException {
    pool.start("");
    pool.writeScript(
        "job.sh",
        "trap 'echo TERM > \"$WORK/signal\"; exit 0' TERM; touch \"$WORK/began\"; await go; echo kept");
    String job = pool.submitJob("executable = job.sh\noutput = out\nlog = log\nqueue");
    pool.waitUntil("it runs", () -> Files.exists(pool.workDirectory.resolve("began")));
    assertThat(pool.signalAndWait(PosixSignals.TERM)).isZero();
    assertThat(pool.readFile("signal")).isEqualTo("TERM\n");
    pool.writeFile("go", "");
    pool.restart();
    pool.awaitJob(job, "JobStatus == 4");
    assertThat(pool.readFile("out")).isEqualTo("kept\n");
    assertThat(pool.readEventCodes("log")).containsExactly(0, 1, 4, 1, 5);
  }

  @Test
  void aSecondPoolOnTheSameDirectoriesAndAnInvalidConfigurationAreRejected() throws IOException {
    pool.start("");
    assertThat(CommandResult.of(pool.createCommand("condor_master", "-f")).assertFailure())
        .contains("already running");
    pool.writeConfig("START = Cpus >");
    assertThat(pool.runTool("condor_reconfig").assertFailure())
        .contains("condor_config:9", "keeps its old configuration");
    pool.awaitJob(pool.submitJob("executable = /bin/true\nqueue"), "JobStatus == 4");
    assertThat(Files.getPosixFilePermissions(pool.root.resolve("log/kuntur.sock")))
        .isEqualTo(DirectoryTrees.toPermissions(UnixAccount.canImpersonate() ? 0666 : 0600));
  }
}
