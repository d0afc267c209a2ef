package kuntur.config;

/**
 * A name and its value, in which only references to the name's earlier value have been expanded.
 *
 * @param line the statement that gave the value
 */
public record Macro(String name, String value, LogicalLine line) {
  /** Creates a macro that no file defines; {@code origin} is reported instead of a file name. */
  public static Macro createBuiltIn(String origin, String name, String value) {
    return new Macro(name, value, new LogicalLine(origin, 0, name + " = " + value));
  }
}
