package kuntur.submit.queue;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import kuntur.config.LogicalLine;
import kuntur.config.syntax.MacroCharacterClasses;
import kuntur.submit.macro.WarningSet;
import kuntur.submit.queue.CsvParser.Row;
import org.jspecify.annotations.Nullable;

/** Converts the rows of {@code queue from table} to variables and items. */
final class TableReader {
  private static final String HEADER_FIX =
      "if this is not the header, add the table option header=ROW, which counts non-blank lines "
          + "from 0, or header=none";
  private static final List<String> TOTAL_LABELS = List.of("total", "totals", "grand total", "sum");

  private final QueueStatement statement;
  private final WarningSet warnings;

  TableReader(QueueStatement statement, WarningSet warnings) {
    this.statement = statement;
    this.warnings = warnings;
  }

  /**
   * Reads the table.
   *
   * @param variables the column names of a table with no header
   * @param expandsMacros whether a {@code $(name)} in a cell is a macro reference
   */
  ItemReader.ItemTable readTable(
      List<LogicalLine> lines, List<String> variables, boolean expandsMacros) {
    ItemRowSplitter rowSplitter = statement.splitter();
    List<Row> rows = parseRows(lines, variables.size());
    if (rowSplitter.headerRow() > 0 && rowSplitter.headerRow() >= rows.size() && !rows.isEmpty()) {
      throw statement
          .line()
          .createException(
              "header=" + rowSplitter.headerRow() + " is past the table's " + rows.size() + " rows",
              "count non-blank lines from 0");
    } else if (rowSplitter.headerRow() > 0 && !rows.isEmpty()) {
      rows.subList(0, rowSplitter.headerRow()).clear();
      rows.subList(1, Math.clamp(1L + rowSplitter.skipRows(), 1, rows.size())).clear();
    }
    rows.removeIf(Row::isEmpty);
    Row header = rowSplitter.headerRow() < 0 || rows.isEmpty() ? null : rows.removeFirst();
    List<String> names = header == null ? variables : parseHeader(header);
    List<List<String>> items = new ArrayList<>(rows.size());
    for (Row row : rows) {
      requireNamedCells(row, names, header);
      List<String> values = new ArrayList<>(names.size());
      for (int i = 0; i < names.size(); i++) {
        if (!names.get(i).isEmpty()) {
          values.add(expandsMacros ? row.getCell(i) : row.getCell(i).replace("$", "$(DOLLAR)"));
        }
      }
      items.add(values);
    }
    if (rows.size() > 2) {
      rejectTotalsRow(rows);
      warnAboutSecondHeader(rows);
    }
    return new ItemReader.ItemTable(
        names.stream().filter(Predicate.not(String::isEmpty)).toList(), items);
  }

  private List<Row> parseRows(List<LogicalLine> lines, int variableCount) {
    ItemRowSplitter rowSplitter = statement.splitter();
    if (rowSplitter.isCsv()) {
      return CsvParser.parseRows(lines, rowSplitter, variableCount);
    }
    List<Row> rows = new ArrayList<>();
    int cellCount = Integer.MAX_VALUE;
    for (LogicalLine line : lines) {
      Row row = new Row(line, rowSplitter.split(line.text(), cellCount));
      // As in a plain item list, the last variable takes the rest of the line.
      cellCount = rows.size() == rowSplitter.headerRow() ? row.cells().size() : cellCount;
      rows.add(row);
    }
    return rows;
  }

  /** Returns each column's variable, which is empty if the column has no heading. */
  private static List<String> parseHeader(Row header) {
    List<String> names = new ArrayList<>();
    Set<String> keys = new HashSet<>();
    for (String cell : header.cells().subList(0, header.countCells())) {
      // A single heading with spaces is more likely a title, or a header with another separator.
      String name =
          header.countCells() == 1
              ? cell.strip()
              : cell.strip().replace(' ', '_').replace('-', '_');
      if (!name.isEmpty() && !MacroCharacterClasses.isName(name)) {
        throw header
            .line()
            .createException(
                "the heading \"" + cell + "\" is not a valid variable name",
                "use letters, digits and _; " + HEADER_FIX);
      } else if (!name.isEmpty() && !keys.add(MacroCharacterClasses.toKey(name))) {
        throw header
            .line()
            .createException(
                "two columns have the heading \"" + cell + "\"", "rename one; " + HEADER_FIX);
      }
      names.add(name);
    }
    return names;
  }

  private static void requireNamedCells(Row row, List<String> names, @Nullable Row header) {
    // Column 0 may be unnamed: pandas and R write their row index there.
    for (int i = 1; i < row.cells().size(); i++) {
      if ((i >= names.size() || names.get(i).isEmpty()) && !row.getCell(i).isBlank()) {
        String cell = "the value \"" + row.getCell(i) + "\" in column " + (i + 1);
        throw header == null
            ? row.line()
                .createException(
                    cell + " has no variable",
                    "quote a cell that contains the separator, or name a variable for each column")
            : row.line()
                .createException(
                    cell + " has no heading on line " + header.line().number(),
                    "quote a cell that contains the separator, or add a heading to that line; "
                        + HEADER_FIX.replace("this", "that"));
      }
    }
  }

  /** Rejects a last row that has a label such as Total and the sum of a column. */
  private void rejectTotalsRow(List<Row> rows) {
    Row last = rows.getLast();
    if (!statement.slice().isSelected(rows.size() - 1, rows.size())
        || !TOTAL_LABELS.contains(MacroCharacterClasses.toKey(last.getCell(0)).replace(":", ""))) {
      return;
    }
    for (int i = 1; i < last.cells().size(); i++) {
      BigDecimal total = parseNumber(last.getCell(i));
      BigDecimal sum = sumColumn(rows.subList(0, rows.size() - 1), i);
      if (total != null && sum != null && total.compareTo(sum) == 0) {
        throw last.line()
            .createException(
                "this is a totals row, not an item: column " + (i + 1) + " holds the column's sum",
                "delete the row, or skip it with queue from [:-1] table FILE");
      }
    }
  }

  /** Warns if the first item contains no number, and has text above a numeric column. */
  private void warnAboutSecondHeader(List<Row> rows) {
    Row first = rows.getFirst();
    if (!statement.slice().isSelected(0, rows.size())
        || first.cells().stream().anyMatch(cell -> parseNumber(cell) != null)) {
      return;
    }
    for (int i = 0; i < first.cells().size(); i++) {
      if (!first.getCell(i).isEmpty() && sumColumn(rows.subList(1, rows.size()), i) != null) {
        warnings.add(
            first
                .line()
                .createDiagnostic(
                    "this row becomes a job, but looks like headings or units: \""
                        + first.getCell(i)
                        + "\" is above a column of numbers",
                    "if it is not an item, delete it, or write queue from [1:] table FILE"));
        return;
      }
    }
  }

  /** Returns null unless every cell of the column is a number. */
  private static @Nullable BigDecimal sumColumn(List<Row> rows, int index) {
    BigDecimal sum = BigDecimal.ZERO;
    for (Row row : rows) {
      BigDecimal number = parseNumber(row.getCell(index));
      if (number == null) {
        return null;
      }
      sum = sum.add(number);
    }
    return sum;
  }

  private static @Nullable BigDecimal parseNumber(String cell) {
    return cell.matches("-?\\d{1,30}([.,]\\d{1,30})?")
        ? new BigDecimal(cell.replace(',', '.'))
        : null;
  }
}
