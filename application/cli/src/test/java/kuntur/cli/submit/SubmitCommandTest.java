package kuntur.cli.submit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import kuntur.cli.Main;
import kuntur.cli.config.TestWorkspace;
import kuntur.cli.config.TestWorkspace.Result;
import kuntur.cli.framework.CommandContext;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SubmitCommandTest {
  private TestWorkspace workspace;

  @BeforeEach
  void writeTwoClusterSubmitFile(@TempDir Path directory) throws IOException {
    workspace = new TestWorkspace(directory);
    workspace.writeFile("job.sub", "executable = run.sh\nqueue 2\nexecutable = ./run.sh\nqueue\n");
  }

  @Test
  void printsDotPerJobAndLinePerCluster() {
    assertThat(workspace.runCommand("condor_submit", "-dump", "ads", "job.sub"))
        .isEqualTo(
            new Result(
                0,
                "Storing job ClassAd(s)...\n2 job(s) submitted to cluster 1.\n1 job(s) submitted to cluster 2.\n",
                ""));
  }

  @Test
  void tersePrintsOnlyIdRanges() {
    assertThat(
            workspace
                .runCommand("condor_submit", "--terse", "-dry-run:cluster=7", "ads", "job.sub")
                .out())
        .isEqualTo("7.0 - 7.1\n8.0 - 8.0\n");
  }

  @Test
  void dashReadsStandardInputAndPrintsEachAd() {
    workspace.input = "executable = run.sh\nqueue";
    assertThat(workspace.runCommand("condor_submit", "-dry-run", "ads", "-").out())
        .startsWith("\n** Proc 1.0:\nArguments = \"\"\nClusterId = 1\n");
  }

  @Test
  void warningsGoOnlyToStandardError() {
    Result result =
        workspace.runCommand("condor_submit", "-dry-run", "ads", "-terse", "ouput=o", "job.sub");
    assertThat(result.out()).isEqualTo("1.0 - 1.1\n2.0 - 2.0\n");
    assertThat(result.err()).contains("did you mean output?");
  }

  @Test
  void jobIdsPrecedeWarningsWhenBothStreamsAreMerged(@TempDir Path directory) {
    ByteArrayOutputStream merged = new ByteArrayOutputStream();
    CommandContext shell =
        new CommandContext(
            Map.of("CONDOR_CONFIG", "ONLY_ENV"),
            directory,
            InputStream.nullInputStream(),
            merged,
            merged);
    Main.run(
        shell,
        List.of(
            "kuntur",
            "submit",
            "-dry-run",
            "ads",
            "-terse",
            "executable=/bin/true",
            "ouput=o",
            "-queue",
            "1"));
    assertThat(merged.toString(UTF_8)).startsWith("1.0 - 1.0\n").contains("did you mean output?");
  }

  @Test
  void theCommandLineAloneCanDescribeJobs() throws IOException {
    workspace.runCommand(
        "condor_submit",
        "-dry-run",
        "ads",
        "executable=run.sh",
        "+A=$(x)",
        "-queue",
        "x",
        "in",
        "4",
        "5");
    assertThat(workspace.readFile("ads"))
        .contains("\nA=4\n")
        .endsWith("ProcId=1\nJobStatus=1\nA=5\n");
  }

  @Test
  void exceededLimitRejectsEntireSubmission() {
    Result tooMany =
        workspace.runCommand("condor_submit", "-dry-run", "ads", "-maxjobs", "2", "job.sub");
    Result twoClusters =
        workspace.runCommand("condor_submit", "-dry-run", "ads", "-single-cluster", "job.sub");
    assertThat(tooMany.err())
        .contains("job.sub:4: this statement brings the total to 3 jobs, and the limit is 2");
    assertThat(twoClusters.err()).contains("job.sub:4: a new executable needs a second cluster");
    assertThat(tooMany.out() + twoClusters.out()).doesNotContain("to cluster");
  }

  @Test
  void missingDryRunFileDoesNotOverwriteSubmitFile() throws IOException {
    assertThat(workspace.runCommand("condor_submit", "-dry-run", "job.sub").exitStatus())
        .isEqualTo(1);
    assertThat(workspace.readFile("job.sub")).startsWith("executable");
  }
}
