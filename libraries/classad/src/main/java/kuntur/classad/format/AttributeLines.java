package kuntur.classad.format;

import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;
import kuntur.classad.AttributeName;
import kuntur.classad.Bytes;
import kuntur.classad.ClassAd;
import kuntur.classad.Expr;
import kuntur.classad.SyntaxException;
import kuntur.classad.Value;
import org.jspecify.annotations.Nullable;

/**
 * Parses and formats single {@code Name = value} lines in the old syntax.
 *
 * <p>An instance caches a bounded number of recent lines, so that the ads read through it share
 * their repeated expressions, which are parsed once. Thread-safe.
 */
public final class AttributeLines {
  private static final int MAX_CACHED_LINES = 1 << 14;
  private static final int MAX_CACHE_BYTES = 1 << 21;
  private static final int MAX_CACHED_LINE_LENGTH = 2048;
  private static final int MAX_FAST_PATH_DIGITS = 18;

  private record FormattedExpr(Expr expr, String text) {
    @SuppressWarnings("ReferenceEquality") // Equal expressions may differ in their letters' case.
    boolean isFor(Expr other) {
      return expr == other;
    }
  }

  private static final @Nullable FormattedExpr[] FORMAT_CACHE = new FormattedExpr[1 << 11];

  /** A line that was parsed. */
  static final class ParsedLineCacheEntry {
    final byte[] line;
    final ClassAd.Entry entry;
    private final int hash;

    /** The hash of the line that last followed this one; only a prediction. */
    private int successorHash;

    private ParsedLineCacheEntry(int hash, byte[] line, ClassAd.Entry entry) {
      this.hash = hash;
      this.line = line;
      this.entry = entry;
    }
  }

  // Races are harmless: an entry's essential fields are final, and a lost entry is parsed again.
  private final @Nullable ParsedLineCacheEntry[] cache = new ParsedLineCacheEntry[MAX_CACHED_LINES];
  private final boolean oldSyntax;
  private final AtomicInteger cachedBytes = new AtomicInteger();

  public AttributeLines() {
    this(true);
  }

  AttributeLines(boolean oldSyntax) {
    this.oldSyntax = oldSyntax;
  }

  /**
   * Returns {@code name = value}, with no line end. The old syntax has no escapes, so a line break
   * in a string becomes a backslash and a letter, rather than ending the attribute.
   */
  public static String format(String name, Expr expr) {
    return name + " = " + formatSingleLineValue(expr);
  }

  /** Appends one line for each attribute of {@code ad} to {@code text}. */
  public static void append(ClassAd ad, StringBuilder text) {
    ad.forEach((name, expr) -> {
      text.append(name).append(" = ");
      if (expr instanceof Value.Int(long number) && number >= 0) {
        text.append(number);
      } else {
        text.append(formatSingleLineValue(expr));
      }
      text.append('\n');
    });
  }

  private static String formatSingleLineValue(Expr expr) {
    String text = formatValue(expr);
    // indexOf is many times faster than a replace that finds no match.
    return text.indexOf('\n') < 0 && text.indexOf('\r') < 0
        ? text
        : text.replace("\n", "\\n").replace("\r", "\\r");
  }

  /**
   * Formats {@code expr} in the old syntax. The jobs of a cluster share expressions, so recent
   * results are cached.
   */
  public static String formatValue(Expr expr) {
    if (expr instanceof Value.Int || expr instanceof Value.Bool) {
      return expr.toOldSyntax();
    }
    int slot = System.identityHashCode(expr) & (FORMAT_CACHE.length - 1);
    FormattedExpr cached = FORMAT_CACHE[slot];
    if (cached == null || !cached.isFor(expr)) {
      cached = new FormattedExpr(expr, expr.toOldSyntax());
      FORMAT_CACHE[slot] = cached.text().length() > MAX_CACHED_LINE_LENGTH ? null : cached;
    }
    return cached.text();
  }

  /**
   * Parses one line.
   *
   * @throws SyntaxException with an offset into the line
   */
  public ClassAd.Entry parse(String line) {
    byte[] bytes = Bytes.encode(line);
    return parse(bytes, 0, bytes.length);
  }

  /**
   * Parses the line from {@code from} (inclusive) to {@code to} (exclusive).
   *
   * @throws SyntaxException with an offset into the line
   */
  public ClassAd.Entry parse(byte[] bytes, int from, int to) {
    return parseCached(bytes, from, to, null).entry;
  }

  /** Returns the line that last followed {@code previous}, if it is still cached. */
  @Nullable ParsedLineCacheEntry predictNextLine(ParsedLineCacheEntry previous) {
    int slot = previous.successorHash & (cache.length - 1);
    ParsedLineCacheEntry first = cache[slot];
    return first != null && first.hash == previous.successorHash ? first : cache[slot ^ 1];
  }

  /** Parses a line, and records it as the successor of {@code previous}. */
  ParsedLineCacheEntry parseCached(
      byte[] bytes, int from, int to, @Nullable ParsedLineCacheEntry previous) {
    if (to - from > MAX_CACHED_LINE_LENGTH) {
      return new ParsedLineCacheEntry(0, new byte[0], parseUncached(bytes, from, to));
    }
    int hash = hashLine(bytes, from, to);
    if (previous != null) {
      previous.successorHash = hash;
    }
    int slot = hash & (cache.length - 1);
    ParsedLineCacheEntry cached = cache[slot];
    if (cached != null && matchesLine(cached, hash, bytes, from, to)) {
      return cached;
    }
    // A new line goes into the second slot and is promoted to the first on a hit, so unique lines
    // evict only each other.
    ParsedLineCacheEntry probationary = cache[slot ^ 1];
    if (probationary != null && matchesLine(probationary, hash, bytes, from, to)) {
      cache[slot] = probationary;
      cache[slot ^ 1] = cached;
      return probationary;
    }
    ParsedLineCacheEntry parsed =
        new ParsedLineCacheEntry(
            hash, Arrays.copyOfRange(bytes, from, to), parseUncached(bytes, from, to));
    if (cachedBytes.addAndGet(to - from - (probationary == null ? 0 : probationary.line.length))
        > MAX_CACHE_BYTES) {
      Arrays.fill(cache, null);
      cachedBytes.set(0);
    }
    cache[slot ^ 1] = parsed;
    return parsed;
  }

  private static boolean matchesLine(
      ParsedLineCacheEntry cached, int hash, byte[] bytes, int from, int to) {
    return cached.hash == hash
        && Arrays.equals(cached.line, 0, cached.line.length, bytes, from, to);
  }

  /** Returns an even number, the first of a pair of slots. */
  private static int hashLine(byte[] bytes, int from, int to) {
    int hash = 0;
    for (int i = from; i < to; i++) {
      hash = hash * 31 + bytes[i];
    }
    return (hash * 0x9E3779B9) >>> 12 << 1;
  }

  private ClassAd.Entry parseUncached(byte[] bytes, int from, int to) {
    int nameStart = skipWhitespace(bytes, from, to);
    int nameEnd = findNameEnd(bytes, nameStart, to);
    int equalsIndex = skipWhitespace(bytes, nameEnd, to);
    if (nameEnd == nameStart || equalsIndex == to || bytes[equalsIndex] != '=') {
      throw createSyntaxException(
          "expected a line of the form Name = value", bytes, from, to, equalsIndex, 0);
    }
    int start = skipWhitespace(bytes, equalsIndex + 1, to);
    int end = to;
    while (end > start && isWhitespace(bytes[end - 1])) {
      end--;
    }
    try {
      AttributeName name = parseName(Bytes.decode(bytes, nameStart, nameEnd));
      Expr literal = parseSimpleLiteral(bytes, start, end);
      if (literal != null) {
        return new ClassAd.Entry(name, literal);
      }
      String text = Bytes.decode(bytes, start, end);
      return new ClassAd.Entry(name, oldSyntax ? Expr.parseOld(text) : Expr.parse(text));
    } catch (SyntaxException e) {
      throw createSyntaxException(e.getReason(), bytes, from, to, start, e.getOffset());
    }
  }

  static AttributeName parseName(String text) {
    return text.startsWith("'") && Expr.parse(text) instanceof Expr.Attribute(AttributeName name)
        ? name
        : AttributeName.of(text);
  }

  private static int findNameEnd(byte[] bytes, int from, int to) {
    int end = from;
    if (end < to && bytes[end] == '\'') {
      for (end++; end < to && bytes[end] != '\''; end++) {
        end += bytes[end] == '\\' ? 1 : 0;
      }
      return Math.min(end + 1, to);
    }
    while (end < to && bytes[end] != '=' && !isWhitespace(bytes[end])) {
      end++;
    }
    return end;
  }

  /** Returns a natural number or a string without escapes, which most values are, or else null. */
  private static @Nullable Expr parseSimpleLiteral(byte[] bytes, int from, int to) {
    if (to - from >= 2 && bytes[from] == '"' && bytes[to - 1] == '"') {
      String text = Bytes.decode(bytes, from + 1, to - 1);
      return text.indexOf('"') < 0 && text.indexOf('\\') < 0 ? Expr.of(text) : null;
    } else if (to == from
        || to - from > MAX_FAST_PATH_DIGITS
        || (bytes[from] == '0' && to - from > 1)) {
      return null;
    }
    long number = 0;
    for (int i = from; i < to; i++) {
      if (bytes[i] < '0' || bytes[i] > '9') {
        return null;
      }
      number = number * 10 + bytes[i] - '0';
    }
    return Expr.of(number);
  }

  private static SyntaxException createSyntaxException(
      String reason, byte[] bytes, int from, int to, int base, int offset) {
    return new SyntaxException(
        reason, Bytes.decode(bytes, from, to), Bytes.decode(bytes, from, base).length() + offset);
  }

  static int skipWhitespace(byte[] bytes, int from, int to) {
    int position = from;
    while (position < to && isWhitespace(bytes[position])) {
      position++;
    }
    return position;
  }

  static boolean isWhitespace(int c) {
    return c == ' ' || (c >= '\t' && c <= '\r');
  }
}
