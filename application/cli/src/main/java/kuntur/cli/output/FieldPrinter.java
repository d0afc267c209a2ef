package kuntur.cli.output;

import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import kuntur.classad.Bytes;
import kuntur.classad.ClassAd;
import kuntur.classad.Expr;
import kuntur.cli.framework.CommandException;
import kuntur.config.syntax.PrintfFormat;
import org.jspecify.annotations.Nullable;

/**
 * Prints the fields of {@code -af} and {@code -format}. Output is buffered only for a table with
 * headings.
 */
final class FieldPrinter implements AdPrinter {
  /** The fields and their delimiters. The last {@code -af} option determines the delimiters. */
  static final class Layout {
    private static final String MODIFIERS = "jlhVro,tng";

    private final List<OutputField> fields = new ArrayList<>();
    private String rowStart = "";
    private String separator = "";
    private String rowEnd = "";
    private boolean hasHeadings;

    List<OutputField> getFields() {
      return fields;
    }

    void addFormatField(String format, String text) {
      fields.add(
          new OutputField(
              text, ExprArgumentParser.parse(text), OutputField.parseFormat(format), false));
    }

    void addAutoFormatFields(String modifiers, List<String> expressions) {
      if (modifiers.chars().anyMatch(letter -> MODIFIERS.indexOf(letter) < 0)) {
        throw new CommandException(
            "-af:" + modifiers + " has an unknown modifier; choose from " + MODIFIERS);
      } else if (expressions.isEmpty() && !modifiers.contains("j")) {
        throw new CommandException(
            "-af needs at least one attribute or expression, as in -af Name");
      }
      hasHeadings |= modifiers.contains("h");
      rowStart = modifiers.contains("g") ? "\n" : "";
      separator =
          (modifiers.contains("n") ? "\n" : modifiers.contains(",") ? "," : "")
              + (modifiers.contains("t") ? "\t" : modifiers.contains("g") ? "" : " ");
      rowEnd = "\n";
      boolean isLabeled = modifiers.contains("l");
      if (modifiers.contains("j")) {
        fields.add(
            new OutputField(
                "ID",
                Expr.parse("strcat(ClusterId, \".\", ProcId)"),
                PrintfFormat.of('v'),
                isLabeled));
      }
      char letter =
          modifiers.contains("r") || modifiers.contains("o")
              ? 'r'
              : modifiers.contains("V") ? 'V' : 'v';
      for (String text : expressions) {
        fields.add(
            new OutputField(
                text, ExprArgumentParser.parse(text), PrintfFormat.of(letter), isLabeled));
      }
    }
  }

  private final Layout layout;
  private final OutputStream out;
  private final @Nullable ClassAd target;
  private final @Nullable TextTable table;

  FieldPrinter(Layout layout, OutputStream out, @Nullable ClassAd target) {
    this.layout = layout;
    this.out = out;
    this.target = target;
    table =
        layout.hasHeadings
            ? new TextTable(
                layout.fields.stream()
                    .map(field -> TextTable.Column.leftAligned(field.heading(), 0))
                    .toList(),
                layout.separator)
            : null;
  }

  @Override
  public void print(ClassAd ad) throws IOException {
    if (table != null) {
      table.addRow(layout.fields.stream().map(field -> field.render(ad, target)).toList());
      return;
    }
    StringBuilder row = new StringBuilder(layout.rowStart);
    String separator = "";
    for (OutputField field : layout.fields) {
      row.append(separator)
          .append(field.isLabeled() ? field.heading() + " = " : "")
          .append(field.render(ad, target));
      separator = layout.separator;
    }
    out.write(Bytes.encode(row.append(layout.rowEnd).toString()));
  }

  @Override
  public void finish() throws IOException {
    if (table != null) {
      table.writeTo(out);
    }
  }
}
