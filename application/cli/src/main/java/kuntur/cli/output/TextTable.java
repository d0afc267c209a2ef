package kuntur.cli.output;

import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import kuntur.classad.Bytes;

/** Rows of text, in columns that are as wide as their widest cell. */
public final class TextTable {
  /** A column's heading, minimum width and alignment. */
  public record Column(String heading, int minWidth, boolean isRightAligned) {
    public static Column leftAligned(String heading, int minWidth) {
      return new Column(heading, minWidth, false);
    }

    public static Column rightAligned(String heading, int minWidth) {
      return new Column(heading, minWidth, true);
    }
  }

  private final List<Column> columns;
  private final String separator;
  private final int[] widths;
  private final List<List<String>> rows = new ArrayList<>();
  private int maxLineLength = -1;

  public TextTable(List<Column> columns, String separator) {
    this.columns = columns;
    this.separator = separator;
    widths = new int[columns.size()];
    Arrays.setAll(widths, i -> columns.get(i).minWidth);
    addRow(columns.stream().map(Column::heading).toList());
  }

  /** Truncates lines to {@code length} characters, and strips their trailing spaces. */
  public TextTable withMaxLineLength(int length) {
    maxLineLength = length;
    return this;
  }

  /** Adds a row with a cell for each column. */
  public void addRow(List<String> cells) {
    for (int i = 0; i < cells.size(); i++) {
      widths[i] = Math.max(widths[i], cells.get(i).length());
    }
    rows.add(cells);
  }

  public void addBlankLine() {
    addRow(List.of());
  }

  /** Writes what has not been written yet: the headings and then the rows. */
  public void writeTo(OutputStream out) throws IOException {
    StringBuilder line = new StringBuilder();
    for (List<String> cells : rows) {
      line.setLength(0);
      for (int i = 0; i < cells.size(); i++) {
        int padding = widths[i] - cells.get(i).length();
        boolean isRightAligned = columns.get(i).isRightAligned;
        line.append(i > 0 ? separator : "")
            .repeat(' ', isRightAligned ? padding : 0)
            .append(cells.get(i))
            .repeat(' ', isRightAligned ? 0 : padding);
      }
      String text =
          maxLineLength < 0
              ? line.toString()
              : line.substring(0, Math.min(line.length(), maxLineLength)).stripTrailing();
      out.write(Bytes.encode(text));
      out.write('\n');
    }
    rows.clear();
  }
}
