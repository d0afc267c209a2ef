package kuntur.os;

/** The system calls behind {@link Directory} and {@link OpenFile}. */
@SuppressWarnings("ImmutableEnumChecker") // A Libc holds only the address of a function.
public enum FileCall {
  OPEN("syscall"),
  STAT("statx"),
  ACCESS("faccessat"),
  LIST("getdents64"),
  READ_LINK("readlinkat"),
  LIST_ATTRIBUTES("flistxattr"),
  CREATE_DIRECTORY("mkdirat"),
  RENAME("renameat"),
  DELETE("unlinkat"),
  READ("pread"),
  WRITE("write"),
  WRITE_AT("pwrite"),
  COPY("copy_file_range"),
  TRUNCATE("ftruncate"),
  SET_MODE("fchmod"),
  SET_GROUP("fchown"),
  SET_TIMES("futimens"),
  LOCK("fcntl"),
  SYNC("fsync"),
  SYNC_DATA("fdatasync"),
  SYNC_FILE_SYSTEM("syncfs");

  /** Sees each call before it is made, which lets a test fail any one of them. */
  public interface Interceptor {
    /** Returns the errno with which {@code call} fails, or 0 to make the call. */
    int intercept(FileCall call, String path);
  }

  public static final ScopedValue<Interceptor> INTERCEPTOR = ScopedValue.newInstance();

  private final Libc function;

  FileCall(String functionName) {
    function = new Libc(functionName);
  }

  /** Returns the call's result, or a negative errno. */
  int invoke(String path, long... arguments) {
    int errno = INTERCEPTOR.isBound() ? INTERCEPTOR.get().intercept(this, path) : 0;
    return errno == 0 ? function.call(arguments) : -errno;
  }

  /** Returns the call's result, or throws its errno as a failure of {@code path}. */
  int invokeOrThrow(String path, long... arguments) throws OsException {
    int result = invoke(path, arguments);
    if (result < 0) {
      throw new OsException(path, -result);
    }
    return result;
  }
}
