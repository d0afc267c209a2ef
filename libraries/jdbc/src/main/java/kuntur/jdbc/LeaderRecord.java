package kuntur.jdbc;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/**
 * The row that identifies the process that may write a PostgreSQL database.
 *
 * @param epoch increases at each takeover
 * @param heartbeat increases while the process is alive
 * @param token identifies the process and its sessions; empty once it has stopped
 * @param sharedSettings the settings that a successor must share
 * @param takeoverTimeoutMillis how long {@code heartbeat} may stay unchanged before a takeover
 */
public record LeaderRecord(
    long epoch,
    long heartbeat,
    String token,
    String host,
    String sharedSettings,
    long takeoverTimeoutMillis) {
  private static final String CREATE_TABLES_SQL =
      """
      DO $$ BEGIN
        PERFORM pg_advisory_xact_lock(hashtext('kuntur'));
        CREATE TABLE IF NOT EXISTS commits (role TEXT PRIMARY KEY, mark BIGINT NOT NULL);
        CREATE TABLE IF NOT EXISTS primacy (
          epoch BIGINT PRIMARY KEY, beat BIGINT NOT NULL, token TEXT NOT NULL, host TEXT NOT NULL,
          terms TEXT NOT NULL, patience BIGINT NOT NULL);
        INSERT INTO primacy SELECT 0, 0, '', '', '', 0 WHERE NOT EXISTS (SELECT FROM primacy);
      END $$
      """;

  static void createTables(Connection connection) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(CREATE_TABLES_SQL);
    }
  }

  static LeaderRecord read(Connection connection) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet row =
            statement.executeQuery(
                "SELECT epoch, beat, token, host, terms, patience FROM primacy")) {
      row.next();
      return new LeaderRecord(
          row.getLong(1),
          row.getLong(2),
          row.getString(3),
          row.getString(4),
          row.getString(5),
          row.getLong(6));
    }
  }

  boolean isVacant() {
    return token.isEmpty();
  }
}
