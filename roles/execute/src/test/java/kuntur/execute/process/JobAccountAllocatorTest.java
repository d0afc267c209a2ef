package kuntur.execute.process;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import kuntur.execute.process.UidDomain.Trust;
import kuntur.os.UnixAccount;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class JobAccountAllocatorTest {
  private final JobAccountAllocator accounts = new JobAccountAllocator();

  @BeforeEach
  void assumeRoot() {
    assumeTrue(UnixAccount.canImpersonate(), "only root can run others' jobs");
  }

  @Test
  void onlyLocalQueueCanUseRootOrServiceAccounts() throws JobSetupException {
    assertThat(accounts.acquireAccount("root", "root", Trust.ANY_ACCOUNT).uid()).isZero();
    assertThat(accounts.acquireAccount("root", "root", Trust.PERSONAL_ACCOUNTS).uid())
        .isGreaterThan(60_000);
    assertThat(accounts.acquireAccount("daemon", "daemon", Trust.PERSONAL_ACCOUNTS).uid())
        .isGreaterThan(60_000);
  }

  @Test
  void differentOwnersNeverShareOrExhaustSlotUsers() throws JobSetupException {
    UnixAccount retained =
        accounts.acquireAccount("no such user", "no such user", Trust.PERSONAL_ACCOUNTS);
    accounts.releaseAccount(
        accounts.acquireAccount("no such user", "no such user", Trust.PERSONAL_ACCOUNTS));
    for (int i = 0; i < 1200; i++) {
      UnixAccount allocated =
          accounts.acquireAccount("stranger " + i, "stranger " + i, Trust.PERSONAL_ACCOUNTS);
      assertThat(allocated.uid()).isNotEqualTo(retained.uid()).isNotZero();
      accounts.releaseAccount(allocated);
    }
  }

  @Test
  void sameNameInDifferentDomainsGetsDifferentSlotUsers() throws JobSetupException {
    UnixAccount first = accounts.acquireAccount("nobody@a", "nobody", Trust.NONE);
    UnixAccount second = accounts.acquireAccount("nobody@b", "nobody", Trust.NONE);
    assertThat(first).matches(JobAccountAllocator::isSlotUser).isNotEqualTo(second);
    assertThat(accounts.acquireAccount("nobody@c", "nobody", Trust.PERSONAL_ACCOUNTS).name())
        .isEqualTo("nobody");
  }
}
