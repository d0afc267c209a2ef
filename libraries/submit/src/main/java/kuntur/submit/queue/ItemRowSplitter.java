package kuntur.submit.queue;

import java.util.ArrayList;
import java.util.List;
import kuntur.config.ConstantParser;
import kuntur.config.MacroException;
import kuntur.config.syntax.DelimitedLists;
import kuntur.config.syntax.MacroCharacterClasses;

/**
 * Splits a row of items into fields.
 *
 * @param headerRow the index of the row that names the variables, or -1
 * @param skipRows the number of rows to skip after a header that is not the first row
 */
public record ItemRowSplitter(String separators, boolean trim, int headerRow, int skipRows) {
  static final ItemRowSplitter STANDARD = new ItemRowSplitter(", \t", true, -1, 0);
  static final ItemRowSplitter COMMAS = new ItemRowSplitter(",", true, -1, 0);

  /** The separators of which a CSV table uses one. */
  private static final String CSV_SEPARATORS = ",;\t";

  private static final ItemRowSplitter TABLE = new ItemRowSplitter(CSV_SEPARATORS, true, 0, 0);

  private static final String UNIT_SEPARATOR = "\u001f";

  /** Reads the options in {@code from table(...)}. */
  static ItemRowSplitter parse(String options) {
    ItemRowSplitter result = TABLE;
    for (String option : DelimitedLists.splitAtCommas(options)) {
      int equalsIndex = option.indexOf('=');
      String value = option.substring(equalsIndex + 1).trim();
      String spaces = result.separators.contains(" ") ? " \t" : "";
      result =
          switch (MacroCharacterClasses.toKey(
              equalsIndex < 0 ? option : option.substring(0, equalsIndex).trim())) {
            case "standard" -> STANDARD;
            case "csv" -> new ItemRowSplitter(TABLE.separators, true, -1, 0);
            case "header" ->
                new ItemRowSplitter(
                    result.separators, result.trim, parseRowNumber(value), result.skipRows);
            case "skip" ->
                new ItemRowSplitter(
                    result.separators, result.trim, result.headerRow, parseRowNumber(value));
            case "trim" ->
                new ItemRowSplitter(
                    result.separators, parseBoolean(value), result.headerRow, result.skipRows);
            case "sep" -> result.withSeparators(parseSeparator(value) + spaces);
            case "comma_sep" ->
                result.withSeparators(parseBoolean(value) ? "," + spaces : STANDARD.separators);
            default -> throw createInvalidOptionException(option);
          };
    }
    return result;
  }

  private static String parseSeparator(String value) {
    return switch (MacroCharacterClasses.toKey(value)) {
      case "tab", "\\t" -> "\t";
      case "comma" -> ",";
      default -> {
        if (value.startsWith("\"")) {
          throw createInvalidOptionException(value);
        }
        yield value.substring(0, Math.min(1, value.length()));
      }
    };
  }

  /** Whether rows are CSV records, rather than lines that white space also splits. */
  boolean isCsv() {
    return separators.length() == 1 || separators.equals(CSV_SEPARATORS);
  }

  /**
   * Splits {@code row} into at most {@code maxFields} fields; the last one contains the rest of the
   * row.
   */
  List<String> split(String row, int maxFields) {
    if (maxFields == 1) {
      return List.of(row);
    }
    String effectiveSeparators = row.contains(UNIT_SEPARATOR) ? UNIT_SEPARATOR : separators;
    List<String> fields = new ArrayList<>();
    int start = 0;
    for (int i = 0; i < row.length() && fields.size() < maxFields - 1; i++) {
      boolean isPadding = trim && i == start && MacroCharacterClasses.isSpace(row.charAt(i));
      if (isPadding) {
        start++;
      } else if (effectiveSeparators.indexOf(row.charAt(i)) >= 0) {
        fields.add(trimIfEnabled(row.substring(start, i)));
        start = i + 1;
      }
    }
    fields.add(trimIfEnabled(row.substring(start)));
    return List.copyOf(fields);
  }

  private String trimIfEnabled(String field) {
    return trim ? field.trim() : field;
  }

  private ItemRowSplitter withSeparators(String characters) {
    return new ItemRowSplitter(characters, trim, headerRow, skipRows);
  }

  private static int parseRowNumber(String value) {
    return value.equalsIgnoreCase("none")
        ? -1
        : Math.clamp(
            ConstantParser.parseLong(value).orElseThrow(() -> createInvalidOptionException(value)),
            -1,
            Integer.MAX_VALUE);
  }

  private static boolean parseBoolean(String value) {
    return ConstantParser.parseBoolean(value)
        .orElseThrow(() -> createInvalidOptionException(value));
  }

  private static MacroException createInvalidOptionException(String text) {
    return new MacroException(
        "\"" + text + "\" is not a table option",
        "use standard, csv, header=ROW, header=none, skip=ROWS, trim=BOOLEAN or sep=CHARACTER");
  }
}
