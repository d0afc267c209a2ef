package kuntur.jdbc;

import static java.util.Objects.requireNonNull;

import java.io.Closeable;
import java.io.IOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * Runs one role's transactions, on one thread at a time. An in-doubt commit is resolved even if the
 * connection breaks. After any failure the next transaction uses a new connection.
 */
public final class TransactionRunner implements Closeable {
  /** The statements of a transaction. They may be run a second time, after a rollback. */
  public interface TransactionBody<T> {
    T run(Connection connection) throws SQLException, IOException;
  }

  private final Database database;
  private final String role;
  private final Map<String, PreparedStatement> statements = new HashMap<>();
  private @Nullable Connection connection;

  /** Applies the pending migrations. */
  public TransactionRunner(Database database, SchemaMigrations migrations) throws IOException {
    this.database = database;
    role = migrations.role();
    runTransaction(connection -> {
      migrations.migrate(connection, database);
      return true;
    });
  }

  public <T> T runTransaction(TransactionBody<T> body) throws IOException {
    // An idle connection may have been broken earlier, so its failure is retried on a new one.
    for (boolean mayBeStale = connection != null; ; mayBeStale = false) {
      try {
        T result = attemptTransaction(body);
        // A process that was paused during its commit may have lost leadership, and must not act on
        // it.
        database.awaitLeadership();
        return result;
      } catch (SQLException e) {
        close();
        if (!mayBeStale || !database.isConnectionFailure(e)) {
          throw database.wrapException(e);
        }
      } catch (IOException | RuntimeException e) {
        close();
        throw e;
      }
    }
  }

  private <T> T attemptTransaction(TransactionBody<T> body) throws SQLException, IOException {
    if (connection == null) {
      connection = database.connect(role);
      connection.setAutoCommit(false);
    }
    Connection openConnection = connection;
    long transactionId = ThreadLocalRandom.current().nextLong();
    database.beginTransaction(openConnection, role, transactionId);
    T result = body.run(openConnection);
    executeBatches();
    try {
      openConnection.commit();
    } catch (SQLException e) {
      close();
      if (!database.isConnectionFailure(e) || !database.wasCommitted(role, transactionId)) {
        throw e;
      }
    }
    return result;
  }

  /** Returns a cached statement with {@code values} bound, for the current transaction. */
  public PreparedStatement prepareStatement(String sql, Object... values) throws SQLException {
    PreparedStatement statement = statements.get(sql);
    if (statement == null) {
      statement = requireNonNull(connection).prepareStatement(sql);
      statements.put(sql, statement);
    }
    return bindParameters(statement, values);
  }

  static PreparedStatement bindParameters(PreparedStatement statement, Object... values)
      throws SQLException {
    for (int i = 0; i < values.length; i++) {
      statement.setObject(i + 1, values[i]);
    }
    return statement;
  }

  /**
   * Batches a statement to run before the commit. Its order relative to statements with other SQL
   * is unspecified.
   */
  public PreparedStatement addToBatch(String sql, Object... values) throws SQLException {
    PreparedStatement statement = prepareStatement(sql, values);
    statement.addBatch();
    return statement;
  }

  /** Runs the statements that have been added so far. */
  public void executeBatches() throws SQLException {
    for (PreparedStatement statement : statements.values()) {
      statement.executeBatch();
    }
  }

  @Override
  public void close() {
    statements.clear();
    JdbcDriverLoader.closeQuietly(connection);
    connection = null;
  }
}
