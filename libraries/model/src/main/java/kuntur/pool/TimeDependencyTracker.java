package kuntur.pool;

import java.util.Set;
import kuntur.classad.AttributeName;
import kuntur.classad.AttributeReadListener;
import kuntur.classad.ClassAd;
import kuntur.classad.Evaluator;
import kuntur.classad.Expr;
import kuntur.classad.Literal;
import kuntur.classad.Value;
import org.jspecify.annotations.Nullable;

/** Evaluates policies, and records whether any result depends on the time. */
public final class TimeDependencyTracker implements AttributeReadListener {
  private final Evaluator evaluator;
  private final Set<String> timeAttributes;
  private boolean isTimeDependent;

  /**
   * {@code timeAttributes} is a case-insensitive set of the attributes whose values change with
   * time.
   */
  public TimeDependencyTracker(Evaluator evaluator, Set<String> timeAttributes) {
    this.evaluator = evaluator;
    this.timeAttributes = timeAttributes;
  }

  public Value evaluate(@Nullable Expr policy, ClassAd my, @Nullable ClassAd target) {
    return switch (policy) {
      case null -> Value.UNDEFINED;
      case Literal constant -> constant;
      default -> evaluator.evaluate(policy, my, target, this);
    };
  }

  public boolean isTimeDependent() {
    return isTimeDependent;
  }

  @Override
  public void onAttributeRead(Side side, AttributeName name) {
    isTimeDependent |= timeAttributes.contains(name.toString());
  }

  @Override
  public void onClockRead() {
    isTimeDependent = true;
  }

  @Override
  public void onRandomRead() {
    isTimeDependent = true;
  }
}
