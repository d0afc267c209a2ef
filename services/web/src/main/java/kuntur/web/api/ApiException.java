package kuntur.web.api;

import io.javalin.http.Context;
import io.javalin.http.HttpStatus;
import java.io.IOException;
import java.io.UncheckedIOException;
import kuntur.pool.ErrorCode;
import kuntur.pool.Refusal;

/** Fails a request with an HTTP status, and a message that gives the cause and the fix. */
public final class ApiException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** The body of every error response. */
  record Failure(String error) {}

  private final HttpStatus status;

  public ApiException(HttpStatus status, String message) {
    super(message);
    this.status = status;
  }

  static ApiException badRequest(String message) {
    return new ApiException(HttpStatus.BAD_REQUEST, message);
  }

  static ApiException notFound(String message) {
    return new ApiException(HttpStatus.NOT_FOUND, message);
  }

  public static ApiException of(Exception exception) {
    String message = String.valueOf(exception.getMessage());
    return switch (exception) {
      case ApiException apiException -> apiException;
      case Refusal refusal -> new ApiException(toHttpStatus(refusal.code()), message);
      case IOException _, UncheckedIOException _ ->
          new ApiException(HttpStatus.SERVICE_UNAVAILABLE, message);
      default -> {
        System.getLogger("web")
            .log(System.Logger.Level.ERROR, "a fault in Kuntur; please report it", exception);
        yield new ApiException(
            HttpStatus.INTERNAL_SERVER_ERROR, "internal error; see the pool's log");
      }
    };
  }

  static HttpStatus toHttpStatus(ErrorCode code) {
    return switch (code) {
      case INVALID_ARGUMENT -> HttpStatus.BAD_REQUEST;
      case UNAUTHENTICATED -> HttpStatus.UNAUTHORIZED;
      case PERMISSION_DENIED -> HttpStatus.FORBIDDEN;
      case NOT_FOUND -> HttpStatus.NOT_FOUND;
      case FAILED_PRECONDITION -> HttpStatus.CONFLICT;
      case LIMIT_EXCEEDED -> HttpStatus.TOO_MANY_REQUESTS;
      case INTERNAL, UNKNOWN -> HttpStatus.INTERNAL_SERVER_ERROR;
      case UNSUPPORTED -> HttpStatus.NOT_IMPLEMENTED;
      case UNAVAILABLE, DATABASE_UNAVAILABLE -> HttpStatus.SERVICE_UNAVAILABLE;
    };
  }

  public void sendResponse(Context http) {
    if (status == HttpStatus.UNAUTHORIZED) {
      http.header("WWW-Authenticate", "Bearer");
    }
    JsonSerialization.sendJson(http.status(status), new Failure(String.valueOf(getMessage())));
  }
}
