package kuntur.match.index;

import java.util.Arrays;
import java.util.Objects;
import kuntur.classad.AttributeName;
import kuntur.classad.ClassAd;
import kuntur.classad.Expr;
import kuntur.classad.Literal;
import org.jspecify.annotations.Nullable;

/** Slots that one expression cannot distinguish: the attributes that it reads, and their values. */
final class SlotEquivalenceClass {
  /** How another ad compares on the attributes that are read. */
  enum AdSimilarity {
    SAME,
    DIFFERENT_CONSTANTS,
    DIFFERENT
  }

  final InternedExpr expression;

  /** Whether the slot has any of the attributes that are read. */
  final boolean hasAnyAttribute;

  private final AttributeName[] names;

  /** For each name: null, a literal or an interned expression. */
  private final @Nullable Object[] values;

  SlotEquivalenceClass(InternedExpr expression, AttributeReadSet readSet) {
    this.expression = expression;
    hasAnyAttribute = readSet.hasAnyAttribute;
    names = readSet.names.toArray(new AttributeName[0]);
    values = readSet.values.toArray();
  }

  private SlotEquivalenceClass(SlotEquivalenceClass template, @Nullable Object[] values) {
    expression = template.expression;
    hasAnyAttribute = template.hasAnyAttribute;
    names = template.names;
    this.values = values;
  }

  /**
   * Compares {@code ad} by looking up the same names, which is much cheaper than computing a new
   * read set.
   */
  AdSimilarity compareAd(ClassAd ad, ExprInterner interner) {
    AdSimilarity similarity = AdSimilarity.SAME;
    for (int i = 0; i < names.length; i++) {
      Expr value = ad.lookup(names[i]);
      if (value instanceof Literal && values[i] instanceof Literal) {
        similarity =
            Objects.equals(value, values[i]) ? similarity : AdSimilarity.DIFFERENT_CONSTANTS;
      } else if (value == null
          ? values[i] != null
          : value instanceof Literal || !interner.intern(value).equals(values[i])) {
        return AdSimilarity.DIFFERENT;
      }
    }
    return similarity;
  }

  /**
   * Returns the equivalence class of {@code ad}, which must differ from this class only in
   * constants.
   */
  SlotEquivalenceClass withConstantsOf(ClassAd ad) {
    @Nullable Object[] newValues = values.clone();
    for (int i = 0; i < names.length; i++) {
      newValues[i] = values[i] instanceof Literal ? ad.lookup(names[i]) : values[i];
    }
    return new SlotEquivalenceClass(this, newValues);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof SlotEquivalenceClass that
        && expression.equals(that.expression)
        && Arrays.equals(values, that.values);
  }

  @Override
  public int hashCode() {
    return 31 * expression.hashCode() + Arrays.hashCode(values);
  }
}
