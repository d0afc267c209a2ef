package kuntur.cli.status;

import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.OptionalLong;
import kuntur.classad.ClassAd;
import kuntur.classad.RealFormat;
import kuntur.classad.attributes.CommonAttributes;
import kuntur.classad.attributes.DaemonAttributes;
import kuntur.classad.attributes.MachineAttributes;
import kuntur.cli.output.AdPrinter;
import kuntur.cli.output.TextTable;
import kuntur.cli.output.TextTable.Column;
import kuntur.cli.output.TimeColumnFormat;

/** The default output: a line for each slot, and then the totals. */
final class SlotTable implements AdPrinter {
  private final OutputStream out;
  private final TextTable table;
  private final SlotTotals totals;

  SlotTable(OutputStream out, boolean wide) {
    this.out = out;
    totals = new SlotTotals(out, wide);
    table =
        new TextTable(
            List.of(
                Column.leftAligned("Name", 34),
                Column.leftAligned(MachineAttributes.OP_SYS, 10),
                Column.leftAligned("Arch", 8),
                Column.leftAligned("State", 0),
                Column.leftAligned("Activity", 0),
                Column.rightAligned("LoadAv", 0),
                Column.rightAligned("Mem ", 0),
                Column.rightAligned(wide ? "ActivityTime" : "ActvtyTime", 11)),
            " ");
    table.addBlankLine();
  }

  @Override
  public void print(ClassAd slot) {
    double load = slot.getDouble(MachineAttributes.CONDOR_LOAD_AVG, Double.NaN);
    OptionalLong memory = slot.evaluate(MachineAttributes.MEMORY).asLong();
    table.addRow(
        List.of(
            slot.getString(CommonAttributes.NAME, "[??]"),
            slot.getString(MachineAttributes.OP_SYS, "[??]"),
            slot.getString(MachineAttributes.ARCH, "[??]"),
            slot.getString(MachineAttributes.STATE, "[??]"),
            slot.getString(MachineAttributes.ACTIVITY, "[??]"),
            Double.isFinite(load) ? RealFormat.formatFixed(load, 3) : "[????]",
            memory.isPresent() ? Long.toString(memory.getAsLong()) : "[??]",
            formatTimeSince(slot, MachineAttributes.ENTERED_CURRENT_ACTIVITY)));
    totals.print(slot);
  }

  @Override
  public void finish() throws IOException {
    if (!totals.isEmpty()) {
      table.writeTo(out);
      totals.finish();
    }
  }

  /** Measured by the slot's own clock, which may differ from this machine's. */
  static String formatTimeSince(ClassAd slot, String attribute) {
    long nowSeconds =
        slot.getLong(
            CommonAttributes.MY_CURRENT_TIME, slot.getLong(DaemonAttributes.LAST_HEARD_FROM, -1));
    long sinceSeconds = slot.getLong(attribute, -1);
    return nowSeconds < 0 || sinceSeconds < 0
        ? "-"
        : TimeColumnFormat.formatDuration(Math.max(0, nowSeconds - sinceSeconds)).strip();
  }
}
