package kuntur.server.listener;

import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import kuntur.pool.CallerIdentity;
import kuntur.pool.ErrorCode;
import kuntur.pool.Refusal;

/** Limits each user's concurrent connections, so that one user cannot occupy all threads. */
final class ConnectionLimiter {
  /** Serves one connection. */
  interface ConnectionTask {
    void run() throws IOException;
  }

  private static final int MAX_CONNECTIONS_PER_USER = 128;

  private final Map<String, Integer> countsByUser = new ConcurrentHashMap<>();

  void runLimited(CallerIdentity caller, ConnectionTask task) throws IOException {
    try {
      if (countsByUser.merge(caller.user(), 1, Integer::sum) > MAX_CONNECTIONS_PER_USER
          && !caller.isAdministrator()) {
        throw new Refusal(
            ErrorCode.LIMIT_EXCEEDED,
            caller.user()
                + " has "
                + MAX_CONNECTIONS_PER_USER
                + " commands in progress already. Wait for some to finish");
      }
      task.run();
    } finally {
      countsByUser.merge(caller.user(), -1, (count, delta) -> count == 1 ? null : count + delta);
    }
  }
}
