package kuntur.pool.filetransfer;

import java.io.IOException;

/** The sending side could not read a file, which is no fault of the receiving side. */
public final class MissingFileException extends IOException {
  private static final long serialVersionUID = 1;

  private final int errno;

  public MissingFileException(int errno, String cause) {
    super(cause);
    this.errno = errno;
  }

  public int getErrno() {
    return errno;
  }
}
