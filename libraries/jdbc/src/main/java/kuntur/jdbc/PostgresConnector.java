package kuntur.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.net.URLDecoder;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Properties;
import java.util.regex.Pattern;
import kuntur.config.Config;
import kuntur.config.Diagnostic;
import kuntur.config.LogicalLine;
import kuntur.config.SecretRedactor;
import kuntur.config.syntax.DelimitedLists;

/**
 * The PostgreSQL database that {@code STORE_URL} names. Writers go through a {@link
 * LeaderElection}.
 */
public final class PostgresConnector implements Database {
  private static final String HOST_PATTERN = "(?:[\\w.-]+|\\[[\\p{XDigit}:.]+])(?::[1-9]\\d{0,4})?";
  private static final Pattern URL_PATTERN =
      Pattern.compile("jdbc:postgresql://" + HOST_PATTERN + "(?:," + HOST_PATTERN + ")*/[\\w.-]+");

  /** The URL without its parameters, since the driver repeats a URL in its errors and its log. */
  private final String url;

  private final Properties settings = new Properties();

  /** Returns empty if {@code STORE_URL} is unset, in which case the store is SQLite. */
  public static Optional<PostgresConnector> of(Config config) {
    try {
      return config.getString(SecretRedactor.STORE_URL_KNOB).map(PostgresConnector::new);
    } catch (IllegalArgumentException _) {
      LogicalLine line = config.findDefinition(SecretRedactor.STORE_URL_KNOB).orElseThrow().line();
      throw new Diagnostic(
              line.file(),
              line.number(),
              0,
              "",
              "STORE_URL is not the URL of a PostgreSQL database",
              "write jdbc:postgresql://HOST[:PORT]/DATABASE?user=NAME&password=WORD, with %25 for a % and %26 for an & in a value")
          .toException();
    }
  }

  private PostgresConnector(String fullUrl) {
    String[] urlAndQuery = fullUrl.strip().split("\\?", 2);
    url = urlAndQuery[0];
    if (!URL_PATTERN.matcher(url).matches()) {
      throw new IllegalArgumentException();
    }
    settings.setProperty("connectTimeout", "3");
    settings.setProperty("loginTimeout", "10");
    settings.setProperty("socketTimeout", "120");
    settings.setProperty("tcpKeepAlive", "true");
    settings.setProperty("reWriteBatchedInserts", "true");
    // Otherwise an error message would quote row values, which contain users' environments.
    settings.setProperty("logServerErrorDetail", "false");
    for (String parameter :
        urlAndQuery.length == 1 ? List.<String>of() : DelimitedLists.split(urlAndQuery[1], "&")) {
      String[] nameAndValue = parameter.split("=", 2);
      String value = nameAndValue.length == 1 ? "" : URLDecoder.decode(nameAndValue[1], UTF_8);
      // After a wrong separator, the server would quote the password as part of a user's name.
      if (!nameAndValue[0].endsWith("password")
          && value.toLowerCase(Locale.ROOT).contains("password=")) {
        throw new IllegalArgumentException();
      }
      settings.setProperty(nameAndValue[0], value);
    }
  }

  @Override
  public Connection connect(String purpose) throws SQLException {
    Properties properties = new Properties();
    properties.putAll(settings);
    properties.setProperty("ApplicationName", getSessionName(purpose));
    return JdbcDriverLoader.connect("org.postgresql.Driver", url, properties);
  }

  static String getSessionName(String purpose) {
    return "kuntur " + purpose;
  }

  @Override
  public String getLongPrimaryKeyType() {
    return "BIGINT PRIMARY KEY";
  }

  @Override
  public boolean isConnectionFailure(SQLException exception) {
    String state = requireNonNullElse(exception.getSQLState(), "");
    return state.startsWith("08") || state.startsWith("57P");
  }

  @Override
  public IOException wrapException(SQLException exception) {
    return new IOException(this + ": " + summarizeError(exception), exception);
  }

  static String summarizeError(SQLException exception) {
    SQLException first = requireNonNullElse(exception.getNextException(), exception);
    return String.valueOf(first.getMessage()).split("\\.( |$)|\n", 2)[0];
  }

  @Override
  public String toString() {
    return "the database " + url.substring(url.indexOf("//") + 2);
  }
}
