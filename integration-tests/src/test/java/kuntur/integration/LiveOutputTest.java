package kuntur.integration;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class LiveOutputTest extends AbstractSandboxJobTest {

  @Test
  void aJobsOutputIsShownWhileItRunsAndFollowedToItsEnd() throws IOException {
    startPool("");
    String job =
        submitScript(
            "echo noted > notes; echo worry >&2; echo early; await go; echo late",
            "output = out\nerror = err");
    pool.waitUntil(
        "the output is visible",
        () -> pool.runTool("condor_tail", "-auto-retry", job).stdout().equals("early\n"));
    assertThat(
            pool.runTool("condor_tail", "-no-stdout", "-stderr", "-maxbytes", "3", job, "notes")
                .stdout())
        .isEqualTo("ry\ned\n");
    assertThat(pool.runTool("condor_tail", job, "../notes").stderr())
        .contains("outside the job's directory");
    CommandResult completeOutput = new CommandResult(0, "early\nlate\n", "worry\n");
    CompletableFuture<CommandResult> followed =
        CompletableFuture.supplyAsync(() -> pool.runTool("kuntur", "logs", "-f", job));
    assertThat(pool.runTool("kuntur", "logs", job))
        .isEqualTo(new CommandResult(0, "early\n", "worry\n"));
    pool.writeFile("go", "");
    assertThat(followed.join()).isEqualTo(completeOutput);
    assertThat(pool.runTool("kuntur", "logs", job)).isEqualTo(completeOutput);
    assertThat(pool.runTool("condor_tail", job).stderr()).contains("is not running");
    assertThat(pool.runTool("kuntur", "logs", "99").stderr()).contains("there is no job 99.0");
  }

  @Test
  void logsShowOnlyTheJobsOwnText() throws IOException {
    startPool("NUM_CPUS = 2");
    for (String mode : List.of("NO", "YES", "YES\nstream_error = true")) {
      String commands = "error = err\nshould_transfer_files = " + mode;
      String failed = runToCompletion("echo aaaa >&2; exit 2", commands);
      String succeeded = runToCompletion("echo bbbb >&2", commands);
      assertThat(readLogs(failed))
          .startsWith("aaaa\n")
          .contains("has been overwritten")
          .doesNotContain("bbbb");
      pool.writeFile("err", "bbbb\nappended\n");
      assertThat(readLogs(succeeded)).isEqualTo("bbbb\n");
      pool.writeFile("err", "bb");
      assertThat(readLogs(succeeded)).startsWith("note: err, ").doesNotContain("bb");
    }

    String commands = "error = err\nshould_transfer_files = NO";
    pool.writeScript("first.sh", "echo aaaa >&2; await go; exit 1");
    String first = pool.submitJob("executable = first.sh\n" + commands + "\nqueue");
    pool.waitUntil("the first job has written", () -> pool.readFile("err").equals("aaaa\n"));
    assertThat(readLogs(first)).isEqualTo("aaaa\n");
    String second = runToCompletion("echo bbbb >&2", commands);
    assertThat(readLogs(first)).contains("at the same time").doesNotContain("bbbb");
    pool.writeFile("go", "");
    pool.awaitJob(first, "JobStatus == 4");
    for (String job : List.of(first, second)) {
      assertThat(readLogs(job)).contains("at the same time").doesNotContain("aaaa", "bbbb");
    }
  }

  private String runToCompletion(String script, String commands) {
    pool.writeScript("writer.sh", script);
    String job = pool.submitJob("executable = writer.sh\n" + commands + "\nqueue");
    pool.awaitJob(job, "JobStatus == 4");
    return job;
  }

  private String readLogs(String job) {
    return pool.runTool("kuntur", "logs", job).stderr();
  }

  @Test
  void anEarlierAttemptRetainsItsOutputTail() throws IOException {
    startPool("");
    String job =
        submitScript(
            "if mkdir %s/once 2>&-; then echo first; echo broke >&2; exit 1; fi; echo second"
                .formatted(pool.root),
            "output = out\nmax_retries = 1");
    assertJobSucceeds(job);
    assertThat(pool.runTool("kuntur", "logs", "-attempt", "1", job))
        .isEqualTo(new CommandResult(0, "first\n", "broke\n"));
    assertThat(pool.runTool("kuntur", "logs", job).stdout()).isEqualTo("second\n");
    assertThat(pool.runTool("kuntur", "logs", "-attempt", "3", job).stderr())
        .contains("2 of its attempts");
  }
}
