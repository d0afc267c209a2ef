package kuntur.cedar.security;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Optional;
import java.util.regex.Pattern;
import kuntur.cedar.wire.CedarStream;
import kuntur.config.Config;
import kuntur.os.DirectoryTrees;
import kuntur.pool.ErrorCode;
import kuntur.pool.Refusal;

/**
 * The FS authentication method: the client creates a directory that the server names, and the
 * server checks its owner.
 */
final class FsAuthentication {
  private static final int FAILED = -1;

  private FsAuthentication() {}

  private static Path getBaseDirectory(Config config) {
    return config.getString("FS_LOCAL_DIR").isPresent()
        ? config.getPath("FS_LOCAL_DIR")
        : Path.of("/tmp");
  }

  /**
   * The server side. Returns the account name, or throws a {@link Refusal} after completing the
   * exchange.
   */
  static String authenticateClient(CedarStream stream, Config config) throws IOException {
    Path directory =
        getBaseDirectory(config).resolve("FS_" + Crypto.generateRandomId().substring(0, 16));
    stream.putString(directory.toString()).endMessage().receiveLong();
    Optional<String> owner = findOwner(directory);
    stream.putLong(owner.isPresent() ? 0 : FAILED).endMessage();
    return owner.orElseThrow(() ->
        new Refusal(
            ErrorCode.UNAUTHENTICATED,
            "the client created no directory in "
                + getBaseDirectory(config)
                + "; set FS_LOCAL_DIR to a directory that client and server share"));
  }

  /**
   * Requires mode 0700: no user can move another user's directory with that mode here, since that
   * needs write permission on it.
   */
  private static Optional<String> findOwner(Path directory) {
    try {
      PosixFileAttributes attributes =
          Files.readAttributes(directory, PosixFileAttributes.class, NOFOLLOW_LINKS);
      return attributes.isDirectory() && DirectoryTrees.toMode(attributes.permissions()) == 0700
          ? Optional.of(attributes.owner().getName())
          : Optional.empty();
    } catch (IOException _) {
      return Optional.empty();
    }
  }

  /** The client side. It refuses to create a directory outside the base directory. */
  static boolean authenticateToServer(CedarStream stream, Config config) throws IOException {
    String requestedPath = stream.getString();
    stream.discardRestOfMessage();
    if (!requestedPath.matches(Pattern.quote(getBaseDirectory(config) + "/FS_") + "\\w{1,64}")) {
      stream.putLong(FAILED).endMessage().receiveLong();
      return false;
    }
    Path directory =
        Files.createDirectory(
            Path.of(requestedPath),
            PosixFilePermissions.asFileAttribute(DirectoryTrees.toPermissions(0700)));
    try {
      return stream.putLong(0).endMessage().receiveLong() == 0;
    } finally {
      Files.delete(directory);
    }
  }
}
