package kuntur.execute.process;

import java.io.IOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import kuntur.classad.FileNames;
import kuntur.classad.attributes.JobAttributes;
import kuntur.os.Directory;
import kuntur.os.DirectoryTrees;
import kuntur.os.OsException;
import kuntur.os.PrivateMounts;
import kuntur.os.UnixAccount;
import kuntur.pool.filetransfer.FileTransferSpec;

/**
 * Translates the paths that a job saw under its {@link PrivateMounts} or in its container. Outside
 * the job, the same paths lead to the host's files, which anyone may have put there.
 */
final class PrivatePaths {
  private PrivatePaths() {}

  /** Returns the host path of the file that the job accessed as {@code jobPath}. */
  static String translate(Sandbox sandbox, String jobPath) throws OsException {
    if (!jobPath.startsWith("/") || !UnixAccount.canImpersonate()) {
      return jobPath;
    }
    Path path = FileNames.toPath(jobPath).normalize();
    for (Path directory = path.getParent();
        directory != null && directory.getNameCount() > 0;
        directory = directory.getParent()) {
      Path backing = sandbox.resolve(PrivateMounts.getBackingName(directory));
      if (Files.isDirectory(backing)) {
        Path relative = directory.relativize(path);
        return isMountPoint(backing, relative.getName(0))
            ? jobPath
            : FileNames.toString(backing.resolve(relative));
      }
    }
    return jobPath;
  }

  private static String translateInContainer(
      Sandbox sandbox, FileTransferSpec transferSpec, Path link, String target) throws OsException {
    Path path = link.resolveSibling(FileNames.toPath(target)).normalize();
    Path mounted =
        Path.of("/")
            .resolve(
                transferSpec
                    .job()
                    .getString(JobAttributes.CONTAINER_TARGET_DIR, sandbox.path().toString()));
    if (path.startsWith(sandbox.path())) {
      return target;
    } else if (path.startsWith(mounted)) {
      return FileNames.toString(sandbox.path().resolve(mounted.relativize(path)));
    }
    boolean isOutput =
        transferSpec
            .getDeclaredOutputs()
            .map(outputs ->
                outputs.stream()
                    .anyMatch(output -> link.startsWith(sandbox.resolve(output).normalize())))
            .orElse(sandbox.path().equals(link.getParent()));
    if (isOutput) {
      throw new OsException(
          FileNames.toString(link),
          OsException.EINVAL,
          "this output is a link to "
              + target
              + ", which exists only in the container. Copy the file instead");
    }
    return target;
  }

  private static boolean isMountPoint(Path backing, Path entry) throws OsException {
    try (Directory directory = Directory.open(backing)) {
      return directory
          .findEntryStatus(FileNames.toString(entry))
          .filter(status -> (status.mode() & 07777) == PrivateMounts.MOUNT_POINT_MODE)
          .isPresent();
    }
  }

  /**
   * Points each of the sandbox's symbolic links into a private directory at its backing one.
   *
   * @throws OsException if an output of a container's job is a link into the container
   */
  static void retargetLinks(Sandbox sandbox, FileTransferSpec transferSpec) throws IOException {
    if (!UnixAccount.canImpersonate() && !transferSpec.requestsContainer()) {
      return;
    }
    Files.walkFileTree(
        sandbox.path(),
        new SimpleFileVisitor<>() {
          @Override
          public FileVisitResult visitFile(Path file, BasicFileAttributes attributes)
              throws IOException {
            if (attributes.isSymbolicLink()) {
              String target = FileNames.toString(Files.readSymbolicLink(file));
              String translated =
                  transferSpec.requestsContainer()
                      ? translateInContainer(sandbox, transferSpec, file, target)
                      : translate(sandbox, target);
              if (!translated.equals(target)) {
                Files.setPosixFilePermissions(file.getParent(), DirectoryTrees.toPermissions(0700));
                Files.delete(file);
                Files.createSymbolicLink(file, FileNames.toPath(translated));
              }
            }
            return FileVisitResult.CONTINUE;
          }

          @Override
          public FileVisitResult visitFileFailed(Path file, IOException cause) {
            // The transfer cannot read it either, and reports that if it is an output.
            return FileVisitResult.CONTINUE;
          }
        });
  }
}
