package kuntur.os;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import kuntur.classad.Bytes;
import kuntur.classad.FileNames;

/**
 * An open directory, through which users' files are reached. For one thread at a time.
 *
 * <p>Names are bytes, with the escapes of {@link Bytes}. The kernel checks every operation against
 * the thread's effective ids (see {@link UnixAccount}). Paths follow symbolic links, except for
 * those in /proc that lead to a process's open files: the pool has many users' files open.
 */
public final class Directory implements AutoCloseable {
  private static final int AT_FDCWD = -100;

  /** The process's working directory, for absolute paths. It is never closed. */
  public static final Directory CURRENT = new Directory(AT_FDCWD, "");

  /** What opening a file for writing does with its existing content. */
  public enum WriteMode {
    KEEP(0),
    APPEND(O_APPEND),
    TRUNCATE_AND_APPEND(O_TRUNC | O_APPEND);

    private final int flags;

    WriteMode(int flags) {
      this.flags = flags;
    }
  }

  private static final int SYS_OPENAT2 = 437;
  private static final int RESOLVE_NO_MAGICLINKS = 2;
  private static final int O_RDONLY = 0;
  private static final int O_WRONLY = 1;
  private static final int O_CREAT = 0x40;
  private static final int O_EXCL = 0x80;
  private static final int O_NOCTTY = 0x100;
  private static final int O_TRUNC = 0x200;
  private static final int O_APPEND = 0x400;
  private static final int O_NONBLOCK = 0x800;
  private static final int O_CLOEXEC = 0x80000;
  private static final int O_PATH = 0x200000;
  private static final int O_DIRECTORY =
      "aarch64".equals(System.getProperty("os.arch")) ? 0x4000 : 0x10000;
  private static final int W_OK = 2;
  private static final int AT_EACCESS = 0x200;
  private static final int PATH_MAX = 4096;
  private static final int LIST_BUFFER_BYTES = 1 << 14;
  private static final int DIRENT_LENGTH_OFFSET = 16;
  private static final int DIRENT_NAME_OFFSET = 19;

  private final int descriptor;
  private final String path;
  private boolean isClosed;

  private Directory(int descriptor, String path) {
    this.descriptor = descriptor;
    this.path = path;
  }

  public static Directory open(String path) throws OsException {
    return CURRENT.openDirectory(path);
  }

  public static Directory open(Path path) throws OsException {
    return open(FileNames.toString(path));
  }

  /** Returns the path by which this directory was opened. */
  public String getPath() {
    return path;
  }

  /** Returns the path of {@code name}, which may be absolute, without any file system access. */
  public String resolve(String name) {
    if (name.startsWith("/") || path.isEmpty()) {
      return name;
    }
    return name.equals(".") ? path : path + (path.endsWith("/") ? "" : "/") + name;
  }

  public Directory openDirectory(String name) throws OsException {
    return new Directory(openDescriptor(name, O_PATH | O_DIRECTORY, 0), resolve(name));
  }

  /** Opens a regular file. Any other type of file is an error, and never blocks. */
  public OpenFile openForReading(String name) throws OsException {
    OpenFile file = openFile(name, O_RDONLY | O_NONBLOCK, 0);
    try {
      FileStatus status = file.readStatus();
      if (status.isDirectory()) {
        throw new OsException(resolve(name), OsException.EISDIR);
      } else if (!status.isRegularFile()) {
        throw new OsException(resolve(name), OsException.EINVAL, "not a regular file");
      }
      return file;
    } catch (OsException e) {
      file.close();
      throw e;
    }
  }

  /** Opens an existing file of any type, without truncating it. */
  public OpenFile openForWriting(String name) throws OsException {
    return openFile(name, O_WRONLY, 0);
  }

  /** Opens a file of any type, and creates it with {@code permissions} if it is absent. */
  public OpenFile openOrCreate(String name, WriteMode mode, int permissions) throws OsException {
    try {
      return openFile(name, O_WRONLY | O_CREAT | mode.flags, permissions);
    } catch (OsException e) {
      // fs.protected_regular denies O_CREAT for others' files in sticky directories, even where
      // writing is allowed.
      if (e.getErrno() != OsException.EACCES || findStatus(name).isEmpty()) {
        throw e;
      }
      return openFile(name, O_WRONLY | mode.flags, 0);
    }
  }

  /** Creates a file, or fails with EEXIST. The umask applies to {@code permissions}. */
  public OpenFile createFile(String name, int permissions) throws OsException {
    return openFile(name, O_WRONLY | O_CREAT | O_EXCL, permissions);
  }

  /** Opens a file of any type, as a child process's standard input. */
  NativeFileDescriptor openInputDescriptor(String name) throws OsException {
    return new NativeFileDescriptor(openDescriptor(name, O_RDONLY | O_NOCTTY, 0));
  }

  /** Returns an O_PATH descriptor, which the caller must close. */
  int openPathDescriptor(String name) throws OsException {
    return openDescriptor(name, O_PATH, 0);
  }

  public FileStatus readStatus() throws OsException {
    return FileStatus.read(descriptor, "", path);
  }

  /** Reads the status of the file that {@code name} resolves to. */
  public FileStatus readStatus(String name) throws OsException {
    try (NativeFileDescriptor file = new NativeFileDescriptor(openPathDescriptor(name))) {
      return FileStatus.read(file.getNumber(), "", resolve(name));
    }
  }

  /** Like {@link #readStatus(String)}, but returns nothing if there is no such file. */
  public Optional<FileStatus> findStatus(String name) throws OsException {
    try {
      return Optional.of(readStatus(name));
    } catch (OsException e) {
      return rethrowUnlessAbsent(e);
    }
  }

  /** Reads the status of one of this directory's entries, without following a link. */
  public Optional<FileStatus> findEntryStatus(String entry) throws OsException {
    try {
      return Optional.of(FileStatus.read(descriptor, requireEntry(entry), resolve(entry)));
    } catch (OsException e) {
      return rethrowUnlessAbsent(e);
    }
  }

  /** Throws the error that opening {@code entry} for writing would give. */
  public void requireWritable(String entry) throws OsException {
    invokeOnEntry(FileCall.ACCESS, entry, W_OK, AT_EACCESS);
  }

  /** Returns the target of the symbolic link {@code entry}. */
  public String readLink(String entry) throws OsException {
    if (readStatus().key().device() == CURRENT.readStatus("/proc").key().device()) {
      throw new OsException(resolve(entry), OsException.ELOOP);
    }
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment target = arena.allocate(PATH_MAX);
      int length = invokeOnEntry(FileCall.READ_LINK, entry, target.address(), PATH_MAX);
      return Bytes.decode(target.asSlice(0, length).toArray(JAVA_BYTE));
    }
  }

  /** Returns the names of the entries, sorted. */
  public List<String> list() throws OsException {
    List<String> names = new ArrayList<>();
    try (NativeFileDescriptor stream =
            new NativeFileDescriptor(openDescriptor(".", O_RDONLY | O_DIRECTORY, 0));
        Arena arena = Arena.ofConfined()) {
      MemorySegment buffer = arena.allocate(LIST_BUFFER_BYTES, Long.BYTES);
      for (int length;
          (length =
                  FileCall.LIST.invokeOrThrow(
                      path, stream.getNumber(), buffer.address(), LIST_BUFFER_BYTES))
              > 0; ) {
        byte[] entries = buffer.asSlice(0, length).toArray(JAVA_BYTE);
        for (int start = 0;
            start < length;
            start += buffer.get(JAVA_INT, start + DIRENT_LENGTH_OFFSET) & 0xffff) {
          int end = start + DIRENT_NAME_OFFSET;
          while (entries[end] != 0) {
            end++;
          }
          names.add(Bytes.decode(entries, start + DIRENT_NAME_OFFSET, end));
        }
      }
    }
    names.removeIf(name -> name.equals(".") || name.equals(".."));
    names.sort(null);
    return names;
  }

  /** Creates the directory {@code entry}. Returns false if that name exists already. */
  public boolean createDirectory(String entry, int permissions) throws OsException {
    try {
      invokeOnEntry(FileCall.CREATE_DIRECTORY, entry, permissions, 0);
      return true;
    } catch (OsException e) {
      if (e.getErrno() != OsException.EEXIST) {
        throw e;
      }
      return false;
    }
  }

  /**
   * Opens the directory {@code name}, after creating it and its missing ancestors.
   *
   * @param onChanged receives the path of each directory that gained an entry
   */
  public Directory createDirectories(String name, Consumer<String> onChanged) throws OsException {
    try {
      return openDirectory(name);
    } catch (OsException e) {
      PathParts parts = PathParts.of(name);
      if (e.getErrno() != OsException.ENOENT || parts.parent().equals(name)) {
        throw e;
      }
      try (Directory parent = createDirectories(parts.parent(), onChanged)) {
        if (parent.createDirectory(parts.name(), 0777)) {
          onChanged.accept(parent.path);
        }
        return parent.openDirectory(parts.name());
      }
    }
  }

  /** Renames the entry {@code source}, and replaces {@code target} atomically. */
  public void rename(String source, String target) throws OsException {
    try (Arena arena = Arena.ofConfined()) {
      FileCall.RENAME.invokeOrThrow(
          resolve(target),
          descriptor,
          Libc.allocateString(arena, requireEntry(source)),
          descriptor,
          Libc.allocateString(arena, requireEntry(target)));
    }
  }

  /** Deletes an entry that is not a directory. */
  public void delete(String entry) throws OsException {
    invokeOnEntry(FileCall.DELETE, entry, 0, 0);
  }

  public void deleteIfExists(String entry) throws OsException {
    try {
      delete(entry);
    } catch (OsException e) {
      rethrowUnlessAbsent(e);
    }
  }

  /** Forces the entries to disk, unless the directory is write-only or cannot be synced. */
  public void sync() throws OsException {
    try (OpenFile entries = openFile(".", O_RDONLY | O_DIRECTORY, 0)) {
      entries.invoke(FileCall.SYNC);
    } catch (OsException e) {
      if (e.getErrno() != OsException.EACCES && e.getErrno() != OsException.EINVAL) {
        throw e;
      }
    }
  }

  /** Forces all of this directory's file system to disk. */
  public void syncFileSystem() throws OsException {
    try (OpenFile entries = openFile(".", O_RDONLY | O_DIRECTORY, 0)) {
      entries.syncFileSystem();
    }
  }

  @Override
  public void close() {
    if (!isClosed && descriptor != AT_FDCWD) {
      isClosed = true;
      new NativeFileDescriptor(descriptor).close();
    }
  }

  private OpenFile openFile(String name, int flags, int permissions) throws OsException {
    return new OpenFile(
        new NativeFileDescriptor(openDescriptor(name, flags | O_NOCTTY, permissions)),
        resolve(name));
  }

  private int openDescriptor(String name, int flags, int permissions) throws OsException {
    requireUsable(name);
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment openHow =
          arena.allocateFrom(
              JAVA_LONG, flags | O_CLOEXEC, permissions & 0777, RESOLVE_NO_MAGICLINKS);
      int result =
          FileCall.OPEN.invoke(
              resolve(name),
              SYS_OPENAT2,
              descriptor,
              Libc.allocateString(arena, name),
              openHow.address(),
              openHow.byteSize());
      if (result == -OsException.ELOOP) {
        throw new OsException(
            resolve(name),
            OsException.ELOOP,
            "Too many levels of symbolic links, or a link to an open file, such as /dev/stdout");
      } else if (result < 0) {
        throw new OsException(resolve(name), -result);
      }
      return result;
    }
  }

  private int invokeOnEntry(FileCall call, String entry, long thirdArgument, long fourthArgument)
      throws OsException {
    try (Arena arena = Arena.ofConfined()) {
      return call.invokeOrThrow(
          resolve(entry),
          descriptor,
          Libc.allocateString(arena, requireEntry(entry)),
          thirdArgument,
          fourthArgument);
    }
  }

  /** Only openat2 can refuse the links in /proc, so other calls take a single name. */
  private String requireEntry(String entry) throws OsException {
    requireUsable(entry);
    if (entry.isEmpty() || entry.contains("/")) {
      throw new OsException(resolve(entry), OsException.EINVAL, "not the name of a file");
    }
    return entry;
  }

  private void requireUsable(String name) throws OsException {
    if (isClosed) {
      throw new IllegalStateException("the directory " + path + " is closed");
    } else if (name.indexOf('\0') >= 0) {
      throw new OsException(resolve(name), OsException.EINVAL, "a name cannot contain NUL");
    }
  }

  private static Optional<FileStatus> rethrowUnlessAbsent(OsException failure) throws OsException {
    if (failure.getErrno() != OsException.ENOENT) {
      throw failure;
    }
    return Optional.empty();
  }
}
