package kuntur.pool;

/**
 * The authorization level that a command requires. {@link CallerIdentity} then decides which jobs
 * may be modified.
 */
public enum AccessLevel {
  READ("READ"),
  WRITE("WRITE"),
  ADMINISTER("ADMINISTRATOR");

  /** The level's name in knobs such as {@code ALLOW_READ}. */
  public final String knobName;

  AccessLevel(String knobName) {
    this.knobName = knobName;
  }
}
