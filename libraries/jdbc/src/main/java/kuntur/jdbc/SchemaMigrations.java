package kuntur.jdbc;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.regex.Pattern;

/**
 * One role's tables, as numbered migrations. Once released, a step is never edited.
 *
 * @param steps each is a semicolon-separated list of statements. {@code LONG_KEY} stands for a
 *     64-bit primary key, whose type differs between databases.
 */
public record SchemaMigrations(String role, List<String> steps) {
  private static final Pattern CREATE_TABLE_PATTERN = Pattern.compile("CREATE TABLE (\\w+)");

  /** Returns the path of the role's SQLite file in {@code directory}. */
  public Path getDatabaseFile(Path directory) {
    return directory.resolve(role + ".db");
  }

  List<String> getTableNames() {
    return CREATE_TABLE_PATTERN
        .matcher(String.join(";", steps))
        .results()
        .map(match -> match.group(1))
        .distinct()
        .toList();
  }

  void migrate(Connection connection, Database database) throws SQLException {
    try (Statement sql = connection.createStatement();
        PreparedStatement versionInsert = prepareVersionInsert(connection, sql)) {
      for (int version = readVersion(connection); version < steps.size(); version++) {
        for (String statement : steps.get(version).split(";", -1)) {
          sql.executeUpdate(statement.replace("LONG_KEY", database.getLongPrimaryKeyType()));
        }
        versionInsert.setString(1, role);
        versionInsert.setInt(2, version + 1);
        versionInsert.executeUpdate();
      }
    }
  }

  private static PreparedStatement prepareVersionInsert(Connection connection, Statement sql)
      throws SQLException {
    sql.executeUpdate(
        "CREATE TABLE IF NOT EXISTS formats (role TEXT NOT NULL, version INTEGER NOT NULL)");
    return connection.prepareStatement("INSERT INTO formats VALUES (?, ?)");
  }

  /** Returns the number of applied steps, or 0 if the database has no tables of this role. */
  int readVersion(Connection connection) throws SQLException {
    try (ResultSet table =
        connection.getMetaData().getTables(null, connection.getSchema(), "formats", null)) {
      if (!table.next()) {
        return 0;
      }
    }
    try (PreparedStatement query =
        connection.prepareStatement("SELECT MAX(version) FROM formats WHERE role = ?")) {
      query.setString(1, role);
      try (ResultSet row = query.executeQuery()) {
        int version = row.next() ? row.getInt(1) : 0;
        if (version > steps.size()) {
          throw new SQLException(
              "a later Kuntur wrote it (format %d; this one reads up to %d); run that version"
                  .formatted(version, steps.size()));
        }
        return version;
      }
    }
  }
}
