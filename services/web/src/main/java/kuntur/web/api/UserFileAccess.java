package kuntur.web.api;

import io.javalin.http.HttpStatus;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import kuntur.os.PerUserExecutor;
import kuntur.os.UnixAccount;
import kuntur.pool.CallerIdentity;

/** Runs file operations with a user's permissions, on that user's threads. */
final class UserFileAccess {
  static final Duration TIMEOUT = Duration.ofMinutes(2);
  private static final PerUserExecutor EXECUTOR = new PerUserExecutor("web", 4);

  private UserFileAccess() {}

  static <T> T runAsUser(
      CallerIdentity caller, UnixAccount.ThrowingSupplier<T, IOException> operation)
      throws IOException {
    FutureTask<T> task =
        new FutureTask<>(() -> UnixAccount.resolveForFileAccess(caller.user()).call(operation));
    EXECUTOR.getExecutor(caller.user()).execute(task);
    try {
      return task.get(TIMEOUT.toSeconds(), TimeUnit.SECONDS);
    } catch (ExecutionException e) {
      switch (e.getCause()) {
        case AccessDeniedException denied ->
            throw new ApiException(HttpStatus.FORBIDDEN, denied.getFile() + ": permission denied");
        case IOException failure -> throw failure;
        case RuntimeException failure -> throw failure;
        case null, default -> throw new IllegalStateException(e);
      }
    } catch (TimeoutException | InterruptedException e) {
      task.cancel(true);
      throw new IOException(
          "the file operation did not finish in "
              + TIMEOUT.toSeconds()
              + " seconds; a file system may be unresponsive",
          e);
    }
  }
}
