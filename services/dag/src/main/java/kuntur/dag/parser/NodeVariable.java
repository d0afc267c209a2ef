package kuntur.dag.parser;

/** One macro of a VARS line. */
public record NodeVariable(String name, String value, Placement placement) {
  /** Whether it is set before the submit description is read, or after. */
  public enum Placement {
    DEFAULT,
    PREPEND,
    APPEND
  }
}
