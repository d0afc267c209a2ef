package kuntur.match;

import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import kuntur.match.fairshare.SubmitterShare;

/** A submitter's resource requests and fair-share account. */
final class SubmitterState {
  final String name;
  final SubmitterShare share;

  /** The claimed slots that this submitter's jobs are preempting instead of using free slots. */
  final Set<PoolSlot> preferredSlots = new HashSet<>();

  /** Resource requests by queue name, each list in job priority order. */
  final Map<String, List<ResourceRequest>> requestsByQueue = new TreeMap<>();

  /** Machines that are temporarily blocked for this submitter. */
  final Set<String> blockedMachines = new HashSet<>();

  /** The index rows of the slots charged to this submitter. */
  final BitSet chargedRows = new BitSet();

  /** A lower bound on the weight of the slots in {@code chargedRows}. */
  double minSlotWeight;

  SubmitterState(String name, SubmitterShare share) {
    this.name = name;
    this.share = share;
  }

  List<ResourceRequest> getAllRequests() {
    return requestsByQueue.size() == 1
        ? requestsByQueue.values().iterator().next()
        : requestsByQueue.values().stream().flatMap(List::stream).toList();
  }

  boolean isWaitingForPreferredSlot() {
    preferredSlots.removeIf(slot ->
        slot.isRemoved || (slot.pendingMatches.isEmpty() && slot.getPreemptingClaim().isEmpty()));
    return !preferredSlots.isEmpty();
  }
}
