package kuntur.classad.format;

import java.util.Locale;
import java.util.Optional;

/** The formats of a file of ads. */
public enum AdFormat {
  /** The old syntax: a line for each attribute, and a blank line after each ad. */
  LONG,
  /** The new syntax: ads in square brackets, perhaps in a list. */
  NEW,
  /** A JSON array of objects. */
  JSON,
  /** One JSON object on each line. */
  JSON_LINES,
  XML;

  /** Returns the format that a tool's option names, as in {@code -long:json}. */
  public static Optional<AdFormat> findByName(String name) {
    return Optional.ofNullable(
        switch (name.toLowerCase(Locale.ROOT)) {
          case "long", "old" -> LONG;
          case "new" -> NEW;
          case "json" -> JSON;
          case "jsonl" -> JSON_LINES;
          case "xml" -> XML;
          default -> null;
        });
  }
}
