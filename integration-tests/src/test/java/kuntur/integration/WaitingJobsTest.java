package kuntur.integration;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the tools report for jobs that wait for something other than a slot. */
class WaitingJobsTest {
  private TestPool pool;

  @BeforeEach
  void startPool(@TempDir Path root) throws IOException {
    pool = new TestPool(root);
    pool.start("SOLVER_LIMIT = 2\nMAX_HISTORY_RECORDS = 10000");
  }

  @AfterEach
  void stopPool() {
    pool.close();
  }

  @Test
  void everyToolReportsUnmaterializedJobs() {
    pool.writeFile(
        "paced.sub",
        "shell = exit $(Process)\nmax_materialize = 1\non_exit_hold = ExitCode == 1\nqueue 4\n");
    CommandResult run = pool.runTool("kuntur", "run", "paced.sub");
    assertThat(run.stdout())
        .contains("1 of 4 done", "1 held, 2 not materialized")
        .doesNotContain("4 of 4 done");
    assertThat(run.stderr()).contains("2 jobs never started", "Still in the queue: 3 jobs");
    assertThat(pool.runSuccessfully("kuntur", "why", "1.3")).contains("max_materialize");
    assertThat(pool.runSuccessfully("kuntur", "report", "1"))
        .startsWith("4 jobs")
        .contains("2  not materialized yet");

    pool.runSuccessfully("condor_hold", "1");
    pool.runSuccessfully("condor_rm", "1.1");
    pool.awaitJob("1.2", "JobStatus == 5 && NumJobStarts == 0");
    pool.runSuccessfully("condor_release", "1");
    pool.awaitJob("1.3", "JobStatus == 4");
  }

  @Test
  void aReportCountsJobsPrunedFromTheHistory() {
    pool.submitJob("shell = true\nhold = true\nqueue 10200");
    pool.runSuccessfully("condor_rm", "-constraint", "ProcId < 150");
    assertThat(pool.runSuccessfully("kuntur", "report", "-constraint", "ProcId < 9"))
        .doesNotContain("no record");
    pool.runSuccessfully("condor_rm", "-constraint", "ProcId < 10150");
    pool.waitUntil(
        "they have left",
        () -> pool.runSuccessfully("condor_q", "1", "-af", "ProcId").lines().count() == 50);
    assertThat(pool.runSuccessfully("kuntur", "report", "1"))
        .startsWith("10050 jobs")
        .contains("no record of 150 of the jobs");
  }

  @Test
  void whyReportsADeferralTimeAndALimitThatAGangWouldExceed() {
    assertThat(
            pool.runSuccessfully(
                "kuntur",
                "why",
                pool.submitJob("shell = true\ndeferral_time = time() + 3000\nqueue")))
        .contains("for its start time");
    String gang =
        pool.submitJob(
            "shell = true\nuniverse = parallel\nmachine_count = 3\nconcurrency_limits = solver\nqueue");
    assertThat(pool.runSuccessfully("kuntur", "why", gang)).contains("waits for", "solver");
  }

  @Test
  void aLineBreakInAJobsErrorsDoesNotBreakAListing() {
    pool.writeScript("fail.sh", "printf 'oops\\n\\nExitCode = 0\\n' >&2; exit 1");
    String job = pool.submitJob("executable = fail.sh\nqueue");
    pool.waitUntil(
        "it has left",
        () -> !pool.runSuccessfully("condor_history", job, "-af", "ProcId").isEmpty());
    pool.writeFile("listing", pool.runSuccessfully("condor_history", "-long"));
    assertThat(pool.runSuccessfully("condor_history", "-file", "listing", "-af", "ExitCode"))
        .isEqualTo("1\n");
  }
}
