package kuntur.cedar;

import java.io.IOException;
import java.nio.file.Path;

/** Thrown when no process is listening on the pool's configured socket. */
public final class PoolUnreachableException extends IOException {
  private static final long serialVersionUID = 1;

  PoolUnreachableException(Path socket, IOException cause) {
    super(
        "no pool is running (nothing is listening at "
            + socket
            + "). Start one with kuntur up, or name another with -pool HOST",
        cause);
  }
}
