package kuntur.execute.resources;

import java.util.List;
import kuntur.classad.ClassAd;
import kuntur.classad.Expr;
import kuntur.classad.attributes.MachineAttributes;
import kuntur.config.syntax.DelimitedLists;
import kuntur.pool.slot.DeviceAttributes;

/**
 * A machine's quantity of one custom resource.
 *
 * @param ids the names of its units, or none if it is only counted
 * @param report the ad from the inventory program or the configuration
 */
public record CustomResourceInventory(
    String resource, long count, List<String> ids, ClassAd report) {

  /**
   * Parses a report attribute such as {@code DetectedGPUs = "GPU-a, GPU-b"} or {@code DetectedTapes
   * = 4}.
   */
  static CustomResourceInventory fromReport(String resource, ClassAd report) {
    List<String> ids = DelimitedLists.split(report.getString("Detected" + resource, ""));
    long count = ids.isEmpty() ? Math.max(0, report.getLong("Detected" + resource, 0)) : ids.size();
    return new CustomResourceInventory(resource, count, ids, report);
  }

  /** Returns this inventory without the {@code offline} devices. */
  CustomResourceInventory withoutDevices(List<String> offline) {
    List<String> remaining = ids.stream().filter(id -> !offline.contains(id)).toList();
    return new CustomResourceInventory(
        resource, count - ids.size() + remaining.size(), remaining, report);
  }

  /**
   * Sets each unit's nested ad, the common properties such as {@code GPUs_Capability}, and the
   * report's other attributes.
   */
  void addAttributes(ClassAd.Builder machine) {
    for (ClassAd.Entry entry : report.getEntries()) {
      if (getNestedAd(entry.name().toString()).isEmpty()) {
        machine.set(entry.name(), entry.expr());
      }
    }
    List<ClassAd> units = ids.stream().map(this::getDeviceProperties).toList();
    for (ClassAd unit : units) {
      machine.set(
          DeviceAttributes.getAttributeName(resource, unit.getString(MachineAttributes.ID, "")),
          new Expr.AdExpr(unit));
    }
    getCommonAttributes(units)
        .without(MachineAttributes.ID)
        .forEach((name, value) -> machine.set(resource + "_" + name, value));
  }

  /** The attributes on which all these ads agree. */
  static ClassAd getCommonAttributes(List<ClassAd> ads) {
    ClassAd.Builder shared = ClassAd.builder();
    for (ClassAd.Entry entry : (ads.isEmpty() ? ClassAd.EMPTY : ads.getFirst()).getEntries()) {
      if (ads.stream().allMatch(ad -> entry.expr().equals(ad.lookup(entry.name())))) {
        shared.set(entry.name(), entry.expr());
      }
    }
    return shared.build();
  }

  private ClassAd getDeviceProperties(String id) {
    return getNestedAd(MachineAttributes.COMMON).toBuilder()
        .setAll(getNestedAd(DeviceAttributes.toIdentifier(id)))
        .set(MachineAttributes.ID, id)
        .build();
  }

  private ClassAd getNestedAd(String name) {
    return report.lookup(name) instanceof Expr.AdExpr nested ? nested.ad() : ClassAd.EMPTY;
  }
}
