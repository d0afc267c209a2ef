package kuntur.cedar.wire;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.ProtocolException;
import java.util.Arrays;
import java.util.List;
import kuntur.classad.Bytes;
import kuntur.classad.ClassAd;
import kuntur.classad.format.AttributeLines;

/**
 * HTCondor's wire encodings of strings, reals and ads. They round reals, and cannot represent every
 * string.
 */
final class HtCondorValueCodec {
  /** The marker for a null string. */
  private static final int NULL_STRING_MARKER = 0xAD;

  /** Precedes an attribute that must be encrypted. Here all attributes are. */
  private static final String SECRET_MARKER = "ZKM";

  private static final int MAX_ATTRIBUTES = 100_000;
  private static final AttributeLines LINE_PARSER = new AttributeLines();

  private HtCondorValueCodec() {}

  static void putString(CedarStream stream, String text) throws IOException {
    // A NUL byte would end the string early, and the rest would be parsed as the next value.
    byte[] bytes = Bytes.encode(text.replace('\0', ' '));
    if (stream.getDialect() == WireDialect.HTCONDOR_ENCRYPTED) {
      stream.putLong(bytes.length + 1L);
    }
    stream.putBytes(bytes).putByte(0);
  }

  static void putNullString(CedarStream stream) throws IOException {
    stream.putLong(1).putByte(NULL_STRING_MARKER);
  }

  static byte[] getString(CedarStream stream) throws IOException {
    if (stream.getDialect() == WireDialect.HTCONDOR_ENCRYPTED) {
      byte[] bytes = stream.getLengthPrefixed();
      return Arrays.copyOf(bytes, Math.max(0, bytes.length - 1));
    }
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    int first = stream.getByte();
    for (int next = first == NULL_STRING_MARKER ? 0 : first; next != 0; next = stream.getByte()) {
      bytes.write(next);
    }
    return bytes.toByteArray();
  }

  /** Writes a 31-bit mantissa between 0.5 and 1, and a binary exponent. */
  static void putDouble(CedarStream stream, double value) throws IOException {
    int exponent = value == 0 ? 0 : Math.getExponent(value) + 1;
    stream.putLong((long) (Math.scalb(value, -exponent) * Integer.MAX_VALUE)).putLong(exponent);
  }

  /**
   * Rounds to the nine digits that the mantissa holds, so that 2000 does not become 1999.9999995.
   */
  static double getDouble(CedarStream stream) throws IOException {
    double value = Math.scalb((double) stream.getInt() / Integer.MAX_VALUE, stream.getInt());
    return Double.isFinite(value)
        ? new java.math.BigDecimal(value, new java.math.MathContext(9)).doubleValue()
        : value;
  }

  static void putAttributes(CedarStream stream, ClassAd ad) throws IOException {
    List<ClassAd.Entry> entries = ad.getEntries();
    stream.putLong(entries.size());
    for (ClassAd.Entry entry : entries) {
      putString(stream, entry.name() + " = " + AttributeLines.formatValue(entry.expr()));
    }
  }

  static ClassAd getAttributes(CedarStream stream) throws IOException {
    long count = stream.getLong();
    if (count < 0 || count > MAX_ATTRIBUTES) {
      throw new ProtocolException("an ad may have at most " + MAX_ATTRIBUTES + " attributes");
    }
    ClassAd.Builder ad = ClassAd.builder();
    long totalBytes = 0;
    for (int i = 0; i < count; i++) {
      byte[] line = getString(stream);
      if (line.length == SECRET_MARKER.length() && Bytes.decode(line).equals(SECRET_MARKER)) {
        line = getString(stream);
      }
      totalBytes += line.length;
      CedarStream.checkValueLength(totalBytes);
      ClassAd.Entry entry = LINE_PARSER.parse(line, 0, line.length);
      ad.set(entry.name(), entry.expr());
    }
    return ad.build();
  }
}
