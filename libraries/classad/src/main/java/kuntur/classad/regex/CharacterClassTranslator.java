package kuntur.classad.regex;

import java.util.BitSet;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads PCRE2's bracket classes and escapes as sets of bytes, and writes them for Java. */
final class CharacterClassTranslator {
  private static final int BYTE_VALUE_COUNT = 256;
  private static final Pattern POSIX_CLASS = Pattern.compile("\\[:(\\^?)([a-z]++):]");
  private static final Pattern OCTAL = Pattern.compile("([0-7]{1,3})|o\\{([0-7]{1,7})}");
  private static final Pattern HEX =
      Pattern.compile("x(?:\\{(\\p{XDigit}{1,7})}|(\\p{XDigit}{1,2}))");
  private static final Pattern PROPERTY = Pattern.compile("([pP])(?:\\{([A-Za-z]++)}|([A-Z]))");

  private CharacterClassTranslator() {}

  static BitSet of(int octet) {
    PatternCursor.require(octet < BYTE_VALUE_COUNT, "a character code is too large");
    BitSet set = new BitSet(BYTE_VALUE_COUNT);
    set.set(octet);
    return set;
  }

  /** Parses a bracket class whose opening bracket has been consumed. */
  static BitSet parseBracketClass(PatternCursor in, boolean ignoreCase) {
    boolean negated = in.tryConsume("^");
    BitSet set = new BitSet(BYTE_VALUE_COUNT);
    do {
      BitSet first = parseClassMember(in, set);
      if (!in.isAt("-]") && in.tryConsume("-")) {
        BitSet last = parseClassMember(in, set);
        PatternCursor.require(
            first.cardinality() == 1 && last.cardinality() == 1 && first.length() <= last.length(),
            "bad range");
        set.set(first.length() - 1, last.length());
      }
      set.or(first);
    } while (!in.tryConsume("]"));
    return complementIf(negated, ignoreCase ? withBothCases(set) : set);
  }

  private static BitSet parseClassMember(PatternCursor in, BitSet enclosingSet) {
    Matcher posixClass = in.tryConsume(POSIX_CLASS);
    if (posixClass != null) {
      return complementIf(!posixClass.group(1).isEmpty(), fromPosixClass(posixClass.group(2)));
    } else if (in.tryConsume("\\Q")) {
      in.readUntil("\\E", true).chars().forEach(enclosingSet::set);
      return new BitSet();
    } else if (in.tryConsume("\\b")) {
      return of('\b');
    }
    return in.tryConsume("\\") ? parseEscape(in) : of(in.readChar());
  }

  /** Parses an escape for one byte or a class, whose backslash has been consumed. */
  static BitSet parseEscape(PatternCursor in) {
    Matcher match = in.tryConsume(OCTAL);
    if (match != null) {
      return of(Integer.parseInt(getGroupOrNext(match, 1), 8));
    }
    match = in.tryConsume(HEX);
    if (match != null) {
      return of(Integer.parseInt(getGroupOrNext(match, 1), 16));
    }
    match = in.tryConsume(PROPERTY);
    if (match != null) {
      return fromJavaClass("\\" + match.group(1) + "{" + getGroupOrNext(match, 2) + "}");
    }
    char c = in.readChar();
    if ("dDsSwWhHvVaefnrt".indexOf(c) >= 0) {
      return fromJavaClass("\\" + c);
    } else if (c == 'c') {
      return of(Character.toUpperCase(in.readChar()) ^ 0x40);
    }
    PatternCursor.require(c >= 0x80 || !Character.isLetter(c), "unknown escape");
    return of(c);
  }

  private static String getGroupOrNext(Matcher match, int group) {
    return Objects.requireNonNullElse(match.group(group), match.group(group + 1));
  }

  private static BitSet fromPosixClass(String name) {
    return fromJavaClass(
        switch (name) {
          case "word" -> "\\w";
          case "ascii" -> "\\p{ASCII}";
          case "xdigit" -> "\\p{XDigit}";
          default -> "\\p{" + Character.toUpperCase(name.charAt(0)) + name.substring(1) + "}";
        });
  }

  private static BitSet fromJavaClass(String javaClass) {
    Matcher matcher = Pattern.compile(javaClass).matcher("");
    BitSet set = new BitSet(BYTE_VALUE_COUNT);
    for (char c = 0; c < BYTE_VALUE_COUNT; c++) {
      set.set(c, matcher.reset(String.valueOf(c)).matches());
    }
    return set;
  }

  static BitSet withBothCases(BitSet set) {
    for (char c = 'a'; c <= 'z'; c++) {
      if (set.get(c) || set.get(c ^ ' ')) {
        set.set(c);
        set.set(c ^ ' ');
      }
    }
    return set;
  }

  private static BitSet complementIf(boolean negated, BitSet set) {
    if (negated) {
      set.flip(0, BYTE_VALUE_COUNT);
    }
    return set;
  }

  static String toJavaPattern(BitSet set) {
    if (set.cardinality() <= 1) {
      return set.isEmpty() ? "[\\x{100}]" : toHexEscape(set.length() - 1);
    }
    StringBuilder ranges = new StringBuilder("[");
    for (int from = set.nextSetBit(0); from >= 0; from = set.nextSetBit(set.nextClearBit(from))) {
      ranges.append(toHexEscape(from)).append('-').append(toHexEscape(set.nextClearBit(from) - 1));
    }
    return ranges.append(']').toString();
  }

  private static String toHexEscape(int octet) {
    return "\\x{" + Integer.toHexString(octet) + "}";
  }
}
