package kuntur.queue.files;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class TransferQueueTest {
  private static int acquireAllPermits(TransferQueue transferQueue, String user)
      throws InterruptedException {
    int permitCount = 0;
    while (permitCount < 100 && transferQueue.tryAcquirePermit(user, Duration.ZERO)) {
      permitCount++;
    }
    return permitCount;
  }

  @Test
  void oneUserAcquiresPermitsUpToTheLimit() throws InterruptedException {
    TransferQueue transferQueue = new TransferQueue(() -> 4);
    assertThat(acquireAllPermits(transferQueue, "ana")).isEqualTo(4);
    transferQueue.releasePermit("ana");
    assertThat(acquireAllPermits(transferQueue, "ana")).isEqualTo(1);
  }

  @Test
  void blockedTransfersLeaveOtherUsersTheirShare() throws InterruptedException {
    TransferQueue transferQueue = new TransferQueue(() -> 4);
    acquireAllPermits(transferQueue, "stuck");
    assertThat(acquireAllPermits(transferQueue, "ben")).isEqualTo(2);
    assertThat(acquireAllPermits(transferQueue, "cai")).isEqualTo(1);
    transferQueue.releasePermit("stuck");
    assertThat(acquireAllPermits(transferQueue, "stuck")).isZero();
  }

  @Test
  void limitOfZeroIsUnlimited() throws InterruptedException {
    assertThat(acquireAllPermits(new TransferQueue(() -> 0), "ana")).isEqualTo(100);
  }
}
