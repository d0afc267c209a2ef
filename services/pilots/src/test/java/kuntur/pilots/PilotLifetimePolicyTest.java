package kuntur.pilots;

import static kuntur.pilots.PilotLifetimePolicy.Phase.LEAVING;
import static kuntur.pilots.PilotLifetimePolicy.Phase.RETIRING;
import static kuntur.pilots.PilotLifetimePolicy.Phase.SERVING;
import static kuntur.pilots.PilotLifetimePolicy.Phase.VACATING;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class PilotLifetimePolicyTest {
  private final PilotLifetimePolicy policy =
      new PilotLifetimePolicy(
          new PilotLifetimePolicy.PilotLifetimeLimits(
              Duration.ofMinutes(5), Duration.ofHours(1), Duration.ofMinutes(15)),
          Instant.EPOCH);

  private PilotLifetimePolicy.Phase updateWhileBusy(long now) {
    return policy.updatePhase(Instant.ofEpochSecond(now), Optional.empty());
  }

  private PilotLifetimePolicy.Phase updateWhileIdle(long now, long since) {
    return policy.updatePhase(
        Instant.ofEpochSecond(now), Optional.of(Instant.ofEpochSecond(since)));
  }

  @Test
  void idlePilotExitsAfterTimeout() {
    assertThat(
            List.of(
                updateWhileIdle(299, 0),
                updateWhileIdle(500, 201),
                updateWhileIdle(501, 201),
                updateWhileIdle(502, 201)))
        .containsExactly(SERVING, SERVING, RETIRING, LEAVING);
  }

  @Test
  void jobThatArrivesAtIdleTimeoutRunsToCompletion() {
    assertThat(
            List.of(
                updateWhileIdle(300, 0),
                updateWhileBusy(301),
                updateWhileBusy(900),
                updateWhileIdle(901, 901)))
        .containsExactly(RETIRING, RETIRING, RETIRING, LEAVING);
  }

  @Test
  void busyPilotExitsBeforeItsLifetimeEnds() {
    assertThat(
            List.of(
                updateWhileBusy(2699),
                updateWhileBusy(2700),
                updateWhileBusy(3479),
                updateWhileBusy(3480),
                updateWhileBusy(3539),
                updateWhileBusy(3540)))
        .containsExactly(SERVING, RETIRING, RETIRING, VACATING, VACATING, LEAVING);
  }
}
