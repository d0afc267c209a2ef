package kuntur.jdbc;

import java.io.Closeable;
import java.io.IOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.LinkedHashMap;
import java.util.Map;
import kuntur.pool.ErrorCode;
import kuntur.pool.Refusal;

/** A consistent read view of a database, for copying it while its pool keeps writing. */
public final class DatabaseSnapshot implements Closeable {
  private static final int ROWS_PER_BATCH = 1_000;

  private final Database database;
  private final Connection source;

  public DatabaseSnapshot(Database database) throws IOException {
    this.database = database;
    try {
      source = database.connect("copy");
      source.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
      source.setAutoCommit(false);
    } catch (SQLException e) {
      throw database.wrapException(e);
    }
  }

  public boolean hasTables(SchemaMigrations migrations) throws IOException {
    return readSchemaVersion(migrations) > 0;
  }

  private int readSchemaVersion(SchemaMigrations migrations) throws IOException {
    try {
      return migrations.readVersion(source);
    } catch (SQLException e) {
      throw database.wrapException(e);
    }
  }

  /** Atomically replaces a role's rows in {@code target}. Returns the row counts by table. */
  public Map<String, Long> copyTables(SchemaMigrations migrations, Database target)
      throws IOException {
    if (readSchemaVersion(migrations) < migrations.steps().size()) {
      throw new Refusal(
          ErrorCode.FAILED_PRECONDITION,
          "an earlier Kuntur wrote the "
              + migrations.role()
              + "'s store. Start the pool once with this one");
    }
    try (TransactionRunner writer = new TransactionRunner(target, migrations)) {
      return writer.runTransaction(_ -> {
        Map<String, Long> counts = new LinkedHashMap<>();
        for (String table : migrations.getTableNames()) {
          writer.prepareStatement("DELETE FROM " + table).executeUpdate();
          counts.put(table, copyTable(table, writer));
        }
        return counts;
      });
    }
  }

  private long copyTable(String table, TransactionRunner writer) throws SQLException {
    try (Statement statement = source.createStatement()) {
      statement.setFetchSize(ROWS_PER_BATCH);
      try (ResultSet row = statement.executeQuery("SELECT * FROM " + table)) {
        Object[] values = new Object[row.getMetaData().getColumnCount()];
        String insert =
            "INSERT INTO " + table + " VALUES (?" + ", ?".repeat(values.length - 1) + ")";
        long count = 0;
        while (row.next()) {
          for (int i = 0; i < values.length; i++) {
            Object value = row.getObject(i + 1);
            // SQLite picks a type for each value, and a batch is fast only with one type per
            // column.
            values[i] = value instanceof Integer integer ? (Object) integer.longValue() : value;
          }
          PreparedStatement batch = writer.addToBatch(insert, values);
          if (++count % ROWS_PER_BATCH == 0) {
            batch.executeBatch();
          }
        }
        return count;
      }
    }
  }

  @Override
  public void close() {
    JdbcDriverLoader.closeQuietly(source);
  }
}
