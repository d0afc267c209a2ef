package kuntur.pilots;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import kuntur.classad.ClassAd;
import kuntur.pool.messaging.ManagerMessage;

/** The operations on the pool that the autoscaler needs. */
public interface PilotPoolGateway {
  /**
   * The pool's demand and pilots at one instant.
   *
   * @param unmatchedRequests jobs that have no match and that no limit blocks
   * @param slots the slots of the connected pilots
   * @param tokenHolders pilots with an unexpired token
   * @param joinedPilots pilots that have exchanged their token for a certificate
   */
  record PoolDemandSnapshot(
      List<ManagerMessage.Request> unmatchedRequests,
      Map<PilotName, List<ClassAd>> slots,
      Set<PilotName> tokenHolders,
      Set<PilotName> joinedPilots) {
    Stream<PilotName> streamAuthorized() {
      return Stream.concat(tokenHolders.stream(), joinedPilots.stream());
    }

    boolean isAuthorized(PilotName name) {
      return tokenHolders.contains(name) || joinedPilots.contains(name);
    }
  }

  PoolDemandSnapshot takeSnapshot();

  /** Returns the address to which pilots connect. */
  String getManagerAddress() throws IOException;

  /**
   * Returns a single-use token that is valid only for this pilot. The token is on disk when this
   * returns.
   *
   * @param pilotLifetime the maximum time for which the pilot runs
   */
  String issueToken(PilotName name, Duration tokenLifetime, Duration pilotLifetime)
      throws IOException;

  /** Sets the pilots' tokens to expire {@code tokenLifetime} from now. */
  void renewTokens(Set<PilotName> names, Duration tokenLifetime) throws IOException;

  /** Revokes the pilot's token or certificate, if it has one. */
  void revokeCredentials(PilotName name) throws IOException;
}
