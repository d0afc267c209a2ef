package kuntur.dag.engine;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import kuntur.classad.ClassAd;
import kuntur.dag.progress.NodeProgressEntry;
import kuntur.dag.progress.NodeState;
import kuntur.pool.log.EventType;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class WorkflowStateMachineTest {
  private WorkflowHarness harness;

  @BeforeEach
  void createHarness(@TempDir Path directory) {
    harness = new WorkflowHarness(directory);
  }

  @Test
  void childStartsImmediatelyAfterAllParentsSucceed() throws IOException {
    assertThat(
            harness.startWorkflow(
                "D C B A", "PARENT A CHILD B C\nPARENT B CHILD D\nPARENT C CHILD D"))
        .containsExactly("A");
    assertThat(harness.terminateJob("A", 0)).containsExactly("B", "C");
    assertThat(harness.terminateJob("B", 0)).isEmpty();
    assertThat(harness.terminateJob("C", 0)).containsExactly("D");
    harness.terminateJob("D", 0);
    assertThat(harness.describeExit()).isEqualTo("0 OK");
  }

  @Test
  void failureMakesOnlyDescendantsFutileUntilRetried() throws IOException {
    harness.startWorkflow("A X B C side", "PARENT A CHILD B\nPARENT B X CHILD C");
    harness.terminateJob("A", 1);
    harness.terminateJob("X", 1);
    assertThat(List.of(harness.getNodeState("B"), harness.getNodeState("C")))
        .containsOnly(NodeState.FUTILE);
    assertThat(harness.workflow.retryNode("side")).isFalse();
    assertThat(harness.workflow.retryNode("A")).isTrue();
    assertThat(harness.runUntilIdle()).containsExactly("A");
    assertThat(List.of(harness.getNodeState("B"), harness.getNodeState("C")))
        .containsExactly(NodeState.NOT_READY, NodeState.FUTILE);
    assertThat(harness.terminateJob("A", 0)).containsExactly("B");
    harness.terminateJob("B", 0);
    harness.terminateJob("side", 0);
    assertThat(harness.describeExit()).isEqualTo("1 NODE_FAILED");
  }

  @Test
  void retryRerunsScriptsAndPostScriptDeterminesResult() throws IOException {
    assertThat(
            harness.startWorkflow(
                "A",
                "RETRY A 5 UNLESS-EXIT 9\nSCRIPT PRE A pre $RETRY $RETURN\nSCRIPT POST A post $return $PRE_SCRIPT_RETURN $SUCCESS $DAGID"))
        .containsExactly("pre 0 $RETURN");
    assertThat(harness.finishScript("A", 1)).containsExactly("pre 1 $RETURN");
    assertThat(harness.finishScript("A", 0)).containsExactly("A");
    assertThat(harness.terminateJob("A", 9)).containsExactly("post 9 0 False 7");
    assertThat(harness.finishScript("A", 2)).containsExactly("pre 2 $RETURN");
    assertThat(harness.finishScript("A", 9)).isEmpty();
    assertThat(harness.describeExit()).isEqualTo("1 NODE_FAILED");
  }

  @Test
  void preSkipCompletesNodeAndAlwaysRunPostOverridesPreFailure() throws IOException {
    harness.settings = new WorkflowSettings(7, true, false, false, 0, 0, 1);
    harness.startWorkflow(
        "A B",
        "PRE_SKIP A 4\nSCRIPT PRE ALL_NODES pre\nSCRIPT POST ALL_NODES post $RETURN $PRE_SCRIPT_RETURN");
    assertThat(harness.finishScript("A", 4)).isEmpty();
    assertThat(harness.finishScript("B", 4)).containsExactly("post -1004 4");
    harness.finishScript("B", 0);
    assertThat(harness.describeExit()).isEqualTo("0 OK");
  }

  @Test
  void deferredScriptReleasesThrottleAndRerunsAfterDelay() throws IOException {
    harness.throttles = new DagThrottles(0, 0, 1, 0, 0);
    assertThat(harness.startWorkflow("A B", "SCRIPT DEFER 4 30 PRE ALL_NODES pre $NODE"))
        .containsExactly("pre A");
    assertThat(harness.finishScript("A", 4)).containsExactly("pre B");
    assertThat(harness.finishScript("B", 0)).containsExactly("B");
    harness.terminateJob("B", 0);
    assertThat(harness.advanceClock(29)).isEmpty();
    assertThat(harness.advanceClock(1)).containsExactly("pre A");
  }

  @Test
  void throttledNodesAreSubmittedInPriorityOrder() throws IOException {
    harness.throttles = new DagThrottles(3, 2, 0, 0, 0);
    assertThat(
            harness.startWorkflow(
                "a b c d e", "CATEGORY a k\nCATEGORY b k\nMAXJOBS k 1\nPRIORITY b 1"))
        .containsExactly("b", "c");
    assertThat(harness.deliverEvent("b", 0, EventType.EXECUTE)).containsExactly("d");
    assertThat(harness.deliverEvent("c", 0, EventType.EXECUTE)).isEmpty();
    assertThat(harness.terminateJob("b", 0)).containsExactly("a");
    harness.workflow.setThrottles(WorkflowHarness.NO_THROTTLES);
    assertThat(harness.runUntilIdle()).containsExactly("e");
  }

  @Test
  void zeroCategoryLimitFailsWorkflowInsteadOfHanging() throws IOException {
    assertThat(harness.startWorkflow("a", "CATEGORY a k\nMAXJOBS k 0")).isEmpty();
    assertThat(harness.describeExit()).isEqualTo("1 ERROR");
  }

  @Test
  void exceedingFailureToleranceRemovesRemainingJobs() throws IOException {
    harness.settings = new WorkflowSettings(7, false, false, false, 1, 0, 1);
    harness.clusterSizes.put("A", 4);
    harness.startWorkflow(
        "A",
        "SCRIPT POST A post $RETURN $EXIT_CODE_LIST $EXIT_CODE_COUNTS $JOB_ABORT_COUNT $JOBID");
    assertThat(harness.deliverEvent("A", 3, EventType.ABORTED)).isEmpty();
    assertThat(harness.terminateJob("A", 0, 0)).isEmpty();
    assertThat(harness.terminateJob("A", 1, 5)).containsExactly("rm A");
    assertThat(harness.deliverEvent("A", 2, EventType.ABORTED))
        .containsExactly("post 5 0,5,, 0:1,5:1 2 11.3");
  }

  @Test
  void doesNotWaitForUnmaterializedJobsOfRemovedCluster() throws IOException {
    harness.clusterSizes.put("A", 3);
    harness.maxMaterializedJobs = 1;
    harness.startWorkflow("A", "");
    assertThat(harness.terminateJob("A", 0, 0)).isEmpty();
    assertThat(harness.describeExit()).isEqualTo("running");
    assertThat(harness.terminateJob("A", 1, 1)).containsExactly("rm A");
    assertThat(harness.describeExit()).isEqualTo("1 NODE_FAILED");
  }

  @Test
  void eachHoldRunsScriptAndHoldLimitRemovesJob() throws IOException {
    harness.startWorkflow("A", "SCRIPT HOLD A held $NODE");
    for (int hold = 1; hold < 3; hold++) {
      assertThat(harness.deliverEvent("A", 0, EventType.HELD)).containsExactly("held A");
      harness.finishScript("A", 1);
      harness.deliverEvent("A", 0, EventType.RELEASED);
    }
    assertThat(harness.deliverEvent("A", 0, EventType.HELD)).containsExactly("rm A", "held A");
  }

  @Test
  void retriesOnlyRetryableSubmitRejections() throws IOException {
    harness.rejections.putAll(
        Map.of(
            "full",
            new WorkflowEffects.Rejected("", true),
            "wrong",
            new WorkflowEffects.Rejected("", false)));
    assertThat(harness.startWorkflow("full wrong", "RETRY ALL_NODES 4"))
        .containsExactly("full", "wrong");
    assertThat(harness.advanceClock(1)).containsExactly("full");
    assertThat(harness.advanceClock(1)).isEmpty();
    assertThat(harness.advanceClock(1)).containsExactly("full");
    assertThat(harness.describeExit()).isEqualTo("1 NODE_FAILED");
  }

  @Test
  void abortKeepsOnlyServiceNodesRunningUntilFinalNodeEnds() throws IOException {
    assertThat(
            harness.startWorkflow(
                "A B C",
                "SERVICE S s\nFINAL F s\nABORT-DAG-ON A 3\nRETRY ALL_NODES 2\nSCRIPT PRE C pre\nSCRIPT POST B post\nSCRIPT PRE F last $DAG_STATUS"))
        .containsExactly("S", "A", "B", "pre");
    assertThat(harness.terminateJob("A", 3)).containsExactly("kill C", "rm B");
    assertThat(harness.restartWorkflow()).containsExactly("rm B");
    assertThat(harness.deliverEvent("B", 0, EventType.ABORTED)).containsExactly("last 3");
    assertThat(harness.finishScript("F", 0)).containsExactly("F");
    assertThat(harness.terminateJob("F", 0)).containsExactly("rm S");
    assertThat(harness.describeExit()).isEqualTo("0 ABORT");
  }

  @Test
  void removedWorkflowRunsFinalNodeOnceAcrossRestart() throws IOException {
    harness.startWorkflow("A", "FINAL F s");
    harness.workflow.handleRemoval();
    assertThat(harness.deliverEvent("A", 0, EventType.ABORTED)).containsExactly("rm A", "F");
    assertThat(harness.restartWorkflow()).isEmpty();
    harness.workflow.handleRemoval();
    assertThat(harness.terminateJob("F", 0)).isEmpty();
    assertThat(harness.describeExit()).isEqualTo("2 RM");
  }

  @Test
  void haltLetsRunningNodesFinishAndStartsNoOthers() throws IOException {
    harness.startWorkflow("A B C", "PARENT A CHILD B\nSCRIPT POST C post");
    harness.workflow.setHalted(true);
    assertThat(harness.terminateJob("A", 0)).isEmpty();
    assertThat(harness.terminateJob("C", 0)).containsExactly("post");
    assertThat(harness.finishScript("C", 0)).isEmpty();
    assertThat(harness.describeExit()).isEqualTo("1 HALTED");
  }

  @Test
  void everyNodeWaitsForTheProvisioner() throws IOException {
    assertThat(harness.startWorkflow("A", "PROVISIONER P s")).containsExactly("P");
    assertThat(harness.workflow.findPendingProvisionerCluster()).hasValue(11);
    harness.workflow.markProvisioned();
    assertThat(harness.runUntilIdle()).containsExactly("A");
  }

  @Test
  void longNoopChainDoesNotOverflowStack() throws IOException {
    String chain =
        IntStream.range(1, 50_000)
            .mapToObj(i -> "JOB n%d s NOOP\nPARENT n%d CHILD n%1$d\n".formatted(i, i - 1))
            .collect(Collectors.joining());
    harness.startWorkflow("n0", chain);
    assertThat(harness.terminateJob("n0", 0)).isEmpty();
    assertThat(harness.describeExit()).isEqualTo("0 OK");
  }

  @Test
  void doesNotResubmitJobsQueuedJustBeforeCrash() throws IOException {
    harness.startWorkflow("A B C", "PARENT A CHILD B\nPARENT B CHILD C");
    harness.terminateJob("A", 0);
    harness.progressEntries.put("B", new NodeProgressEntry(NodeState.READY, 0, 0, ""));
    assertThat(harness.restartWorkflow()).isEmpty();
    assertThat(harness.terminateJob("B", 0)).containsExactly("C");
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void randomRestartsDoNotChangeNodeRunCounts(int seed) throws IOException {
    Random random = new Random(seed);
    StringBuilder extraCommands =
        new StringBuilder("RETRY ALL_NODES 2\nCATEGORY ALL_NODES k\nMAXJOBS k 3\n");
    Map<String, Integer> remainingFailures = new HashMap<>();
    Map<String, Integer> expectedRuns = new HashMap<>();
    for (int i = 0; i < 12; i++) {
      remainingFailures.put("n" + i, random.nextInt(3));
      expectedRuns.put("n" + i, remainingFailures.get("n" + i) + 1);
      extraCommands.append(
          i < 3
              ? ""
              : "PARENT n%d n%d CHILD n%d\n".formatted(random.nextInt(i), random.nextInt(i), i));
    }
    List<String> runs =
        new ArrayList<>(
            harness.startWorkflow(
                String.join(" ", expectedRuns.keySet()), extraCommands.toString()));
    List<String> running = new ArrayList<>(runs);
    while (!running.isEmpty()) {
      assertThat(running).hasSizeLessThanOrEqualTo(3);
      String node = running.remove(random.nextInt(running.size()));
      harness.writeEvent(
          node,
          0,
          EventType.TERMINATED,
          ClassAd.EMPTY.with(
              "ReturnValue", remainingFailures.merge(node, -1, Integer::sum) < 0 ? 0 : 1));
      List<String> started =
          new ArrayList<>(
              random.nextBoolean() ? harness.runUntilIdle() : harness.restartWorkflow());
      started.addAll(random.nextBoolean() ? List.of() : harness.restartWorkflow());
      runs.addAll(started);
      running.addAll(started);
    }
    assertThat(harness.describeExit()).isEqualTo("0 OK");
    assertThat(runs.stream().collect(Collectors.toMap(name -> name, _ -> 1, Integer::sum)))
        .isEqualTo(expectedRuns);
  }

  static IntStream seeds() {
    return IntStream.range(0, 40);
  }
}
