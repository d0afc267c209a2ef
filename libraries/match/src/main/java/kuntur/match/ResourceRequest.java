package kuntur.match;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import kuntur.classad.ClassAd;
import kuntur.match.index.SlotSearch;
import kuntur.pool.GangAttributes;

/** The idle jobs of one autocluster. */
final class ResourceRequest {
  final SubmitterState submitter;
  final String queue;
  final long autoclusterId;
  final ClassAd job;

  /** How many slots each job needs at once. */
  final int nodeCount;

  final Map<PlacementStrategy, SlotSearch> searches = new EnumMap<>(PlacementStrategy.class);

  /** Slots that recently rejected this request, regardless of their ads. */
  final Set<PoolSlot> rejectingSlots = new HashSet<>();

  /**
   * Slots whose claim reuse has been stopped for this request, and whose claims have not ended yet.
   */
  final Set<PoolSlot> awaitedSlots = new HashSet<>();

  final List<ReservationManager.Reservation> reservations = new ArrayList<>(0);

  /** The epoch second before which no reservation is attempted. */
  long nextReservationTime;

  /** The slot index version at which there were too few slots for the gang. */
  long failedGangSlotVersion = -1;

  int idleCount;

  /** The number of jobs that are matched and wait for a victim to vacate. */
  int preemptingCount;

  /** The strategies for obtaining a slot, in the order in which they are tried. */
  enum PlacementStrategy {
    FREE_SLOT,
    RANK_PREEMPTION,
    PRIORITY_PREEMPTION,
    AFTER_CURRENT_JOB,
    RESERVATION
  }

  ResourceRequest(SubmitterState submitter, String queue, long autoclusterId, ClassAd job) {
    this.submitter = submitter;
    this.queue = queue;
    this.autoclusterId = autoclusterId;
    this.job = job;
    nodeCount = GangAttributes.getNodeCount(job);
  }

  /** Returns how many jobs could still be placed using {@code strategy}. A gang never preempts. */
  int getUnplacedCount(PlacementStrategy strategy) {
    return switch (strategy) {
      case FREE_SLOT -> idleCount + preemptingCount;
      case RANK_PREEMPTION, PRIORITY_PREEMPTION -> nodeCount > 1 ? 0 : idleCount;
      case AFTER_CURRENT_JOB ->
          nodeCount > 1 ? 0 : idleCount - awaitedSlots.size() - reservations.size();
      case RESERVATION -> idleCount - awaitedSlots.size() - reservations.size();
    };
  }

  void decrementCount() {
    if (idleCount > 0) {
      idleCount--;
    } else {
      preemptingCount = Math.max(0, preemptingCount - 1);
    }
  }
}
