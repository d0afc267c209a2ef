package kuntur.execute.process;

import java.io.IOException;
import java.nio.file.Path;
import kuntur.os.OsException;
import kuntur.pool.HoldOrEvictReason;

/** Thrown when a job cannot be run. {@code reason} is shown to the job's owner. */
public final class JobSetupException extends Exception {
  private static final long serialVersionUID = 1;

  public final transient HoldOrEvictReason reason;

  JobSetupException(HoldOrEvictReason reason) {
    super(reason.message(), null, false, false);
    this.reason = reason;
  }

  /** Creates the exception for a failed {@code action} on {@code file}. */
  JobSetupException(int code, String action, Path file, IOException exception) {
    this(createReason(code, action, file.toString(), exception));
  }

  static HoldOrEvictReason createReason(
      int code, String action, String subject, IOException exception) {
    OsException osException = OsException.of(subject, exception);
    return new HoldOrEvictReason(
        code, osException.getErrno(), action + " " + osException.getMessage());
  }
}
