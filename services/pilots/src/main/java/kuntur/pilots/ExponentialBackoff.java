package kuntur.pilots;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Optional;

/** A retry delay that doubles with each consecutive failure. */
final class ExponentialBackoff {
  private static final Duration INITIAL_DELAY = Duration.ofSeconds(10);
  private static final Duration FAILURE_RETENTION = Duration.ofHours(1);

  private final InstantSource clock;
  private final Duration maxDelay;
  private Duration delay = Duration.ZERO;
  private Instant retryTime = Instant.EPOCH;
  private String lastCause = "";

  ExponentialBackoff(InstantSource clock, Duration maxDelay) {
    this.clock = clock;
    this.maxDelay = maxDelay;
  }

  /**
   * Records a failure. Failures within one delay count as one, since pilots that start together
   * fail together.
   */
  void recordFailure(String reason) {
    if (!isBackingOff()) {
      Duration doubled = hasRecentFailure() ? delay.multipliedBy(2) : INITIAL_DELAY;
      delay = doubled.compareTo(maxDelay) < 0 ? doubled : maxDelay;
      retryTime = clock.instant().plus(delay);
    }
    lastCause = reason;
  }

  void reset() {
    retryTime = Instant.EPOCH;
  }

  boolean isBackingOff() {
    return clock.instant().isBefore(retryTime);
  }

  /** Returns whether there was a recent failure with no success since. */
  boolean hasRecentFailure() {
    return clock.instant().isBefore(retryTime.plus(FAILURE_RETENTION));
  }

  Optional<PilotForecast.ProvisioningFailure> getRecentFailure() {
    return hasRecentFailure()
        ? Optional.of(new PilotForecast.ProvisioningFailure(lastCause, retryTime))
        : Optional.empty();
  }
}
