package kuntur.pool.slot;

import java.util.List;
import kuntur.classad.ClassAd;
import kuntur.classad.Evaluator;
import kuntur.classad.Expr;
import kuntur.classad.Value;

/**
 * How a slot's ad shows the named units of a resource. {@code AvailableGPUs} lists references to
 * nested ads, such as {@code GPUs_GPU_4f2a}, which a job's {@code RequireGPUs} is evaluated in.
 */
public final class DeviceAttributes {
  private DeviceAttributes() {}

  /** The name of the attribute that holds a device's properties. */
  public static String getAttributeName(String resource, String id) {
    return resource + "_" + toIdentifier(id);
  }

  /** A device's id as the name of an attribute. */
  public static String toIdentifier(String id) {
    return id.replaceAll("\\W", "_");
  }

  public static Expr createReference(String resource, String id) {
    return Expr.ofAttribute(getAttributeName(resource, id));
  }

  /** Returns whether {@code device} satisfies the job's requirement for {@code resource}. */
  public static boolean isSuitable(
      ClassAd job, ClassAd slot, String resource, Expr device, Evaluator evaluator) {
    Expr requirement = job.lookup("Require" + resource);
    if (requirement == null || requirement.equals(Value.UNDEFINED)) {
      return true;
    }
    Expr count = Expr.parse("countMatches(MY.Require#, TARGET.Available#)".replace("#", resource));
    ClassAd.Builder singleDeviceSlot = ClassAd.builder().parent(slot);
    singleDeviceSlot.set("Available" + resource, new Expr.ListExpr(List.of(device)));
    return evaluator.evaluate(count, job, singleDeviceSlot.build()).asDouble().orElse(0) > 0;
  }

  /** The slot's free devices. */
  static List<Expr> listAvailable(ClassAd slot, String resource) {
    return slot.lookup("Available" + resource) instanceof Expr.ListExpr list
        ? list.items()
        : List.of();
  }

  /** Returns the free devices that satisfy the job's requirement, in assignment order. */
  static List<Expr> listSuitable(ClassAd job, ClassAd slot, String resource, Evaluator evaluator) {
    return listAvailable(slot, resource).stream()
        .filter(device -> isSuitable(job, slot, resource, device, evaluator))
        .toList();
  }
}
