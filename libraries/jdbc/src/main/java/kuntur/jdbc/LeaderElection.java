package kuntur.jdbc;

import java.io.Closeable;
import java.io.IOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;
import kuntur.pool.ErrorCode;
import kuntur.pool.Refusal;
import org.jspecify.annotations.Nullable;

/**
 * Elects the one process that may write a PostgreSQL database.
 *
 * <p>The primary increments a heartbeat counter, and a standby takes over when it has been
 * unchanged for the primary's takeover timeout. The database then rejects the old primary's
 * transactions. File systems cannot do so, so each heartbeat grants a lease shorter than the
 * timeout, and the primary writes no file after it expires. Each process uses its own clock.
 */
public final class LeaderElection implements Database, Closeable {
  /** The result of reading the leader record. */
  public enum LeadershipStatus {
    PRIMARY,
    /** Another process has sent a heartbeat. */
    STANDBY,
    /** Another process is the recorded leader, but no heartbeat has been observed yet. */
    UNKNOWN
  }

  /** The monotonic clock stops while the machine is suspended, so the wall clock is checked too. */
  private record LeaderLeaseDeadline(long untilNanos, long untilMillis) {
    boolean isValid() {
      return System.nanoTime() - untilNanos < 0 && System.currentTimeMillis() < untilMillis;
    }
  }

  private static final System.Logger LOG = System.getLogger("store");
  private static final long HEARTBEAT_INTERVAL_NANOS = 400_000_000;
  private static final long POLL_INTERVAL_NANOS = 20_000_000;
  private static final int NETWORK_TIMEOUT_MILLIS = 3_000;

  private final PostgresConnector database;
  private final String token = UUID.randomUUID().toString();
  private final String host;
  private final String sharedSettings;
  private final Duration takeoverTimeout;
  private final Runnable onLeadershipLost;
  private volatile LeaderLeaseDeadline leaseDeadline = new LeaderLeaseDeadline(0, 0);
  private volatile String outageReason = "";
  private volatile Runnable recoveryListener = () -> {};
  private volatile LeaderRecord lastRecord = new LeaderRecord(-1, 0, "", "", "", 0);
  private @Nullable Connection connection;
  private long lastChangeNanos;
  private boolean isClosed;

  /** {@code onLeadershipLost} runs once, if another process has taken over. */
  public LeaderElection(
      PostgresConnector database,
      String host,
      String sharedSettings,
      Duration takeoverTimeout,
      Runnable onLeadershipLost)
      throws IOException {
    this.database = database;
    this.host = host;
    this.sharedSettings = sharedSettings;
    this.takeoverTimeout = takeoverTimeout;
    this.onLeadershipLost = onLeadershipLost;
    try (Connection setupConnection = database.connect("setup")) {
      LeaderRecord.createTables(setupConnection);
    } catch (SQLException e) {
      throw wrapException(e);
    }
  }

  /** Returns the record that the last {@link #tryAcquireLeadership} read. */
  public LeaderRecord getLeaderRecord() {
    return lastRecord;
  }

  /** Takes over if the primary has stopped or timed out. Call it until it returns PRIMARY. */
  public synchronized LeadershipStatus tryAcquireLeadership() throws IOException {
    try {
      // The timeout restarts after a reconnection, since the primary may have been disconnected
      // too.
      boolean wasConnected = connection != null;
      LeaderRecord previousRecord = lastRecord;
      lastRecord = LeaderRecord.read(getConnection());
      boolean hasChanged = !lastRecord.equals(previousRecord);
      lastChangeNanos = hasChanged || !wasConnected ? System.nanoTime() : lastChangeNanos;
      if (!lastRecord.isVacant()
          && !sharedSettings.isEmpty()
          && !lastRecord.sharedSettings().isEmpty()
          && !lastRecord.sharedSettings().equals(sharedSettings)) {
        throw new Refusal(
            ErrorCode.FAILED_PRECONDITION,
            "%s belongs to %s, which has %s. This machine has %s. Use the same settings on both, or a separate database"
                .formatted(
                    database, lastRecord.host(), lastRecord.sharedSettings(), sharedSettings));
      }
      if (!lastRecord.token().equals(token)
          && (lastRecord.isVacant()
              || System.nanoTime() - lastChangeNanos
                  > lastRecord.takeoverTimeoutMillis() * 1_000_000)) {
        takeOver();
      }
      if (lastRecord.token().equals(token) && sendHeartbeat()) {
        Thread.ofPlatform().name("leader-heartbeat").daemon().start(this::runHeartbeatLoop);
        return LeadershipStatus.PRIMARY;
      }
      return hasChanged && previousRecord.epoch() >= 0
          ? LeadershipStatus.STANDBY
          : LeadershipStatus.UNKNOWN;
    } catch (SQLException e) {
      disconnect();
      throw wrapException(e);
    }
  }

  private void takeOver() throws SQLException {
    if (!lastRecord.isVacant()) {
      // A paused process may be inside a transaction, whose locks would last as long as it does.
      terminateSessions(getConnection(), lastRecord.token() + " %");
    }
    // The clock keeps epochs rising even across a restored backup.
    executeUpdate(
        getConnection(),
        "UPDATE primacy SET epoch = GREATEST(epoch + 1, (EXTRACT(EPOCH FROM now()) * 1000)::BIGINT),"
            + " token = ?, host = ?, terms = ?, patience = ? WHERE epoch = ? AND beat = ?",
        token,
        host,
        sharedSettings,
        takeoverTimeout.toMillis(),
        lastRecord.epoch(),
        lastRecord.heartbeat());
    lastRecord = LeaderRecord.read(getConnection());
  }

  private static void terminateSessions(Connection connection, String purposePattern)
      throws SQLException {
    try (PreparedStatement statement =
        connection.prepareStatement(
            "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name LIKE ?")) {
      statement.setString(1, PostgresConnector.getSessionName(purposePattern));
      statement.execute();
    }
  }

  /** Returns whether this process is still the primary. */
  private boolean sendHeartbeat() throws SQLException {
    Duration leaseDuration = takeoverTimeout.multipliedBy(3).dividedBy(4);
    LeaderLeaseDeadline newDeadline =
        new LeaderLeaseDeadline(
            System.nanoTime() + leaseDuration.toNanos(),
            System.currentTimeMillis() + leaseDuration.toMillis());
    // A heartbeat need not survive a database crash, so its commit is asynchronous.
    if (executeUpdate(
            getConnection(),
            "UPDATE primacy SET beat = beat + 1"
                + " WHERE token = ? AND set_config('synchronous_commit', 'off', true) = 'off'",
            token)
        == 0) {
      return false;
    }
    LeaderLeaseDeadline previousDeadline = leaseDeadline;
    leaseDeadline = newDeadline;
    boolean wasUnavailable = !outageReason.isEmpty();
    outageReason = "";
    if (wasUnavailable) {
      LOG.log(System.Logger.Level.INFO, database + " is available again");
    }
    if (wasUnavailable || !previousDeadline.isValid()) {
      recoveryListener.run();
    }
    return true;
  }

  private void runHeartbeatLoop() {
    do {
      LockSupport.parkNanos(HEARTBEAT_INTERVAL_NANOS);
    } while (renewLease());
  }

  private synchronized boolean renewLease() {
    for (boolean mayBeStale = connection != null; !isClosed; mayBeStale = false) {
      try {
        if (sendHeartbeat()) {
          return true;
        }
        leaseDeadline = new LeaderLeaseDeadline(0, 0);
        isClosed = true;
        disconnect();
        onLeadershipLost.run();
      } catch (SQLException e) {
        disconnect();
        if (!mayBeStale) {
          if (outageReason.isEmpty()) {
            LOG.log(
                System.Logger.Level.ERROR,
                wrapException(e).getMessage() + "; retrying until it responds");
          }
          outageReason = PostgresConnector.summarizeError(e);
          return true;
        }
      }
    }
    return false;
  }

  /** Sets a short task to run at the end of each outage. */
  public void setRecoveryListener(Runnable task) {
    recoveryListener = task;
  }

  @Override
  public Optional<String> findOutage() {
    String cause = outageReason;
    return cause.isEmpty() && leaseDeadline.isValid()
        ? Optional.empty()
        : Optional.of(
            database + (cause.isEmpty() ? " does not respond" : " is unavailable: " + cause));
  }

  @Override
  public void awaitLeadership() {
    while (!leaseDeadline.isValid()) {
      LockSupport.parkNanos(POLL_INTERVAL_NANOS);
    }
  }

  @Override
  public Connection connect(String purpose) throws SQLException {
    return database.connect(token + " " + purpose);
  }

  /** The key-share lock allows heartbeats, and makes a takeover wait until the transaction ends. */
  @Override
  public void beginTransaction(Connection writer, String role, long transactionId)
      throws SQLException {
    if (executeUpdate(
            writer,
            "INSERT INTO commits (SELECT ?, ? FROM primacy WHERE token = ? FOR KEY SHARE)"
                + " ON CONFLICT (role) DO UPDATE SET mark = excluded.mark",
            role,
            transactionId,
            token)
        == 0) {
      throw new SQLException("another process has taken over");
    }
  }

  @Override
  public boolean wasCommitted(String role, long transactionId) {
    while (true) {
      awaitLeadership();
      try (Connection queryConnection = connect("inquiry");
          PreparedStatement query =
              queryConnection.prepareStatement(
                  "SELECT mark FROM commits WHERE role = ? FOR UPDATE")) {
        // The server may not have detected the broken connection yet.
        terminateSessions(queryConnection, token + " " + role);
        query.setString(1, role);
        try (ResultSet row = query.executeQuery()) {
          return row.next() && row.getLong(1) == transactionId;
        }
      } catch (SQLException _) {
        LockSupport.parkNanos(HEARTBEAT_INTERVAL_NANOS);
      }
    }
  }

  private Connection getConnection() throws SQLException {
    if (connection == null) {
      connection = connect("beat");
      connection.setNetworkTimeout(Runnable::run, NETWORK_TIMEOUT_MILLIS);
    }
    return connection;
  }

  private void disconnect() {
    JdbcDriverLoader.closeQuietly(connection);
    connection = null;
  }

  private static int executeUpdate(Connection connection, String sql, Object... values)
      throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      return TransactionRunner.bindParameters(statement, values).executeUpdate();
    }
  }

  @Override
  public String getLongPrimaryKeyType() {
    return database.getLongPrimaryKeyType();
  }

  @Override
  public boolean isConnectionFailure(SQLException exception) {
    return database.isConnectionFailure(exception);
  }

  @Override
  public IOException wrapException(SQLException exception) {
    return database.wrapException(exception);
  }

  /** Lets a standby take over at once. */
  @Override
  public synchronized void close() {
    leaseDeadline = new LeaderLeaseDeadline(0, 0);
    try {
      if (!isClosed && lastRecord.token().equals(token)) {
        executeUpdate(getConnection(), "UPDATE primacy SET token = '' WHERE token = ?", token);
      }
    } catch (SQLException _) {
      // A standby then takes over after the takeover timeout.
    }
    isClosed = true;
    disconnect();
  }
}
