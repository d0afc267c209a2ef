package kuntur.cli.status;

import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import kuntur.classad.ClassAd;
import kuntur.cli.output.AdPrinter;
import kuntur.cli.output.TextTable;

/**
 * Prints the sums of {@code attributes} over all ads, or the number of ads if there are no
 * attributes.
 */
final class AttributeTotals implements AdPrinter {
  private final OutputStream out;
  private final List<String> attributes;
  private final long[] sums;

  AttributeTotals(OutputStream out, List<String> attributes) {
    this.out = out;
    this.attributes = attributes;
    sums = new long[Math.max(1, attributes.size())];
  }

  @Override
  public void print(ClassAd ad) {
    Arrays.setAll(
        sums, i -> sums[i] + (attributes.isEmpty() ? 1 : ad.getLong(attributes.get(i), 0)));
  }

  @Override
  public void finish() throws IOException {
    List<TextTable.Column> columns =
        new ArrayList<>(List.of(TextTable.Column.rightAligned("", 14)));
    List<String> row = new ArrayList<>(List.of("Total"));
    for (int i = 0; i < sums.length; i++) {
      columns.add(
          TextTable.Column.rightAligned(attributes.isEmpty() ? "Ads" : attributes.get(i), 17));
      row.add(Long.toString(sums[i]));
    }
    TextTable table = new TextTable(columns, " ");
    table.addBlankLine();
    table.addRow(row);
    out.write('\n');
    table.writeTo(out);
  }
}
