package kuntur.jdbc;

import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/** Loads one driver, where {@code DriverManager} would load all that are installed. */
final class JdbcDriverLoader {
  private JdbcDriverLoader() {}

  static Connection connect(String driver, String url, Properties settings) throws SQLException {
    try {
      return Class.forName(driver)
          .asSubclass(Driver.class)
          .getConstructor()
          .newInstance()
          .connect(url, settings);
    } catch (ReflectiveOperationException e) {
      throw new SQLException("the driver " + driver + " is missing; install Kuntur again", e);
    }
  }

  /** Closes a connection that has failed or has no uncommitted work. */
  static void closeQuietly(@Nullable Connection connection) {
    try {
      if (connection != null) {
        connection.close();
      }
    } catch (SQLException _) {
      // A failure to close only repeats the failure that is already being reported.
    }
  }
}
