package kuntur.cli.status;

import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import kuntur.classad.ClassAd;
import kuntur.classad.RealFormat;
import kuntur.classad.attributes.CommonAttributes;
import kuntur.classad.attributes.MachineAttributes;
import kuntur.cli.output.AdPrinter;
import kuntur.cli.output.AdTable;
import kuntur.cli.output.AdTable.Column;
import kuntur.cli.output.TextFormatting;

/** Prints one line for each machine, aggregated from its slots. */
final class CompactMachineTable implements AdPrinter {
  private static final double RECENT_WINDOW_MINUTES = 20;

  private final OutputStream out;
  private final SlotTotals totals;
  private final Map<String, List<ClassAd>> slotsByMachine = new LinkedHashMap<>();

  CompactMachineTable(OutputStream out, boolean wide) {
    this.out = out;
    totals = new SlotTotals(out, wide);
  }

  @Override
  public void print(ClassAd slot) {
    slotsByMachine
        .computeIfAbsent(slot.getString(CommonAttributes.MACHINE, ""), _ -> new ArrayList<>())
        .add(slot);
    totals.print(slot);
  }

  @Override
  public void finish() throws IOException {
    if (slotsByMachine.isEmpty()) {
      return;
    }
    AdTable table =
        new AdTable(
                out,
                List.of(
                    Column.ofString("Machine", 12, CommonAttributes.MACHINE),
                    Column.leftAligned("Platform", 12, CompactMachineTable::formatPlatform),
                    Column.rightAligned(
                        "Slots",
                        5,
                        ad ->
                            TextFormatting.formatCountCell(
                                getSlots(ad).filter(slot -> !isPartitionable(slot)).count())),
                    Column.rightAligned(
                        "Cpus",
                        4,
                        ad ->
                            RealFormat.formatFixed(
                                sumAttribute(getSlots(ad), MachineAttributes.CPUS), 0)),
                    Column.rightAligned(
                        "Gpus",
                        4,
                        ad ->
                            RealFormat.formatFixed(
                                sumAttribute(getSlots(ad), MachineAttributes.GPUS), 0)),
                    Column.rightAligned(
                        "TotalGb",
                        8,
                        ad ->
                            formatGigabytes(sumAttribute(getSlots(ad), MachineAttributes.MEMORY))),
                    Column.rightAligned(
                        "FreCpu",
                        6,
                        ad ->
                            RealFormat.formatFixed(
                                sumAttribute(getUnclaimedSlots(ad), MachineAttributes.CPUS), 0)),
                    Column.rightAligned(
                        "FreeGb",
                        8,
                        ad ->
                            formatGigabytes(
                                sumAttribute(getUnclaimedSlots(ad), MachineAttributes.MEMORY))),
                    Column.rightAligned(
                        "CpuLoad",
                        7,
                        ad ->
                            RealFormat.formatFixed(
                                ad.getDouble(MachineAttributes.TOTAL_LOAD_AVG, 0)
                                    / Math.max(1, ad.getDouble(MachineAttributes.TOTAL_CPUS, 1)),
                                2)),
                    Column.leftAligned(
                        "ST",
                        2,
                        ad ->
                            formatCommonInitial(ad, MachineAttributes.STATE)
                                + formatCommonInitial(ad, MachineAttributes.ACTIVITY)
                                    .toLowerCase(Locale.ROOT)),
                    Column.rightAligned(
                        "Jobs/Min",
                        8,
                        ad ->
                            ad.has(MachineAttributes.RECENT_JOB_STARTS)
                                ? RealFormat.formatFixed(
                                    sumAttribute(getSlots(ad), MachineAttributes.RECENT_JOB_STARTS)
                                        / RECENT_WINDOW_MINUTES,
                                    2)
                                : "_"),
                    Column.rightAligned("MaxSlotGb", 9, this::formatMaxSlotMemory)),
                Integer.MAX_VALUE)
            .withBlankLine();
    for (List<ClassAd> slots : slotsByMachine.values()) {
      table.print(slots.getFirst());
    }
    table.finish();
    totals.finish();
  }

  private Stream<ClassAd> getSlots(ClassAd machine) {
    return slotsByMachine
        .getOrDefault(machine.getString(CommonAttributes.MACHINE, ""), List.of())
        .stream();
  }

  private Stream<ClassAd> getUnclaimedSlots(ClassAd machine) {
    return getSlots(machine)
        .filter(slot -> slot.getString(MachineAttributes.STATE, "").equals("Unclaimed"));
  }

  /**
   * Returns the first letter of the value of {@code attribute} if all slots agree on it, or else an
   * asterisk. Slots with no remaining CPUs are ignored.
   */
  private String formatCommonInitial(ClassAd machine, String attribute) {
    List<String> values =
        getSlots(machine)
            .filter(slot -> slot.getLong(MachineAttributes.CPUS, 1) > 0)
            .map(slot -> slot.getString(attribute, ""))
            .distinct()
            .toList();
    return values.size() == 1 && !values.getFirst().isEmpty()
        ? values.getFirst().substring(0, 1)
        : "*";
  }

  private String formatMaxSlotMemory(ClassAd machine) {
    return getSlots(machine)
        .filter(slot -> !isPartitionable(slot))
        .map(slot -> slot.getDouble(MachineAttributes.MEMORY, 0))
        .max(Double::compare)
        .map(CompactMachineTable::formatGigabytes)
        .orElse("*");
  }

  private static boolean isPartitionable(ClassAd slot) {
    return slot.getString(MachineAttributes.SLOT_TYPE, "").equals("Partitionable");
  }

  private static String formatPlatform(ClassAd slot) {
    long version = slot.getLong(MachineAttributes.OP_SYS_MAJOR_VER, 0);
    return slot.getString(MachineAttributes.ARCH, "").replace("X86_64", "x64")
        + "/"
        + slot.getString(
            MachineAttributes.OP_SYS_SHORT_NAME, slot.getString(MachineAttributes.OP_SYS, ""))
        + (version > 0 ? Long.toString(version) : "");
  }

  private static double sumAttribute(Stream<ClassAd> slots, String attribute) {
    return slots.mapToDouble(slot -> slot.getDouble(attribute, 0)).sum();
  }

  private static String formatGigabytes(double megabytes) {
    return RealFormat.formatFixed(megabytes / 1024, 2);
  }
}
