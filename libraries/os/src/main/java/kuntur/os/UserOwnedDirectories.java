package kuntur.os;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;

/** Creates and deletes directories that belong to one account, inside the pool's directories. */
public final class UserOwnedDirectories {
  private UserOwnedDirectories() {}

  /**
   * Creates {@code directory} and its ancestors. If the pool runs as root, other accounts can
   * traverse them.
   */
  public static void createTraversable(Path directory) throws IOException {
    if (Files.isDirectory(directory)) {
      return;
    }
    createTraversable(requireNonNull(directory.toAbsolutePath().getParent()));
    DirectoryTrees.createPrivate(directory);
    if (UnixAccount.canImpersonate()) {
      // Set after creation, so that a strict umask cannot remove the search permission.
      Files.setPosixFilePermissions(directory, DirectoryTrees.toPermissions(0711));
    }
  }

  /** Creates {@code directory}, unless it exists, with the mode of SPOOL and LOG. */
  public static void createListable(Path directory) throws IOException {
    if (!Files.isDirectory(directory)) {
      createTraversable(directory);
      // HTCondor's tools list it to find the history's files, or the addresses.
      Files.setPosixFilePermissions(
          directory, DirectoryTrees.toPermissions(UnixAccount.canImpersonate() ? 0755 : 0700));
    }
  }

  /**
   * Creates {@code directory}, which must not exist, owned by the account that this thread
   * impersonates.
   */
  public static void create(Path directory) throws IOException {
    UnixAccount user = UnixAccount.getCurrent();
    UnixAccount.PROCESS_ACCOUNT.run(() -> {
      Files.createDirectory(
          directory, PosixFilePermissions.asFileAttribute(DirectoryTrees.toPermissions(0700)));
      if (!user.isProcessAccount()) {
        Files.setAttribute(directory, "unix:gid", user.gid());
        Files.setAttribute(directory, "unix:uid", user.uid());
      }
    });
  }

  /**
   * Deletes {@code directory}. Its entries are deleted as its owner, who could otherwise replace a
   * subdirectory with a link and make root delete the link's target.
   */
  public static void delete(Path directory) throws IOException {
    UnixAccount.PROCESS_ACCOUNT.run(() -> {
      if (UnixAccount.canImpersonate() && Files.isDirectory(directory)) {
        int uid = (Integer) Files.getAttribute(directory, "unix:uid");
        if (uid != UnixAccount.PROCESS_ACCOUNT.uid()) {
          deleteEntriesAs(
              UnixAccount.ofIds(uid, (Integer) Files.getAttribute(directory, "unix:gid")),
              directory);
          Files.delete(directory);
          return;
        }
      }
      DirectoryTrees.delete(directory);
    });
  }

  private static void deleteEntriesAs(UnixAccount owner, Path directory) throws IOException {
    owner.run(() -> {
      Files.setPosixFilePermissions(directory, DirectoryTrees.toPermissions(0700));
      for (Path entry : DirectoryTrees.listEntries(directory)) {
        DirectoryTrees.delete(entry);
      }
    });
  }
}
