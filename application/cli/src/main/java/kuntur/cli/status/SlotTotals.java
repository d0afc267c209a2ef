package kuntur.cli.status;

import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import kuntur.classad.Bytes;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.MachineAttributes;
import kuntur.cli.output.AdPrinter;
import kuntur.cli.output.TextTable;
import kuntur.cli.output.TextTable.Column;

/** Counts slots by platform and state. */
final class SlotTotals implements AdPrinter {
  private static final int LABEL_WIDTH = 14;

  /** The counts, in the order of their columns. The first is of all slots. */
  private static final List<String> STATES =
      List.of(
          "Total",
          "Owner",
          "Claimed",
          "Unclaimed",
          "Matched",
          "Preempting",
          "Drained",
          "Backfill",
          "BkIdle");

  private final OutputStream out;
  private final boolean wide;
  private final Map<String, long[]> countsByPlatform = new TreeMap<>();
  private final long[] totalCounts = new long[STATES.size()];
  private long malformedCount;

  SlotTotals(OutputStream out, boolean wide) {
    this.out = out;
    this.wide = wide;
  }

  boolean isEmpty() {
    return countsByPlatform.isEmpty() && malformedCount == 0;
  }

  @Override
  public void print(ClassAd slot) {
    String arch = slot.getString(MachineAttributes.ARCH, "");
    String opSys = slot.getString(MachineAttributes.OP_SYS, "");
    int stateIndex = STATES.indexOf(getStateColumn(slot));
    if (arch.isEmpty() || opSys.isEmpty() || stateIndex < 1) {
      malformedCount++;
      return;
    }
    for (long[] counts :
        List.of(
            totalCounts,
            countsByPlatform.computeIfAbsent(arch + "/" + opSys, _ -> new long[STATES.size()]))) {
      counts[0]++;
      counts[stateIndex]++;
    }
  }

  private static String getStateColumn(ClassAd slot) {
    String state = slot.getString(MachineAttributes.STATE, "");
    if (!slot.getBoolean(MachineAttributes.BACKFILL_SLOT, false)) {
      return state;
    }
    return state.equals("Unclaimed") ? "BkIdle" : state.equals("Claimed") ? "Backfill" : state;
  }

  @Override
  public void finish() throws IOException {
    if (isEmpty()) {
      return;
    }
    List<Column> columns = new ArrayList<>(List.of(Column.rightAligned("", LABEL_WIDTH)));
    for (String state : STATES) {
      columns.add(
          state.equals("Drained")
              ? Column.rightAligned("Drain", 6)
              : Column.rightAligned(state, 0));
    }
    TextTable table = new TextTable(columns, " ");
    table.addBlankLine();
    countsByPlatform.forEach((platform, counts) -> table.addRow(formatRow(platform, counts)));
    if (!countsByPlatform.isEmpty()) {
      table.addBlankLine();
    }
    table.addRow(formatRow("Total", totalCounts));
    out.write('\n');
    table.writeTo(out);
    if (malformedCount > 0) {
      out.write(
          Bytes.encode(
              "\n"
                  + " ".repeat(LABEL_WIDTH)
                  + "(Omitted "
                  + malformedCount
                  + " malformed ads in computed attribute totals)\n\n"));
    }
  }

  private List<String> formatRow(String label, long[] counts) {
    List<String> cells =
        new ArrayList<>(
            List.of(wide ? label : label.substring(0, Math.min(label.length(), LABEL_WIDTH))));
    for (long count : counts) {
      cells.add(Long.toString(count));
    }
    return cells;
  }
}
