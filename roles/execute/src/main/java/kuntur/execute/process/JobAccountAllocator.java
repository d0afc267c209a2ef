package kuntur.execute.process;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import kuntur.os.FileStatus;
import kuntur.os.UnixAccount;
import kuntur.pool.HoldOrEvictReason;

/**
 * Selects the account that a job runs as: its submitter's, or else a slot user. A slot user is a
 * uid with no account. It is allocated to one owner at a time, which isolates owners from each
 * other.
 */
final class JobAccountAllocator {
  /** A range that neither useradd nor systemd allocates. */
  private static final int FIRST_SLOT_ID = 60_600;

  private static final int LAST_SLOT_ID = 61_183;

  /** Below this are root and the accounts of services. */
  private static final int MIN_PERSONAL_UID = 1000;

  private record SlotUserAllocation(UnixAccount account, int jobCount) {}

  private final Map<String, SlotUserAllocation> allocationsByUser = new HashMap<>();

  /** The slot users that own recovered sandboxes. This process does not allocate them again. */
  private final Set<Integer> recoveredIds = new HashSet<>();

  private int nextId = FIRST_SLOT_ID;

  static boolean isSlotUser(UnixAccount account) {
    return account.uid() >= FIRST_SLOT_ID
        && account.equals(UnixAccount.ofIds(account.uid(), account.uid()));
  }

  /**
   * Returns the account for a job. May block.
   *
   * @param user {@code owner} with its domain, so that equal names in different domains get
   *     different slot users
   */
  UnixAccount acquireAccount(String user, String owner, UidDomain.Trust trust)
      throws JobSetupException {
    if (!UnixAccount.canImpersonate()) {
      return UnixAccount.PROCESS_ACCOUNT;
    }
    Optional<UnixAccount> systemAccount =
        switch (trust) {
          case ANY_ACCOUNT -> UnixAccount.findByName(owner);
          case PERSONAL_ACCOUNTS ->
              UnixAccount.findByName(owner)
                  .filter(account -> Integer.compareUnsigned(account.uid(), MIN_PERSONAL_UID) >= 0);
          case NONE -> Optional.empty();
        };
    return systemAccount.isPresent() ? systemAccount.get() : allocateSlotUser(user);
  }

  /** Returns the account that owns a recovered sandbox, and reserves it if it is a slot user. */
  UnixAccount recoverAccount(String owner, FileStatus sandbox) {
    if (sandbox.uid() == UnixAccount.PROCESS_ACCOUNT.uid()) {
      return UnixAccount.PROCESS_ACCOUNT;
    }
    Optional<UnixAccount> systemAccount =
        UnixAccount.findByName(owner).filter(account -> account.uid() == sandbox.uid());
    if (systemAccount.isPresent()) {
      return systemAccount.get();
    }
    UnixAccount slotUser = UnixAccount.ofIds(sandbox.uid(), sandbox.gid());
    synchronized (this) {
      recoveredIds.add(slotUser.uid());
    }
    return slotUser;
  }

  synchronized void releaseAccount(UnixAccount account) {
    allocationsByUser.replaceAll((_, allocation) ->
        allocation.account().equals(account)
            ? new SlotUserAllocation(account, allocation.jobCount() - 1)
            : allocation);
    allocationsByUser.values().removeIf(allocation -> allocation.jobCount() == 0);
  }

  private synchronized UnixAccount allocateSlotUser(String user) throws JobSetupException {
    SlotUserAllocation allocation = allocationsByUser.get(user);
    allocation =
        allocation == null
            ? new SlotUserAllocation(findUnusedSlotUser(), 1)
            : new SlotUserAllocation(allocation.account(), allocation.jobCount() + 1);
    allocationsByUser.put(user, allocation);
    return allocation.account();
  }

  /** Allocates round-robin, so that a uid is reused as late as possible. */
  private UnixAccount findUnusedSlotUser() throws JobSetupException {
    for (int iteration = FIRST_SLOT_ID; iteration <= LAST_SLOT_ID; iteration++) {
      int id = nextId;
      nextId = id == LAST_SLOT_ID ? FIRST_SLOT_ID : id + 1;
      if (allocationsByUser.values().stream()
              .noneMatch(allocation -> allocation.account().uid() == id)
          && !recoveredIds.contains(id)
          && !UnixAccount.isIdAssigned(id)) {
        return UnixAccount.ofIds(id, id);
      }
    }
    throw new JobSetupException(
        new HoldOrEvictReason(
            HoldOrEvictReason.SCRATCH_ERROR,
            "This machine has no slot user left among the ids %d to %d. Give the job's owner an account on it"
                .formatted(FIRST_SLOT_ID, LAST_SLOT_ID)));
  }
}
