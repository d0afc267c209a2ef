package kuntur.classad;

import static kuntur.classad.Value.UNDEFINED;

import java.time.InstantSource;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * Evaluates expressions in one ad, or between two. It is thread-safe if its clock and random
 * generator are, and never throws: a cycle, or work beyond {@link ClassAdLimits}, evaluates to
 * {@code error}.
 */
public final class Evaluator {
  /** Uses the system clock and an unseeded random generator. */
  public static final Evaluator SYSTEM =
      new Evaluator(InstantSource.system(), () -> ThreadLocalRandom.current().nextLong());

  private static final AttributeName REQUIREMENTS = AttributeName.of("Requirements");

  final InstantSource clock;
  final RandomGenerator random;
  final UserResolver userResolver;

  public Evaluator(InstantSource clock, RandomGenerator random) {
    this(clock, random, new UserResolver() {});
  }

  private Evaluator(InstantSource clock, RandomGenerator random, UserResolver userResolver) {
    this.clock = clock;
    this.random = random;
    this.userResolver = userResolver;
  }

  /** Returns an evaluator whose {@code userMap()} and {@code userHome()} query {@code users}. */
  public Evaluator withUsers(UserResolver users) {
    return new Evaluator(clock, random, users);
  }

  /** Evaluates an expression as if it were an attribute of {@code my}. */
  public Value evaluate(Expr expr, ClassAd my) {
    return evaluate(expr, my, null, null);
  }

  /**
   * Evaluates an expression as if it were an attribute of {@code my}, with {@code target} as the
   * target ad.
   */
  public Value evaluate(Expr expr, ClassAd my, @Nullable ClassAd target) {
    return evaluate(expr, my, target, null);
  }

  /** Evaluates an expression, and reports what the result depends on to {@code listener}. */
  public Value evaluate(
      Expr expr, ClassAd my, @Nullable ClassAd target, @Nullable AttributeReadListener listener) {
    return expr instanceof Literal literal
        ? literal
        : new EvaluationContext(this, listener)
            .evaluateAndRecover(expr, EvaluationScope.of(my, target));
  }

  /** Evaluates an attribute of {@code my}; one that it lacks is undefined. */
  public Value evaluate(String name, ClassAd my, @Nullable ClassAd target) {
    return evaluate(AttributeName.of(name), my, target);
  }

  /**
   * As {@link #evaluate(String, ClassAd, ClassAd)}, but faster when the caller reuses {@code name}.
   */
  public Value evaluate(AttributeName name, ClassAd my, @Nullable ClassAd target) {
    Expr expr = my.lookup(name);
    return expr == null ? UNDEFINED : evaluate(expr, my, target);
  }

  /** Returns whether each ad's {@code Requirements} is true with the other ad as target. */
  public boolean matches(ClassAd a, ClassAd b) {
    return evaluate(REQUIREMENTS, a, b).isTrue() && evaluate(REQUIREMENTS, b, a).isTrue();
  }

  /**
   * Partially evaluates {@code expr}, as HTCondor's flatten does. Attributes of {@code my} are
   * inlined; references to the target ad, the clock and random numbers remain. With {@code my} and
   * any target ad, the result has the same value as {@code expr}.
   */
  public Expr flatten(Expr expr, ClassAd my) {
    return new PartialEvaluation(this, my).reduce(expr);
  }

  /** Evaluates each item of a list, in the ad where the list was written. */
  public List<Value> evaluateItems(Value.ListValue list) {
    EvaluationContext evaluation = new EvaluationContext(this, null);
    return list.getItems().stream()
        .map(item -> evaluation.evaluateAndRecover(item, list.scope))
        .toList();
  }
}
