package kuntur.manager;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.stream.Stream;
import kuntur.classad.ClassAd;
import kuntur.classad.attributes.CommonAttributes;
import kuntur.classad.attributes.MachineAttributes;
import org.jspecify.annotations.Nullable;

/**
 * The pool's ads, as in HTCondor's collector. Only the manager's event loop modifies it; any thread
 * may read it.
 */
public final class AdCollector {
  /**
   * The order of {@code condor_status} within a machine: numerically by slot id, then by dynamic
   * slot id.
   */
  private static final Comparator<ClassAd> SLOT_ORDER =
      Comparator.<ClassAd>comparingLong(slot -> slot.getLong(MachineAttributes.SLOT_ID, 0))
          .thenComparingLong(slot -> slot.getLong(MachineAttributes.DSLOT_ID, 0));

  private final Map<String, Map<String, ClassAd>> slotsByMachine = new ConcurrentSkipListMap<>();
  private final Map<String, List<ClassAd>> nonSlotAdsBySource = new ConcurrentSkipListMap<>();

  /** Every slot's ad, machine by machine. */
  public Stream<ClassAd> streamSlots() {
    return slotsByMachine.values().stream()
        .flatMap(slots -> slots.values().stream().sorted(SLOT_ORDER));
  }

  /** Returns the slot ads of {@code machine}, unordered. */
  public List<ClassAd> getMachineSlots(String machine) {
    return List.copyOf(slotsByMachine.getOrDefault(machine, Map.of()).values());
  }

  /** Every ad that is not a slot's. */
  public Stream<ClassAd> streamNonSlotAds() {
    return nonSlotAdsBySource.values().stream().flatMap(List::stream);
  }

  boolean hasMachine(String machine) {
    return slotsByMachine.containsKey(machine);
  }

  Set<String> getSlotNames(String machine) {
    return Set.copyOf(slotsByMachine.getOrDefault(machine, Map.of()).keySet());
  }

  /** Returns the ad that it replaces. */
  @Nullable ClassAd putSlot(String machine, ClassAd slot) {
    return slotsByMachine
        .computeIfAbsent(machine, _ -> new ConcurrentHashMap<>())
        .put(slot.getString(CommonAttributes.NAME, ""), slot);
  }

  @Nullable ClassAd removeSlot(String machine, String name) {
    Map<String, ClassAd> slots = slotsByMachine.get(machine);
    ClassAd removed = slots == null ? null : slots.remove(name);
    if (slots != null && slots.isEmpty()) {
      slotsByMachine.remove(machine);
    }
    return removed;
  }

  void replaceAds(String source, List<ClassAd> ads) {
    nonSlotAdsBySource.compute(source, (_, _) -> ads.isEmpty() ? null : List.copyOf(ads));
  }
}
