package kuntur.server;

import java.io.IOException;
import java.util.Optional;
import java.util.function.Supplier;
import kuntur.config.Config;
import kuntur.pool.ErrorCode;
import kuntur.pool.Refusal;
import kuntur.rpc.LocalRoleNames;
import kuntur.rpc.RpcSettings;
import kuntur.rpc.membership.ManagerNode;
import kuntur.rpc.membership.MemberNode;
import kuntur.rpc.membership.RpcNode;
import kuntur.rpc.relay.RelayRequest;
import kuntur.rpc.tls.CertificateIdentity;
import kuntur.rpc.tls.TlsCredentials;

/**
 * Creates the RPC node of a machine that has created or joined a pool. Only this class causes gRPC
 * to be loaded.
 */
final class RpcNodeFactory {
  private RpcNodeFactory() {}

  static RpcNode openNode(
      Supplier<Config> config,
      Optional<ManagerRoleHost> manager,
      RelayRequest.RelayRequestHandler localHandler,
      long epoch)
      throws IOException {
    RpcSettings settings = RpcSettings.from(config.get());
    TlsCredentials credentials = TlsCredentials.load(settings.credentialsDirectory());
    CertificateIdentity identity = credentials.identity();
    if (identity.isManager() != manager.isPresent()) {
      throw new Refusal(
          ErrorCode.FAILED_PRECONDITION,
          (identity.isManager()
                  ? "this machine is a pool's manager, so DAEMON_LIST must name COLLECTOR"
                  : "this machine has joined another machine's pool, so DAEMON_LIST must not name COLLECTOR or NEGOTIATOR")
              + ". To leave the pool, delete "
              + settings.credentialsDirectory());
    }
    requireCertifiedNames(config.get(), identity);
    return manager.isPresent()
        ? new ManagerNode(
            settings,
            credentials,
            localHandler,
            manager.get().getEndpoint(),
            () -> RoleManager.getRoleNames(config.get()),
            epoch)
        : new MemberNode(settings, credentials, localHandler);
  }

  static void requireCertifiedNames(Config config, CertificateIdentity identity) {
    LocalRoleNames names = RoleManager.getRoleNames(config);
    if ((!names.machine().isEmpty() && !identity.mayBeMachine(names.machine()))
        || (!names.queue().isEmpty() && !identity.mayBeQueue(names.queue()))) {
      throw new Refusal(
          ErrorCode.FAILED_PRECONDITION,
          "this machine joined with "
              + describeRoles(identity.machine(), identity.queue())
              + ", but is now configured with "
              + describeRoles(names.machine(), names.queue())
              + ". Restore DAEMON_LIST, STARTD_NAME and SCHEDD_NAME, or run kuntur join again");
    }
  }

  private static String describeRoles(String machine, String queue) {
    return (machine.isEmpty() ? "no execute role" : "the execute role " + machine)
        + " and "
        + (queue.isEmpty() ? "no queue" : "the queue " + queue);
  }
}
