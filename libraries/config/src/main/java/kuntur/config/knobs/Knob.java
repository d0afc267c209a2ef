package kuntur.config.knobs;

/**
 * One row of the knob table.
 *
 * @param name may contain {@code *} wildcards, each matching any text
 * @param defaultValue the unexpanded default; empty if there is none
 */
public record Knob(
    String section,
    String name,
    Type type,
    KnobSupport support,
    String defaultValue,
    String description) {

  /** What a knob's value must be. */
  public enum Type {
    STRING,
    PATH,
    LIST,
    INTEGER,
    REAL,
    BOOLEAN,
    EXPRESSION
  }

  /** What Kuntur does when the knob is set. */
  public enum KnobSupport {
    /** It takes effect. */
    ACTS,
    /** It is an upper bound on a delay, which Kuntur satisfies by reacting immediately. */
    BOUND,
    /** Other knobs reference it. */
    MACRO,
    /** It has no effect, and ignoring it does not weaken security. */
    IGNORED,
    /** It has no effect, and any value but a false one would have tightened security. */
    GUARDS_IF_SET,
    /** It has no effect, and a false value would have tightened security. */
    GUARDS_IF_FALSE,
    /**
     * It has no effect, and would have tightened security if it lists no authentication method that
     * the owner can use.
     */
    METHODS
  }

  public boolean isPattern() {
    return name.contains("*");
  }

  public boolean isSupported() {
    return support == KnobSupport.ACTS
        || support == KnobSupport.BOUND
        || support == KnobSupport.MACRO;
  }
}
