package kuntur.server.store;

import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.function.Supplier;
import kuntur.cedar.wire.CommandCodes;
import kuntur.cedar.wire.FrameChannel;
import kuntur.cedar.wire.LocalSocket;
import kuntur.cedar.wire.ServiceType;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.DaemonAttributes;
import kuntur.config.Config;
import kuntur.pool.AccessLevel;
import kuntur.pool.ErrorCode;
import kuntur.pool.Refusal;
import kuntur.pool.RoleNames;
import kuntur.rpc.relay.RelayRequest;
import kuntur.server.listener.CommandRegistry;
import kuntur.server.listener.ConnectionRouter;
import kuntur.server.listener.UnixSocketCommandServer;

/**
 * A standby's Unix socket server. It handles the describe and stop commands, and refers other
 * requests to the primary.
 */
final class StandbyCommandServer implements ConnectionRouter, Closeable {
  private final CommandRegistry registry = new CommandRegistry();
  private final Supplier<String> primaryHost;
  private final String host;
  private final UnixSocketCommandServer server;

  StandbyCommandServer(Config config, Supplier<String> primaryHost, Runnable stopAction)
      throws IOException {
    this.primaryHost = primaryHost;
    host = RoleNames.getHostName(config);
    registry.configure(config);
    for (int command :
        List.of(CommandCodes.OFF_PEACEFUL, CommandCodes.OFF_GRACEFUL, CommandCodes.OFF_FAST)) {
      registry.registerAdminAction(ServiceType.MASTER, command, stopAction);
    }
    ClassAd ad =
        ClassAd.EMPTY
            .with(DaemonAttributes.PID, ProcessHandle.current().pid())
            .with(DaemonAttributes.LOG, config.getPath("MASTER_LOG").toString());
    registry.registerCommand(
        ServiceType.MASTER,
        CommandCodes.QUERY_PROCESS_AD,
        AccessLevel.READ,
        (stream, _) ->
            stream.putAd(ad.with(DaemonAttributes.PRIMARY_HOST, primaryHost.get())).endMessage());
    registry.registerAdminAction(
        ServiceType.MASTER,
        CommandCodes.RECONFIG,
        () -> {
          throw new Refusal(
              ErrorCode.FAILED_PRECONDITION,
              "a standby reads the configuration again when it takes over");
        });
    server = new UnixSocketCommandServer(LocalSocket.getPath(config), this);
  }

  @Override
  public void checkAuthorization(RelayRequest request, int command) {
    requireLocalMasterRequest(request);
    registry.checkAuthorization(request, command);
  }

  @Override
  public void routeRequest(RelayRequest request, FrameChannel frames) throws IOException {
    requireLocalMasterRequest(request);
    registry.handleRequest(request, frames);
  }

  private void requireLocalMasterRequest(RelayRequest request) {
    if (request.service() != ServiceType.MASTER || !request.target().isEmpty()) {
      throw new Refusal(
          ErrorCode.UNAVAILABLE,
          primaryHost.get().equals(host)
              ? "this machine is taking over; try again in a moment"
              : "this machine is the standby. Run this on the primary, "
                  + primaryHost.get()
                  + ", or on a machine that has joined");
    }
  }

  @Override
  public void close() throws IOException {
    server.close();
  }
}
