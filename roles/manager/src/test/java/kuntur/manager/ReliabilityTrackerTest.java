package kuntur.manager;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import kuntur.pool.messaging.ExecuteMessage;
import kuntur.pool.messaging.ManagerMessage.AttemptOutcome;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ReliabilityTrackerTest extends ManagerFixture {
  private static final long DAY_SECONDS = Duration.ofDays(1).toSeconds();
  private static final double SCORE_AFTER_ONE_FAILURE = 6.4;

  private final ReliabilityTracker reliability = new ReliabilityTracker(loop, messageBus, store);

  private void reportAttempt(String machine, String job, AttemptOutcome outcome) {
    reliability.handleAttemptReport(createReport(machine, "ana", job, outcome));
  }

  private List<Double> takeSentScores(String machine) {
    return messageBus.takeMessages(machine, ExecuteMessage.Reliability.class).stream()
        .map(ExecuteMessage.Reliability::score)
        .toList();
  }

  @ParameterizedTest
  @EnumSource(names = {"START_FAILED", "CONTACT_LOST"})
  void aFailureOfTheMachineLowersItsScoreAtOnce(AttemptOutcome outcome) {
    reportAttempt("a", "1.0", outcome);
    assertThat(takeSentScores("a")).containsExactly(SCORE_AFTER_ONE_FAILURE);
  }

  @Test
  void aJobsFailureCountsOnceTheSameJobSucceedsElsewhere() {
    reportAttempt("a", "1.0", AttemptOutcome.JOB_FAILED);
    reportAttempt("b", "1.0", AttemptOutcome.JOB_FAILED);
    reportAttempt("b", "2.0", AttemptOutcome.SUCCEEDED);
    assertThat(takeSentScores("a")).isEmpty();
    reportAttempt("b", "1.0", AttemptOutcome.SUCCEEDED);
    assertThat(takeSentScores("a")).containsExactly(SCORE_AFTER_ONE_FAILURE);
    assertThat(reliability.getScore("b")).isEqualTo(10);
  }

  @Test
  void aLongRecordOfSuccessesDoesNotHideRecentFailures() {
    for (int attempt = 0; attempt < 1000; attempt++) {
      reportAttempt(
          "a",
          "1." + attempt,
          attempt < 980 ? AttemptOutcome.SUCCEEDED : AttemptOutcome.START_FAILED);
    }
    assertThat(reliability.getScore("a")).isLessThan(5);
  }

  @Test
  void theScoreRecoversWithTimeAndIsSentToTheMachine() {
    reportAttempt("a", "1.0", AttemptOutcome.START_FAILED);
    loop.advanceSeconds(DAY_SECONDS);
    assertThat(reliability.getReliabilityAd("a").getDouble("Bad", 0)).isBetween(0.499, 0.501);
    loop.advanceSeconds(7 * DAY_SECONDS);
    assertThat(takeSentScores("a")).isSorted().doesNotHaveDuplicates().endsWith(10.0);
  }

  @Test
  void aRestartedManagerSendsTheStoredScoreToAMachineThatConnects() {
    reportAttempt("a", "1.0", AttemptOutcome.START_FAILED);
    loop.advanceSeconds(1);
    takeSentScores("a");
    new ReliabilityTracker(loop, messageBus, store).handleMachineConnected("a");
    assertThat(takeSentScores("a")).containsExactly(SCORE_AFTER_ONE_FAILURE);
  }

  @Test
  void aDecayedRecordIsDeletedWithoutAnyFurtherEvent() {
    reportAttempt("pilot", "1.0", AttemptOutcome.SUCCEEDED);
    loop.advanceSeconds(9 * DAY_SECONDS);
    assertThat(store.getInitialRecords("machine")).containsOnlyKeys("pilot");
    loop.advanceSeconds(2 * DAY_SECONDS);
    assertThat(store.getInitialRecords("machine")).isEmpty();
    assertThat(loop.getTaskCount()).isZero();
  }
}
