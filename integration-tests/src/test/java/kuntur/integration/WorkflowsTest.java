package kuntur.integration;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import kuntur.cedar.PoolClient;
import kuntur.cedar.wire.ServiceType;
import kuntur.classad.ClassAd;
import kuntur.config.Config;
import kuntur.os.PosixSignals;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class WorkflowsTest extends AbstractPoolTest {
  /** Each node appends its name to the file "ran", and then runs NAME.do if that exists. */
  @BeforeEach
  void startPool() throws IOException {
    pool.start("RELEASE_DIR = " + Installation.HOME);
    pool.writeScript("node.sh", "echo $1 >>$WORK/ran; [ ! -e $WORK/$1.do ] || . $WORK/$1.do");
    pool.writeFile("node.sub", "executable = node.sh\narguments = $(JOB)\nqueue");
  }

  private void writeDag(String nodes, String extraLines) {
    pool.writeFile("f.dag", nodes.replaceAll("(\\w+) ?", "JOB $1 node.sub\n") + extraLines);
  }

  private String submitDag(String nodes, String extraLines) {
    writeDag(nodes, extraLines);
    return pool.runSuccessfully("condor_submit_dag", "f.dag")
        .replaceFirst("(?s).*to cluster (\\d+).*", "$1.0");
  }

  private List<String> readExecutedNodes() {
    return pool.readFile("ran").lines().toList();
  }

  private String awaitExitCode(String job) {
    pool.awaitJob(job, "JobStatus == 4");
    return pool.queryJobValues(job, "ExitCode");
  }

  private void killDagman() {
    pool.waitUntil(
        "DAGMan runs",
        () ->
            pool.readFile("f.dag.lock").endsWith("\n")
                && PosixSignals.send(
                    Integer.parseInt(pool.readFile("f.dag.lock").strip()), PosixSignals.KILL));
  }

  @Test
  void runReportsAFailureMaskedByTheFinalNodeAndThenResumes() {
    pool.writeFile("inner.dag", "JOB x node.sub\nJOB y node.sub\nPARENT x CHILD y");
    pool.writeFile("y.do", "echo out of luck >&2; exit 3");
    writeDag(
        "A C", "SUBDAG EXTERNAL B inner.dag\nPARENT A CHILD B\nPARENT B CHILD C\nFINAL F node.sub");
    assertThat(pool.runTool("kuntur", "run", "f.dag").assertFailure())
        .contains("Node B/y failed", "exited with code 3", "    out of luck", "kuntur run f.dag");
    assertThat(pool.readFile("f.dag.metrics")).contains("\"exitcode\":0", "\"DagStatus\":2");
    pool.writeFile("y.do", "");
    assertThat(pool.runSuccessfully("kuntur", "run", "f.dag"))
        .contains("Resuming from f.dag.rescue001", "All 4 nodes succeeded.");
    assertThat(readExecutedNodes()).containsExactly("A", "x", "y", "F", "y", "C", "F");
  }

  @Test
  void runDoesNotWaitForANodeThatCanNeverStart() {
    writeDag("A", "VARS A request_cpus=\"999\"");
    assertThat(pool.runTool("kuntur", "run", "f.dag").assertFailure())
        .contains("still in the queue");
    assertThat(pool.runTool("kuntur", "run", "f.dag").stdout())
        .contains("in the queue already as job 1.0");
  }

  @Test
  void scriptsReportsAndSavePointsFollowTheNodes() {
    pool.writeScript("hook.sh", "echo \"$*\"; kill -$1 $$");
    String job =
        submitDag(
            "A B",
            """
            JOB bad none.sub
            PARENT A CHILD B
            SCRIPT DEBUG hook.out ALL PRE A hook.sh 0 $NODE
            SCRIPT POST B hook.sh 9
            SAVE_POINT_FILE B
            NODE_STATUS_FILE status
            DOT f.dot UPDATE
            JOBSTATE_LOG states
            """);
    assertThat(awaitExitCode(job)).isEqualTo("1");
    assertThat(pool.queryJobValues(job, "DAG_NodesDone", "DAG_NodesFailed", "DAG_Status"))
        .isEqualTo("1 2 2");
    assertThat(pool.readFile("hook.out"))
        .startsWith("*** Node=A Type=PRE Status=0")
        .endsWith("\n0 A\n");
    assertThat(pool.readFile("save_files/B-f.dag.save")).endsWith("\nDONE A\n");
    assertThat(pool.readFile("status"))
        .contains("NodesFailed = 2;", "its POST script was killed by signal 9", "none.sub");
    assertThat(pool.readFile("f.dot")).contains("A (Done)", "\"A\" -> \"B\"");
    assertThat(pool.readFile("states"))
        .contains(" A PRE_SCRIPT_SUCCESS - ", " B JOB_SUCCESS 0 ", "DAGMAN_FINISHED 1");
    assertThat(pool.readEventCodes("f.dag.nodes.log")).endsWith(5, 16);
    assertThat(pool.readFile("f.dag.dagman.out"))
        .contains(
            "condor_scheduniv_exec.1.0 (CONDOR_DAGMAN) STARTING UP",
            "Running PRE script of Node A",
            "Event: ULOG_EXECUTE for HTCondor Node A (",
            "completed successfully.",
            "ERROR: submit attempt failed",
            "EXITING WITH STATUS 1");
    assertThat(pool.runTool("condor_submit_dag", "-maxjobs", "many", "f.dag").assertFailure())
        .contains("an integer");
  }

  @Test
  void aFailedNodeIsRetriedWhileOthersRunUntilTheWorkflowIsHalted() {
    pool.writeFile("A.do", "exit 1");
    pool.writeFile("slow.do", "await go");
    String job = submitDag("A B slow never", "PARENT A CHILD B\nPARENT slow CHILD never");
    pool.awaitJob(job, "DAG_NodesFutile == 1");
    assertThat(pool.runSuccessfully("kuntur", "dag", "status", "f.dag"))
        .contains("ERROR     A  job ");
    assertThat(pool.runTool("kuntur", "dag", "retry", job, "slow").assertFailure())
        .contains("not among the failed");
    assertThat(pool.runTool("condor_submit_dag", "-f", "f.dag").assertFailure())
        .contains("running already");
    pool.writeFile("A.do", "");
    pool.runSuccessfully("kuntur", "dag", "retry", "f.dag", "A");
    pool.awaitJob(job, "DAG_NodesDone == 2");
    pool.runSuccessfully("kuntur", "dag", "halt", job);
    pool.writeFile("go", "");
    assertThat(awaitExitCode(job)).isEqualTo("1");
    assertThat(readExecutedNodes()).containsExactlyInAnyOrder("A", "slow", "A", "B");
  }

  @Test
  void theQueueForwardsHtcondorsPauseAndResumeCommands() throws IOException {
    pool.writeFile("A.do", "await go");
    String job = submitDag("A B", "PARENT A CHILD B");
    pool.waitUntil("A runs", () -> !readExecutedNodes().isEmpty());
    PoolClient client = PoolClient.forLocalPool(Config.load(pool.env, pool.workDirectory));
    ClassAd addressAd =
        client.exchangeAds(ServiceType.SCHEDD, 550, ClassAd.parse("[ClusterId = 1]"));
    ClassAd request =
        addressAd.project(List.of("Secret")).with("DagCommand", 1).with("IsPause", true);
    assertThat(
            client
                .exchangeAds(ServiceType.SCHEDD, 61500, request.with("Secret", "2"))
                .getString("ErrorString", ""))
        .contains("not a workflow");
    assertThat(client.exchangeAds(ServiceType.SCHEDD, 61500, request).getBoolean("Result", false))
        .isTrue();
    pool.writeFile("go", "");
    pool.awaitJob(job, "DAG_NodesReady == 1 && DAG_NodesDone == 1");
    client.exchangeAds(ServiceType.SCHEDD, 61500, request.with("DagCommand", 2));
    assertThat(awaitExitCode(job)).isEqualTo("0");
  }

  @Test
  void removingAHeldDagmanRemovesItsNodes() {
    pool.writeFile("A.do", "await never");
    String job = submitDag("A", "");
    pool.waitUntil("A runs", () -> !readExecutedNodes().isEmpty());
    pool.runSuccessfully("condor_hold", job);
    pool.waitUntil(
        "DAGMan has stopped", () -> pool.readEventCodes("f.dag.dagman.log").contains(12));
    assertThat(pool.runTool("condor_submit_dag", "-force", "f.dag").assertFailure())
        .contains("running already, as job 1");
    pool.runSuccessfully("condor_rm", job);
    pool.waitUntil(
        "the queue is empty", () -> pool.runSuccessfully("condor_q", "-af", "ClusterId").isEmpty());
  }

  @Test
  void aLateMaterializedNodeEndsWithItsLastJobOrFirstFailure() {
    pool.writeFile(
        "paced.sub",
        "executable = node.sh\narguments = $(JOB)$(Process)\nmax_materialize = 1\nqueue 4");
    pool.writeFile("B1.do", "exit 1");
    pool.writeFile("B2.do", "await never");
    assertThat(awaitExitCode(submitDag("", "JOB A paced.sub\nJOB B paced.sub\nPARENT A CHILD B")))
        .isEqualTo("1");
    assertThat(readExecutedNodes())
        .startsWith("A0", "A1", "A2", "A3", "B0", "B1")
        .doesNotContain("B3");
    assertThat(pool.readEventCodes("f.dag.nodes.log"))
        .startsWith(35, 0, 1, 5, 0, 1, 5, 0, 1, 5, 0, 1, 5, 36, 35, 0);
  }

  @Test
  @Tag("long")
  void killsOfDagmanAndOfThePoolSubmitNoNodeTwice() throws IOException {
    int nodeCount = 240;
    List<String> names = IntStream.range(0, nodeCount).mapToObj(i -> "n" + i).toList();
    String dependencies =
        IntStream.range(3, nodeCount)
            .mapToObj(i -> "PARENT n" + (i - 3) + " CHILD n" + i + "\n")
            .collect(Collectors.joining());
    pool.writeFile("last.do", "await go");
    String job = submitDag(String.join(" ", names) + " last", dependencies);
    for (int kill = 1; kill <= 6; kill++) {
      int targetCount = Math.min(nodeCount, readExecutedNodes().size() + 20);
      pool.waitUntil("more nodes run", () -> readExecutedNodes().size() >= targetCount);
      if (kill % 3 == 0) {
        pool.signalAndWait(PosixSignals.KILL);
        pool.restart();
      } else {
        killDagman();
      }
    }
    pool.writeFile("go", "");
    assertThat(awaitExitCode(job)).as(() -> pool.readFile("f.dag.lib.err")).isEqualTo("0");
    assertThat(
            pool.runSuccessfully(
                    "condor_history",
                    "-constraint",
                    "DAGNodeName =!= \"last\" && DAGManJobId > 0",
                    "-af",
                    "DAGNodeName")
                .lines())
        .containsExactlyInAnyOrderElementsOf(names);
    assertThat(pool.readFile("f.dag.dagman.out")).contains("RECOVERY");
  }

  @Test
  void aScriptThatCannotStartGetsAnErrorAboutItsShebangLine() {
    Map.of("windows.sh", "#!/bin/sh\r\ntrue\r\n", "lost.sh", "#!/absent/python\n")
        .forEach((name, text) -> {
          pool.writeFile(name, text);
          assertThat(pool.workDirectory.resolve(name).toFile().setExecutable(true)).isTrue();
        });
    assertThat(awaitExitCode(submitDag("A B", "SCRIPT PRE A windows.sh\nSCRIPT PRE B lost.sh")))
        .isEqualTo("1");
    assertThat(pool.readFile("f.dag.dagman.out"))
        .contains("It has Windows line endings", "names /absent/python, which does not exist");
  }
}
