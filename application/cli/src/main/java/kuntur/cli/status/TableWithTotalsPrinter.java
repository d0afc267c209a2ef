package kuntur.cli.status;

import java.io.IOException;
import kuntur.classad.ClassAd;
import kuntur.cli.output.AdPrinter;

/** A table and then its totals, or nothing if there are no ads. */
final class TableWithTotalsPrinter implements AdPrinter {
  private final AdPrinter table;
  private final AdPrinter totals;
  private boolean hasRows;

  TableWithTotalsPrinter(AdPrinter table, AdPrinter totals) {
    this.table = table;
    this.totals = totals;
  }

  @Override
  public void print(ClassAd ad) throws IOException {
    hasRows = true;
    table.print(ad);
    totals.print(ad);
  }

  @Override
  public void finish() throws IOException {
    if (hasRows) {
      table.finish();
      totals.finish();
    }
  }
}
