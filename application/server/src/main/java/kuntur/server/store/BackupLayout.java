package kuntur.server.store;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import kuntur.config.Config;
import kuntur.os.DirectoryTrees;

/** The names in a backup directory, beside the databases. The top level is laid out as SPOOL is. */
final class BackupLayout {
  static final String JOBS = "jobs";
  static final String CONFIGURATION = "configuration";

  /** Exists until the backup is complete. */
  static final String INCOMPLETE_MARKER = "INCOMPLETE";

  static final String SIGNING_KEYS = "passwords.d";

  /** A file or directory of keys or tokens, and its copy in the backup. */
  record Secret(Path live, Path saved) {}

  private BackupLayout() {}

  /** Lists the secrets, with a signing key for each file in {@code keyDirectory}. */
  static List<Secret> listSecrets(Config config, Path backup, Path keyDirectory)
      throws IOException {
    Path poolKey = config.getPath("SEC_TOKEN_POOL_SIGNING_KEY_FILE");
    List<Secret> secrets =
        new ArrayList<>(
            List.of(
                new Secret(config.getPath("KUNTUR_CREDENTIALS"), backup.resolve("credentials")),
                new Secret(
                    config.getPath("SPOOL").resolve("web/tokens.json"),
                    backup.resolve("web/tokens.json")),
                new Secret(poolKey, backup.resolve("pool-signing-key"))));
    for (Path key :
        Files.isDirectory(keyDirectory)
            ? DirectoryTrees.listEntries(keyDirectory)
            : List.<Path>of()) {
      Path live = config.getPath("SEC_PASSWORD_DIRECTORY").resolve(key.getFileName());
      if (!live.equals(poolKey)) {
        secrets.add(new Secret(live, backup.resolve(SIGNING_KEYS).resolve(key.getFileName())));
      }
    }
    return secrets;
  }
}
