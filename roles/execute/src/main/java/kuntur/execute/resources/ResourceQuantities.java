package kuntur.execute.resources;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;
import kuntur.classad.ClassAd;
import kuntur.classad.Expr;
import kuntur.pool.slot.DeviceAttributes;

/**
 * Amounts of a machine's resources, by name.
 *
 * @param devices for a resource whose units have names, such as GPUs, the names
 */
public record ResourceQuantities(Map<String, Long> amounts, Map<String, List<String>> devices) {
  public static final ResourceQuantities NONE = new ResourceQuantities(Map.of(), Map.of());

  public long getAmount(String name) {
    return amounts.getOrDefault(name, 0L);
  }

  /**
   * Returns a subset with the {@code requested} amounts, limited to what is available, and the
   * first devices.
   */
  public ResourceQuantities selectSubset(Map<String, Long> requested) {
    return selectSubset(requested, (_, _) -> true);
  }

  /** Returns a subset with the first devices whose resource name and id pass {@code isSuitable}. */
  public ResourceQuantities selectSubset(
      Map<String, Long> requested, BiPredicate<String, String> isSuitable) {
    Map<String, Long> selectedAmounts = new LinkedHashMap<>();
    amounts.forEach((name, available) ->
        selectedAmounts.put(name, Math.clamp(requested.getOrDefault(name, 0L), 0, available)));
    Map<String, List<String>> deviceIds = new LinkedHashMap<>();
    devices.forEach((name, ids) -> {
      List<String> chosen =
          ids.stream()
              .filter(id -> isSuitable.test(name, id))
              .limit(selectedAmounts.getOrDefault(name, 0L))
              .toList();
      deviceIds.put(name, chosen);
      selectedAmounts.put(name, (long) chosen.size());
    });
    return new ResourceQuantities(selectedAmounts, deviceIds);
  }

  public ResourceQuantities plus(ResourceQuantities other) {
    return combine(other, 1);
  }

  public ResourceQuantities minus(ResourceQuantities other) {
    return combine(other, -1);
  }

  private ResourceQuantities combine(ResourceQuantities other, int sign) {
    Map<String, Long> sum = new LinkedHashMap<>(amounts);
    other.amounts.forEach((name, amount) -> sum.merge(name, sign * amount, Long::sum));
    Map<String, List<String>> deviceIds = new LinkedHashMap<>(devices);
    other.devices.forEach((name, ids) -> {
      List<String> combinedIds = new ArrayList<>(devices.getOrDefault(name, List.of()));
      // One at a time, since a device that jobs may share is listed more than once.
      ids.forEach(sign > 0 ? combinedIds::add : combinedIds::remove);
      deviceIds.put(name, List.copyOf(combinedIds));
    });
    return new ResourceQuantities(sum, deviceIds);
  }

  /** Sets each amount as {@code prefix + name}. */
  public void addAmounts(ClassAd.Builder ad, String prefix) {
    amounts.forEach((name, amount) -> ad.set(prefix + name, amount));
  }

  /** Sets {@code prefix + name} to a list of the devices' nested ads. */
  public void addDeviceLists(ClassAd.Builder ad, String prefix) {
    devices.forEach((name, ids) ->
        ad.set(
            prefix + name,
            new Expr.ListExpr(
                ids.stream().map(id -> DeviceAttributes.createReference(name, id)).toList())));
  }

  /** Sets {@code AssignedGPUs}, and the corresponding attribute of each other device resource. */
  public void addAssignedDevices(ClassAd.Builder ad) {
    devices.forEach((name, ids) -> {
      if (!ids.isEmpty()) {
        ad.set("Assigned" + name, String.join(",", ids));
      }
    });
  }
}
