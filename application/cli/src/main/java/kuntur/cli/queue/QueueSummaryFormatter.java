package kuntur.cli.queue;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.CommonAttributes;
import kuntur.classad.attributes.JobAttributes;
import kuntur.classad.attributes.ProtocolAttributes;
import kuntur.cli.framework.CommandContext;
import kuntur.cli.output.AdTable;
import kuntur.cli.output.AdTable.Column;
import kuntur.cli.output.TextFormatting;
import kuntur.cli.output.TimeColumnFormat;
import kuntur.pool.JobStatusCounts;

/**
 * Prints the heading, the batches and the totals of {@code condor_q}, from the summary ad that ends
 * a queue's response.
 */
record QueueSummaryFormatter(CommandContext context) {
  void printHeading(ClassAd summary) {
    String source =
        summary.has(CommonAttributes.MY_ADDRESS)
            ? "Schedd: "
                + summary.getString(CommonAttributes.NAME, "")
                + " : "
                + summary.getString(CommonAttributes.MY_ADDRESS, "")
            : "Jobads: " + summary.getString(CommonAttributes.NAME, "");
    context.println(
        "\n\n-- "
            + source
            + " @ "
            + TimeColumnFormat.formatTimestamp(
                summary.getLong(
                    ProtocolAttributes.SERVER_TIME, System.currentTimeMillis() / 1000)));
  }

  /**
   * The number of finished jobs is known only if {@code hasEntireClusters}, that is, every job of
   * the clusters was counted.
   */
  void printBatches(List<ClassAd> batches, boolean hasEntireClusters, int maxLineLength)
      throws IOException {
    boolean showHeldColumn = batches.isEmpty();
    for (ClassAd batch : batches) {
      showHeldColumn |= batch.getLong(ProtocolAttributes.HELD, 0) > 0;
    }
    List<Column> columns = new ArrayList<>();
    columns.add(Column.ofString("OWNER", batches.isEmpty() ? 0 : 8, JobAttributes.OWNER));
    columns.add(
        Column.ofString("BATCH_NAME", batches.isEmpty() ? 13 : 12, JobAttributes.JOB_BATCH_NAME));
    columns.add(
        Column.rightAligned(
            "SUBMITTED",
            11,
            batch -> TimeColumnFormat.formatDate(batch.getLong(JobAttributes.Q_DATE, -1))));
    columns.add(
        createCountColumn(
            "DONE", hasEntireClusters ? ProtocolAttributes.DONE : ProtocolAttributes.COMPLETED));
    columns.add(
        Column.rightAligned(
            "RUN ",
            6,
            batch ->
                TextFormatting.formatCountCell(
                    batch.getLong(ProtocolAttributes.RUNNING, 0)
                        + batch.getLong(ProtocolAttributes.SUSPENDED, 0))));
    columns.add(createCountColumn("IDLE", ProtocolAttributes.IDLE));
    if (showHeldColumn) {
      columns.add(createCountColumn("HOLD", ProtocolAttributes.HELD));
    }
    columns.add(createCountColumn("TOTAL", ProtocolAttributes.TOTAL));
    columns.add(Column.ofString("JOB_IDS", 0, ProtocolAttributes.JOB_IDS));
    AdTable table = new AdTable(context.out(), columns, maxLineLength);
    for (ClassAd batch : batches) {
      table.print(batch);
    }
    table.finish();
  }

  private static Column createCountColumn(String heading, String attribute) {
    return Column.rightAligned(
        heading, 6, batch -> TextFormatting.formatCountCell(batch.getLong(attribute, 0)));
  }

  void printTotals(ClassAd summary, boolean onlyMine) {
    printTotalLine("query", summary, "");
    if (onlyMine && summary.has(ProtocolAttributes.MY_JOBS)) {
      printTotalLine(summary.getString(ProtocolAttributes.MY_NAME, ""), summary, "My");
    }
    if (summary.has(ProtocolAttributes.ALLUSERS_JOBS)) {
      printTotalLine("all users", summary, "Allusers");
    }
    context.println("");
  }

  private void printTotalLine(String label, ClassAd summary, String prefix) {
    context.println(
        "Total for "
            + label
            + ": "
            + TextFormatting.formatJobCounts(JobStatusCounts.read(summary, prefix)));
  }
}
