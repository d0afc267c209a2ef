package kuntur.classad;

/** Compares strings so that runs of digits compare as numbers, for versions and slot names. */
public final class VersionComparator {
  private VersionComparator() {}

  /** Returns a negative number, zero or a positive one, as {@code versioncmp} does. */
  public static int compare(String left, String right) {
    String a = Bytes.toOctets(left);
    String b = Bytes.toOctets(right);
    int firstDifference = 0;
    while (firstDifference < a.length()
        && getByteAt(a, firstDifference) == getByteAt(b, firstDifference)) {
      firstDifference++;
    }
    int byCharacter = getByteAt(a, firstDifference) - getByteAt(b, firstDifference);
    int start = firstDifference;
    while (start > 0 && Bytes.isDigit(a.charAt(start - 1))) {
      start--;
    }
    if (!Bytes.isDigit(getByteAt(a, start)) || !Bytes.isDigit(getByteAt(b, start))) {
      return byCharacter;
    }
    // Leading zeros mark a fraction: more of them make it smaller, and its length is irrelevant.
    int zerosA = countLeadingZeros(a, start);
    int zerosB = countLeadingZeros(b, start);
    int byDigitCount =
        zerosA > 0 || zerosB > 0 ? zerosB - zerosA : countDigits(a, start) - countDigits(b, start);
    return byDigitCount != 0 ? byDigitCount : byCharacter;
  }

  private static int countLeadingZeros(String text, int start) {
    int count = 0;
    while (getByteAt(text, start + count) == '0'
        && Bytes.isDigit(getByteAt(text, start + count + 1))) {
      count++;
    }
    return count;
  }

  private static int countDigits(String text, int start) {
    int count = 0;
    while (Bytes.isDigit(getByteAt(text, start + count))) {
      count++;
    }
    return count;
  }

  /** Returns a byte as C's signed {@code char}, and zero past the end. */
  private static int getByteAt(String octets, int index) {
    return index < octets.length() ? (byte) octets.charAt(index) : 0;
  }
}
