package kuntur.cedar;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import kuntur.cedar.wire.CedarStream;
import kuntur.cedar.wire.CommandCodes;
import kuntur.cedar.wire.ServiceType;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.ProtocolAttributes;

/**
 * Client for a pool's join tokens and members. Only for an administrator on the manager's machine.
 */
public final class MembershipClient {
  private final PoolClient pool;

  MembershipClient(PoolClient pool) {
    this.pool = pool;
  }

  /**
   * Creates a join token. Returns an ad with the {@code Token}, which cannot be retrieved again,
   * and the manager's {@code Address}.
   */
  public ClassAd createToken(Duration lifetime, boolean admitsQueues) throws IOException {
    return pool.exchangeAds(
        ServiceType.COLLECTOR,
        CommandCodes.CREATE_TOKEN,
        ClassAd.EMPTY
            .with(ProtocolAttributes.LIFETIME, lifetime.toSeconds())
            .with(ProtocolAttributes.ADMITS_QUEUES, admitsQueues));
  }

  /**
   * Returns one ad for each join token, with {@code Id}, {@code Expires} and {@code AdmitsQueues}.
   */
  public List<ClassAd> listTokens() throws IOException {
    return fetchAds(CommandCodes.LIST_TOKENS);
  }

  public void revokeToken(String id) throws IOException {
    pool.sendCommand(ServiceType.COLLECTOR, CommandCodes.REVOKE_TOKEN, id);
  }

  /**
   * Returns one ad for each member, with {@code Name}, {@code Machine} or {@code Queue}, and {@code
   * Address} if it is connected.
   */
  public List<ClassAd> listMembers() throws IOException {
    return fetchAds(CommandCodes.LIST_MEMBERS);
  }

  public void revokeMember(String name) throws IOException {
    pool.sendCommand(ServiceType.COLLECTOR, CommandCodes.REVOKE_MEMBER, name);
  }

  private List<ClassAd> fetchAds(int command) throws IOException {
    try (CedarStream stream = pool.openStream(ServiceType.COLLECTOR, command).endMessage()) {
      List<ClassAd> ads = new ArrayList<>();
      while (!stream.isAtEndOfMessage()) {
        ads.add(stream.getAd());
      }
      return ads;
    }
  }
}
