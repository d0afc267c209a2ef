package kuntur.web.monitoring;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.CommonAttributes;
import kuntur.classad.attributes.MachineAttributes;
import org.jspecify.annotations.Nullable;

/**
 * Aggregates slot ads by machine. A machine's slots must be consecutive, as the manager sends them.
 */
public final class MachineAggregator {
  static final List<String> ATTRIBUTES =
      List.of(
          CommonAttributes.NAME,
          MachineAttributes.STATE,
          MachineAttributes.ACTIVITY,
          MachineAttributes.CPUS,
          MachineAttributes.MEMORY,
          MachineAttributes.PARTITIONABLE_SLOT,
          MachineAttributes.MEASURED_RELIABILITY,
          MachineAttributes.DRAINING,
          MachineAttributes.DRAIN_REASON,
          MachineAttributes.JOB_ID,
          MachineAttributes.REMOTE_USER);
  static final List<String> STATES =
      List.of("busy", "suspended", "leaving", "claimed", "free", "owner", "drained");
  private static final int MAX_LISTED_SLOTS = 256;

  /** A slot, whose state is one of {@link #STATES}. Its job and user may be empty. */
  public record Slot(
      String name, String state, long cores, long memoryMb, String job, String user) {}

  /**
   * One machine.
   *
   * @param drainReason null unless it is draining
   * @param slots at most the first {@code MAX_LISTED_SLOTS}
   */
  public record Machine(
      String name,
      long cores,
      long memoryMb,
      Map<String, Long> coresByState,
      double reliability,
      @Nullable String drainReason,
      int slotCount,
      List<Slot> slots) {}

  private final List<Machine> machines = new ArrayList<>();
  private final List<Slot> slots = new ArrayList<>();
  private ClassAd firstSlotAd = ClassAd.EMPTY;
  private String currentMachine = "";

  public static String getMachineName(ClassAd slot) {
    String name = slot.getString(CommonAttributes.NAME, "");
    return name.substring(name.indexOf('@') + 1);
  }

  void addSlot(ClassAd slot) {
    if (!getMachineName(slot).equals(currentMachine)) {
      flushMachine();
      currentMachine = getMachineName(slot);
      firstSlotAd = slot;
    }
    slots.add(
        new Slot(
            slot.getString(CommonAttributes.NAME, ""),
            getDisplayState(slot),
            slot.getLong(MachineAttributes.CPUS, 0),
            slot.getLong(MachineAttributes.MEMORY, 0),
            slot.getString(MachineAttributes.JOB_ID, ""),
            slot.getString(MachineAttributes.REMOTE_USER, "")));
  }

  List<Machine> finishMachines() {
    flushMachine();
    return machines;
  }

  private void flushMachine() {
    if (slots.isEmpty()) {
      return;
    }
    Map<String, Long> cores = new TreeMap<>();
    slots.stream()
        .filter(slot -> slot.cores > 0)
        .forEach(slot -> cores.merge(slot.state, slot.cores, Long::sum));
    machines.add(
        new Machine(
            currentMachine,
            slots.stream().mapToLong(Slot::cores).sum(),
            slots.stream().mapToLong(Slot::memoryMb).sum(),
            cores,
            firstSlotAd.getDouble(MachineAttributes.MEASURED_RELIABILITY, 10),
            firstSlotAd.getBoolean(MachineAttributes.DRAINING, false)
                ? firstSlotAd.getString(MachineAttributes.DRAIN_REASON, "")
                : null,
            slots.size(),
            slots.stream().limit(MAX_LISTED_SLOTS).toList()));
    slots.clear();
  }

  private static String getDisplayState(ClassAd slot) {
    return switch (slot.getString(MachineAttributes.STATE, "")) {
      case "Unclaimed" -> "free";
      case "Owner" -> "owner";
      case "Drained" -> "drained";
      case "Preempting" -> "leaving";
      default ->
          switch (slot.getString(MachineAttributes.ACTIVITY, "")) {
            case "Busy" -> "busy";
            case "Suspended" -> "suspended";
            case "Retiring" -> "leaving";
            default -> "claimed";
          };
    };
  }
}
