package kuntur.rpc.relay;

import java.io.IOException;
import java.net.InetAddress;
import java.util.List;
import kuntur.cedar.wire.FrameChannel;
import kuntur.cedar.wire.ServiceType;
import kuntur.cedar.wire.WireDialect;
import kuntur.pool.AccessLevel;
import kuntur.pool.CallerIdentity;
import kuntur.rpc.tls.CertificateIdentity;

/**
 * A tool's request to connect to a service.
 *
 * @param target a machine or queue name; empty for the pool's manager or its only queue
 * @param maxAccess the highest access level that the caller's transport and credentials allow
 */
public record RelayRequest(
    ServiceType service,
    String target,
    CallerIdentity caller,
    AccessLevel maxAccess,
    WireDialect dialect) {
  /** Serves requests with the services of this process. It may throw a {@link Refusal}. */
  public interface RelayRequestHandler {
    void handleRequest(RelayRequest request, FrameChannel frames) throws IOException;
  }

  /** No account can have this name. */
  private static final String ANONYMOUS_USER = "<remote>";

  public RelayRequest withTarget(String newTarget) {
    return new RelayRequest(service, newTarget, caller, maxAccess, dialect);
  }

  public RelayRequest withCaller(CallerIdentity newCaller, AccessLevel newMaxAccess) {
    return new RelayRequest(service, target, newCaller, newMaxAccess, dialect);
  }

  /**
   * Returns this request restricted to what {@code member} may assert. A machine with a queue is
   * trusted to name users, as it is for jobs; no caller on a joined machine may administer another
   * machine.
   */
  public RelayRequest restrictToMember(CertificateIdentity member, InetAddress address) {
    boolean isUserTrusted = !member.queue().isEmpty() && !caller.user().equals("root");
    List<String> host = List.of(member.getName(), address.getHostAddress());
    return withCaller(
        new CallerIdentity(isUserTrusted ? caller.user() : ANONYMOUS_USER, false, host),
        isUserTrusted ? maxAccess : AccessLevel.READ);
  }

  /**
   * Returns this request as forwarded from {@code host}, whose users are not local at the target.
   */
  public RelayRequest withOriginHost(String host) {
    return caller.hostNames().isEmpty()
        ? withCaller(
            new CallerIdentity(caller.user(), caller.isAdministrator(), List.of(host)), maxAccess)
        : this;
  }
}
