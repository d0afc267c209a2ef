package kuntur.config.syntax;

import java.util.Locale;

/** The character classes of the macro language, which are ASCII in every locale. */
public final class MacroCharacterClasses {
  private MacroCharacterClasses() {}

  public static boolean isSpace(char c) {
    return c == ' ' || (c >= '\t' && c <= '\r');
  }

  public static boolean isDigit(char c) {
    return c >= '0' && c <= '9';
  }

  public static boolean isWordChar(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || isDigit(c) || c == '_';
  }

  public static boolean isNameChar(char c) {
    return isWordChar(c) || c == '.' || c == '/';
  }

  public static boolean isName(String text) {
    return !text.isEmpty() && findNameEnd(text, 0) == text.length();
  }

  /** The end of the run of name characters that starts at {@code from}. */
  public static int findNameEnd(String text, int from) {
    int end = from;
    while (end < text.length() && isNameChar(text.charAt(end))) {
      end++;
    }
    return end;
  }

  /** Returns the index of the first whitespace character in {@code text}, or its length. */
  public static int findTokenEnd(String text) {
    int end = 0;
    while (end < text.length() && !isSpace(text.charAt(end))) {
      end++;
    }
    return end;
  }

  /** Returns {@code name} in lower case, the form in which names are compared. */
  public static String toKey(String name) {
    return name.toLowerCase(Locale.ROOT);
  }

  public static boolean startsWithIgnoreCase(String text, String prefix) {
    return text.regionMatches(true, 0, prefix, 0, prefix.length());
  }

  /** Removes one pair of enclosing double quotes, if present. */
  public static String unquote(String text) {
    return isQuoted(text) ? text.substring(1, text.length() - 1) : text;
  }

  public static boolean isQuoted(String text) {
    return text.length() > 1 && text.startsWith("\"") && text.endsWith("\"");
  }

  /**
   * Returns the index of the parenthesis that closes the one at {@code openIndex}, or -1 if there
   * is none or the nesting is too deep.
   */
  public static int findClosingParenthesis(String text, int openIndex) {
    int depth = 0;
    for (int i = openIndex; i < text.length() && depth <= MacroLimits.MAX_MACRO_DEPTH; i++) {
      char c = text.charAt(i);
      if (c == '(') {
        depth++;
      } else if (c == ')' && --depth == 0) {
        return i;
      }
    }
    return -1;
  }
}
