package kuntur.classad;

import org.jspecify.annotations.Nullable;

/**
 * An attribute name. It preserves its spelling, but equality and order ignore ASCII case.
 *
 * <p>Instances are shared through a fixed-size cache, so arbitrarily many distinct names cannot
 * exhaust memory.
 */
public final class AttributeName implements Comparable<AttributeName> {
  private static final int CACHE_SIZE = 1 << 14;
  private static final int MAX_CACHED_LENGTH = 128;
  // Races are harmless: a name's fields are final, and a lost entry is made again.
  private static final @Nullable AttributeName[] CACHE = new AttributeName[CACHE_SIZE];
  // Unpredictable, so that users cannot choose names that all collide in an ad's hash table.
  private static final long HASH_SEED = System.nanoTime();

  /** What a name means when no ad defines it. */
  enum Keyword {
    NONE,
    MY,
    TARGET,
    PARENT,
    ROOT,
    CURRENT_TIME
  }

  private final String spelling;
  private final String key;
  final int tableHash;
  final Keyword keyword;
  final boolean isIdentifier;

  private AttributeName(String spelling) {
    this.spelling = spelling;
    // Interned, so that names that differ only in case are compared by one pointer.
    this.key = Bytes.toLowerCase(spelling).intern();
    long hash = HASH_SEED;
    for (int i = 0; i < key.length(); i++) {
      hash = (hash ^ key.charAt(i)) * 0x9E3779B97F4A7C15L;
      hash ^= hash >>> 32;
    }
    this.tableHash = (int) hash;
    this.isIdentifier = Lexer.isIdentifier(key);
    this.keyword =
        switch (key) {
          case "my", "self" -> Keyword.MY;
          case "target", "other" -> Keyword.TARGET;
          case "parent" -> Keyword.PARENT;
          case "root", "toplevel" -> Keyword.ROOT;
          case "currenttime" -> Keyword.CURRENT_TIME;
          default -> Keyword.NONE;
        };
  }

  /** Returns the name with this spelling. */
  public static AttributeName of(String spelling) {
    int hash = spelling.hashCode();
    int slot = (hash ^ (hash >>> 14)) & (CACHE_SIZE - 1);
    AttributeName first = CACHE[slot];
    if (first != null && first.spelling.equals(spelling)) {
      return first;
    }
    AttributeName second = CACHE[slot ^ 1];
    if (second != null && second.spelling.equals(spelling)) {
      return second;
    }
    AttributeName name = new AttributeName(spelling);
    if (spelling.length() <= MAX_CACHED_LENGTH) {
      CACHE[first != null && second == null ? slot ^ 1 : slot] = name;
    }
    return name;
  }

  /** Returns the name in lower case. */
  public String getKey() {
    return key;
  }

  /** Returns the name as an expression writes it: in single quotes unless it is an identifier. */
  public String toSyntax() {
    return isIdentifier ? spelling : new Expr.Attribute(this).toExactSyntax();
  }

  @SuppressWarnings("ReferenceEquality") // The cache nearly always gives the same instance.
  boolean hasSameSpelling(AttributeName other) {
    return this == other || spelling.equals(other.spelling);
  }

  @Override
  public int compareTo(AttributeName other) {
    return key.compareTo(other.key);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof AttributeName name
        && tableHash == name.tableHash
        && key.equals(name.key);
  }

  @Override
  public int hashCode() {
    return key.hashCode();
  }

  /** Returns the name as it was spelt. */
  @Override
  public String toString() {
    return spelling;
  }
}
