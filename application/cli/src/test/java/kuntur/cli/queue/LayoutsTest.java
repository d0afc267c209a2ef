package kuntur.cli.queue;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import kuntur.cli.config.TestWorkspace;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LayoutsTest {
  private final TestWorkspace workspace;

  LayoutsTest(@TempDir Path directory) throws IOException {
    workspace = new TestWorkspace(directory);
    workspace.writeFile(
        "jobs",
        formatJobAd(1, 0, 2, "RemoteHost = \"slot1@m\"\nShadowBday = 940\nMemoryUsage = 33")
            + formatJobAd(1, 3, 1, "")
            + formatJobAd(
                12,
                0,
                5,
                "JobBatchName = \"fits\"\nHoldReason = \"no\033[2J\"\nHoldReasonCode = 15\nHoldReasonSubCode = 2")
            + formatJobAd(13, 0, 4, "JobBatchName = \"fits\"\nCompletionDate = 900")
            + formatJobAd(20, 0, 2, "DAG_NodesTotal = 7\nDAG_NodesDone = 2")
            + formatJobAd(21, 1, 1, "JobMaterializeMaxIdle = 1")
            + formatJobAd(22, 0, 1, "DAGManJobId = 20\nDAGNodeName = \"B\""));
  }

  private static String formatJobAd(int cluster, int proc, int jobStatus, String extraAttributes) {
    return """
    ClusterId = %d
    ProcId = %d
    JobStatus = %d
    Owner = "ana"
    QDate = 1700000000
    EnteredCurrentStatus = 1700000000
    ServerTime = 1000
    Cmd = "/bin/echo"
    Args = "a b"
    TotalSubmitProcs = 5
    %s

    """
        .formatted(cluster, proc, jobStatus, extraAttributes);
  }

  /** Dates depend on the time zone, so they are masked. */
  private String runWithMaskedDates(String commandLine) {
    TestWorkspace.Result result = workspace.runCommand(commandLine.split(" ", -1));
    assertThat(result.err()).isEmpty();
    return result.out().replaceAll("11/1\\d \\d\\d:\\d\\d", "MM/DD hh:mm");
  }

  @Test
  void batchDoneCountExcludesUnmaterializedJobs() {
    assertThat(runWithMaskedDates("condor_q -jobads jobs"))
        .startsWith("\n\n-- Jobads: jobs @ ")
        .endsWith(
            """
            OWNER    BATCH_NAME     SUBMITTED   DONE   RUN    IDLE   HOLD  TOTAL JOB_IDS
            ana      ID: 1        MM/DD hh:mm      3      1      1      _      5 1.0-3
            ana      fits         MM/DD hh:mm      9      _      _      1     10 12.0 ... 13.0
            ana      DAG: 20      MM/DD hh:mm      2      _      1      _      7 22.0
            ana      ID: 21       MM/DD hh:mm      1      _      1      _      5 21.1

            Total for query: 7 jobs; 1 completed, 0 removed, 3 idle, 2 running, 1 held, 0 suspended

            """);
  }

  @Test
  void unselectedJobsAreNotCountedAsDone() {
    assertThat(runWithMaskedDates("condor_q -jobads jobs 1.3"))
        .contains("hh:mm      _      _      1      5 1.3\n");
  }

  @Test
  void nobatchPrintsOneLinePerJob() {
    assertThat(runWithMaskedDates("condor_q --jobads jobs -nob 1"))
        .contains(
            """
             ID      OWNER            SUBMITTED     RUN_TIME ST PRI SIZE CMD
               1.0   ana            MM/DD hh:mm   0+00:01:00 R  0   33.0 echo a b
               1.3   ana            MM/DD hh:mm   0+00:00:00 I  0    0.0 echo a b

            """);
    assertThat(runWithMaskedDates("condor_q -jobads jobs -nobatch -wide:12 1.0"))
        .contains("\n   1.0   ana\n");
  }

  @Test
  void sanitizesControlCharactersInHoldReason() {
    assertThat(runWithMaskedDates("condor_q -jobads jobs -hold"))
        .contains("  12.0   ana            MM/DD hh:mm   15/2   no?[2J\n");
  }

  @Test
  void nodeJobsFollowTheirDagManJob() {
    assertThat(runWithMaskedDates("condor_q -jobads jobs -dag -nobatch 20 21"))
        .containsSubsequence(" 20.0   ana", " 22.0    |-B", " 21.1   ana");
  }

  @ParameterizedTest
  @CsvSource({
    "-limit 2, 22 21",
    "-forwards -match 3, 1 1 12",
    "-since 20, 22 21",
    "-scanlimit 3 -constraint JobStatus==2, 20",
    "-completedsince 901, 22 21 20"
  })
  void readsHistoryFileBackwards(String options, String expectedClusters) {
    assertThat(
            runWithMaskedDates("condor_history -file jobs " + options + " -af ClusterId")
                .strip()
                .replace('\n', ' '))
        .isEqualTo(expectedClusters);
  }
}
