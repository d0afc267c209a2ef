package kuntur.server.listener;

import java.io.IOException;
import kuntur.cedar.wire.FrameChannel;
import kuntur.rpc.relay.RelayRequest;

/** Routes an accepted connection to the machine that runs the requested service. */
public interface ConnectionRouter {
  /**
   * Throws a {@link Refusal} if this machine can determine that {@code command} would be denied.
   */
  void checkAuthorization(RelayRequest request, int command);

  /** Returns when the connection ends, or throws a {@link Refusal}. */
  void routeRequest(RelayRequest request, FrameChannel frames) throws IOException;
}
