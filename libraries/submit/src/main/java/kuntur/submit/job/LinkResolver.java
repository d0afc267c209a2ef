package kuntur.submit.job;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import kuntur.classad.FileNames;
import org.jspecify.annotations.Nullable;

/** Resolves the symbolic links in paths that need not exist, with a cache for one submission. */
final class LinkResolver {
  private static final int MAX_LINK_COUNT = 40;
  private static final int MAX_CACHED_DIRECTORIES = 10_000;

  /** After this many lookups, listing a directory is cheaper than an lstat call for each name. */
  private static final int LOOKUPS_BEFORE_LISTING = 200;

  private static final class CachedDirectory {
    /** The resolved path, with no trailing slash; empty for the root. */
    final String path;

    int lookupCount;
    @Nullable Set<String> entryNames;

    CachedDirectory(String path) {
      this.path = path;
    }

    boolean mayContain(String name) {
      if (++lookupCount == LOOKUPS_BEFORE_LISTING) {
        entryNames = new HashSet<>(FileNames.listDirectory(FileNames.toPath(path + "/")));
      }
      return entryNames == null || entryNames.contains(name);
    }
  }

  private final Map<String, CachedDirectory> directories = new HashMap<>();

  /** Returns {@code absolutePath} with no links, {@code .} or {@code ..} in it. */
  String resolvePath(String absolutePath) {
    String resolved = resolvePath(absolutePath, 0);
    return resolved.isEmpty() ? "/" : resolved;
  }

  private String resolvePath(String path, int linkCount) {
    int slashIndex = path.lastIndexOf('/');
    if (slashIndex < 0) {
      return path;
    }
    CachedDirectory directory = getDirectory(path.substring(0, slashIndex), linkCount);
    String name = path.substring(slashIndex + 1);
    if (name.isEmpty() || name.equals(".")) {
      return directory.path;
    } else if (name.equals("..")) {
      return directory.path.substring(0, Math.max(0, directory.path.lastIndexOf('/')));
    }
    String file = directory.path + "/" + name;
    if (linkCount == MAX_LINK_COUNT || !directory.mayContain(name)) {
      return file;
    }
    try {
      Path target = Files.readSymbolicLink(FileNames.toPath(file));
      return resolvePath(JobPaths.join(directory.path, FileNames.toString(target)), linkCount + 1);
    } catch (IOException _) {
      // The file is missing or is not a link.
      return file;
    }
  }

  private CachedDirectory getDirectory(String path, int linkCount) {
    CachedDirectory directory = directories.get(path);
    if (directory == null) {
      directory = new CachedDirectory(resolvePath(path, linkCount));
      if (directories.size() == MAX_CACHED_DIRECTORIES) {
        directories.clear();
      }
      directories.put(path, directory);
    }
    return directory;
  }
}
