package kuntur.queue;

import static kuntur.queue.QueueScenario.SUCCESS;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import kuntur.classad.attributes.JobAttributes;
import kuntur.pool.HoldOrEvictReason;
import kuntur.pool.JobId;
import kuntur.pool.JobStatus;
import kuntur.pool.messaging.AttemptResult;
import kuntur.pool.messaging.QueueMessage;
import org.junit.jupiter.api.Test;

class JobReconcilerTest {
  private static final JobId JOB = new JobId(1, 0);

  private final QueueScenario queue = new QueueScenario();

  @Test
  void policyIsAppliedAsSoonAsAnEditMakesItTrue() {
    assertThat(queue.submitJobs(1, "PeriodicHold = Step =?= 1; PeriodicRemove = Step =?= 2"))
        .isEmpty();
    assertThat(queue.getRequestedJobCount()).isEqualTo(1);

    assertThat(queue.editJob(JOB, "Step", "1")).isEmpty();
    assertThat(queue.listStatuses()).containsExactly(JobStatus.HELD);
    assertThat(queue.getRequestedJobCount()).isZero();

    assertThat(queue.editJob(JOB, "Step", "2")).isEmpty();
    assertThat(queue.listStatuses()).isEmpty();
  }

  @Test
  void policyThatReadsTheClockIsAppliedByATimer() {
    queue.startFirstJob(1, "PeriodicHold = time() - QDate >= 10");

    assertThat(queue.advanceClock(Duration.ofSeconds(9))).isEmpty();
    assertThat(queue.advanceClock(Duration.ofSeconds(1)))
        .containsExactly("JobChanged 1.1 HELD", "Stop 1.1 graceful");
  }

  @Test
  void durationLimitWaitsUntilTheMachineReconnects() {
    queue.startFirstJob(1, "AllowedJobDuration = 10");
    assertThat(queue.send(new QueueMessage.MachineLost("m"))).isEmpty();
    assertThat(queue.advanceClock(Duration.ofSeconds(60))).isEmpty();

    assertThat(queue.reportAttempt("m", "1.1", "c1")).containsExactly("JobChanged 1.1 RUNNING");
    assertThat(queue.advanceClock(Duration.ofSeconds(1)))
        .containsExactly("JobChanged 1.1 HELD", "Stop 1.1 graceful");
  }

  @Test
  void completedJobLeavesWhenLeaveJobInQueueBecomesFalse() {
    queue.startFirstJob(1, "LeaveJobInQueue = true");
    assertThat(queue.sendResult("1.1", SUCCESS))
        .containsExactly("Report SUCCEEDED", "Release c1", "ResultAcknowledged 1.1");
    assertThat(queue.listStatuses()).containsExactly(JobStatus.COMPLETED);

    assertThat(queue.editJob(JOB, "LeaveJobInQueue", "false")).isEmpty();
    assertThat(queue.listStatuses()).isEmpty();
  }

  @Test
  void repeatedlyEvictedJobBacksOff() {
    queue.startFirstJob(1, "NumVacates = 7");
    AttemptResult evicted =
        AttemptResult.ofInterruption(
            new HoldOrEvictReason(HoldOrEvictReason.USER_VACATE, "vacated"));
    assertThat(queue.sendResult("1.1", evicted))
        .containsExactly("Release c1", "ResultAcknowledged 1.1");

    assertThat(queue.advanceClock(Duration.ofSeconds(4))).isEmpty();
    assertThat(queue.getRequestedJobCount()).isZero();
    assertThat(queue.advanceClock(Duration.ofSeconds(1))).isEmpty();
    assertThat(queue.getRequestedJobCount()).isEqualTo(1);
  }

  @Test
  void factoryMaterializesAJobForEachOneThatStopsBeingIdle() {
    queue.startFirstJob(5, "JobMaterializeMaxIdle = 2");

    assertThat(queue.getRequestedJobCount()).isEqualTo(2);
    assertThat(queue.store.jobs.values())
        .extracting(ad -> ad.has(JobAttributes.KUNTUR_UNMATERIALIZED))
        .containsExactly(false, false, false, true, true);
  }

  @Test
  void submissionOfSeveralBatchesIsScheduledCompletely() {
    assertThat(queue.submitJobs(4_500, "")).isEmpty();

    assertThat(queue.getRequestedJobCount()).isEqualTo(4_500);
  }
}
