package kuntur.dag.parser;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import kuntur.config.Diagnostic;
import kuntur.config.DiagnosticException;
import kuntur.config.LogicalLine;
import org.jspecify.annotations.Nullable;

/** One command of a DAG file, whose tokens are consumed from left to right. */
final class DagStatement {
  final LogicalLine line;

  /** The command's keyword, in upper case and with underscores for hyphens. */
  final String keyword;

  /** The lines of a description that follow the command. */
  @Nullable String inlineDescription;

  private final String text;
  private int position;
  private int tokenStart;

  DagStatement(LogicalLine line) {
    this.line = line;
    text = line.text();
    keyword = normalizeKeyword(nextToken("a command"));
  }

  private static String normalizeKeyword(String token) {
    return token.toUpperCase(Locale.ROOT).replace('-', '_');
  }

  boolean hasNext() {
    while (position < text.length() && text.charAt(position) <= ' ') {
      position++;
    }
    return position < text.length();
  }

  /**
   * Consumes the next token, which may be double-quoted. {@code description} names it in the error
   * if it is missing.
   */
  String nextToken(String description) {
    if (!hasNext()) {
      tokenStart = position;
      throw createException("the line ends before " + description, "add it");
    }
    tokenStart = position;
    int closingQuoteIndex = text.charAt(position) == '"' ? text.indexOf('"', position + 1) : -1;
    if (closingQuoteIndex > position + 1) {
      position = closingQuoteIndex + 1;
      return text.substring(tokenStart + 1, closingQuoteIndex);
    }
    while (position < text.length() && text.charAt(position) > ' ') {
      position++;
    }
    return text.substring(tokenStart, position);
  }

  /** Consumes the next token if it is the keyword {@code expected}, and returns whether it was. */
  boolean acceptKeyword(String expected) {
    int savedPosition = position;
    if (hasNext()
        && text.regionMatches(true, position, expected, 0, 1)
        && normalizeKeyword(nextToken(expected)).equals(expected)) {
      return true;
    }
    position = savedPosition;
    return false;
  }

  String nextKeyword(String... choices) {
    String names = String.join(" or ", choices).replace('_', '-');
    String token = normalizeKeyword(nextToken(names));
    if (!List.of(choices).contains(token)) {
      throw createException("unexpected keyword", "write " + names);
    }
    return token;
  }

  boolean hasNextInt() {
    return hasNext() && Character.isDigit(text.charAt(position));
  }

  int nextInt(String description, int min, int max) {
    String token = nextToken(description);
    long number = token.matches("[-+]?\\d{1,10}") ? Long.parseLong(token) : Long.MAX_VALUE;
    if (number < min || number > max) {
      String range =
          min == Integer.MIN_VALUE
              ? ""
              : " from " + min + (max == Integer.MAX_VALUE ? " up" : " to " + max);
      throw createException(
          "\"" + token + "\" cannot be " + description, "write an integer" + range);
    }
    return (int) number;
  }

  int nextInt(String description) {
    return nextInt(description, Integer.MIN_VALUE, Integer.MAX_VALUE);
  }

  String consumeRemainder(String description) {
    nextToken(description);
    position = text.length();
    return text.substring(tokenStart);
  }

  /** Consumes {@code name="value"}, in which a backslash escapes a quote or a backslash. */
  Map.Entry<String, String> nextAssignment() {
    int equalsIndex = hasNext() ? text.indexOf('=', position) : -1;
    tokenStart = position;
    String name = equalsIndex < 0 ? "" : text.substring(position, equalsIndex).strip();
    if (name.isEmpty()
        || !name.chars()
            .skip(name.startsWith("+") ? 1 : 0)
            .allMatch(c -> Character.isLetterOrDigit(c) || c == '_' || c == '.')) {
      throw createException("this is not a macro and its value", "write name=\"value\"");
    }
    position = equalsIndex + 1;
    if (!hasNext() || text.charAt(position) != '"') {
      throw createException(
          "the value of " + name + " is not in double quotes", "write " + name + "=\"value\"");
    }
    StringBuilder value = new StringBuilder();
    for (position++; position < text.length() && text.charAt(position) != '"'; position++) {
      if (text.startsWith("\\\"", position) || text.startsWith("\\\\", position)) {
        position++;
      }
      value.append(text.charAt(position));
    }
    if (position++ == text.length()) {
      throw createException("the value of " + name + " has no closing quote", "end it with \"");
    }
    return Map.entry(name, value.toString());
  }

  void expectEnd() {
    if (hasNext()) {
      String extraToken = nextToken("");
      throw createException(
          "\"" + extraToken + "\" is not expected here",
          extraToken.startsWith("#") ? "put the comment on a line of its own" : "remove it");
    }
  }

  /** Creates a diagnostic at the last consumed token. */
  Diagnostic createDiagnostic(String cause, String fix) {
    return line.createDiagnosticAtColumn(tokenStart, cause, fix);
  }

  DiagnosticException createException(String cause, String fix) {
    return createDiagnostic(cause, fix).toException();
  }
}
