package kuntur.execute.slot;

import java.util.List;
import java.util.Set;
import kuntur.classad.BinaryOp;
import kuntur.classad.ClassAd;
import kuntur.classad.Expr;
import kuntur.classad.Value;
import kuntur.classad.attributes.CommonAttributes;
import kuntur.classad.attributes.EventAttributes;
import kuntur.classad.attributes.MachineAttributes;
import kuntur.pool.NameLists;

/** Attributes from a script, and which slots they are for. */
public record CronAd(ClassAd values, Expr slotConstraint) {
  /** The attributes by which a script chooses slots. They are not published. */
  public static final Set<String> SELECTOR_ATTRIBUTES =
      NameLists.toCaseInsensitiveSet(
          List.of(
              MachineAttributes.SLOT_MERGE_CONSTRAINT,
              EventAttributes.SLOT_NAME,
              CommonAttributes.NAME,
              MachineAttributes.SLOT_ID,
              MachineAttributes.SLOT_TYPE_ID));

  /**
   * Parses the ad that a script printed. It applies to every allowed slot unless it has a selector
   * attribute.
   */
  public static CronAd of(ClassAd outputAd, List<Long> allowedSlots) {
    ClassAd.Builder values = outputAd.toBuilder();
    SELECTOR_ATTRIBUTES.forEach(values::remove);
    Expr allowed =
        allowedSlots.isEmpty()
            ? Value.TRUE
            : Expr.anyOf(
                allowedSlots.stream()
                    .map(id -> createEquality(MachineAttributes.SLOT_ID, Expr.of(id)))
                    .toList());
    return new CronAd(values.build(), Expr.allOf(List.of(allowed, createSlotConstraint(outputAd))));
  }

  private static Expr createSlotConstraint(ClassAd outputAd) {
    Expr constraint = outputAd.lookup(MachineAttributes.SLOT_MERGE_CONSTRAINT);
    String name =
        outputAd.getString(
            EventAttributes.SLOT_NAME, outputAd.getString(CommonAttributes.NAME, ""));
    if (constraint != null) {
      return constraint;
    } else if (!name.isEmpty()) {
      Expr shortName = Expr.parse("splitSlotName(Name)[0]");
      return Expr.anyOf(
          List.of(
              createEquality(CommonAttributes.NAME, Expr.of(name)),
              new Expr.Binary(BinaryOp.EQUAL, shortName, Expr.of(name))));
    }
    for (String idAttribute : List.of(MachineAttributes.SLOT_ID, MachineAttributes.SLOT_TYPE_ID)) {
      if (outputAd.has(idAttribute)) {
        return createEquality(idAttribute, outputAd.evaluate(idAttribute).toExpr());
      }
    }
    return Value.TRUE;
  }

  private static Expr createEquality(String attribute, Expr value) {
    return new Expr.Binary(BinaryOp.EQUAL, Expr.ofAttribute(attribute), value);
  }
}
