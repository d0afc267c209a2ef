package kuntur.server;

import java.util.List;
import java.util.Set;
import kuntur.config.Config;
import kuntur.pool.NameLists;
import kuntur.server.listener.CommandRegistry;

/** Validates the parts of a configuration that concern the whole process. */
final class DaemonConfigValidator {
  private static final System.Logger LOG = System.getLogger("master");

  private DaemonConfigValidator() {}

  /** Throws if {@code candidate} has a security setting that Kuntur cannot enforce. */
  static void requireSafe(Config candidate) {
    candidate.audit().requireSafe();
    new CommandRegistry().configure(candidate);
  }

  static void logWarnings(Config config) {
    config
        .getWarnings()
        .forEach(warning -> LOG.log(System.Logger.Level.WARNING, warning.toString()));
    if (!config.audit().ignored().isEmpty()) {
      LOG.log(
          System.Logger.Level.WARNING,
          "these settings have no effect: " + String.join(", ", config.audit().ignored()));
    }
    Set<String> unknownDaemons = NameLists.toCaseInsensitiveSet(config.getList("DAEMON_LIST"));
    unknownDaemons.removeAll(
        List.of("MASTER", "STARTD", "SCHEDD", "COLLECTOR", "NEGOTIATOR", "SHARED_PORT"));
    if (!unknownDaemons.isEmpty()) {
      LOG.log(
          System.Logger.Level.WARNING,
          "DAEMON_LIST names daemons that Kuntur does not have: "
              + String.join(" ", unknownDaemons));
    }
  }
}
