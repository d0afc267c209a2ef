package kuntur.jdbc;

import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;

/**
 * The database that stores a role's tables. The defaults suit a database that only one process can
 * reach.
 */
public interface Database {
  /** A connection on which each statement is its own transaction. */
  Connection connect(String purpose) throws SQLException;

  /** Returns this database's SQL for a 64-bit primary key. */
  String getLongPrimaryKeyType();

  /** Wraps {@code exception} with a message that names the database, without its password. */
  IOException wrapException(SQLException exception);

  /** Returns why the database is unavailable for writes, if that is known without a query. */
  default Optional<String> findOutage() {
    return Optional.empty();
  }

  /** Blocks while another process may have become the leader. */
  default void awaitLeadership() {}

  /** Starts a role's transaction, and records {@code transactionId} for {@link #wasCommitted}. */
  default void beginTransaction(Connection connection, String role, long transactionId)
      throws SQLException {}

  /** Returns whether the connection failed, which leaves a commit in doubt. */
  default boolean isConnectionFailure(SQLException exception) {
    return false;
  }

  /** Resolves an in-doubt commit. Blocks until the outcome is known. */
  default boolean wasCommitted(String role, long transactionId) {
    return false;
  }
}
