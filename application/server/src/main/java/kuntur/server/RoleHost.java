package kuntur.server;

import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import kuntur.config.Config;
import kuntur.execute.cron.CronJobManager;
import kuntur.pool.VacateMode;
import kuntur.pool.messaging.EventLoop;
import kuntur.rpc.MessageEndpoint;
import kuntur.rpc.membership.RpcNode;
import kuntur.server.listener.CommandRegistry;

/** Hosts one role in a process: its event loop, its stores and its settings. */
interface RoleHost {
  /**
   * Parses {@code config}, and returns the task that applies it. An invalid configuration throws
   * immediately.
   */
  Supplier<CompletableFuture<Void>> prepareReconfigure(Config config);

  MessageEndpoint<?> getEndpoint();

  /** Starts the role, after every role that starts with it has accepted the configuration. */
  default void start() {}

  /** Connects the role to the roles of other machines through {@code node}. */
  default void attachNode(RpcNode node) throws IOException {}

  default void detachNode(RpcNode node) {}

  /** Adds the role's commands to {@code registry}. */
  void registerCommands(CommandRegistry registry);

  /**
   * Completes when the role's jobs are vacated. It may be called again with a more urgent {@code
   * vacateMode}.
   */
  CompletableFuture<Void> drainJobs(VacateMode vacateMode);

  /** Saves unsaved state and stops. */
  void close() throws IOException;

  /** Returns the role's cron jobs, or empty if the role supports none. */
  default Optional<CronContext> getCronContext() {
    return Optional.empty();
  }

  /** A role's cron jobs, and the event loop to which they are confined. */
  record CronContext(EventLoop loop, CronJobManager jobs) {}
}
