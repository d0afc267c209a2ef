package kuntur.integration;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.stream.Stream;

/** Tests whose jobs are scripts that run in a sandbox. */
abstract class AbstractSandboxJobTest extends AbstractPoolTest {
  /** Disables Docker and Podman, so that no test uses this machine's container engines. */
  void startPool(String configuration) throws IOException {
    pool.start("DOCKER =\nPODMAN =\n" + configuration);
  }

  /** Returns the job's id. */
  String submitScript(String script, String submitCommands, String... options) {
    pool.writeScript("job.sh", script);
    pool.writeFile(
        "job.sub",
        "executable = job.sh\nshould_transfer_files = YES\nrequest_disk = 1M\n"
            + submitCommands
            + "\nqueue");
    String output =
        pool.runSuccessfully(
            Stream.concat(Stream.of("condor_submit", "-terse", "job.sub"), Stream.of(options))
                .toArray(String[]::new));
    return output.substring(0, output.indexOf(' '));
  }

  void assertJobSucceeds(String job) {
    pool.awaitJob(job, "JobStatus >= 3");
    assertThat(pool.queryJobValues(job, "ExitCode", "HoldReason", "StderrTail"))
        .isEqualTo("0 undefined undefined");
  }

  /** Waits until {@code job} is held or has ended, and returns its hold code and reason. */
  String awaitHoldReason(String job) {
    pool.awaitJob(job, "JobStatus >= 3");
    return pool.queryJobValues(job, "HoldReasonCode", "HoldReason");
  }
}
