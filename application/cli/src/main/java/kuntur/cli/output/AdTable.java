package kuntur.cli.output;

import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Function;
import kuntur.classad.ClassAd;

/**
 * Prints one line for each ad. Column widths are computed from the first rows, so that a long
 * listing can be streamed.
 */
public final class AdTable implements AdPrinter {
  private static final int BUFFERED_ROW_COUNT = 2000;

  /** A column, and how it is read from an ad. */
  public record Column(TextTable.Column layout, Function<ClassAd, String> cellFormatter) {
    public static Column leftAligned(
        String heading, int width, Function<ClassAd, String> cellFormatter) {
      return new Column(TextTable.Column.leftAligned(heading, width), cellFormatter);
    }

    public static Column rightAligned(
        String heading, int width, Function<ClassAd, String> cellFormatter) {
      return new Column(TextTable.Column.rightAligned(heading, width), cellFormatter);
    }

    /** A column for a string attribute. */
    public static Column ofString(String heading, int width, String attribute) {
      return leftAligned(heading, width, ad -> ad.getString(attribute, ""));
    }

    /** A column for an integer attribute. */
    public static Column ofInteger(String heading, int width, String attribute) {
      return rightAligned(
          heading,
          width,
          ad -> {
            OptionalLong value = ad.evaluate(attribute).asLong();
            return value.isPresent() ? Long.toString(value.getAsLong()) : "_";
          });
    }
  }

  private final OutputStream out;
  private final List<Column> columns;
  private final TextTable table;
  private long rowCount;

  /** Lines are truncated to {@code maxLineLength} characters. */
  public AdTable(OutputStream out, List<Column> columns, int maxLineLength) {
    this.out = out;
    this.columns = columns;
    List<TextTable.Column> layouts = new ArrayList<>();
    for (Column column : columns) {
      layouts.add(column.layout());
    }
    table = new TextTable(layouts, " ").withMaxLineLength(maxLineLength);
  }

  public AdTable withBlankLine() {
    table.addBlankLine();
    return this;
  }

  @Override
  public void print(ClassAd ad) throws IOException {
    List<String> cells = new ArrayList<>(columns.size());
    for (Column column : columns) {
      cells.add(TextFormatting.sanitize(column.cellFormatter().apply(ad)));
    }
    table.addRow(cells);
    if (++rowCount % BUFFERED_ROW_COUNT == 0) {
      table.writeTo(out);
    }
  }

  @Override
  public void finish() throws IOException {
    table.writeTo(out);
  }
}
