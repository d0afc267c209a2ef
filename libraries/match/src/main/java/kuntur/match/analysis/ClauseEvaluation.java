package kuntur.match.analysis;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import kuntur.classad.AttributeName;
import kuntur.classad.AttributeReadListener;
import kuntur.classad.ClassAd;
import kuntur.classad.Evaluator;
import kuntur.classad.Expr;
import kuntur.classad.Value;
import kuntur.classad.attributes.CommonAttributes;
import kuntur.classad.attributes.MachineAttributes;
import kuntur.pool.NameLists;
import kuntur.pool.slot.SlotAttributes;

/** One clause evaluated on one pair of ads, with the attributes that it read from each. */
final class ClauseEvaluation implements AttributeReadListener {
  /**
   * Attributes that change without user action, so that a clause which reads one may become true
   * later.
   */
  private static final Set<String> VOLATILE_ATTRIBUTES =
      NameLists.toCaseInsensitiveSet(
          Stream.concat(
                  SlotAttributes.SAMPLED_ATTRIBUTES.stream(),
                  Stream.of(
                      MachineAttributes.STATE,
                      MachineAttributes.ACTIVITY,
                      MachineAttributes.REMOTE_USER,
                      MachineAttributes.REMOTE_OWNER,
                      CommonAttributes.MY_CURRENT_TIME,
                      MachineAttributes.MEASURED_RELIABILITY,
                      MachineAttributes.ENTERED_CURRENT_STATE))
              .toList());

  private static final int MAX_VALUE_CHARS = 60;

  final Expr clause;
  final ClassAd ownAd;
  final ClassAd targetAd;
  final Set<AttributeName> ownNames = new LinkedHashSet<>();
  final Set<AttributeName> targetNames = new LinkedHashSet<>();
  final boolean isTrue;
  private final Evaluator evaluator;
  private boolean isVolatile;

  /** {@code ownAd} is the ad that contains the clause. */
  ClauseEvaluation(Expr clause, ClassAd ownAd, ClassAd targetAd, Evaluator evaluator) {
    this.clause = clause;
    this.ownAd = ownAd;
    this.targetAd = targetAd;
    this.evaluator = evaluator;
    isTrue = evaluator.evaluate(clause, ownAd, targetAd, this).isTrue();
  }

  @Override
  public void onAttributeRead(Side side, AttributeName name) {
    if (!name.getKey().equals("my") && !name.getKey().equals("target")) {
      (side == Side.MY ? ownNames : targetNames).add(name);
      isVolatile |= VOLATILE_ATTRIBUTES.contains(name.toString());
    }
  }

  @Override
  public void onClockRead() {
    isVolatile = true;
  }

  @Override
  public void onRandomRead() {
    isVolatile = true;
  }

  /** Returns whether the clause is false and depends on nothing that changes over time. */
  boolean failsPermanently() {
    return !isTrue && !isVolatile;
  }

  /** Returns a line for each attribute read, such as {@code Memory = 4096 (from the slot)}. */
  List<String> describeAttributes(String ownAdType, String targetAdType) {
    List<String> lines = new ArrayList<>();
    for (AttributeName name : ownNames) {
      if (ownAd.lookup(name) != null) {
        lines.add(
            name
                + " = "
                + formatValue(name, ownAd, evaluator.evaluate(name, ownAd, targetAd))
                + " (from the "
                + ownAdType
                + ")");
      } else if (!targetNames.contains(name)) {
        lines.add(name + " is undefined (the " + ownAdType + " lacks it)");
      }
    }
    for (AttributeName name : targetNames) {
      if (targetAd.lookup(name) != null) {
        lines.add(
            name
                + " = "
                + formatValue(name, targetAd, evaluator.evaluate(name, targetAd, ownAd))
                + " (from the "
                + targetAdType
                + ")");
      } else if (!ownNames.contains(name) || ownAd.lookup(name) == null) {
        lines.add(
            name
                + " is undefined ("
                + (ownNames.contains(name)
                    ? "neither ad has it"
                    : "the " + targetAdType + " lacks it")
                + ")");
      }
    }
    return lines;
  }

  /**
   * Formats {@code value} or, if it is undefined in this context as RequireGPUs is, the attribute's
   * expression.
   */
  static String formatValue(AttributeName name, ClassAd ad, Value value) {
    Expr expression = ad.lookup(name);
    return expression != null && value.equals(Value.UNDEFINED)
        ? truncate(expression.toOldSyntax())
        : formatValue(value);
  }

  static String formatValue(Value value) {
    return truncate(value.toOldSyntax());
  }

  private static String truncate(String text) {
    return text.length() <= MAX_VALUE_CHARS ? text : text.substring(0, MAX_VALUE_CHARS) + "...";
  }
}
