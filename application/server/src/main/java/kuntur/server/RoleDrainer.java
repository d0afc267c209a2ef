package kuntur.server;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import kuntur.config.Config;
import kuntur.pool.VacateMode;

/** Vacates the roles' jobs, and escalates to a fast vacate after a timeout. */
final class RoleDrainer {
  /**
   * A process in uninterruptible sleep cannot be killed, and must not prevent the pool from
   * stopping.
   */
  private static final Duration FAST_STOP_TIMEOUT = Duration.ofSeconds(20);

  private RoleDrainer() {}

  static CompletableFuture<Void> drainRoles(
      List<RoleHost> hosts, VacateMode vacateMode, Config config) {
    CompletableFuture<Void> drained =
        CompletableFuture.allOf(
            hosts.stream()
                .map(host -> host.drainJobs(vacateMode))
                .toArray(CompletableFuture<?>[]::new));
    if (vacateMode == VacateMode.FAST) {
      return drained.completeOnTimeout(null, FAST_STOP_TIMEOUT.toSeconds(), TimeUnit.SECONDS);
    } else if (vacateMode != VacateMode.PEACEFUL) {
      CompletableFuture.delayedExecutor(
              config.integer("SHUTDOWN_GRACEFUL_TIMEOUT"), TimeUnit.SECONDS)
          .execute(() -> {
            if (!drained.isDone()) {
              var _ = drainRoles(hosts, VacateMode.FAST, config).thenAccept(drained::complete);
            }
          });
    }
    return drained;
  }
}
