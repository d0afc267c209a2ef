package kuntur.config.syntax;

import java.util.ArrayList;
import java.util.List;

/** The lists that knobs, submit commands and attributes hold as text. */
public final class DelimitedLists {
  private DelimitedLists() {}

  /** The items between commas or white space. */
  public static List<String> split(String text) {
    return split(text, ", \t\r\n");
  }

  /** The trimmed items between any of the separators, without the empty ones. */
  public static List<String> split(String text, String separators) {
    return tokenize(text, separators, false);
  }

  /** Splits at commas only, so items may contain spaces. */
  public static List<String> splitAtCommas(String text) {
    return split(text, ",");
  }

  /** The trimmed text between commas, empty fields included. */
  public static List<String> splitFields(String text) {
    return tokenize(text, ",", true);
  }

  /**
   * Returns whether {@code name} matches {@code pattern}, in which each {@code *} matches any text.
   * Case-insensitive.
   */
  public static boolean matchesWildcard(String pattern, String name) {
    int starIndex = pattern.indexOf('*');
    if (starIndex < 0) {
      return pattern.equalsIgnoreCase(name);
    }
    if (!name.regionMatches(true, 0, pattern, 0, starIndex)) {
      return false;
    }
    int from = starIndex;
    for (int nextStarIndex = pattern.indexOf('*', starIndex + 1);
        nextStarIndex >= 0;
        nextStarIndex = pattern.indexOf('*', starIndex + 1)) {
      int length = nextStarIndex - starIndex - 1;
      while (!name.regionMatches(true, from, pattern, starIndex + 1, length)) {
        if (++from > name.length()) {
          return false;
        }
      }
      from += length;
      starIndex = nextStarIndex;
    }
    int suffixLength = pattern.length() - starIndex - 1;
    return name.length() - suffixLength >= from
        && name.regionMatches(
            true, name.length() - suffixLength, pattern, starIndex + 1, suffixLength);
  }

  private static List<String> tokenize(String text, String separators, boolean keepEmpty) {
    List<String> items = new ArrayList<>();
    int start = 0;
    for (int i = 0; i <= text.length(); i++) {
      if (i == text.length() || separators.indexOf(text.charAt(i)) >= 0) {
        String item = text.substring(start, i).trim();
        if (keepEmpty || !item.isEmpty()) {
          items.add(item);
        }
        start = i + 1;
      }
    }
    return items;
  }
}
