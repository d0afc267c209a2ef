package kuntur.integration;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import kuntur.os.PosixSignals;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** {@code kuntur run}, {@code up} and {@code down} as real processes, with no configuration. */
class PersonalPoolTest extends AbstractPoolTest {
  @BeforeEach
  void unsetConfiguration() {
    pool.env.remove("CONDOR_CONFIG");
    // Too long for a Unix socket path, and in the locale in which the JVM rejects non-ASCII file
    // names.
    pool.env.put("HOME", pool.root.resolve("a-very-long-name-for-a-home-".repeat(4)).toString());
    pool.env.put("LC_ALL", "C");
  }

  @AfterEach
  void stopThePersonalPool() {
    runKuntur("down", "-fast").assertSuccess();
  }

  private CommandResult runKuntur(String... arguments) {
    return CommandResult.of(pool.createCommand("kuntur", arguments));
  }

  @Test
  void theExampleStartsAPoolAutomatically() {
    assertThat(runKuntur("q").assertFailure()).contains("no pool is running", "kuntur up", "-pool");
    assertThat(
            runKuntur("run", Installation.HOME.resolve("examples/hello.sub").toString())
                .assertSuccess())
        .contains("Started your pool", "6 of 6 done")
        .endsWith("All 6 jobs succeeded.\n");
    assertThat(pool.readFile("hello-Grace.out")).isEqualTo("Hello, Grace! This is job 1.1.\n");
    assertThat(runKuntur("up").assertSuccess()).contains("already up");
    assertThat(runKuntur("down").assertSuccess()).contains("is down");
    assertThat(runKuntur("down").assertSuccess()).contains("not running");
  }

  @Test
  void aRunNamesADirectoryThatWasNotTransferred() {
    pool.writeFile(
        "job.sub", "shell = mkdir plots; touch plots/a\nshould_transfer_files = YES\nqueue");
    CommandResult run = runKuntur("run", "job.sub");
    assertThat(run.assertSuccess()).contains("The job succeeded.");
    assertThat(run.stderr()).contains("was not transferred", "transfer_output_files = plots");
  }

  @Test
  void aRunNamesTheJobsThatFailedWereHeldOrCanNeverMatch() {
    pool.writeScript("job.sh", "echo \"locale $LC_ALL\"; echo 'no such sample' >&2; exit $1");
    pool.writeFile(
        "mixed.sub",
        """
        executable = job.sh
        getenv = true
        arguments = $(code)
        request_memory = $(memory)
        input = $(file)
        output = out.$(Process)
        queue code, memory, file from (
          0, 128, /dev/null
          3, 128, /dev/null
          0, 128, absent
          0, 900000GB, /dev/null
        )
        """);
    assertThat(runKuntur("run", "mixed.sub").assertFailure())
        .contains("3 of 4 jobs did not succeed", "Job 1.1 exited with code 3", "no such sample")
        .containsPattern("Job 1.2 is held: .*absent")
        .containsPattern("Job 1.3 matches no slot: .*RequestMemory")
        .contains("kuntur rm 1");
    assertThat(pool.readFile("out.0")).isEqualTo("locale C\n");
  }

  @Test
  void removedJobsAreNotCountedAsDone() {
    pool.writeFile(
        "two.sub",
        "executable = /bin/true\nrequirements = $(Process) == 0\nperiodic_remove = ProcId == 1\nqueue 2\n");
    assertThat(runKuntur("run", "two.sub").stdout())
        .contains("1 of 2 done, 0 running, 0 idle, 1 removed")
        .doesNotContain("2 of 2 done");
  }

  @Test
  void anInterruptLeavesTheJobsRunningAndReportsThat() throws IOException {
    pool.writeScript("job.sh", "touch \"$WORK/began\"; await go");
    pool.writeFile("wait.sub", "executable = job.sh\nlog = log\nqueue\n");
    Process run =
        pool.createCommand("kuntur", "run", "wait.sub")
            .redirectOutput(pool.workDirectory.resolve("said").toFile())
            .start();
    pool.waitUntil(
        "it is watching",
        () ->
            pool.readFile("said").contains("of 1 done")
                && Files.exists(pool.workDirectory.resolve("began")));
    // The same path as Ctrl-C, whose own signal is ignored when tests run in the background.
    PosixSignals.send((int) run.pid(), PosixSignals.TERM);
    CommandResult outcome = CommandResult.of(run);
    assertThat(outcome.exitStatus()).isNotZero();
    assertThat(outcome.stderr()).contains("The jobs continue", "kuntur rm 1");
    pool.writeFile("go", "");
    runKuntur("wait", "log").assertSuccess();
    assertThat(pool.readEventCodes("log")).containsExactly(0, 1, 5);
  }
}
