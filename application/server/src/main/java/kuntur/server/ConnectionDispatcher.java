package kuntur.server;

import java.io.IOException;
import java.util.Optional;
import kuntur.cedar.wire.FrameChannel;
import kuntur.cedar.wire.ServiceType;
import kuntur.os.UnixAccount;
import kuntur.pool.AccessLevel;
import kuntur.pool.CallerIdentity;
import kuntur.pool.ErrorCode;
import kuntur.pool.Refusal;
import kuntur.rpc.LocalRoleNames;
import kuntur.rpc.membership.RpcNode;
import kuntur.rpc.relay.RelayRequest;
import kuntur.server.listener.CommandRegistry;
import kuntur.server.listener.ConnectionRouter;

/** Serves a tool's request in this process, or relays it to its target machine. */
final class ConnectionDispatcher implements ConnectionRouter {
  private final RoleManager roleManager;
  private volatile CommandRegistry registry = new CommandRegistry();
  private volatile LocalRoleNames localNames = new LocalRoleNames("", "", "");

  ConnectionDispatcher(RoleManager roleManager) {
    this.roleManager = roleManager;
  }

  void setRegistry(CommandRegistry newRegistry, LocalRoleNames newNames) {
    registry = newRegistry;
    localNames = newNames;
  }

  @Override
  public void checkAuthorization(RelayRequest request, int command) {
    if (isLocal(request) || roleManager.getNode().isEmpty()) {
      registry.checkAuthorization(request, command);
    }
  }

  @Override
  public void routeRequest(RelayRequest request, FrameChannel frames) throws IOException {
    Optional<RpcNode> node = roleManager.getNode();
    String target = isForManager(request) ? "" : request.target();
    if (!isLocal(request) && node.isPresent()) {
      node.get().relayRequest(request.withTarget(target), frames);
    } else if (isLocal(request) || target.isEmpty() || localNames.hasHost(target)) {
      registry.handleRequest(request, frames);
    } else {
      throw new Refusal(
          ErrorCode.NOT_FOUND,
          "there is no queue or machine \""
              + target
              + "\" in this pool. Its queue is "
              + localNames.queue()
              + " and its machine is "
              + localNames.machine());
    }
  }

  private static boolean isForManager(RelayRequest request) {
    return request.service() == ServiceType.COLLECTOR
        || request.service() == ServiceType.NEGOTIATOR;
  }

  private boolean isLocal(RelayRequest request) {
    if (isForManager(request)) {
      return roleManager.getManagerHost().isPresent();
    }
    return request.target().isEmpty()
        ? request.service() != ServiceType.SCHEDD || !localNames.queue().isEmpty()
        : localNames.hasRole(request.target()) || LocalRoleNames.isLoopback(request.target());
  }

  /** Serves a request whose caller the manager has authenticated. */
  void handleRelayedRequest(RelayRequest request, FrameChannel frames) throws IOException {
    CallerIdentity caller = request.caller();
    // A pool that cannot switch accounts would run any user's request with its owner's permissions.
    boolean hasFullAccess =
        UnixAccount.canImpersonate()
            || caller.isAdministrator()
            || caller.user().equals(UnixAccount.PROCESS_ACCOUNT.name());
    registry.handleRequest(
        hasFullAccess ? request : request.withCaller(caller, AccessLevel.READ), frames);
  }
}
