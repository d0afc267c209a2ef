package kuntur.cedar;

import java.io.IOException;
import java.util.Optional;
import kuntur.cedar.wire.CedarStream;
import kuntur.cedar.wire.ServiceType;
import kuntur.cedar.wire.SinfulAddress;

/** Opens connections to a pool's services. */
public interface ServiceConnector {
  /**
   * Connects, and returns a stream that is ready for the command's arguments.
   *
   * @param target the name of the queue or machine, or "" for the default
   */
  CedarStream openStream(ServiceType service, String target, int command) throws IOException;

  /** Returns the address of the last connection to {@code service}, if it used TCP. */
  default Optional<SinfulAddress> findLastAddress(ServiceType service, String target) {
    return Optional.empty();
  }
}
