package kuntur.server;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Consumer;
import kuntur.pilots.PilotLifetimePolicy;
import kuntur.pool.VacateMode;
import kuntur.pool.messaging.EventLoop;

/** Retires and stops a pilot's process according to its lifetime policy. */
public final class PilotLifetimeMonitor {
  private static final System.Logger LOG = System.getLogger("pilot");
  private static final Duration POLL_INTERVAL = Duration.ofMillis(500);

  private final ThreadEventLoop loop = new ThreadEventLoop("pilot");
  private final MasterDaemon daemon;
  private final PilotLifetimePolicy policy;
  private PilotLifetimePolicy.Phase phase = PilotLifetimePolicy.Phase.SERVING;

  private PilotLifetimeMonitor(MasterDaemon daemon, PilotLifetimePolicy policy) {
    this.daemon = daemon;
    this.policy = policy;
  }

  /**
   * Starts monitoring. The log is also copied to {@code logConsumer}, because the log file is
   * deleted with the pilot.
   */
  public static void start(
      MasterDaemon daemon, PilotLifetimePolicy policy, Consumer<String> logConsumer) {
    RotatingLogFile.copyTo(logConsumer);
    PilotLifetimeMonitor monitor = new PilotLifetimeMonitor(daemon, policy);
    monitor.loop.execute(monitor::checkLifetime);
  }

  private void checkLifetime() {
    EventLoop.Timer nextCheck = loop.schedule(POLL_INTERVAL, this::checkLifetime);
    List<RoleHost> hosts = daemon.getRoleManager().getHosts();
    // A pilot whose execute role is off counts as always idle.
    Optional<Instant> idleSince =
        hosts.stream().findAny().orElse(null) instanceof ExecuteRoleHost execute
            ? execute.getIdleSince()
            : Optional.of(Instant.EPOCH);
    PilotLifetimePolicy.Phase newPhase = policy.updatePhase(loop.instant(), idleSince);
    if (newPhase == phase) {
      return;
    }
    phase = newPhase;
    LOG.log(
        System.Logger.Level.INFO,
        newPhase.name().toLowerCase(Locale.ROOT)
            + (idleSince.isPresent()
                ? ", with no job to run"
                : ", since its lifetime is about to expire"));
    if (newPhase == PilotLifetimePolicy.Phase.LEAVING) {
      nextCheck.cancel();
      daemon.stop(VacateMode.FAST);
    } else {
      for (RoleHost host : hosts) {
        var _ =
            host.drainJobs(
                newPhase == PilotLifetimePolicy.Phase.RETIRING
                    ? VacateMode.PEACEFUL
                    : VacateMode.GRACEFUL);
      }
    }
  }
}
