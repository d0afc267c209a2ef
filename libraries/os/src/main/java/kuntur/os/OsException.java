package kuntur.os;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.util.Map;
import java.util.Set;

/** A failed system call, with its errno, which HTCondor's users know as a hold's subcode. */
public final class OsException extends IOException {
  public static final int EPERM = 1;
  public static final int ENOENT = 2;
  public static final int ESRCH = 3;
  public static final int EBADF = 9;
  public static final int EAGAIN = 11;
  public static final int EBUSY = 16;
  public static final int EROFS = 30;
  public static final int ELOOP = 40;
  public static final int EOPNOTSUPP = 95;
  public static final int EIO = 5;
  public static final int ENOEXEC = 8;
  public static final int EACCES = 13;
  public static final int EEXIST = 17;
  public static final int ENOTDIR = 20;
  public static final int EISDIR = 21;
  public static final int EINVAL = 22;
  public static final int ENOSPC = 28;
  public static final int ETIME = 62;
  public static final int EPROTO = 71;
  public static final int ECANCELED = 125;

  private static final int ENOMEM = 12;
  private static final int ENFILE = 23;
  private static final int EMFILE = 24;
  private static final int EDQUOT = 122;
  private static final long serialVersionUID = 1;
  private static final Map<Integer, String> ERRNO_MESSAGES =
      Map.ofEntries(
          Map.entry(EPERM, "Operation not permitted"),
          Map.entry(ENOENT, "No such file or directory"),
          Map.entry(EIO, "Input/output error"),
          Map.entry(7, "Argument list too long"),
          Map.entry(ENOEXEC, "Exec format error"),
          Map.entry(EAGAIN, "Resource temporarily unavailable"),
          Map.entry(ENOMEM, "Cannot allocate memory"),
          Map.entry(EACCES, "Permission denied"),
          Map.entry(EEXIST, "File exists"),
          Map.entry(ENOTDIR, "Not a directory"),
          Map.entry(EISDIR, "Is a directory"),
          Map.entry(EINVAL, "Invalid argument"),
          Map.entry(EMFILE, "Too many open files"),
          Map.entry(Libc.ETXTBSY, "Text file busy"),
          Map.entry(27, "File too large"),
          Map.entry(ENOSPC, "No space left on device"),
          Map.entry(EROFS, "Read-only file system"),
          Map.entry(36, "File name too long"),
          Map.entry(ELOOP, "Too many levels of symbolic links"),
          Map.entry(EBUSY, "Device or resource busy"),
          Map.entry(116, "Stale file handle"),
          Map.entry(EDQUOT, "Disk quota exceeded"));

  private final String subject;
  private final int errno;
  private final String reason;

  public OsException(String subject, int errno) {
    this(subject, errno, ERRNO_MESSAGES.getOrDefault(errno, "system error"));
  }

  public OsException(String subject, int errno, String cause) {
    this(subject, errno, cause, "(errno " + errno + ") ");
  }

  /**
   * A failure whose number is no errno, such as a plugin's wait status, and is left out of the
   * message.
   */
  public static OsException withSubcode(String subject, int subcode, String cause) {
    return new OsException(subject, subcode, cause, "");
  }

  private OsException(String subject, int errno, String cause, String label) {
    super(subject + ": " + label + cause);
    this.subject = subject;
    this.errno = errno;
    reason = cause;
  }

  /** Converts a JDK exception, which does not expose the errno, to a failure of {@code subject}. */
  public static OsException of(String subject, IOException exception) {
    return switch (exception) {
      case OsException e -> e;
      case NoSuchFileException _ -> new OsException(subject, ENOENT);
      case AccessDeniedException _ -> new OsException(subject, EACCES);
      case FileAlreadyExistsException _ -> new OsException(subject, EEXIST);
      case NotDirectoryException _ -> new OsException(subject, ENOTDIR);
      default -> {
        String message = String.valueOf(exception.getMessage());
        for (Map.Entry<Integer, String> entry : ERRNO_MESSAGES.entrySet()) {
          if (message.contains(entry.getValue())) {
            yield new OsException(subject, entry.getKey());
          }
        }
        yield new OsException(subject, EIO, message);
      }
    };
  }

  /** Returns the path or operation that failed. */
  public String getSubject() {
    return subject;
  }

  /** Returns the description of the error. */
  public String getReason() {
    return reason;
  }

  public int getErrno() {
    return errno;
  }

  /** Returns whether a resource of the machine is exhausted, so that a retry may succeed. */
  public boolean isResourceExhaustion() {
    return Set.of(EIO, EAGAIN, ENOMEM, ENFILE, EMFILE, ENOSPC, EDQUOT).contains(errno);
  }

  /**
   * Some of these are thrown for every job, and the message identifies the call without a trace.
   */
  @Override
  public synchronized Throwable fillInStackTrace() {
    return this;
  }
}
