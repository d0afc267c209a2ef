package kuntur.pool;

/**
 * A request that a pool rejects. The {@link #code} is for programs. The message is for people: it
 * names the cause and, if there is one, the remedy.
 */
public final class Refusal extends RuntimeException {
  private static final long serialVersionUID = 2;

  private final ErrorCode code;

  public Refusal(ErrorCode code, String message) {
    super(message);
    this.code = code;
  }

  public Refusal(ErrorCode code, String message, Throwable cause) {
    super(message, cause);
    this.code = code;
  }

  /** Returns {@code exception} if it is a refusal, and else wraps it with {@code defaultCode}. */
  public static Refusal from(Exception exception, ErrorCode defaultCode) {
    return exception instanceof Refusal refusal
        ? refusal
        : new Refusal(defaultCode, String.valueOf(exception.getMessage()), exception);
  }

  public ErrorCode code() {
    return code;
  }
}
