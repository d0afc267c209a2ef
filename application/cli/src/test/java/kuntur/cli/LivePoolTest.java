package kuntur.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.function.Supplier;
import kuntur.cli.config.TestWorkspace;
import kuntur.config.Config;
import kuntur.server.DaemonBootstrap;
import kuntur.server.MasterDaemon;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The commands against one pool in the test's own JVM. Each test has its own clusters. */
@Timeout(120)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class LivePoolTest {
  private TestWorkspace workspace;
  private MasterDaemon daemon;

  @BeforeAll
  void startPool(@TempDir Path directory) throws IOException {
    workspace = new TestWorkspace(directory);
    workspace.writeFile(
        "condor_config",
        """
        LOCAL_DIR = %s/state
        RUN = $(LOCAL_DIR)/run
        DAEMON_LIST = MASTER COLLECTOR NEGOTIATOR SCHEDD STARTD
        NUM_CPUS = 4
        MEMORY = 8192
        DISK = 100000000
        """
            .formatted(directory));
    Supplier<Config> configLoader = () -> Config.load(workspace.env, directory);
    daemon =
        new MasterDaemon(
            configLoader, workspace.env, DaemonBootstrap.initializeProcess(configLoader.get()));
  }

  @AfterAll
  void stopPool() throws IOException {
    runExpectingSuccess("condor_off", "-fast", "-master");
    daemon.awaitStop();
  }

  private String runExpectingSuccess(String... commandLine) {
    TestWorkspace.Result result = workspace.runCommand(commandLine);
    assertThat(result.exitStatus()).as(result.err()).isZero();
    return result.out();
  }

  private String runExpectingFailure(String... commandLine) {
    TestWorkspace.Result result = workspace.runCommand(commandLine);
    assertThat(result.exitStatus()).as(result.out()).isOne();
    return result.err();
  }

  private String submitJobs(String... lines) throws IOException {
    workspace.writeFile("job.sub", String.join("\n", lines) + "\n");
    String output = runExpectingSuccess("condor_submit", "-terse", "job.sub");
    return output.substring(0, output.indexOf('.'));
  }

  private void awaitOutput(String expected, String... commandLine) throws InterruptedException {
    while (!runExpectingSuccess(commandLine).equals(expected)) {
      Thread.sleep(10);
    }
  }

  @Test
  void jobsAreHeldReleasedReorderedAndRemoved() throws Exception {
    String cluster =
        submitJobs(
            "executable = /bin/true",
            "requirements = false",
            "priority = $(Process)",
            "batch_name = idlers",
            "queue 3");
    assertThat(runExpectingSuccess("kuntur", "hold", "-reason", "wait", cluster + ".1"))
        .isEqualTo("Job " + cluster + ".1 held\n");
    assertThat(runExpectingSuccess("condor_q", cluster))
        .containsPattern("idlers .* _ +_ +2 +1 +3 " + cluster + ".0-2\n");
    assertThat(runExpectingSuccess("condor_q", cluster, "-analyze"))
        .contains("Job " + cluster + ".1 is held: wait", "1 more are");
    assertThat(runExpectingFailure("condor_release", cluster + ".0"))
        .contains("not held to be released");
    assertThat(runExpectingSuccess("condor_release", cluster, "-totals"))
        .contains("1 Succeeded, 0 Failed, 0 Not Found, 2 Bad Status");
    runExpectingSuccess("condor_prio", "+1", cluster);
    runExpectingSuccess("condor_prio", "-5", cluster + ".2");
    assertThat(runExpectingSuccess("condor_q", cluster, "-af", "JobPrio")).isEqualTo("1\n2\n-2\n");
    runExpectingSuccess("condor_rm", cluster);
    awaitOutput("3\n3\n3\n", "condor_history", cluster, "-af", "JobStatus");
  }

  @Test
  void editWarnsWhenSlotNoLongerMeetsRequirements() throws Exception {
    String job =
        submitJobs(
                "executable = /bin/sleep",
                "arguments = 600",
                "+Fits = 1",
                "requirements = Fits > 0",
                "queue")
            + ".0";
    awaitOutput(
        job + "\n", "condor_status", "-constraint", "JobId == \"" + job + "\"", "-af", "JobId");
    awaitOutput("2\n", "condor_q", job, "-af", "JobStatus");
    assertThat(workspace.runCommand("condor_qedit", "-forward", job, "Fits=2").err()).isEmpty();
    assertThat(workspace.runCommand("condor_qedit", job, "Fits", "-Cpus").err())
        .contains("stays on slot1_", "condor_vacate_job " + job);
    assertThat(runExpectingFailure("condor_qedit", job, "999.0", "Fits", "7"))
        .contains("no job 999.0");
    assertThat(runExpectingSuccess("condor_q", job, "-af:r", "Fits"))
        .isEqualToIgnoringWhitespace("-Cpus");
    runExpectingSuccess("condor_rm", job);
  }

  @Test
  void waitsForAndReportsFinishedBatch() throws Exception {
    String cluster =
        submitJobs(
            "executable = /bin/sh",
            "arguments = \"-c 'echo oops >&2; mkdir made; touch made/x; exit $(code)'\"",
            "should_transfer_files = YES",
            "log = sweep.log",
            "queue code in 0 0 4");
    assertThat(runExpectingSuccess("condor_wait", "sweep.log")).isEqualTo("All jobs done.\n");
    assertThat(runExpectingFailure("condor_wait", "sweep.log", "999"))
        .contains("does not mention job 999");
    awaitOutput("", "condor_q", cluster, "-af", "ProcId");
    assertThat(runExpectingSuccess("kuntur", "report", cluster))
        .containsSubsequence(
            "3 jobs",
            "2  succeeded",
            "1  exited with code 4",
            cluster + ".2 ends: oops",
            "Run time",
            "Directories not transferred\n  made");
    assertThat(
            runExpectingSuccess(
                "condor_history", "-userlog", "sweep.log", cluster + ".2", "-af", "ExitCode"))
        .isEqualTo("4\n");
    assertThat(runExpectingSuccess("condor_history", "-epochs", cluster + ".2", "-af", "ExitCode"))
        .isEqualTo("4\n");
    TestWorkspace.Result watched =
        workspace.runCommand("condor_watch_q", "-files", "sweep.log", "-exit", "all,done,7");
    assertThat(watched.exitStatus()).isEqualTo(7);
    assertThat(watched.out())
        .containsPattern("ID: " + cluster + " +_ +_ +_ +3 +3 +\\[#+]")
        .doesNotContain("\033");
  }

  @Test
  void condorRunExecutesCommandAndDeletesTemporaryFiles() throws IOException {
    workspace.writeFile("note", "kept\n");
    assertThat(workspace.runCommand("condor_run", "echo $(cat note); echo bad >&2; exit 3"))
        .isEqualTo(new TestWorkspace.Result(3, "kept\n", "bad\n"));
    assertThat(workspace.directory).isDirectoryNotContaining("glob:**/.condor_run.*");
  }

  @Test
  void prioritiesAreSetListedAndDeleted() {
    assertThat(runExpectingFailure("condor_userprio", "-setfactor", "ana@x", "NaN"))
        .contains("out of range");
    runExpectingSuccess("condor_userprio", "-setfactor", "ana@x", "10", "-setprio", "ana@x", "4");
    assertThat(runExpectingSuccess("condor_userprio", "-allusers", "-priority"))
        .containsPattern("ana@x +[\\d.]+ +[34]\\.\\d\\d +10.00 +0 *\n");
    assertThat(runExpectingSuccess("condor_userprio")).doesNotContain("ana@x");
    runExpectingSuccess("condor_userprio", "-delete", "ana@x");
    assertThat(runExpectingSuccess("condor_userprio", "-allusers", "-af", "Name"))
        .doesNotContain("ana@x");
  }

  @Test
  void updatesMachineAd() throws Exception {
    workspace.writeFile("machine.ad", "Colour = \"blue\"\n");
    runExpectingSuccess("condor_update_machine_ad", "machine.ad");
    awaitOutput("blue\n", "condor_status", "-compact", "-af", "Colour");
  }

  @Test
  void rejectsInvalidArgumentsWithCause() {
    assertThat(runExpectingFailure("condor_rm", "999.0")).isEqualTo("Job 999.0 not found\n");
    assertThat(runExpectingFailure("condor_prio", "-p", "1", "999")).contains("no cluster 999");
    assertThat(runExpectingFailure("kuntur", "report", "999")).contains("no such job");
    assertThat(runExpectingFailure("kuntur", "cron", "run", "absent"))
        .contains("no script \"absent\"");
    assertThat(runExpectingFailure("condor_q", "-constraint", "Cpus > > 1"))
        .endsWith("  Cpus > > 1\n         ^\n");
    assertThat(runExpectingFailure("condor_q", "-name", "elsewhere.invalid"))
        .contains("no queue or machine \"elsewhere.invalid\"");
    assertThat(runExpectingFailure("condor_status", "-pool", "no host"))
        .contains("write HOST or HOST:PORT");
  }

  @Test
  void everyCommandHasHelpAndCompletion() {
    String script = runExpectingSuccess("kuntur", "completion", "bash");
    for (ToolRegistry tool : ToolRegistry.values()) {
      assertThat(runExpectingSuccess("kuntur", "help", tool.getCommandName()))
          .startsWith("Usage: ");
      assertThat(script).containsPattern(" " + tool.getCommandName() + "[|)]");
    }
    assertThat(script).containsPattern("q\\|condor_q\\).* -nobatch ");
  }
}
