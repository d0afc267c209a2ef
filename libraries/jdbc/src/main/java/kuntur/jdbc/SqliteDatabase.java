package kuntur.jdbc;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Properties;
import java.util.Set;
import kuntur.os.DirectoryTrees;

/** An embedded SQLite database, whose commits are on disk when they return. */
public final class SqliteDatabase implements Database {
  private static final Set<String> NETWORK_FILE_SYSTEMS =
      Set.of("nfs", "nfs4", "cifs", "smb3", "lustre", "gpfs", "ceph", "beegfs", "afs", "9p");

  private final Path file;
  private final Properties settings = new Properties();

  public SqliteDatabase(Path file) throws IOException {
    this.file = file;
    // The write-ahead log needs shared memory, which a network file system does not provide
    // reliably.
    String fileSystemType = Files.getFileStore(requireNonNull(file.getParent())).type();
    boolean isRemote =
        NETWORK_FILE_SYSTEMS.contains(fileSystemType) || fileSystemType.startsWith("fuse");
    settings.setProperty("journal_mode", isRemote ? "TRUNCATE" : "WAL");
    settings.setProperty("synchronous", "FULL");
    settings.setProperty("busy_timeout", "60000");
    settings.setProperty("journal_size_limit", Integer.toString(16 << 20));
    settings.setProperty("jdbc.get_generated_keys", "false");
    if (Files.notExists(file)) {
      // Job ads hold their owners' environments. SQLite gives its other files the same mode.
      Files.createFile(
          file, PosixFilePermissions.asFileAttribute(DirectoryTrees.toPermissions(0600)));
    }
  }

  @Override
  public Connection connect(String purpose) throws SQLException {
    return JdbcDriverLoader.connect("org.sqlite.JDBC", "jdbc:sqlite:" + file.toUri(), settings);
  }

  @Override
  public String getLongPrimaryKeyType() {
    return "INTEGER PRIMARY KEY";
  }

  @Override
  public IOException wrapException(SQLException exception) {
    return new IOException(file + ": " + exception.getMessage(), exception);
  }
}
