package kuntur.pool.slot;

import java.util.List;
import java.util.Set;
import kuntur.classad.AttributeName;
import kuntur.classad.ClassAd;
import kuntur.classad.Evaluator;
import kuntur.classad.Expr;
import kuntur.classad.Value;
import kuntur.classad.attributes.CommonAttributes;
import kuntur.classad.attributes.JobAttributes;
import kuntur.classad.attributes.MachineAttributes;
import kuntur.pool.NameLists;

/** The attributes of a preempting job that a slot's policy can read. */
public final class PreemptingJobAttributes {
  /**
   * The slot attribute with the resources, other than those of claimed slots, that a machine has
   * reserved for the incoming job. They go to a job that replaces it.
   */
  public static final String RESERVED_RESOURCES = "PreemptingResources";

  private static final Expr JOB_REFERENCE = Expr.ofAttribute(MachineAttributes.PREEMPTING_JOB);
  private static final List<String> IDENTITY_ATTRIBUTES =
      List.of(JobAttributes.OWNER, JobAttributes.USER, JobAttributes.ACCOUNTING_GROUP);

  private PreemptingJobAttributes() {}

  /**
   * Sets {@code PreemptingRank}, {@code PreemptingOwner}, {@code PreemptingUser}, {@code
   * PreemptingAccountingGroup} and {@code PreemptingJob}.
   */
  public static ClassAd addToSlotAd(ClassAd slot, ClassAd job, Evaluator evaluator) {
    ClassAd.Builder updatedSlot =
        slot.toBuilder().set(MachineAttributes.PREEMPTING_RANK, evaluateRank(slot, job, evaluator));
    for (String name : IDENTITY_ATTRIBUTES) {
      if (job.has(name)) {
        updatedSlot.set("Preempting" + name, job.getString(name, ""));
      } else {
        // The slot may describe another incoming job, which this one would replace.
        updatedSlot.remove("Preempting" + name);
      }
    }
    // Stores values rather than expressions. Undefined values are stored too, since a name that a
    // nested ad lacks is looked up in the slot.
    ClassAd.Builder values = ClassAd.builder();
    getReferencedNames(slot)
        .forEach(name -> values.set(name, evaluator.evaluate(name, job, slot).toExpr()));
    return updatedSlot
        .set(MachineAttributes.PREEMPTING_JOB, new Expr.AdExpr(values.build()))
        .build();
  }

  /** Evaluates the slot's {@code Rank} for {@code job}. */
  public static double evaluateRank(ClassAd slot, ClassAd job, Evaluator evaluator) {
    double rank = evaluator.evaluate(CommonAttributes.RANK, slot, job).asDouble().orElse(0);
    return Double.isNaN(rank) ? 0 : rank;
  }

  /**
   * Returns the rank that a job must exceed to preempt by rank: the higher of the running job's and
   * the preempting job's.
   */
  public static double getRankThreshold(ClassAd slot) {
    double currentRank = slot.getDouble(MachineAttributes.CURRENT_RANK, 0);
    return Math.max(currentRank, slot.getDouble(MachineAttributes.PREEMPTING_RANK, currentRank));
  }

  /** The attributes of an incoming job that {@link #addToSlotAd} can pass on to this slot. */
  public static Set<String> getReferencedNames(ClassAd slot) {
    Set<String> names = NameLists.toCaseInsensitiveSet(IDENTITY_ATTRIBUTES);
    slot.forEach((_, expr) -> collectReferences(expr, names));
    return names;
  }

  private static void collectReferences(Expr expr, Set<String> names) {
    if (expr instanceof Expr.Select(Expr base, AttributeName name)
        && isPreemptingJobReference(base.stripParentheses())) {
      names.add(name.toString());
    } else if (expr instanceof Expr.Subscript(Expr base, Value.Str(String name))
        && isPreemptingJobReference(base.stripParentheses())) {
      names.add(name);
    } else {
      expr.getChildren().forEach(child -> collectReferences(child, names));
    }
  }

  private static boolean isPreemptingJobReference(Expr expr) {
    return expr.equals(JOB_REFERENCE)
        || (expr instanceof Expr.Select selection
            && selection.isMy()
            && selection.name().equals(AttributeName.of(MachineAttributes.PREEMPTING_JOB)));
  }
}
