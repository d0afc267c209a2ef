package kuntur.pilots;

import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import kuntur.classad.ClassAd;
import kuntur.classad.Evaluator;
import kuntur.match.MatchBlockers;
import kuntur.match.analysis.JobMatchAnalyzer;
import kuntur.pool.GangAttributes;
import kuntur.pool.MatchAnalysis;

/** Predicts whether pilots can run an idle job. */
public final class PilotForecast {
  public static final PilotForecast NONE = new PilotForecast(List.of());

  record ProvisioningFailure(String cause, Instant retryTime) {}

  /**
   * The status of one pilot type.
   *
   * @param detail the backend's detail for the first pending pilot
   */
  record PilotTypeStatus(
      PilotType type,
      int pilotCount,
      int pendingCount,
      String detail,
      Optional<ProvisioningFailure> failure) {
    /** Ranks how soon this type can provide a pilot; lower is sooner. */
    int getAvailabilityRank() {
      return pendingCount > 0
          ? 0
          : failure.isPresent() ? 2 : pilotCount >= type.maxPilots() ? 3 : 1;
    }
  }

  private final List<PilotTypeStatus> typeStatuses;

  PilotForecast(List<PilotTypeStatus> typeStatuses) {
    this.typeStatuses =
        typeStatuses.stream().filter(status -> status.type().maxPilots() > 0).toList();
  }

  /**
   * Adds the pilot forecast to {@code analysis}, which covers only the existing slots.
   *
   * @param blockingLimit the limit that blocks the job, in which case no pilot is requested
   */
  public MatchAnalysis amendAnalysis(
      ClassAd job,
      MatchAnalysis analysis,
      Optional<String> blockingLimit,
      Evaluator evaluator,
      Instant now) {
    if (typeStatuses.isEmpty() || analysis.outlook() == MatchAnalysis.MatchAvailability.NOW) {
      return analysis;
    }
    Optional<PilotTypeStatus> best =
        typeStatuses.stream()
            .filter(status -> status.type().canRunJob(job, evaluator))
            .min(Comparator.comparingInt(PilotTypeStatus::getAvailabilityRank));
    MatchAnalysis.Counts counts = analysis.counts();
    if (best.isEmpty()) {
      String summary =
          analysis.sentence()
              + (counts.getBusyCount() + counts.available() > 0
                  ? ""
                  : ". " + describeMismatch(job, evaluator));
      return new MatchAnalysis(
          analysis.outlook(), summary, analysis.advice(), counts, analysis.clauses());
    }
    String summary =
        blockingLimit.isPresent()
            ? "waits for " + blockingLimit.get()
            : describeStatus(best.get(), now)
                + (counts.total() == 0 ? "" : ". Meanwhile it " + analysis.sentence());
    return new MatchAnalysis(
        MatchAnalysis.MatchAvailability.LATER, summary, List.of(), counts, analysis.clauses());
  }

  private static String describeStatus(PilotTypeStatus status, Instant now) {
    String typePhrase = " of the kind " + status.type().name();
    if (status.pendingCount() > 0) {
      return "waits for a pilot that is pending: %s accepted requests for %d%s%s"
              .formatted(
                  status.type().provider().getDisplayName(),
                  status.pendingCount(),
                  typePhrase,
                  status.detail().isEmpty() ? "" : " (" + status.detail() + ")")
          + status
              .failure()
              .map(failure -> ". The last attempt failed: " + failure.cause())
              .orElse("");
    } else if (status.failure().isPresent()) {
      ProvisioningFailure failure = status.failure().get();
      long seconds = Math.max(1, Duration.between(now, failure.retryTime()).toSeconds());
      return "waits for a pilot%s, with the next attempt in %d s. The last one failed: %s"
          .formatted(typePhrase, seconds, failure.cause());
    } else if (status.pilotCount() >= status.type().maxPilots()) {
      return "waits for a pilot%s, but PILOT_%s_MAX allows no more than %d"
          .formatted(typePhrase, status.type().name(), status.type().maxPilots());
    }
    return "waits for a pilot"
        + typePhrase
        + ", which will be requested from "
        + status.type().provider().getDisplayName()
        + " shortly";
  }

  private String describeMismatch(ClassAd job, Evaluator evaluator) {
    List<ClassAd> slots =
        typeStatuses.stream().flatMap(status -> status.type().slots().stream()).toList();
    if (slots.stream().anyMatch(slot -> evaluator.matches(job, slot))
        && GangAttributes.getNodeCount(job) > 1) {
      return "No kind of pilot may have enough for its "
          + GangAttributes.getNodeCount(job)
          + " nodes";
    }
    String mismatch =
        new JobMatchAnalyzer(job, evaluator).analyzeSlots(slots, MatchBlockers.NONE).sentence();
    return "No kind of pilot fits it: " + mismatch.replaceFirst("^matches no slot[^:]*: ", "");
  }
}
