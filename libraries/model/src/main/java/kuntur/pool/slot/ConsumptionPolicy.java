package kuntur.pool.slot;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import kuntur.classad.ClassAd;
import kuntur.classad.Evaluator;
import kuntur.classad.Expr;
import kuntur.classad.Value;
import kuntur.classad.attributes.MachineAttributes;
import kuntur.config.syntax.DelimitedLists;

/** Computes the resources that a job consumes from a partitionable slot. */
public final class ConsumptionPolicy {
  private record ParsedResourceNames(String text, List<String> names) {}

  /** Nearly all slots have the same list, and it is read at every step of every match. */
  private static volatile ParsedResourceNames cachedNames = new ParsedResourceNames("", List.of());

  private ConsumptionPolicy() {}

  /** The names of a slot's resources, such as {@code Cpus}, {@code Memory} and {@code GPUs}. */
  public static List<String> getResourceNames(ClassAd slot) {
    String text = slot.getString(MachineAttributes.MACHINE_RESOURCES, "Cpus Memory Disk");
    ParsedResourceNames parsed = cachedNames;
    if (!parsed.text().equals(text)) {
      parsed =
          new ParsedResourceNames(
              text,
              DelimitedLists.split(text).stream()
                  .filter(name -> !name.equalsIgnoreCase("Swap"))
                  .toList());
      cachedNames = parsed;
    }
    return parsed.names();
  }

  /**
   * The amount of each resource, or nothing if the job does not fit. A request is rounded by the
   * slot's {@code ModifyRequestX}, which is evaluated in the job, but never past what is left.
   */
  public static Optional<Map<String, Long>> computeAmounts(
      ClassAd job, ClassAd slot, Evaluator evaluator) {
    Map<String, Long> amounts = new LinkedHashMap<>();
    for (String name : getResourceNames(slot)) {
      long remaining = slot.getLong(name, 0);
      long requested = evaluateRequest(job, slot, name, evaluator);
      if (requested > remaining
          || (requested > 0 && requested > getUsableAmount(job, slot, name, evaluator))) {
        return Optional.empty();
      }
      Expr rounding = slot.lookup("ModifyRequest" + name);
      long rounded =
          rounding == null ? requested : roundUp(evaluator.evaluate(rounding, job, slot));
      amounts.put(name, Math.clamp(rounded, requested, remaining));
    }
    return Optional.of(amounts);
  }

  private static long evaluateRequest(ClassAd job, ClassAd slot, String name, Evaluator evaluator) {
    long requested = roundUp(evaluator.evaluate("Request" + name, job, slot));
    // A request for zero cores would allow an unlimited number of dynamic slots.
    return name.equalsIgnoreCase("Cpus") ? Math.max(1, requested) : requested;
  }

  /** Returns the amount of a resource that the job can use. Only devices can be unsuitable. */
  private static long getUsableAmount(ClassAd job, ClassAd slot, String name, Evaluator evaluator) {
    return slot.has("Available" + name) && job.has("Require" + name)
        ? DeviceAttributes.listSuitable(job, slot, name, evaluator).size()
        : slot.getLong(name, 0);
  }

  private static long roundUp(Value amount) {
    return (long) Math.max(0, Math.ceil(amount.asDouble().orElse(0)));
  }

  /**
   * Returns whether {@code other} has any of a resource of which {@code slot} has too little for
   * the job.
   */
  public static boolean providesMissingResource(
      ClassAd other, ClassAd job, ClassAd slot, Evaluator evaluator) {
    return getResourceNames(slot).stream()
        .anyMatch(name ->
            evaluateRequest(job, slot, name, evaluator)
                    > getUsableAmount(job, slot, name, evaluator)
                && getUsableAmount(job, other, name, evaluator) > 0);
  }

  /** A slot with the amounts and the devices of another added to its own. */
  public static ClassAd addResources(ClassAd slot, ClassAd other) {
    ClassAd.Builder sum = createOverlay(slot);
    for (String name : getResourceNames(other)) {
      sum.set(name, slot.getLong(name, 0) + other.getLong(name, 0));
      List<Expr> otherDevices = DeviceAttributes.listAvailable(other, name);
      if (!otherDevices.isEmpty()) {
        sum.set(
            "Available" + name,
            new Expr.ListExpr(
                Stream.concat(
                        DeviceAttributes.listAvailable(slot, name).stream(), otherDevices.stream())
                    .toList()));
      }
    }
    return sum.build();
  }

  /** Returns the partitionable slot's ad after the job has consumed {@code amounts}. */
  public static ClassAd subtractResources(
      ClassAd slot, ClassAd job, Map<String, Long> amounts, Evaluator evaluator) {
    ClassAd.Builder remaining = createOverlay(slot);
    amounts.forEach((name, amount) -> {
      remaining.set(name, slot.getLong(name, 0) - amount);
      if (amount > 0 && slot.has("Available" + name)) {
        List<Expr> devices = new ArrayList<>(DeviceAttributes.listAvailable(slot, name));
        DeviceAttributes.listSuitable(job, slot, name, evaluator).stream()
            .limit(amount)
            .forEach(devices::remove);
        remaining.set("Available" + name, new Expr.ListExpr(devices));
      }
    });
    return remaining.build();
  }

  private static ClassAd.Builder createOverlay(ClassAd slot) {
    return slot.parent() == null ? ClassAd.builder().parent(slot) : slot.toBuilder();
  }

  /** A slot as it would be with no job on it. */
  public static ClassAd withAllResourcesFree(ClassAd slot) {
    return slot.getBoolean(MachineAttributes.PARTITIONABLE_SLOT, false)
        ? withTotalResources(slot, "TotalSlot")
        : slot;
  }

  /** A slot with all its devices, and the amounts that its attributes with this prefix give. */
  public static ClassAd withTotalResources(ClassAd slot, String prefix) {
    ClassAd.Builder overlay = ClassAd.builder().parent(slot);
    for (String name : getResourceNames(slot)) {
      overlay.set(name, slot.getLong(prefix + name, slot.getLong(name, 0)));
      Expr devices = slot.lookup("All" + name);
      if (devices != null) {
        overlay.set("Available" + name, devices);
      }
    }
    return overlay.build();
  }

  /** Returns how many copies of {@code job} fit in {@code slot} at once. */
  public static long computeCapacity(ClassAd job, ClassAd slot, Evaluator evaluator) {
    if (!slot.getBoolean(MachineAttributes.PARTITIONABLE_SLOT, false)) {
      return 1;
    }
    return computeAmounts(job, slot, evaluator).orElse(Map.of()).entrySet().stream()
        .filter(request -> request.getValue() > 0)
        .mapToLong(
            request -> getUsableAmount(job, slot, request.getKey(), evaluator) / request.getValue())
        .min()
        .orElse(0);
  }
}
