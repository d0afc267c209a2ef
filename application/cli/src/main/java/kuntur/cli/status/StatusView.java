package kuntur.cli.status;

import java.io.OutputStream;
import java.util.List;
import kuntur.classad.ClassAd;
import kuntur.classad.RealFormat;
import kuntur.classad.attributes.CommonAttributes;
import kuntur.classad.attributes.MachineAttributes;
import kuntur.classad.attributes.SubmitterAttributes;
import kuntur.cli.output.AdPrinter;
import kuntur.cli.output.AdTable;
import kuntur.cli.output.AdTable.Column;
import kuntur.cli.output.TimeColumnFormat;
import kuntur.config.syntax.DelimitedLists;

/** What {@code condor_status} can list, and the columns of each listing. */
enum StatusView {
  SLOTS("Machine", "CondorLoadAvg Memory"),
  COMPACT(
      "Machine",
      "OpSysShortName OpSysMajorVer SlotType Cpus Memory GPUs TotalLoadAvg TotalCpus RecentJobStarts"),
  CLAIMED("Machine", "CondorLoadAvg RemoteUser ClientMachine"),
  STATE("Machine", "Cpus Memory LoadAvg KeyboardIdle EnteredCurrentState"),
  SERVER("Machine", "LoadAvg Memory Disk"),
  QUEUES("Scheduler", "TotalRunningJobs TotalIdleJobs TotalHeldJobs"),
  SUBMITTERS("Submitter", "RunningJobs IdleJobs HeldJobs"),
  MASTERS("DaemonMaster", "CondorVersion"),
  COLLECTORS("Collector", "CondorVersion"),
  NEGOTIATORS("Negotiator", "CondorVersion"),
  ANY("Any", "MyType TargetType");

  private static final String COMMON_ATTRIBUTES =
      "Name Machine OpSys Arch State Activity EnteredCurrentActivity MyCurrentTime LastHeardFrom BackfillSlot ";

  /** The {@code MyType} of its ads. */
  final String adType;

  private final String attributes;

  StatusView(String adType, String attributes) {
    this.adType = adType;
    this.attributes = attributes;
  }

  List<String> getAttributes() {
    return DelimitedLists.split(COMMON_ATTRIBUTES + attributes);
  }

  AdPrinter createTablePrinter(OutputStream out, boolean wide) {
    Column slot = Column.ofString("Name", 34, CommonAttributes.NAME);
    Column name = Column.ofString("Name", 15, CommonAttributes.NAME);
    Column machine = Column.ofString("Machine", 12, CommonAttributes.MACHINE);
    Column opSys = Column.ofString(MachineAttributes.OP_SYS, 10, MachineAttributes.OP_SYS);
    Column arch = Column.ofString("Arch", 8, MachineAttributes.ARCH);
    return switch (this) {
      case SLOTS -> new SlotTable(out, wide);
      case COMPACT -> new CompactMachineTable(out, wide);
      case CLAIMED ->
          createTableWithTotals(
              out,
              wide,
              slot,
              opSys,
              arch,
              createLoadColumn(MachineAttributes.CONDOR_LOAD_AVG),
              Column.ofString(MachineAttributes.REMOTE_USER, 20, MachineAttributes.REMOTE_USER),
              Column.ofString(
                  MachineAttributes.CLIENT_MACHINE, 16, MachineAttributes.CLIENT_MACHINE));
      case STATE ->
          createTableWithTotals(
              out,
              wide,
              slot,
              Column.ofInteger("Cpu", 3, MachineAttributes.CPUS),
              Column.ofInteger("Mem", 5, MachineAttributes.MEMORY),
              createLoadColumn(MachineAttributes.LOAD_AVG),
              Column.rightAligned(
                  "KbdIdle",
                  12,
                  ad ->
                      TimeColumnFormat.formatDuration(
                          ad.getLong(MachineAttributes.KEYBOARD_IDLE, -1))),
              Column.ofString("State", 0, MachineAttributes.STATE),
              Column.rightAligned(
                  "StateTime",
                  12,
                  ad -> SlotTable.formatTimeSince(ad, MachineAttributes.ENTERED_CURRENT_STATE)),
              Column.ofString("Activ", 0, MachineAttributes.ACTIVITY),
              Column.rightAligned(
                  "ActvtyTime",
                  12,
                  ad -> SlotTable.formatTimeSince(ad, MachineAttributes.ENTERED_CURRENT_ACTIVITY)));
      case SERVER ->
          createTableWithTotals(
              out,
              wide,
              slot,
              opSys,
              arch,
              createLoadColumn(MachineAttributes.LOAD_AVG),
              Column.ofInteger("Memory", 8, MachineAttributes.MEMORY),
              Column.ofInteger("Disk", 9, MachineAttributes.DISK));
      case QUEUES, SUBMITTERS -> {
        String prefix = this == QUEUES ? "Total" : "";
        yield createTableWithTotals(
            out,
            wide,
            name,
            machine,
            Column.ofInteger(
                SubmitterAttributes.RUNNING_JOBS, 11, prefix + SubmitterAttributes.RUNNING_JOBS),
            Column.ofInteger(
                SubmitterAttributes.IDLE_JOBS, 10, prefix + SubmitterAttributes.IDLE_JOBS),
            Column.ofInteger(
                SubmitterAttributes.HELD_JOBS, 10, prefix + SubmitterAttributes.HELD_JOBS));
      }
      case MASTERS, COLLECTORS, NEGOTIATORS ->
          createTableWithTotals(
              out,
              wide,
              name,
              machine,
              Column.leftAligned("Version", 0, StatusView::formatVersion));
      case ANY ->
          createTableWithTotals(
              out,
              wide,
              Column.ofString(CommonAttributes.MY_TYPE, 18, CommonAttributes.MY_TYPE),
              Column.leftAligned(
                  CommonAttributes.TARGET_TYPE,
                  18,
                  ad -> ad.getString(CommonAttributes.TARGET_TYPE, "None")),
              name);
    };
  }

  /**
   * Returns the printer of the totals that follow the table, or are printed alone for {@code
   * -totals}.
   */
  AdPrinter createTotalsPrinter(OutputStream out, boolean wide) {
    return switch (this) {
      case SLOTS, COMPACT, CLAIMED, STATE, SERVER -> new SlotTotals(out, wide);
      case QUEUES, SUBMITTERS -> new AttributeTotals(out, DelimitedLists.split(attributes));
      case MASTERS, COLLECTORS, NEGOTIATORS, ANY -> new AttributeTotals(out, List.of());
    };
  }

  private AdPrinter createTableWithTotals(OutputStream out, boolean wide, Column... columns) {
    return new TableWithTotalsPrinter(
        new AdTable(out, List.of(columns), Integer.MAX_VALUE).withBlankLine(),
        createTotalsPrinter(out, wide));
  }

  private static Column createLoadColumn(String attribute) {
    return Column.rightAligned(
        "LoadAv", 0, ad -> RealFormat.formatFixed(ad.getDouble(attribute, 0), 3));
  }

  private static String formatVersion(ClassAd ad) {
    List<String> versionFields =
        DelimitedLists.split(ad.getString(CommonAttributes.CONDOR_VERSION, ""));
    return versionFields.size() > 1 ? versionFields.get(1) : "";
  }
}
