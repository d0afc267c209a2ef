package kuntur.classad.format;

import kuntur.classad.AttributeName;
import kuntur.classad.Bytes;
import kuntur.classad.ClassAd;
import org.jspecify.annotations.Nullable;

/**
 * A compact, lossless encoding of ads. It preserves every bit of each real, any string, the order
 * and spelling of names, and which of a parent's attributes are hidden.
 *
 * <p>It is a line {@code Name=value} in the new syntax for each of the ad's own attributes, and a
 * line {@code -Name} for each hidden one. The parent is not written. Ads decoded by one instance
 * share their repeated expressions. Thread-safe.
 */
public final class StoredForm {
  private static final int INITIAL_CAPACITY = 192;

  private final AttributeLines lineParser = new AttributeLines(false);

  /**
   * Encodes the differences between {@code ad} and its parent. To include inherited attributes,
   * call {@link ClassAd#toUnchained} first.
   */
  public static byte[] encode(ClassAd ad) {
    StringBuilder text = new StringBuilder(INITIAL_CAPACITY);
    for (ClassAd.Entry entry : ad.getOwnAttributes().getEntries()) {
      entry.expr().appendExactSyntax(text.append(entry.name().toSyntax()).append('='));
      text.append('\n');
    }
    for (String name : ad.getHiddenNames()) {
      text.append('-').append(AttributeName.of(name).toSyntax()).append('\n');
    }
    return Bytes.encode(text.toString());
  }

  /** Returns the ad that was encoded, with no parent. */
  public ClassAd decode(byte[] bytes) {
    return decode(bytes, null);
  }

  /**
   * Returns the ad that was encoded, chained to a parent.
   *
   * @throws kuntur.classad.SyntaxException if the bytes are damaged
   */
  public ClassAd decode(byte[] bytes, @Nullable ClassAd parent) {
    ClassAd.Builder ad = ClassAd.builder().parent(parent);
    int start = 0;
    while (start < bytes.length) {
      int end = start;
      while (end < bytes.length && bytes[end] != '\n') {
        end++;
      }
      if (bytes[start] == '-') {
        ad.remove(AttributeLines.parseName(Bytes.decode(bytes, start + 1, end)).toString());
      } else {
        ClassAd.Entry entry = lineParser.parse(bytes, start, end);
        ad.set(entry.name(), entry.expr());
      }
      start = end + 1;
    }
    return ad.build();
  }
}
