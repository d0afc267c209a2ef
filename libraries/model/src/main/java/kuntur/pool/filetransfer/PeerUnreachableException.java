package kuntur.pool.filetransfer;

import java.io.IOException;

/**
 * Another machine could not be reached. The failure is not caused by a file, so a retry may
 * succeed.
 */
public final class PeerUnreachableException extends IOException {
  private static final long serialVersionUID = 1;

  public PeerUnreachableException(String reason) {
    super(reason);
  }
}
