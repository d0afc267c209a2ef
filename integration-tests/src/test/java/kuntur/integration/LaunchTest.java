package kuntur.integration;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import kuntur.os.PosixSignals;
import org.junit.jupiter.api.Test;

/** Job launch features: pre and post scripts, checkpoints and resource limits. */
class LaunchTest extends AbstractSandboxJobTest {
  @Test
  void preAndPostScriptsRunAroundTheJobAndCanHoldIt() throws IOException {
    startPool("");
    pool.writeScript("pre.sh", "echo \"$1 $WORD\" > order; exit 3");
    pool.writeScript("post.sh", "echo \"$2 $WORD\" >> order");
    String scripts =
        """
        transfer_input_files = pre.sh, post.sh
        environment = WORD=job
        +PreCmd = "pre.sh"
        +PreArguments = "'a b'"
        +PreEnvironment = "WORD=pre"
        +PostCmd = "post.sh"
        +PostArgs = "c d"
        +PostEnv = "WORD=post"
        """;
    String job = submitScript("echo $WORD >> order; exit 7", scripts);
    pool.awaitJob(job, "JobStatus == 4 && ExitCode == 7");
    assertThat(pool.queryJobValues(job, "PreCmdExitCode", "PostCmdExitCode")).isEqualTo("3 0");
    assertThat(pool.readFile("order")).isEqualTo("a b pre\njob\nd post\n");

    job = submitScript(":", scripts + "+SuccessPreExitCode = 0");
    assertThat(awaitHoldReason(job)).startsWith("43 Pre script failed: pre.sh exited with code 3");
    assertThat(pool.queryJobValues(job, "NumJobStarts")).isEqualTo("0");
    assertThat(awaitHoldReason(submitScript(":", scripts + "+SuccessPostExitCode = 1")))
        .startsWith("44 ");
    assertThat(awaitHoldReason(submitScript(":", "+PostCmd = \"absent\"")))
        .startsWith("6 ")
        .contains("absent");
  }

  @Test
  void checkpointBySignalSurvivesEvictionAndCommitsItsTime() throws IOException {
    startPool("");
    String job =
        submitScript(
            """
            case $(cat count 2>/dev/null) in
              '') sleep 2; echo 1 > count; kill -USR2 $$ ;;
              1) grep -q '^NumVacates = 1' .job.ad || exec sleep 60 ;;
            esac
            """,
            """
            +WantFTOnCheckpoint = true
            +SuccessCheckpointExitBySignal = true
            +SuccessCheckpointExitSignal = 12
            """);
    pool.awaitJob(job, "JobStatus == 2 && CommittedTime >= 2");
    pool.runSuccessfully("condor_vacate_job", job);
    assertJobSucceeds(job);
    assertThat(
            pool.queryJobValues(job, "CommittedTime >= 2", "CommittedTime <= RemoteWallClockTime"))
        .isEqualTo("true true");
    assertThat(
            pool.queryJobValues(job, "ResidentSetSize_RAW == ResidentSetSize", "DiskUsage_RAW > 0"))
        .isEqualTo("true true");
  }

  @Test
  void resourceLimitsAreTheCallersAndTheJobsWithAnyEnvProgram() throws IOException {
    // This fake env program supports no options.
    pool.writeScript("env", "exit 125");
    pool.env.put("PATH", pool.workDirectory + ":/usr/bin:/bin");
    pool.masterPrefix = List.of("/bin/sh", "-c", "ulimit -Sn 777 && exec \"$@\"", "sh");
    startPool("");
    String script = "echo $(ulimit -Sn) $(ulimit -Sc) $(ulimit -Ss) > limits; ulimit -Hs > stack";
    assertJobSucceeds(submitScript(script, ""));
    assertThat(pool.readFile("limits")).isEqualTo("777 0 " + pool.readFile("stack"));
    assertJobSucceeds(submitScript(script, "stack_size = 4194304"));
    assertThat(pool.readFile("limits")).isEqualTo("777 0 4096\n");
    assertThat(pool.signalAndWait(PosixSignals.QUIT)).isZero();
  }
}
