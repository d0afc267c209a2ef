package kuntur.rpc.membership;

import java.util.List;
import kuntur.rpc.relay.RelayRequest;
import kuntur.rpc.transport.HostPort;

/** A message from the manager to a member's process rather than to one of its roles. */
sealed interface MembershipMessage {
  /**
   * Where a queue listens.
   *
   * @param address has an empty host if the queue is on the manager's host, and also port 0 if it
   *     is in the manager's process
   */
  record QueueLocation(String queue, String certificateSerial, HostPort address) {}

  /** The running queues, the revoked certificates and the candidate managers. */
  record MembershipUpdate(
      List<QueueLocation> queues, List<String> revokedSerials, List<HostPort> managers)
      implements MembershipMessage {}

  /** Asks the member to open a stream with {@code ticket} and serve {@code request} on it. */
  record ReverseConnectRequest(String ticket, RelayRequest request) implements MembershipMessage {}
}
