package kuntur.classad;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * An immutable set of named expressions. Names are case-insensitive and keep their first spelling.
 *
 * <p>An ad may be chained to a parent, whose attributes it inherits unless it overrides or hides
 * them. Equality, size and iteration include inherited attributes; {@link #getOwnAttributes} and
 * {@link #getHiddenNames} return the difference from the parent.
 */
public final class ClassAd {
  /** The ad with no attributes. */
  public static final ClassAd EMPTY = new ClassAd(new AttributeLayout(0), new Expr[0], null);

  private final AttributeLayout layout;

  /** Indexed by position in the layout. A null element hides the parent's attribute. */
  private final @Nullable Expr[] exprs;

  private final @Nullable ClassAd parent;

  /** One attribute. */
  public record Entry(AttributeName name, Expr expr) {
    // Comparator.comparing is avoided: the JVM's startup cache cannot store the lambdas that it
    // creates, and every command initializes this class.

    /** The order in which HTCondor lists a whole ad. */
    public static final Comparator<Entry> ALPHABETICAL = (a, b) -> a.name.compareTo(b.name);

    /** The order in which HTCondor prints an ad as a value. */
    public static final Comparator<Entry> SHORTEST_NAME_FIRST =
        (a, b) -> {
          int lengthDifference =
              Bytes.countBytes(a.name.getKey()) - Bytes.countBytes(b.name.getKey());
          return lengthDifference != 0 ? lengthDifference : ALPHABETICAL.compare(a, b);
        };
  }

  private ClassAd(AttributeLayout layout, @Nullable Expr[] exprs, @Nullable ClassAd parent) {
    this.layout = layout;
    this.exprs = exprs;
    this.parent = parent;
  }

  /**
   * Parses an ad in the new syntax, such as {@code [Cpus = 4; Start = true]}.
   *
   * @throws SyntaxException if the text is not one ad
   */
  public static ClassAd parse(String text) {
    if (Expr.parse(text) instanceof Expr.AdExpr(ClassAd ad)) {
      return ad;
    }
    throw new SyntaxException("expected an ad, such as [Cpus = 4]", text, 0);
  }

  public static Builder builder() {
    return new Builder(EMPTY);
  }

  /** Returns a builder with initial capacity for {@code expectedSize} attributes. */
  public static Builder builder(int expectedSize) {
    Builder builder = builder();
    builder.layout = new AttributeLayout(expectedSize);
    builder.ownsLayout = true;
    builder.exprs = new Expr[expectedSize + Builder.EXTRA_CAPACITY];
    return builder;
  }

  /** Returns a builder that starts from this ad and keeps its parent. */
  public Builder toBuilder() {
    return new Builder(this);
  }

  /** Returns the attribute's expression, unevaluated, or null if there is none. */
  public @Nullable Expr lookup(String name) {
    return lookup(AttributeName.of(name));
  }

  /** As {@link #lookup(String)}, but faster when the caller reuses {@code name}. */
  public @Nullable Expr lookup(AttributeName name) {
    for (ClassAd ad = this; ad != null; ad = ad.parent) {
      int position = ad.layout.indexOf(name);
      if (position >= 0) {
        return ad.exprs[position];
      }
    }
    return null;
  }

  public boolean has(String name) {
    return lookup(name) != null;
  }

  /** Evaluates an attribute with no target ad, using the system clock. */
  public Value evaluate(String name) {
    return Evaluator.SYSTEM.evaluate(name, this, null);
  }

  /** Returns the attribute's value converted by {@link Value#asLong}, or {@code defaultValue}. */
  public long getLong(String name, long defaultValue) {
    return evaluate(name).asLong().orElse(defaultValue);
  }

  /** Returns the attribute's value converted by {@link Value#asDouble}, or {@code defaultValue}. */
  public double getDouble(String name, double defaultValue) {
    return evaluate(name).asDouble().orElse(defaultValue);
  }

  /**
   * Returns the attribute's value converted by {@link Value#asBoolean}, or {@code defaultValue}.
   */
  public boolean getBoolean(String name, boolean defaultValue) {
    return evaluate(name).asBoolean().orElse(defaultValue);
  }

  /** Returns the attribute's value if it is a string, or {@code defaultValue}. */
  public String getString(String name, String defaultValue) {
    return evaluate(name) instanceof Value.Str(String text) ? text : defaultValue;
  }

  public ClassAd with(String name, Expr expr) {
    return toBuilder().set(name, expr).build();
  }

  public ClassAd with(String name, long value) {
    return with(name, Expr.of(value));
  }

  public ClassAd with(String name, double value) {
    return with(name, Expr.of(value));
  }

  public ClassAd with(String name, boolean value) {
    return with(name, Expr.of(value));
  }

  public ClassAd with(String name, String value) {
    return with(name, Expr.of(value));
  }

  public ClassAd without(String name) {
    return has(name) ? toBuilder().remove(name).build() : this;
  }

  /** Returns an unchained ad with only those of the named attributes that this one has. */
  public ClassAd project(Collection<String> names) {
    Builder projection = builder(names.size());
    for (String requestedName : names) {
      AttributeName name = AttributeName.of(requestedName);
      Expr expr = lookup(name);
      if (expr != null) {
        projection.set(findStoredName(name), expr);
      }
    }
    return projection.build();
  }

  private AttributeName findStoredName(AttributeName name) {
    int position = layout.indexOf(name);
    return position >= 0 ? layout.getName(position) : requireNonNull(parent).findStoredName(name);
  }

  /**
   * Visits every attribute: the inherited ones, then this ad's, each in the order they were set.
   */
  public void forEach(BiConsumer<String, Expr> action) {
    if (parent == null) {
      for (int i = 0; i < exprs.length; i++) {
        action.accept(layout.getName(i).toString(), requireNonNull(exprs[i]));
      }
    } else {
      for (Entry entry : getEntries()) {
        action.accept(entry.name.toString(), entry.expr);
      }
    }
  }

  /** Returns a new list of every attribute, in the order of {@link #forEach}. */
  public List<Entry> getEntries() {
    List<Entry> entries = parent == null ? new ArrayList<>(exprs.length) : parent.getEntries();
    if (parent != null) {
      entries.removeIf(inherited -> layout.indexOf(inherited.name) >= 0);
    }
    for (int i = 0; i < exprs.length; i++) {
      Expr expr = exprs[i];
      if (expr != null) {
        entries.add(new Entry(layout.getName(i), expr));
      }
    }
    return entries;
  }

  /** Returns a new list of every attribute, sorted. */
  public List<Entry> getEntries(Comparator<Entry> order) {
    List<Entry> entries = getEntries();
    entries.sort(order);
    return entries;
  }

  /** Returns the attributes set on this ad itself, with no parent. */
  public ClassAd getOwnAttributes() {
    if (parent == null) {
      return this;
    }
    for (Expr expr : exprs) {
      if (expr == null) {
        return toBuilder().parent(null).build();
      }
    }
    return new ClassAd(layout, exprs, null);
  }

  /** Returns the names of the parent's attributes that this ad has removed. */
  public List<String> getHiddenNames() {
    List<String> names = new ArrayList<>();
    for (int i = 0; i < exprs.length; i++) {
      if (exprs[i] == null) {
        names.add(layout.getName(i).toString());
      }
    }
    return names;
  }

  public @Nullable ClassAd parent() {
    return parent;
  }

  /** Returns an equal ad with no parent. */
  public ClassAd toUnchained() {
    return parent == null ? this : builder().setAll(this).build();
  }

  public int size() {
    return parent == null ? exprs.length : getEntries().size();
  }

  public boolean isEmpty() {
    return size() == 0;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    if (!(other instanceof ClassAd that) || size() != that.size()) {
      return false;
    }
    for (Entry entry : getEntries()) {
      if (!entry.expr.equals(that.lookup(entry.name))) {
        return false;
      }
    }
    return true;
  }

  @Override
  public int hashCode() {
    int hash = 0;
    for (Entry entry : getEntries()) {
      hash += entry.name.hashCode() ^ entry.expr.hashCode();
    }
    return hash;
  }

  /** Returns the ad in the new syntax. */
  @Override
  public String toString() {
    return new Expr.AdExpr(this).toString();
  }

  /** Collects attributes for an ad. Not thread-safe; reusable after {@link #build}. */
  public static final class Builder {
    private static final int EXTRA_CAPACITY = 8;

    private AttributeLayout layout;
    private boolean ownsLayout;
    private @Nullable Expr[] exprs;
    private @Nullable ClassAd parent;

    private Builder(ClassAd source) {
      layout = source.layout;
      exprs = resizeArray(source.exprs, source.exprs.length + EXTRA_CAPACITY);
      parent = source.parent;
    }

    public Builder set(AttributeName name, Expr expr) {
      return put(name, requireNonNull(expr));
    }

    public Builder set(String name, Expr expr) {
      return set(AttributeName.of(name), expr);
    }

    public Builder set(String name, long value) {
      return set(name, Expr.of(value));
    }

    public Builder set(String name, double value) {
      return set(name, Expr.of(value));
    }

    public Builder set(String name, boolean value) {
      return set(name, Expr.of(value));
    }

    /** Sets a string literal; the text is not parsed. */
    public Builder set(String name, String value) {
      return set(name, Expr.of(value));
    }

    /** Sets every attribute of another ad, with those that it inherits. */
    public Builder setAll(ClassAd ad) {
      for (Entry entry : ad.getEntries()) {
        set(entry.name, entry.expr);
      }
      return this;
    }

    /** Removes an attribute, and hides the parent's of that name. */
    public Builder remove(String name) {
      return put(AttributeName.of(name), null);
    }

    /** Chains the ad to a parent, or to none. */
    public Builder parent(@Nullable ClassAd ad) {
      parent = ad;
      return this;
    }

    /** Returns what the ad would have under this name if it were built now. */
    public @Nullable Expr lookup(String name) {
      int position = layout.indexOf(AttributeName.of(name));
      return position >= 0 ? exprs[position] : parent == null ? null : parent.lookup(name);
    }

    public boolean has(String name) {
      return lookup(name) != null;
    }

    public ClassAd build() {
      for (int i = 0; i < layout.size(); i++) {
        if (isUnusedPosition(i)) {
          return copyWithoutUnusedPositions().build();
        }
      }
      if (ownsLayout) {
        layout = layout.intern();
        ownsLayout = false;
      }
      return new ClassAd(layout, resizeArray(exprs, layout.size()), parent);
    }

    /**
     * Replaces {@code Arrays.copyOf}, which allocates by reflection when the optimizing compiler is
     * disabled.
     */
    private static @Nullable Expr[] resizeArray(@Nullable Expr[] exprs, int length) {
      Expr[] copy = new Expr[length];
      System.arraycopy(exprs, 0, copy, 0, Math.min(length, exprs.length));
      return copy;
    }

    private boolean isUnusedPosition(int position) {
      return exprs[position] == null
          && (parent == null || parent.lookup(layout.getName(position)) == null);
    }

    private Builder copyWithoutUnusedPositions() {
      Builder compacted = builder().parent(parent);
      for (int i = 0; i < layout.size(); i++) {
        if (!isUnusedPosition(i)) {
          compacted.put(layout.getName(i), exprs[i]);
        }
      }
      return compacted;
    }

    private Builder put(AttributeName name, @Nullable Expr expr) {
      int position = layout.indexOf(name);
      if (position < 0) {
        position = layout.size();
        appendName(name);
        if (position == exprs.length) {
          exprs = resizeArray(exprs, position * 2);
        }
      }
      exprs[position] = expr;
      return this;
    }

    private void appendName(AttributeName name) {
      if (!ownsLayout) {
        AttributeLayout sharedLayout = layout.getSharedExtension(name);
        if (sharedLayout != null) {
          layout = sharedLayout;
          return;
        }
        layout = layout.copy(layout.size() + EXTRA_CAPACITY);
        ownsLayout = true;
      }
      layout.add(name);
    }
  }
}
