package kuntur.cedar.security;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SecuritySessionCacheTest {
  private static final AuthenticatedPeer ANN = new AuthenticatedPeer("ann@test", Optional.empty());

  private final SecuritySessionCache sessions = new SecuritySessionCache();

  @Test
  void sessionExpires() {
    String id = sessions.addSession(new byte[0], ANN, Instant.EPOCH, Duration.ofHours(1));
    assertThat(sessions.findSession(id, Instant.EPOCH.plusSeconds(3600))).isPresent();
    assertThat(sessions.findSession(id, Instant.EPOCH.plusSeconds(3700))).isEmpty();
  }

  @Test
  void userCannotEvictAnotherUsersSession() {
    String annSessionId =
        sessions.addSession(new byte[0], ANN, Instant.EPOCH, SecuritySessionCache.MAX_LIFETIME);
    List<String> unauthenticatedSessionIds =
        Stream.generate(() ->
                sessions.addSession(
                    new byte[0],
                    AuthenticatedPeer.UNAUTHENTICATED,
                    Instant.EPOCH,
                    SecuritySessionCache.MAX_LIFETIME))
            .limit(10_001)
            .toList();
    assertThat(sessions.findSession(annSessionId, Instant.EPOCH)).isPresent();
    assertThat(sessions.findSession(unauthenticatedSessionIds.getFirst(), Instant.EPOCH)).isEmpty();
  }
}
