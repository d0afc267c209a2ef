/**
 * Pool membership: the certificate authority, the members and the join tokens. Start reading at
 * {@link MembershipRegistry}. The manager revokes certificates. Only pilots' certificates expire,
 * so that no other machine depends on a correct clock.
 */
@NullMarked
package kuntur.rpc.tls;

import org.jspecify.annotations.NullMarked;
