package kuntur.classad;

import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * The ordered attribute names of an ad, with a hash table over them. Ads with the same names share
 * one layout, so that each holds only an array of expressions.
 *
 * <p>Only the builder that created a layout adds to it, and only until it calls {@link #intern}.
 */
final class AttributeLayout {
  private static final int CACHE_SIZE = 1 << 11;
  private static final int MAX_CACHED_NAMES = 1 << 10;
  private static final AtomicReferenceArray<@Nullable AttributeLayout> CACHE =
      new AtomicReferenceArray<>(CACHE_SIZE);
  private static final int MAX_TRANSITION_NAMES = 16;
  private static final AtomicReferenceArray<@Nullable AttributeLayout> TRANSITIONS =
      new AtomicReferenceArray<>(CACHE_SIZE);

  private AttributeName[] names;

  /** Open addressing; each slot holds a position plus one, or zero. */
  private int[] table;

  private int size;
  private int hash;

  AttributeLayout(int capacity) {
    names = new AttributeName[capacity];
    table = new int[Integer.highestOneBit(capacity + 1) * 4];
  }

  int size() {
    return size;
  }

  AttributeName getName(int position) {
    return names[position];
  }

  int indexOf(AttributeName name) {
    int mask = table.length - 1;
    for (int slot = name.tableHash & mask; ; slot = (slot + 1) & mask) {
      int position = table[slot] - 1;
      if (position < 0 || names[position].equals(name)) {
        return position;
      }
    }
  }

  /** Appends {@code name}, which must not be present. */
  void add(AttributeName name) {
    if (size == names.length) {
      AttributeLayout larger = copy(size * 2 + 4);
      names = larger.names;
      table = larger.table;
    }
    int mask = table.length - 1;
    int slot = name.tableHash & mask;
    while (table[slot] != 0) {
      slot = (slot + 1) & mask;
    }
    names[size] = name;
    table[slot] = ++size;
    hash = hash * 31 + name.tableHash;
  }

  AttributeLayout copy(int capacity) {
    AttributeLayout copy = new AttributeLayout(capacity);
    for (int i = 0; i < size; i++) {
      copy.add(names[i]);
    }
    return copy;
  }

  /**
   * Returns a shared layout with {@code name} appended, or null if this layout already has {@code
   * MAX_TRANSITION_NAMES} names. Millions of small ads are built with the same names in the same
   * order, and this saves allocating a table for each.
   */
  @Nullable AttributeLayout getSharedExtension(AttributeName name) {
    if (size >= MAX_TRANSITION_NAMES) {
      return null;
    }
    int slot = (hash * 31 + name.tableHash) & (CACHE_SIZE - 1);
    AttributeLayout extended = TRANSITIONS.get(slot);
    if (extended == null
        || extended.size != size + 1
        || !extended.names[size].hasSameSpelling(name)
        || !isPrefixOf(extended)) {
      extended = copy(size + 1);
      extended.add(name);
      TRANSITIONS.set(slot, extended);
    }
    return extended;
  }

  /** Returns an equal cached layout if there is one; otherwise caches and returns this one. */
  AttributeLayout intern() {
    int slot = hash & (CACHE_SIZE - 1);
    AttributeLayout cached = CACHE.get(slot);
    if (cached != null && cached.size == size && cached.hash == hash && isPrefixOf(cached)) {
      return cached;
    }
    if (size <= MAX_CACHED_NAMES) {
      CACHE.set(slot, this);
    }
    return this;
  }

  private boolean isPrefixOf(AttributeLayout other) {
    for (int i = 0; i < size; i++) {
      if (!names[i].hasSameSpelling(other.names[i])) {
        return false;
      }
    }
    return true;
  }
}
