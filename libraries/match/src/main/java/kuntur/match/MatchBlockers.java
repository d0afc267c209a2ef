package kuntur.match;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import kuntur.classad.ClassAd;
import kuntur.classad.Evaluator;
import kuntur.classad.attributes.JobAttributes;
import kuntur.pool.ConcurrencyLimits;
import kuntur.pool.GangAttributes;
import kuntur.pool.JobId;

/**
 * The conditions that block a job from slots that match it.
 *
 * @param jobBlocker a description of the concurrency limit, quota or reservation that the job waits
 *     for
 * @param blockedMachines the machines that are unavailable to the job, each with the reason
 */
public record MatchBlockers(Optional<String> jobBlocker, Map<String, String> blockedMachines) {
  public static final MatchBlockers NONE = new MatchBlockers(Optional.empty(), Map.of());

  static MatchBlockers of(
      MatchmakerState state, SubmitterState submitterState, ClassAd job, Evaluator evaluator) {
    Map<String, String> blockedMachines = new HashMap<>();
    Stream.concat(state.blockedMachines.stream(), submitterState.blockedMachines.stream())
        .forEach(machine ->
            blockedMachines.put(machine, "is temporarily blocked because jobs keep failing there"));
    Optional<String> ownReservation = Optional.empty();
    for (ReservationManager.Reservation reservation :
        state.streamRequests().flatMap(request -> request.reservations.stream()).toList()) {
      ResourceRequest reservingRequest = reservation.request();
      List<String> machines =
          reservation.slots().stream().map(slot -> slot.machine).distinct().toList();
      if (reservingRequest.submitter.equals(submitterState)
          && JobId.of(reservingRequest.job).cluster() == JobId.of(job).cluster()) {
        ownReservation =
            Optional.of(
                String.join(", ", machines)
                    + " to empty: no new job starts there that would delay it");
      } else {
        machines.forEach(machine ->
            blockedMachines.put(
                machine,
                "is reserved for a wide job of "
                    + reservingRequest.submitter.name
                    + ". A job whose allowed_execute_duration fits the gap may start there"));
      }
    }
    Optional<String> reservationBlocker = ownReservation;
    return new MatchBlockers(
        findBlockingLimit(state, job, evaluator)
            .or(() ->
                submitterState.share.describeExceededQuota(
                    GangAttributes.getNodeCount(job)
                        * job.getDouble(JobAttributes.REQUEST_CPUS, 1)))
            .or(() -> reservationBlocker),
        blockedMachines);
  }

  static Optional<String> findBlockingLimit(
      MatchmakerState state, ClassAd job, Evaluator evaluator) {
    Map<String, Double> weights = new LinkedHashMap<>(ConcurrencyLimits.of(job, null, evaluator));
    weights.replaceAll((_, weight) -> weight * GangAttributes.getNodeCount(job));
    return state
        .limits
        .findExceededLimit(weights)
        .map(name -> state.limits.describeLimit(name, weights.getOrDefault(name, 1.0)));
  }
}
