package kuntur.submit.queue;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvRecord;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import kuntur.config.LogicalLine;

/** Parses the lines of an item table as CSV. */
final class CsvParser {
  /** One record, and the line on which it starts. */
  record Row(LogicalLine line, List<String> cells) {
    boolean isEmpty() {
      return countCells() == 0;
    }

    /** The cell count, without trailing blank cells. */
    int countCells() {
      int count = cells.size();
      while (count > 0 && cells.get(count - 1).isBlank()) {
        count--;
      }
      return count;
    }

    String getCell(int index) {
      return index < cells.size() ? cells.get(index) : "";
    }
  }

  private static final String EXCEL_DIRECTIVE = "sep=";

  private CsvParser() {}

  /**
   * Returns every record that is not a blank line.
   *
   * @param variableCount the expected column count of a table with no header
   */
  static List<Row> parseRows(List<LogicalLine> lines, ItemRowSplitter splitter, int variableCount) {
    String first = lines.isEmpty() ? "" : lines.getFirst().text().replace("\"", "");
    if (first.startsWith(EXCEL_DIRECTIVE) && first.length() == EXCEL_DIRECTIVE.length() + 1) {
      return parseRecords(
          lines.subList(1, lines.size()), first.charAt(first.length() - 1), splitter);
    }
    return parseRecords(lines, chooseSeparator(lines, splitter, variableCount), splitter);
  }

  /** Detects the separator from the header row, or from the first row if there is no header. */
  private static char chooseSeparator(
      List<LogicalLine> lines, ItemRowSplitter splitter, int variableCount) {
    LogicalLine sampleLine = null;
    int linesToSkip = Math.max(0, splitter.headerRow());
    for (int i = 0; i < lines.size() && sampleLine == null; i++) {
      if (!lines.get(i).text().isBlank() && linesToSkip-- == 0) {
        sampleLine = lines.get(i);
      }
    }
    String allowedSeparators = splitter.separators();
    if (sampleLine == null
        || allowedSeparators.length() == 1
        || (splitter.headerRow() < 0 && variableCount == 1)) {
      return allowedSeparators.charAt(0);
    }
    // Separators inside quotes are ignored, and a tab after a comma or semicolon is padding.
    String text = sampleLine.text().replaceAll("\"[^\"]*\"|(?<=[,;])\t+", "");
    List<Character> presentSeparators = new ArrayList<>();
    List<Character> separatorsMatchingVariableCount = new ArrayList<>();
    for (int i = 0; i < allowedSeparators.length(); i++) {
      char separator = allowedSeparators.charAt(i);
      int count = text.length() - text.replace(String.valueOf(separator), "").length();
      if (count > 0) {
        presentSeparators.add(separator);
      }
      if (splitter.headerRow() < 0 && count + 1 == variableCount) {
        separatorsMatchingVariableCount.add(separator);
      }
    }
    if (presentSeparators.size() <= 1) {
      return presentSeparators.isEmpty()
          ? allowedSeparators.charAt(0)
          : presentSeparators.getFirst();
    }
    if (separatorsMatchingVariableCount.size() != 1) {
      throw sampleLine.createException(
          "the separator is ambiguous: this row has more than one of comma, semicolon and tab",
          "add the table option sep=comma, sep=; or sep=tab");
    }
    return separatorsMatchingVariableCount.getFirst();
  }

  private static List<Row> parseRecords(
      List<LogicalLine> lines, char separator, ItemRowSplitter splitter) {
    StringJoiner text = new StringJoiner("\n");
    for (LogicalLine line : lines) {
      text.add(line.text());
    }
    CsvReader<CsvRecord> records =
        CsvReader.builder()
            .fieldSeparator(separator)
            .skipEmptyLines(false)
            .extraFieldStrategy(FieldMismatchStrategy.IGNORE)
            .missingFieldStrategy(FieldMismatchStrategy.IGNORE)
            .allowUnclosedQuote(false)
            .trimWhitespacesAroundQuotes(splitter.trim())
            .ofCsvRecord(text.toString());
    List<Row> rows = new ArrayList<>();
    int nextLineIndex = 0;
    try {
      for (CsvRecord record : records) {
        nextLineIndex = (int) record.getStartingLineNumber();
        LogicalLine line = lines.get(nextLineIndex - 1);
        List<String> cells = new ArrayList<>(record.getFieldCount());
        for (String cell : record.getFields()) {
          cells.add(splitter.trim() ? cell.strip() : cell);
          nextLineIndex += cell.length() - cell.replace("\n", "").length();
        }
        if (!line.text().isBlank()) {
          rows.add(new Row(line, cells));
        }
      }
    } catch (CsvParseException e) {
      Throwable cause = e.getCause() == null ? e : e.getCause();
      throw lines
          .get(Math.min(nextLineIndex, lines.size() - 1))
          .createException(
              "this row is not valid CSV: " + cause.getMessage(),
              "enclose the whole cell in double quotes, and write each quote inside it twice");
    }
    return rows;
  }
}
