package kuntur.match;

import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.LongStream;
import kuntur.classad.ClassAd;
import kuntur.classad.Evaluator;
import kuntur.classad.attributes.JobAttributes;
import kuntur.classad.attributes.MachineAttributes;
import kuntur.pool.slot.ConsumptionPolicy;

/** Decides which jobs may start on a machine that is reserved for a wide job. */
record BackfillPolicy(MatchmakerState state, Evaluator evaluator, InstantSource clock) {

  /**
   * Returns whether a job of {@code request} may start on {@code slot}: the slot is unreserved, is
   * reserved for {@code request}, or the job's declared duration fits the backfill window.
   */
  boolean allowsStart(ResourceRequest request, PoolSlot slot) {
    ReservationManager.Reservation reservation = state.getRootSlot(slot).reservation;
    if (reservation == null || reservation.request().equals(request)) {
      return true;
    }
    long declaredDuration = getDeclaredDurationSeconds(request.job);
    long now = clock.instant().getEpochSecond();
    // The backfill window lasts at least until the declared end time of the jobs that must finish.
    return declaredDuration > 0
        && reservation.slots().stream()
            .anyMatch(reserved ->
                now + declaredDuration <= getEarliestFitTime(reservation.request(), reserved));
  }

  /**
   * Returns the epoch second at which {@code request} fits {@code slot}, assuming that jobs with no
   * declared duration end immediately and the others at their limits.
   */
  private long getEarliestFitTime(ResourceRequest request, PoolSlot slot) {
    List<PoolSlot> claims = new ArrayList<>(state.getClaimedSlots(slot));
    claims.sort(Comparator.comparingLong(BackfillPolicy::getDeclaredEndTime));
    ClassAd available = slot.ad;
    long endTime = 0;
    for (PoolSlot claimed : claims) {
      if (request.nodeCount == 1
          && slot.isPartitionable()
          && ConsumptionPolicy.computeAmounts(request.job, available, evaluator).isPresent()) {
        break;
      }
      endTime = getDeclaredEndTime(claimed);
      available = ConsumptionPolicy.addResources(available, claimed.ad);
    }
    return endTime;
  }

  private static long getDeclaredEndTime(PoolSlot claimed) {
    long seconds = claimed.job.map(BackfillPolicy::getDeclaredDurationSeconds).orElse(0L);
    return seconds == 0 ? 0 : claimed.ad.getLong(MachineAttributes.JOB_START, 0) + seconds;
  }

  private static long getDeclaredDurationSeconds(ClassAd job) {
    // Each checkpoint restarts the AllowedExecuteDuration interval.
    long executeSeconds =
        job.has(JobAttributes.SUCCESS_CHECKPOINT_EXIT_CODE)
                || job.has(JobAttributes.SUCCESS_CHECKPOINT_EXIT_SIGNAL)
            ? 0
            : job.getLong(JobAttributes.ALLOWED_EXECUTE_DURATION, 0);
    return LongStream.of(job.getLong(JobAttributes.ALLOWED_JOB_DURATION, 0), executeSeconds)
        .filter(seconds -> seconds > 0)
        .min()
        .orElse(0);
  }
}
