package kuntur.manager;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import kuntur.pool.messaging.ManagerMessage;
import kuntur.pool.messaging.ManagerMessage.AttemptOutcome;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class BlackHoleDetectorTest extends ManagerFixture {
  private final List<String> blockerCalls = new ArrayList<>();
  private final BlackHoleDetector detector =
      new BlackHoleDetector(
          loop,
          (machine, submitter, isBlocked) ->
              blockerCalls.add((isBlocked ? "block " : "unblock ") + machine + "/" + submitter));

  @BeforeEach
  void claimMachines() {
    List.of("a", "b", "c").forEach(machine -> detector.recordClaim(machine, "ana"));
  }

  private void reportAttempts(String machine, AttemptOutcome outcome, int attemptCount) {
    for (int attempt = 0; attempt < attemptCount; attempt++) {
      detector.handleAttemptReport(createReport(machine, "ana", "1.0", outcome), 10);
    }
  }

  private long measureBlockSeconds(String machine) {
    long seconds = 0;
    for (; !detector.getBlockedSubmitters(machine).isEmpty() && seconds < 10_000; seconds++) {
      loop.advanceSeconds(1);
    }
    return seconds;
  }

  @Test
  void theFifthQuickFailureBlocksTheSubmitterOnThatMachine() {
    reportAttempts("a", AttemptOutcome.JOB_FAILED, 4);
    assertThat(blockerCalls).isEmpty();
    reportAttempts("a", AttemptOutcome.JOB_FAILED, 3);
    assertThat(detector.getBlockedSubmitters("a")).containsExactly("ana");
    assertThat(detector.getBlockedSubmitters("b")).isEmpty();
    assertThat(measureBlockSeconds("a")).isEqualTo(15);
    assertThat(blockerCalls).containsExactly("block a/ana", "unblock a/ana");
  }

  @Test
  void theDurationDoublesUpToAnHourAndASuccessResetsIt() {
    reportAttempts("a", AttemptOutcome.JOB_FAILED, 4);
    for (long expected : List.of(15, 30, 60, 120, 240, 480, 960, 1920, 3600, 3600)) {
      reportAttempts("a", AttemptOutcome.JOB_FAILED, 1);
      assertThat(measureBlockSeconds("a")).isEqualTo(expected);
    }
    reportAttempts("a", AttemptOutcome.SUCCEEDED, 1);
    reportAttempts("a", AttemptOutcome.JOB_FAILED, 5);
    assertThat(measureBlockSeconds("a")).isEqualTo(15);
  }

  @Test
  void aFailureAfterALongRunResetsTheCount() {
    reportAttempts("a", AttemptOutcome.JOB_FAILED, 4);
    detector.handleAttemptReport(
        new ManagerMessage.AttemptReport("a", "ana", "1.0", AttemptOutcome.JOB_FAILED, 121), 10);
    reportAttempts("a", AttemptOutcome.JOB_FAILED, 4);
    assertThat(blockerCalls).isEmpty();
  }

  @Test
  void failuresOnMostMachinesBlockNone() {
    reportAttempts("b", AttemptOutcome.JOB_FAILED, 1);
    reportAttempts("a", AttemptOutcome.JOB_FAILED, 20);
    assertThat(blockerCalls).isEmpty();
  }

  @Test
  void oneFailureSufficesOnAMachineWithALowScore() {
    detector.handleAttemptReport(createReport("a", "ana", "1.0", AttemptOutcome.JOB_FAILED), 4.9);
    assertThat(blockerCalls).containsExactly("block a/ana");
  }

  @Test
  void aFailureToStartBlocksEverySubmitter() {
    reportAttempts("a", AttemptOutcome.START_FAILED, 1);
    assertThat(detector.getBlockedSubmitters("a")).containsExactly("everyone");
    assertThat(measureBlockSeconds("a")).isEqualTo(1);
    assertThat(blockerCalls).containsExactly("block a/", "unblock a/");
  }

  @Test
  void losingAMachineUnblocksItAndCancelsTheTimer() {
    reportAttempts("a", AttemptOutcome.JOB_FAILED, 5);
    detector.removeMachine("a");
    assertThat(blockerCalls).containsExactly("block a/ana", "unblock a/ana");
    assertThat(loop.getTaskCount()).isZero();
  }
}
