package kuntur.server;

import java.io.IOException;
import java.util.Set;
import kuntur.config.Config;
import kuntur.os.UserOwnedDirectories;
import kuntur.pool.CondorVersion;
import kuntur.rpc.MessageEndpoint;
import kuntur.server.store.StoreLease;

/** The initialization that precedes the roles' start. A standby does only this. */
public final class DaemonBootstrap {
  private static final long DEFAULT_MAX_LOG_BYTES = 10 << 20;

  private DaemonBootstrap() {}

  /**
   * Locks this process's directories and opens its log. Returns the store lease, which may not be
   * acquired yet.
   */
  public static StoreLease initializeProcess(Config config) throws IOException {
    config.audit().requireSafe();
    UserOwnedDirectories.createListable(config.getPath("SPOOL"));
    UserOwnedDirectories.createListable(config.getPath("LOG"));
    boolean hasState =
        !Set.of(MessageEndpoint.RoleType.MACHINE)
            .containsAll(RoleManager.getConfiguredRoles(config));
    StoreLease lease = new StoreLease(config, hasState, RoleManager.getRoleNames(config).queue());
    RotatingLogFile.install(
        config.getPath("MASTER_LOG"), config.integer("MAX_MASTER_LOG", DEFAULT_MAX_LOG_BYTES));
    System.getLogger("master")
        .log(
            System.Logger.Level.INFO,
            "Kuntur "
                + CondorVersion.KUNTUR
                + " is starting as process "
                + ProcessHandle.current().pid());
    return lease;
  }
}
