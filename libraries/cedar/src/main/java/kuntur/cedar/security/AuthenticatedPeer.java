package kuntur.cedar.security;

import java.util.Optional;

/**
 * The authenticated identity of a caller.
 *
 * @param name {@code user@domain}, or "" if the caller is unauthenticated
 */
public record AuthenticatedPeer(String name, Optional<IdToken> token) {
  static final AuthenticatedPeer UNAUTHENTICATED = new AuthenticatedPeer("", Optional.empty());
}
