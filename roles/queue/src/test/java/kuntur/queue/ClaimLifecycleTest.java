package kuntur.queue;

import static kuntur.queue.QueueScenario.SUCCESS;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import kuntur.classad.ClassAd;
import kuntur.pool.JobAction;
import kuntur.pool.JobId;
import kuntur.pool.JobStatus;
import kuntur.pool.messaging.QueueMessage;
import org.junit.jupiter.api.Test;

class ClaimLifecycleTest {
  private static final String GANG = "JobUniverse = 11; MinHosts = 2";

  private final QueueScenario queue = new QueueScenario();

  @Test
  void claimRunsItsSubmittersJobsAndIsThenReleased() {
    queue.startFirstJob(2, "");
    assertThat(queue.getRequestedJobCount()).isEqualTo(1);

    assertThat(queue.sendResult("1.1", SUCCESS))
        .containsExactly("Report SUCCEEDED", "Activate 1.2 for 1.1", "ResultAcknowledged 1.1");
    assertThat(queue.getRequestedJobCount()).isZero();
    assertThat(queue.sendResult("1.2", SUCCESS))
        .containsExactly("Report SUCCEEDED", "Release c1", "ResultAcknowledged 1.2");
  }

  @Test
  void claimIsNotReusedAfterStopReuse() {
    queue.startFirstJob(2, "");
    assertThat(queue.send(new QueueMessage.StopReuse("c1"))).isEmpty();

    assertThat(queue.sendResult("1.1", SUCCESS))
        .containsExactly("Report SUCCEEDED", "Release c1", "ResultAcknowledged 1.1");
    assertThat(queue.getRequestedJobCount()).isEqualTo(1);
  }

  @Test
  void reuseSkipsAJobThatIsHeldAtItsStart() {
    queue.startFirstJob(1, "");
    assertThat(queue.submitJobs(1, "Args = \"$$(Missing)\"")).isEmpty();
    assertThat(queue.submitJobs(1, "")).isEmpty();

    assertThat(queue.sendResult("1.1", SUCCESS))
        .containsExactly("Report SUCCEEDED", "Activate 1.2 for 3.0", "ResultAcknowledged 1.1");
    assertThat(queue.listStatuses()).containsExactly(JobStatus.HELD, JobStatus.RUNNING);
  }

  @Test
  void holdingAJobCancelsItsPendingClaim() {
    assertThat(queue.submitJobs(1, "")).isEmpty();
    assertThat(queue.sendMatch("c1", 0)).containsExactly("Claim c1 for 1.0");

    assertThat(queue.applyAction(JobAction.HOLD, new JobId(1, 0))).containsExactly("Release c1");
    assertThat(queue.sendGrant("c1")).containsExactly("Release c1");
    assertThat(queue.sendMatch("c2", 0)).containsExactly("Declined c2");
  }

  @Test
  void jobThatWaitsForAVictimSwitchesToAFreeSlot() {
    assertThat(queue.submitJobs(1, "")).isEmpty();
    assertThat(queue.sendMatch("c1", 0, "victim")).containsExactly("Claim c1 for 1.0");

    assertThat(queue.sendMatch("c2", 0)).containsExactly("Release c1", "Claim c2 for 1.0");
    assertThat(queue.sendGrant("c2")).containsExactly("Activate 1.1 for 1.0");
  }

  @Test
  void gangStartsOnlyWhenEveryClaimIsGranted() {
    matchGang();

    assertThat(queue.sendGrant("c2")).isEmpty();
    assertThat(queue.sendGrant("c1"))
        .containsExactly("Activate 1.1 for 1.0", "Activate 1.2 for 1.0");
  }

  @Test
  void gangReleasesEveryClaimWhenOneIsRejected() {
    matchGang();
    assertThat(queue.sendGrant("c1")).isEmpty();

    assertThat(queue.send(new QueueMessage.ClaimEnded("m", "c2")))
        .containsExactly("Release c1", "Release c2");
    assertThat(queue.getRequestedJobCount()).isEqualTo(1);
  }

  @Test
  void noJobStartsWhileCommitsFail() {
    queue.startFirstJob(2, "");
    assertThat(queue.sendMatch("c2", 0)).containsExactly("Claim c2 for 1.1");
    queue.store.isFull = true;
    assertThat(
            queue.send(
                new QueueMessage.Started("m", QueueScenario.toAttemptId("1.1"), ClassAd.EMPTY)))
        .containsExactly("JobChanged 1.1 RUNNING");

    assertThat(queue.sendGrant("c2")).containsExactly("Release c2");
    assertThat(queue.getRequestedJobCount()).isZero();

    queue.store.isFull = false;
    assertThat(queue.advanceClock(Duration.ofSeconds(1))).isEmpty();
    assertThat(queue.getRequestedJobCount()).isEqualTo(1);
  }

  private void matchGang() {
    assertThat(queue.submitJobs(1, GANG)).isEmpty();
    assertThat(queue.sendMatch("c1", 0)).containsExactly("Claim c1 for 1.0");
    assertThat(queue.sendMatch("c2", 1)).containsExactly("Claim c2 for 1.0");
  }
}
