package kuntur.classad.regex;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A position in a pattern. Running past the end means that the pattern is malformed. */
final class PatternCursor {
  private final String text;
  private int position;

  PatternCursor(String text) {
    this.text = text;
  }

  boolean isAtEnd() {
    return position == text.length();
  }

  boolean isAt(String expected) {
    return text.startsWith(expected, position);
  }

  boolean tryConsume(String expected) {
    boolean found = isAt(expected);
    position += found ? expected.length() : 0;
    return found;
  }

  /**
   * Consumes a match of {@code expected} at the current position. Returns null if there is none.
   */
  @Nullable Matcher tryConsume(Pattern expected) {
    Matcher match = expected.matcher(text).region(position, text.length());
    if (!match.lookingAt()) {
      return null;
    }
    position = match.end();
    return match;
  }

  char readChar() {
    require(!isAtEnd(), "unexpected end of pattern");
    return text.charAt(position++);
  }

  /** Consumes input up to and including {@code delimiter}, and returns the text before it. */
  String readUntil(String delimiter, boolean delimiterRequired) {
    int end = text.indexOf(delimiter, position);
    require(end >= 0 || !delimiterRequired, "missing " + delimiter);
    String content = text.substring(position, end < 0 ? text.length() : end);
    position = end < 0 ? text.length() : end + delimiter.length();
    return content;
  }

  static void require(boolean condition, String errorMessage) {
    if (!condition) {
      throw new IllegalArgumentException(errorMessage);
    }
  }
}
