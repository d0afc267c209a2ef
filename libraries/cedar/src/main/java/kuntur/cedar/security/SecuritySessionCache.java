package kuntur.cedar.security;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedSet;

/**
 * The session keys of earlier handshakes, with which a client can reconnect without authenticating
 * again. Thread-safe.
 */
public final class SecuritySessionCache {
  static final Duration MAX_LIFETIME = Duration.ofHours(24);

  /**
   * Sessions outlive the lifetime reported to clients by this much, so that no client presents one
   * that has just expired.
   */
  private static final Duration GRACE_PERIOD = Duration.ofMinutes(1);

  private static final int MAX_SESSIONS_PER_USER = 10_000;

  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  record Session(byte[] key, AuthenticatedPeer caller, Instant expiresAt) {}

  private final Map<String, Session> byId = new HashMap<>();

  /**
   * Least recently used first. Separate for each user, so that no user can evict another's
   * sessions.
   */
  private final Map<String, SequencedSet<String>> idsByUser = new HashMap<>();

  synchronized String addSession(
      byte[] key, AuthenticatedPeer caller, Instant now, Duration lifetime) {
    SequencedSet<String> ids = idsByUser.computeIfAbsent(caller.name(), _ -> new LinkedHashSet<>());
    while (!ids.isEmpty()
        && (ids.size() >= MAX_SESSIONS_PER_USER
            || requireNonNull(byId.get(ids.getFirst())).expiresAt().isBefore(now))) {
      byId.remove(ids.removeFirst());
    }
    String id = Crypto.generateRandomId();
    ids.add(id);
    byId.put(id, new Session(key, caller, now.plus(lifetime).plus(GRACE_PERIOD)));
    return id;
  }

  synchronized Optional<Session> findSession(String id, Instant now) {
    Optional<Session> found =
        Optional.ofNullable(byId.get(id)).filter(session -> now.isBefore(session.expiresAt()));
    found.ifPresent(session -> requireNonNull(idsByUser.get(session.caller().name())).addLast(id));
    return found;
  }
}
