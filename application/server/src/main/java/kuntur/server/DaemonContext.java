package kuntur.server;

import java.util.Map;
import java.util.concurrent.CompletableFuture;
import kuntur.cedar.wire.ServiceType;
import kuntur.cedar.wire.SinfulAddress;
import kuntur.server.store.StoreLease;

/** What the roles of one process share. {@code serverStarted} completes when tools can connect. */
record DaemonContext(
    Map<String, String> env,
    SinfulAddress sinfulAddress,
    StoreLease lease,
    CompletableFuture<Void> serverStarted) {
  /** Returns the sinful string of {@code service}, for ads and logs. */
  String getServiceAddress(ServiceType service) {
    return sinfulAddress.forService(service).toString();
  }
}
