package kuntur.rpc.membership;

import java.util.Optional;
import kuntur.classad.ClassAd;
import kuntur.rpc.transport.HostPort;

/** A member's description of itself, sent to the manager on connection and after each change. */
record MemberRegistration(ClassAd masterAd, Optional<HostPort> queueAddress) {}
