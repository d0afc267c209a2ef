package kuntur.classad;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * The result of an evaluation. {@code toString()} gives the new syntax.
 *
 * <p>Scalars are {@link Literal}s. {@link #UNDEFINED}, {@link #ERROR}, {@link #TRUE} and {@link
 * #FALSE} are enum constants, so {@code ==} compares them.
 */
public sealed interface Value permits Literal, Value.Composite {
  // Do not add a default method here: it would change the class initialization order, and let these
  // constants be read before they are set.
  Special UNDEFINED = Special.UNDEFINED;
  Special ERROR = Special.ERROR;
  Bool TRUE = Bool.TRUE;
  Bool FALSE = Bool.FALSE;

  static Bool of(boolean value) {
    return value ? TRUE : FALSE;
  }

  static Int of(long value) {
    return value >= 0 && value < Int.CACHE.length ? Int.CACHE[(int) value] : new Int(value);
  }

  static Real of(double value) {
    return new Real(value);
  }

  static Str of(String value) {
    return new Str(value);
  }

  /** Returns a list of values. */
  static ListValue of(List<? extends Value> values) {
    List<Expr> items = new ArrayList<>(values.size());
    for (Value value : values) {
      items.add(value.toExpr());
    }
    return new ListValue(List.copyOf(items), EvaluationScope.DETACHED);
  }

  /** Returns whether this is {@code true} or a nonzero number. */
  boolean isTrue();

  /** Returns a boolean, or whether a number is other than zero. */
  Optional<Boolean> asBoolean();

  /** Returns an integer, a real without its fraction, or a boolean as 0 or 1. */
  OptionalLong asLong();

  /** Returns a number, or a boolean as 0 or 1. */
  OptionalDouble asDouble();

  /** Returns a string's text; no other type is converted. */
  Optional<String> asString();

  /** Returns an expression that represents this value. */
  Expr toExpr();

  /** Returns the value in the old syntax. */
  String toOldSyntax();

  /** The two values that belong to no type. */
  enum Special implements Literal {
    UNDEFINED,
    ERROR;

    @Override
    public String toString() {
      return this == UNDEFINED ? "undefined" : "error";
    }
  }

  /** A boolean. */
  enum Bool implements Literal {
    FALSE,
    TRUE;

    public boolean getValue() {
      return this == TRUE;
    }

    @Override
    public String toString() {
      return Boolean.toString(getValue());
    }
  }

  /** A 64-bit integer. */
  record Int(long value) implements Literal {
    private static final Int[] CACHE = new Int[256];

    static {
      for (int i = 0; i < CACHE.length; i++) {
        CACHE[i] = new Int(i);
      }
    }

    @Override
    public String toString() {
      return Long.toString(value);
    }
  }

  /** A double-precision real. */
  record Real(double value) implements Literal {
    @Override
    public String toString() {
      return ExprUnparser.unparse(this, ExprSyntax.NEW);
    }
  }

  /** A string, which the language treats as the bytes that {@link Bytes#encode} gives. */
  record Str(String value) implements Literal {
    @Override
    public String toString() {
      return ExprUnparser.unparse(this, ExprSyntax.NEW);
    }
  }

  /** An instant, with the offset east of UTC at which it is displayed. */
  record AbsTime(long epochSeconds, int offsetSeconds) implements Literal {
    @Override
    public String toString() {
      return ExprUnparser.unparse(this, ExprSyntax.NEW);
    }
  }

  /** A duration. */
  record RelTime(double seconds) implements Literal {
    public RelTime {
      seconds += 0.0; // No negative zero, so that equal times are equal records.
    }

    /** Returns the seconds without their fraction, as printing and conversions see them. */
    public long getTruncatedSeconds() {
      return (long) seconds;
    }

    @Override
    public String toString() {
      return ExprUnparser.unparse(this, ExprSyntax.NEW);
    }
  }

  /** A list or an ad, neither of which converts to a scalar. */
  sealed interface Composite extends Value {
    @Override
    default boolean isTrue() {
      return false;
    }

    @Override
    default Optional<Boolean> asBoolean() {
      return Optional.empty();
    }

    @Override
    default OptionalLong asLong() {
      return OptionalLong.empty();
    }

    @Override
    default OptionalDouble asDouble() {
      return OptionalDouble.empty();
    }

    @Override
    default Optional<String> asString() {
      return Optional.empty();
    }

    @Override
    default String toOldSyntax() {
      return toExpr().toOldSyntax();
    }
  }

  /** A list. Lists are lazy: {@link Evaluator#evaluateItems} returns the values of its items. */
  final class ListValue implements Composite {
    private final List<Expr> items;
    final EvaluationScope scope;

    ListValue(List<Expr> items, EvaluationScope scope) {
      this.items = items;
      this.scope = scope;
    }

    /** Returns the items, unevaluated. */
    public List<Expr> getItems() {
      return items;
    }

    @Override
    public Expr toExpr() {
      return new Expr.ListExpr(items);
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof ListValue list && items.equals(list.items);
    }

    @Override
    public int hashCode() {
      return items.hashCode();
    }

    @Override
    public String toString() {
      return toExpr().toString();
    }
  }

  /** An ad as a value. */
  final class AdValue implements Composite {
    final EvaluationScope scope;

    AdValue(EvaluationScope scope) {
      this.scope = scope;
    }

    public ClassAd getAd() {
      return scope.ad;
    }

    @Override
    public Expr toExpr() {
      return new Expr.AdExpr(getAd());
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof AdValue value && getAd().equals(value.getAd());
    }

    @Override
    public int hashCode() {
      return getAd().hashCode();
    }

    @Override
    public String toString() {
      return getAd().toString();
    }
  }
}
