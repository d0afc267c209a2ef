package kuntur.config.syntax;

import java.util.Optional;

/** Suggests the intended name for a misspelled one. */
public final class SpellingSuggester {
  private static final int MIN_LENGTH_FOR_ONE_EDIT = 4;
  private static final int MIN_LENGTH_FOR_TWO_EDITS = 9;

  private SpellingSuggester() {}

  /**
   * Returns the closest of {@code names} within one edit of {@code input}, or two for a long input.
   * Case, underscores and hyphens are ignored.
   */
  public static Optional<String> findClosest(String input, Iterable<String> names) {
    String normalizedInput = normalizeName(input);
    int maxEdits =
        normalizedInput.length() < MIN_LENGTH_FOR_ONE_EDIT
            ? 0
            : normalizedInput.length() < MIN_LENGTH_FOR_TWO_EDITS ? 1 : 2;
    String best = null;
    for (String name : names) {
      String candidate = normalizeName(name);
      if (Math.abs(candidate.length() - normalizedInput.length()) <= maxEdits
          && !name.equalsIgnoreCase(input)) {
        int editCount = computeEditDistance(normalizedInput, candidate, maxEdits);
        if (editCount <= maxEdits) {
          best = name;
          maxEdits = editCount - 1;
        }
      }
    }
    return Optional.ofNullable(best);
  }

  private static String normalizeName(String name) {
    return MacroCharacterClasses.toKey(name).replace("_", "").replace("-", "");
  }

  /**
   * Counts insertions, deletions, substitutions and adjacent transpositions. Stops early once the
   * distance exceeds {@code maxDistance}.
   */
  private static int computeEditDistance(String a, String b, int maxDistance) {
    int[] secondPreviousRow = new int[b.length() + 1];
    int[] previousRow = new int[b.length() + 1];
    for (int i = 0; i <= a.length(); i++) {
      int[] row = new int[b.length() + 1];
      int rowMinimum = i;
      for (int j = 0; j <= b.length(); j++) {
        if (i == 0 || j == 0) {
          row[j] = i + j;
          continue;
        }
        int substitutionCost = previousRow[j - 1] + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
        row[j] = Math.min(substitutionCost, Math.min(previousRow[j], row[j - 1]) + 1);
        if (i > 1
            && j > 1
            && a.charAt(i - 1) == b.charAt(j - 2)
            && a.charAt(i - 2) == b.charAt(j - 1)) {
          row[j] = Math.min(row[j], secondPreviousRow[j - 2] + 1);
        }
        rowMinimum = Math.min(rowMinimum, row[j]);
      }
      if (rowMinimum > maxDistance) {
        return rowMinimum;
      }
      secondPreviousRow = previousRow;
      previousRow = row;
    }
    return previousRow[b.length()];
  }
}
