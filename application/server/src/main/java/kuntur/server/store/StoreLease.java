package kuntur.server.store;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import kuntur.config.Config;
import kuntur.jdbc.Database;
import kuntur.jdbc.LeaderElection;
import kuntur.jdbc.SchemaMigrations;
import kuntur.jdbc.SqliteDatabase;
import kuntur.pool.RoleNames;
import kuntur.queue.store.SqlQueueStore;
import org.jspecify.annotations.Nullable;

/**
 * A process's exclusive access to its store. On PostgreSQL the process may have to wait for it, and
 * may lose it.
 */
public final class StoreLease implements Closeable {
  static final long POLL_INTERVAL_NANOS = 200_000_000;

  private static final System.Logger LOG = System.getLogger("store");
  private static final long SHUTDOWN_TIMEOUT_SECONDS = 3;

  private final Config config;
  private final StoreLocation location;
  private final List<FileChannel> locks = new ArrayList<>();
  private final Optional<LeaderElection> election;
  private final CompletableFuture<Boolean> acquired = new CompletableFuture<>();
  private @Nullable StandbyCommandServer standbyServer;

  /** {@code queue} is the name of the process's queue, if it has one. */
  public StoreLease(Config config, boolean hasState, String queue) throws IOException {
    this.config = config;
    location =
        hasState
            ? StoreLocation.of(config)
            : new StoreLocation(config.getPath("SPOOL"), Optional.empty());
    if (hasState) {
      location.requireMatchingStore();
    }
    if (location.postgres().isEmpty()) {
      acquired.complete(true);
      locks.add(location.lockSqliteFiles());
    }
    // A standby shares SPOOL with its primary.
    locks.add(StoreLocation.acquireFileLock(config.getPath("RUN"), "process.lock"));
    election =
        location.postgres().isEmpty()
            ? Optional.empty()
            : Optional.of(
                new LeaderElection(
                    location.postgres().get(),
                    RoleNames.getHostName(config),
                    "SCHEDD_NAME = %s and UID_DOMAIN = %s"
                        .formatted(queue, config.expand("$(UID_DOMAIN)")),
                    getTakeoverTimeout(config),
                    () ->
                        haltProcess(
                            "another process has taken over. Start this one again to make it the standby",
                            1)));
  }

  static Duration getTakeoverTimeout(Config config) {
    String knob = "STORE_TAKEOVER_SECONDS";
    long seconds = config.integer(knob);
    if (seconds < 2 || seconds > 3600) {
      throw config
          .createDiagnostic(knob, knob + " is out of range", "write a number from 2 to 3600")
          .toException();
    }
    return Duration.ofSeconds(seconds);
  }

  /**
   * Blocks while another process is the primary. Returns false if {@link #cancelAcquire} was called
   * first.
   */
  public boolean acquire() throws IOException {
    if (election.isPresent() && !acquired.isDone()) {
      waitAsStandby(election.get());
    }
    acquired.complete(true);
    return acquired.join();
  }

  private void waitAsStandby(LeaderElection candidate) throws IOException {
    boolean isUnreachable = false;
    for (; !acquired.isDone(); LockSupport.parkNanos(POLL_INTERVAL_NANOS)) {
      LeaderElection.LeadershipStatus status = LeaderElection.LeadershipStatus.UNKNOWN;
      try {
        status = candidate.tryAcquireLeadership();
        isUnreachable = false;
      } catch (IOException e) {
        if (standbyServer == null) {
          throw e;
        } else if (!isUnreachable) {
          LOG.log(System.Logger.Level.WARNING, e.getMessage() + "; retrying until it responds");
        }
        isUnreachable = true;
      }
      if (status == LeaderElection.LeadershipStatus.PRIMARY) {
        LOG.log(
            System.Logger.Level.INFO,
            "this is now the primary of " + location.postgres().orElseThrow());

        location.writePostgresMarker();
        return;
      } else if (status == LeaderElection.LeadershipStatus.STANDBY && standbyServer == null) {
        LOG.log(System.Logger.Level.INFO, "standing by for " + candidate.getLeaderRecord().host());
        standbyServer =
            new StandbyCommandServer(
                config, () -> candidate.getLeaderRecord().host(), this::cancelAcquire);
      }
    }
  }

  public boolean isAcquired() {
    return acquired.getNow(false);
  }

  /** Makes {@link #acquire} return false. Returns false if the lease is already acquired. */
  public boolean cancelAcquire() {
    acquired.complete(false);
    return !acquired.join();
  }

  /** Frees the Unix socket for the roles' server. */
  public void closeStandbyServer() throws IOException {
    if (standbyServer != null) {
      standbyServer.close();
      standbyServer = null;
    }
  }

  public Database openDatabase(SchemaMigrations schema) throws IOException {
    Database database =
        election.isPresent()
            ? election.get()
            : new SqliteDatabase(schema.getDatabaseFile(location.spool()));
    if (schema.equals(SqlQueueStore.TABLES)) {
      ClusterIds.advanceIfBackup(location.spool());
      ClusterIds.continueAfterHtcondor(location.spool(), database);
    }
    return database;
  }

  /** Higher than that of any earlier primary; 0 on SQLite. */
  public long getEpoch() {
    return election.map(current -> current.getLeaderRecord().epoch()).orElse(0L);
  }

  /** Sets the task that runs at the end of each database outage, replacing the previous one. */
  public void setRecoveryListener(Runnable listener) {
    election.ifPresent(current -> current.setRecoveryListener(listener));
  }

  /** Halts the process if a database outage blocks the roles' last commit for too long. */
  public void startShutdownTimeout() {
    election.ifPresent(current ->
        CompletableFuture.delayedExecutor(SHUTDOWN_TIMEOUT_SECONDS, TimeUnit.SECONDS)
            .execute(() -> {
              if (locks.getLast().isOpen()) {
                current
                    .findOutage()
                    .ifPresent(
                        cause -> haltProcess("stopped without a final commit, since " + cause, 0));
                startShutdownTimeout();
              }
            }));
  }

  /**
   * Exits immediately, because an orderly shutdown would write to the store. The next primary runs
   * the jobs.
   */
  private static void haltProcess(String reason, int exitStatus) {
    LOG.log(System.Logger.Level.ERROR, reason);
    ProcessHandle.current().descendants().forEach(ProcessHandle::destroyForcibly);
    Runtime.getRuntime().halt(exitStatus);
  }

  @Override
  public void close() throws IOException {
    closeStandbyServer();
    election.ifPresent(LeaderElection::close);
    for (FileChannel lock : locks) {
      lock.close();
    }
  }
}
