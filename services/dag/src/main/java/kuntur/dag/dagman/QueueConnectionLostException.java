package kuntur.dag.dagman;

import java.io.IOException;

/** The connection to the queue was lost, so the result of the last request is unknown. */
final class QueueConnectionLostException extends RuntimeException {
  private static final long serialVersionUID = 1;

  QueueConnectionLostException(IOException cause) {
    super(cause.getMessage(), cause);
  }
}
