package kuntur.queue;

import static kuntur.queue.QueueScenario.SUCCESS;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import kuntur.os.OsException;
import kuntur.pool.JobAction;
import kuntur.pool.JobId;
import kuntur.pool.JobStatus;
import kuntur.pool.messaging.AttemptResult;
import kuntur.pool.messaging.QueueMessage;
import org.junit.jupiter.api.Test;

class AttemptLifecycleTest {
  private static final JobId JOB = new JobId(1, 0);
  private static final AttemptResult SUCCESS_WITH_FILES = SUCCESS.withSandbox("/sandbox");

  private final QueueScenario queue = new QueueScenario();

  @Test
  void resultIsRecordedOnceAndAcknowledgedOnlyAfterItsCommit() {
    queue.startFirstJob(1, "");
    queue.storeThread.block();
    assertThat(queue.sendResult("1.1", SUCCESS)).containsExactly("Report SUCCEEDED", "Release c1");
    assertThat(queue.sendResult("1.1", SUCCESS)).isEmpty();

    queue.storeThread.unblock();
    assertThat(queue.finishStep()).containsExactly("ResultAcknowledged 1.1");
    assertThat(queue.sendResult("1.1", SUCCESS)).containsExactly("ResultAcknowledged 1.1");
    assertThat(queue.store.listHistory()).hasSize(1);
  }

  @Test
  void machineReceivesTheUpdatedAdOnceAndBeforeTheStop() {
    queue.startFirstJob(1, "");

    assertThat(queue.editJob(JOB, "Step", "1")).containsExactly("JobChanged 1.1 RUNNING");
    assertThat(queue.applyAction(JobAction.HOLD, JOB))
        .containsExactly("JobChanged 1.1 HELD", "Stop 1.1 graceful");
  }

  @Test
  void forcedRemovalDoesNotWaitForTheMachine() {
    queue.startFirstJob(1, "");
    assertThat(queue.applyAction(JobAction.REMOVE, JOB))
        .containsExactly("JobChanged 1.1 REMOVED", "Stop 1.1 graceful");

    assertThat(queue.applyAction(JobAction.FORCE_REMOVE, JOB))
        .containsExactly("Stop 1.1 fast", "Release c1", "ResultAcknowledged 1.1");
    assertThat(queue.listStatuses()).isEmpty();
  }

  @Test
  void attemptOnALostMachineEndsWhenItsLeaseExpires() {
    queue.startFirstJob(1, "JobLeaseDuration = 100");
    assertThat(queue.send(new QueueMessage.MachineLost("m"))).isEmpty();

    assertThat(queue.advanceClock(Duration.ofSeconds(139))).isEmpty();
    assertThat(queue.advanceClock(Duration.ofSeconds(1)))
        .containsExactly("Report CONTACT_LOST", "ResultAcknowledged 1.1");
    assertThat(queue.listStatuses()).containsExactly(JobStatus.IDLE);
    assertThat(queue.reportAttempt("m", "1.1", "c1")).containsExactly("Stop 1.1 fast");
  }

  @Test
  void reconnectionCancelsTheLeaseAndRestoresTheClaimWithoutReuse() {
    queue.startFirstJob(2, "JobLeaseDuration = 100");
    assertThat(queue.send(new QueueMessage.MachineLost("m"))).isEmpty();

    assertThat(queue.reportAttempt("m", "1.1", "c1")).containsExactly("JobChanged 1.1 RUNNING");
    assertThat(queue.advanceClock(Duration.ofHours(1))).isEmpty();
    assertThat(queue.sendResult("1.1", SUCCESS))
        .containsExactly("Report SUCCEEDED", "Release c1", "ResultAcknowledged 1.1");
  }

  @Test
  void attemptThatAReconnectedMachineLacksIsRequeued() {
    queue.startFirstJob(1, "");

    assertThat(queue.send(new QueueMessage.AttemptResync("m", List.of())))
        .containsExactly("ResultAcknowledged 1.1");
    assertThat(queue.getRequestedJobCount()).isEqualTo(1);
  }

  @Test
  void adoptedLocalJobIsNotStartedASecondTime() {
    assertThat(queue.submitJobs(2, "JobUniverse = 12")).isEmpty();
    QueueScenario restarted = new QueueScenario(queue.store);
    assertThat(restarted.finishStep()).isEmpty();

    assertThat(restarted.reportAttempt(QueueScenario.getLocalMachine(), "1.1", ""))
        .containsExactly("JobChanged 1.1 RUNNING", "Activate 2.1 for 1.1");
  }

  @Test
  void outputsArePublishedOnlyAfterTheResultIsCommitted() throws IOException {
    queue.startFirstJob(1, "");
    assertThat(queue.sendResult("1.1", SUCCESS_WITH_FILES)).containsExactly("Redeliver 1.1");
    queue.stageOutput("1.1");
    queue.storeThread.block();
    assertThat(queue.sendResult("1.1", SUCCESS_WITH_FILES))
        .containsExactly("Report SUCCEEDED", "Release c1");
    assertThat(queue.files.publishedPaths).isEmpty();

    queue.storeThread.unblock();
    assertThat(queue.finishStep()).containsExactly("ResultAcknowledged 1.1");
    assertThat(queue.files.publishedPaths).hasSize(1);
    assertThat(queue.listStatuses()).isEmpty();
  }

  @Test
  void restartedQueuePublishesTheOutputsOfACommittedResult() throws IOException {
    queue.startFirstJob(1, "");
    queue.stageOutput("1.1");
    queue.files.getOwnerExecutor("ann").block();
    assertThat(queue.sendResult("1.1", SUCCESS_WITH_FILES))
        .containsExactly("Report SUCCEEDED", "Release c1");

    QueueScenario restarted = new QueueScenario(queue.store);
    assertThat(restarted.finishStep()).containsExactly("ResultAcknowledged 1.1");
    assertThat(restarted.files.publishedPaths).hasSize(1);
    assertThat(restarted.listStatuses()).isEmpty();
  }

  @Test
  void releaseAfterAFailedDeliverySendsTheAdAndThenRequestsTheOutputs() throws IOException {
    failDelivery();

    assertThat(queue.applyAction(JobAction.RELEASE, JOB))
        .containsExactly("JobChanged 1.1 TRANSFERRING_OUTPUT", "Redeliver 1.1");
    queue.stageOutput("1.1");
    assertThat(queue.sendResult("1.1", SUCCESS_WITH_FILES))
        .containsExactly("ResultAcknowledged 1.1");
    assertThat(queue.listStatuses()).isEmpty();
  }

  @Test
  void removalAfterAFailedDeliveryReleasesTheSandbox() throws IOException {
    failDelivery();

    assertThat(queue.applyAction(JobAction.REMOVE, JOB)).containsExactly("ResultAcknowledged 1.1");
  }

  private void failDelivery() throws IOException {
    queue.startFirstJob(1, "");
    queue.stageOutput("1.1");
    queue.files.errno = OsException.EACCES;
    assertThat(queue.sendResult("1.1", SUCCESS_WITH_FILES))
        .containsExactly("Report SUCCEEDED", "Release c1", "Retain 1.1");
    assertThat(queue.listStatuses()).containsExactly(JobStatus.HELD);
    queue.files.errno = 0;
  }
}
