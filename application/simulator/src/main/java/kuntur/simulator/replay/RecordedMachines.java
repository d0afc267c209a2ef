package kuntur.simulator.replay;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.CommonAttributes;
import kuntur.classad.attributes.MachineAttributes;
import kuntur.config.Config;
import kuntur.execute.resources.MachineSettings;
import kuntur.execute.resources.ResourceQuantities;
import kuntur.execute.resources.SlotLayout;
import kuntur.execute.resources.SlotSpec;
import kuntur.pool.NameLists;
import kuntur.pool.slot.ConsumptionPolicy;
import kuntur.simulator.SimulatedPool;

/** Machines reconstructed, with no jobs, from the ads that {@code condor_status -long} prints. */
public final class RecordedMachines {
  /** Attributes that are transient, or that depend on the implementation of the recorded pool. */
  private static final Pattern EXCLUDED_ATTRIBUTES =
      Pattern.compile(
          "(?i)(Remote|Preempting|Child|Drain|Claim(?!_)|TotalJob|TotalClaim|ModifyRequest).*"
              + "|(Global)?JobId|Job(Start|State|HasPreempted|Universe)|AccountingGroup|NiceUser"
              + "|ConcurrencyLimits|PartitionableSlot|Requirements|WithinResourceLimits"
              + "|MachineResources|CpuBusy");

  private final Map<String, List<ClassAd>> slotsByMachine = new TreeMap<>();

  public RecordedMachines(List<ClassAd> slots) {
    for (ClassAd slot : slots) {
      if (!slot.getBoolean(MachineAttributes.DYNAMIC_SLOT, false)) {
        String name = slot.getString(CommonAttributes.NAME, "");
        slotsByMachine
            .computeIfAbsent(name.substring(name.indexOf('@') + 1), _ -> new ArrayList<>())
            .add(ConsumptionPolicy.withAllResourcesFree(slot));
      }
    }
  }

  public long getCoreCount() {
    return slotsByMachine.values().stream()
        .flatMap(List::stream)
        .mapToLong(slot -> slot.getLong(MachineAttributes.CPUS, 0))
        .sum();
  }

  /**
   * Returns the machines' settings under {@code config}. A slot keeps its recorded attributes and
   * policy, except those that {@code config} sets.
   */
  List<MachineSettings> createMachineSettings(Config config) {
    Set<String> configuredNames =
        NameLists.toCaseInsensitiveSet(
            config.getAssignments().stream()
                .map(macro -> macro.name().replaceFirst("(?i)^STARTD\\.|_VANILLA$", ""))
                .map(knob ->
                    knob.equalsIgnoreCase("SLOT_WEIGHT") ? MachineAttributes.SLOT_WEIGHT : knob)
                .toList());
    Map<SlotLayout, MachineSettings> byLayout = new HashMap<>();
    List<MachineSettings> machines = new ArrayList<>();
    slotsByMachine.forEach((name, slots) -> {
      MachineSettings defaults =
          byLayout
              .computeIfAbsent(
                  createLayout(slots),
                  layout -> SimulatedPool.createMachineSettings(config, layout))
              .withName(name);
      List<ClassAd> ads =
          IntStream.range(0, slots.size())
              .mapToObj(
                  i -> overlayRecordedAd(defaults.baseAds().get(i), slots.get(i), configuredNames))
              .toList();
      machines.add(
          new MachineSettings(
              name,
              defaults.layout(),
              ads,
              defaults.jobAttributes(),
              defaults.slotAttributes(),
              defaults.samplingInterval()));
    });
    return machines;
  }

  private static ClassAd overlayRecordedAd(
      ClassAd defaults, ClassAd recorded, Set<String> configuredNames) {
    ClassAd.Builder ad = defaults.toBuilder();
    recorded.forEach((name, value) -> {
      if (!(configuredNames.contains(name) && defaults.has(name))
          && !EXCLUDED_ATTRIBUTES.matcher(name).matches()) {
        ad.set(name, value);
      }
    });
    return ad.build();
  }

  private static SlotLayout createLayout(List<ClassAd> slots) {
    List<SlotSpec> slotSpecs = new ArrayList<>();
    for (ClassAd slot : slots) {
      int type = (int) slot.getLong(MachineAttributes.SLOT_TYPE_ID, 0);
      slotSpecs.add(
          new SlotSpec(
              slotSpecs.size() + 1,
              type,
              slot.getBoolean(MachineAttributes.PARTITIONABLE_SLOT, false),
              readResources(slot)));
    }
    ResourceQuantities total =
        slotSpecs.stream()
            .map(SlotSpec::resources)
            .reduce(ResourceQuantities.NONE, ResourceQuantities::plus);
    return new SlotLayout(total, slotSpecs, List.of());
  }

  private static ResourceQuantities readResources(ClassAd slot) {
    Map<String, Long> amounts = new LinkedHashMap<>();
    Map<String, List<String>> devices = new LinkedHashMap<>();
    for (String name : ConsumptionPolicy.getResourceNames(slot)) {
      amounts.put(name, Math.max(0, slot.getLong(name, 0)));
      List<String> ids = NameLists.getNames(slot, "Assigned" + name);
      if (!ids.isEmpty()) {
        devices.put(name, ids);
      }
    }
    return new ResourceQuantities(amounts, devices);
  }
}
