package kuntur.pilots;

import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/**
 * Decides when a pilot drains and exits. It runs in the pilot, so it applies even when the manager
 * is unreachable.
 */
public final class PilotLifetimePolicy {
  private static final Duration MAX_SHUTDOWN_DURATION = Duration.ofMinutes(2);

  /**
   * The limits on a pilot's lifetime.
   *
   * @param idleTimeout how long it waits for a job
   * @param lifetime the time after which the backend would kill it
   * @param retirementTime how long before the end of {@code lifetime} it stops starting jobs
   */
  public record PilotLifetimeLimits(
      Duration idleTimeout, Duration lifetime, Duration retirementTime) {
    public static final Duration DEFAULT_IDLE_TIMEOUT = Duration.ofMinutes(5);
    public static final Duration DEFAULT_LIFETIME = Duration.ofHours(8);

    public static Duration getDefaultRetirementTime(Duration lifetime) {
      return lifetime.dividedBy(4);
    }
  }

  /** A pilot's phase, which only advances in this order. */
  public enum Phase {
    SERVING,
    /** It starts no more jobs. */
    RETIRING,
    /** It vacates its jobs, which return to their queues. */
    VACATING,
    /** It kills the remaining jobs and exits. */
    LEAVING
  }

  private final PilotLifetimeLimits limits;
  private final Instant deadline;
  private Phase phase = Phase.SERVING;

  public PilotLifetimePolicy(PilotLifetimeLimits limits, Instant startTime) {
    this.limits = limits;
    deadline = startTime.plus(limits.lifetime());
  }

  /**
   * Advances and returns the phase. {@code idleSince} is empty while the pilot has a job, or a
   * result that no queue has acknowledged.
   */
  public Phase updatePhase(Instant now, Optional<Instant> idleSince) {
    Duration shutdownDuration =
        Collections.min(List.of(MAX_SHUTDOWN_DURATION, limits.lifetime().dividedBy(4)));
    Phase duePhase;
    if (!now.isBefore(deadline.minus(shutdownDuration.dividedBy(2)))
        || (phase != Phase.SERVING && idleSince.isPresent())) {
      duePhase = Phase.LEAVING;
    } else if (!now.isBefore(deadline.minus(shutdownDuration))) {
      duePhase = Phase.VACATING;
    } else if (!now.isBefore(deadline.minus(limits.retirementTime()))
        || idleSince.filter(since -> !now.isBefore(since.plus(limits.idleTimeout()))).isPresent()) {
      // An idle pilot also retires first, so that a job that arrives at the same instant is not
      // lost.
      duePhase = Phase.RETIRING;
    } else {
      duePhase = Phase.SERVING;
    }
    phase = Collections.max(List.of(phase, duePhase));
    return phase;
  }
}
