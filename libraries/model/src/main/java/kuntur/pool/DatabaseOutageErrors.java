package kuntur.pool;

/** Creates the refusals with the code {@link ErrorCode#DATABASE_UNAVAILABLE}. */
public final class DatabaseOutageErrors {
  private static final String MESSAGE_SUFFIX = " when the database is back";

  private DatabaseOutageErrors() {}

  /** {@code advice} is completed by "when the database is back". */
  public static Refusal createRefusal(String cause, String advice) {
    return new Refusal(ErrorCode.DATABASE_UNAVAILABLE, cause + ". " + advice + MESSAGE_SUFFIX);
  }
}
