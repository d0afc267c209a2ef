package kuntur.os;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import kuntur.classad.FileNames;

/**
 * A mount namespace in which a child has its own copies of directories such as {@code /tmp}.
 *
 * <p>The child's account can rename anything in {@code sandbox} at any time. So every source and
 * mount point is opened with that account's ids, mount points without following links, and root
 * mounts only descriptors.
 *
 * @param sandbox holds the backing directories, whose names start with {@code .kuntur-}
 * @param directories absolute paths to replace; those that do not exist are skipped
 * @param visiblePaths files and directories that stay reachable although they are under one of
 *     {@code directories}. The whole top-level entry that contains such a path stays reachable, or
 *     a write beside the path would be lost.
 * @param hasPrivateIpc whether the child also gets its own System V IPC namespace
 */
public record PrivateMounts(
    Path sandbox, List<Path> directories, List<Path> visiblePaths, boolean hasPrivateIpc) {
  private static final int CLONE_NEWNS = 0x20000;
  private static final int CLONE_NEWIPC = 0x8000000;
  private static final int MS_BIND = 0x1000;
  private static final int MS_REC = 0x4000;
  private static final int MS_SLAVE = 0x80000;

  private static final boolean IS_ARM = "aarch64".equals(System.getProperty("os.arch"));
  private static final int O_CREAT = 0x40;
  private static final int O_EXCL = 0x80;
  private static final int O_DIRECTORY = IS_ARM ? 0x4000 : 0x10000;
  private static final int O_NOFOLLOW = IS_ARM ? 0x8000 : 0x20000;
  private static final int O_CLOEXEC = 0x80000;
  private static final int O_PATH = 0x200000;
  private static final int OWNER_ONLY = 0700;

  /**
   * The mode that marks an entry of a backing directory as only a mount point for the host's entry.
   */
  public static final int MOUNT_POINT_MODE = 01500;

  private static final Libc UNSHARE = new Libc("unshare");
  private static final Libc MOUNT = new Libc("mount");
  private static final Libc OPEN_AT = new Libc("openat");
  private static final Libc MKDIR_AT = new Libc("mkdirat");
  private static final Libc CLOSE = new Libc("close");

  /** Fails if this process cannot create a mount namespace, which needs {@code CAP_SYS_ADMIN}. */
  public static void requireSupported() throws OsException {
    int _ = callInNamespace(CLONE_NEWNS, () -> 0);
  }

  /** Returns the name of the sandbox directory that is mounted over {@code directory}. */
  public static String getBackingName(Path directory) {
    return ".kuntur" + FileNames.toString(directory).replace('/', '-');
  }

  /** Creates the mounts for {@code account}, and calls {@code spawn} as root in their namespace. */
  int spawnInNamespace(
      UnixAccount account, UnixAccount.ThrowingSupplier<Integer, OsException> spawn)
      throws OsException {
    return callInNamespace(
        CLONE_NEWNS | (hasPrivateIpc ? CLONE_NEWIPC : 0),
        () -> {
          try (Mounter mounter = new Mounter()) {
            account.run(() -> mountAll(mounter));
          }
          return spawn.get();
        });
  }

  /**
   * Runs {@code action} in a new namespace. A namespace belongs to a thread, so a temporary thread
   * is used.
   */
  private static int callInNamespace(
      int flags, UnixAccount.ThrowingSupplier<Integer, OsException> action) throws OsException {
    UnixAccount.ThrowingSupplier<Integer, OsException> unshareAndRun =
        () -> {
          UNSHARE.callOrThrow("creating a mount namespace", flags);
          try (Arena arena = Arena.ofConfined()) {
            // The host's new mounts, such as automounts, propagate in, and nothing propagates out.
            MOUNT.callOrThrow(
                "changing mount propagation",
                0,
                Libc.allocateString(arena, "/"),
                0,
                MS_REC | MS_SLAVE);
          }
          return action.get();
        };
    try {
      return CompletableFuture.supplyAsync(
              () -> {
                try {
                  return UnixAccount.PROCESS_ACCOUNT.call(unshareAndRun);
                } catch (OsException e) {
                  throw new CompletionException(e);
                }
              },
              task -> Thread.ofPlatform().name("mount-namespace").daemon().start(task))
          .join();
    } catch (CompletionException e) {
      if (e.getCause() instanceof OsException cause) {
        throw cause;
      }
      throw e;
    }
  }

  private void mountAll(Mounter mounter) throws OsException {
    Set<Path> visible = new TreeSet<>();
    for (Path path : visiblePaths) {
      visible.add(path.normalize());
      visible.add(resolveLinks(path));
    }
    Set<Path> replaced = new TreeSet<>();
    directories.stream().map(PrivateMounts::resolveLinks).forEach(replaced::add);
    // A job whose working directory is /tmp itself has to see the real one.
    replaced.removeIf(directory -> visible.contains(directory) || !Files.isDirectory(directory));

    Set<Path> visibleEntries = new TreeSet<>();
    for (Path directory : replaced) {
      visible.stream()
          .filter(path -> path.startsWith(directory))
          .forEach(path ->
              visibleEntries.add(directory.resolve(path.getName(directory.getNameCount()))));
    }

    // Everything is opened first, since the mounts hide these paths.
    int sandboxDescriptor = mounter.openPath(sandbox);
    Map<Path, Integer> sources = new TreeMap<>();
    Map<Path, Boolean> isDirectory = new TreeMap<>();
    for (Path path : visibleEntries) {
      try {
        sources.put(path, mounter.openPath(path));
        isDirectory.put(path, Files.isDirectory(path));
      } catch (OsException e) {
        // A path that the account cannot reach now need not be reachable afterwards.
        if (e.isResourceExhaustion()) {
          throw e;
        }
      }
    }
    for (Path directory : replaced) {
      // Ancestors come first, and may have hidden it.
      if (!Files.isDirectory(directory)) {
        continue;
      }
      String name = getBackingName(directory);
      mounter.bind(
          mounter.openEntry(sandboxDescriptor, name, true, OWNER_ONLY),
          mounter.openPath(directory),
          directory);
      for (Map.Entry<Path, Integer> source : sources.entrySet()) {
        Path path = source.getKey();
        if (directory.equals(path.getParent())) {
          int mountPoint =
              mounter.openEntry(
                  mounter.openPath(directory),
                  FileNames.toString(path.getFileName()),
                  isDirectory.getOrDefault(path, true),
                  MOUNT_POINT_MODE);
          mounter.bind(source.getValue(), mountPoint, path);
        }
      }
    }
  }

  private static Path resolveLinks(Path path) {
    try {
      // This fails for a path through /proc, which toRealPath would follow.
      Directory.CURRENT.readStatus(FileNames.toString(path));
      return path.toRealPath();
    } catch (IOException _) {
      return path.normalize();
    }
  }

  /** Makes the system calls, and owns the descriptors that they return. */
  private static final class Mounter implements AutoCloseable {
    private final Arena arena = Arena.ofConfined();
    private final List<Integer> descriptors = new ArrayList<>();

    int openPath(Path path) throws OsException {
      descriptors.add(Directory.CURRENT.openPathDescriptor(FileNames.toString(path)));
      return descriptors.getLast();
    }

    /** Creates an entry unless it exists, and opens it without following a link. */
    int openEntry(int parent, String name, boolean isDirectory, int mode) throws OsException {
      long cName = Libc.allocateString(arena, name);
      int result =
          isDirectory
              ? MKDIR_AT.call(parent, cName, mode)
              : OPEN_AT.call(parent, cName, O_CREAT | O_EXCL | O_CLOEXEC, mode);
      if (result > 0) {
        descriptors.add(result);
      } else if (result < 0 && result != -OsException.EEXIST) {
        throw new OsException("creating the mount point " + name, -result);
      }
      return openAt(parent, name, O_PATH | O_NOFOLLOW | (isDirectory ? O_DIRECTORY : 0));
    }

    private int openAt(int parent, String name, int flags) throws OsException {
      descriptors.add(
          OPEN_AT.callOrThrow(
              "opening " + name, parent, Libc.allocateString(arena, name), flags | O_CLOEXEC));
      return descriptors.getLast();
    }

    void bind(int source, int mountPoint, Path path) throws OsException {
      long sourceName = Libc.allocateString(arena, "/proc/self/fd/" + source);
      long mountPointName = Libc.allocateString(arena, "/proc/self/fd/" + mountPoint);
      UnixAccount.PROCESS_ACCOUNT.run(() ->
          MOUNT.callOrThrow("mounting " + path, sourceName, mountPointName, 0, MS_BIND | MS_REC));
    }

    @Override
    public void close() {
      descriptors.forEach(descriptor -> CLOSE.call(descriptor));
      arena.close();
    }
  }
}
