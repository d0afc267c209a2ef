package kuntur.server.listener;

import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import kuntur.cedar.security.AuthenticatedPeer;
import kuntur.cedar.security.IdToken;
import kuntur.config.Config;
import kuntur.os.UnixAccount;
import kuntur.pool.AccessLevel;
import kuntur.pool.CallerIdentity;
import kuntur.pool.ErrorCode;
import kuntur.pool.Refusal;

/**
 * The identity and access limit that authentication on TCP gives a client.
 *
 * @param maxAccess the highest access level that its credential allows, regardless of the
 *     configuration
 */
record TcpPeerIdentity(CallerIdentity caller, AccessLevel maxAccess) {
  private static final String ANONYMOUS_USER = "<anonymous>";

  /**
   * {@code host} is empty for this machine. Throws a {@link Refusal} if the credential grants no
   * access.
   */
  static TcpPeerIdentity of(AuthenticatedPeer peer, List<String> host, Config config) {
    if (peer.name().isEmpty()) {
      if (!config.getBoolean("KUNTUR_ANONYMOUS_READ")) {
        throw new Refusal(ErrorCode.UNAUTHENTICATED, "the pool accepts only authenticated callers");
      }
      return new TcpPeerIdentity(new CallerIdentity(ANONYMOUS_USER, false, host), AccessLevel.READ);
    }
    int atIndex = peer.name().lastIndexOf('@');
    // HTCondor's tool signs the user name unchanged, and a name without a domain belongs to this
    // pool's domain.
    boolean isLocalDomain =
        atIndex < 0
            || (atIndex > 0
                && peer.name()
                    .substring(atIndex + 1)
                    .equalsIgnoreCase(config.expand("$(UID_DOMAIN)")));
    // A user of another domain is written in angle brackets, so that the name matches no account.
    String user = isLocalDomain ? peer.name().replaceFirst("@[^@]*$", "") : "<" + peer.name() + ">";
    boolean isOwner = user.equals(UnixAccount.PROCESS_ACCOUNT.name());
    if (peer.token().isEmpty() && !isOwner && !UnixAccount.canImpersonate()) {
      throw createNotOwnerError();
    }
    AccessLevel scope =
        peer.token()
            .flatMap(IdToken::getScopes)
            .map(TcpPeerIdentity::getHighestAccess)
            .orElse(AccessLevel.ADMINISTER);
    // A pool that cannot switch accounts would run any user's request with its owner's permissions.
    AccessLevel maxAccess =
        isOwner || (isLocalDomain && UnixAccount.canImpersonate()) ? scope : AccessLevel.READ;
    return new TcpPeerIdentity(
        new CallerIdentity(user, isOwner && maxAccess == AccessLevel.ADMINISTER, host), maxAccess);
  }

  private static AccessLevel getHighestAccess(List<String> scopes) {
    return Stream.of(AccessLevel.values())
        .filter(access -> scopes.contains(access.knobName))
        .max(Comparator.naturalOrder())
        .orElseThrow(() ->
            new Refusal(
                ErrorCode.PERMISSION_DENIED,
                "the token grants none of READ, WRITE and ADMINISTRATOR"));
  }

  static Refusal createNotOwnerError() {
    return new Refusal(
        ErrorCode.PERMISSION_DENIED,
        "this pool is "
            + UnixAccount.PROCESS_ACCOUNT.name()
            + "'s, and only its owner may use it. Start your own with: kuntur up");
  }
}
