package kuntur.classad;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;

/**
 * Converts between HTCondor's strings, which are bytes, and Java's, without loss.
 *
 * <p>Valid UTF-8 becomes ordinary text. Any other byte becomes a lone surrogate from U+DC80 to
 * U+DCFF, as under Python's {@code surrogateescape}, and is written back as that byte.
 */
public final class Bytes {
  /** What some editors put at the start of a file. */
  public static final String BYTE_ORDER_MARK = "\uFEFF";

  private static final int ESCAPE_BASE = 0xDC00;
  private static final char REPLACEMENT_CHARACTER = 0xFFFD;

  private Bytes() {}

  /**
   * Removes a leading byte order mark from {@code line}. In concatenated files any line can have
   * one.
   */
  public static String stripByteOrderMark(String line) {
    return line.startsWith(BYTE_ORDER_MARK) ? line.substring(1) : line;
  }

  /** Decodes all of {@code bytes}. */
  public static String decode(byte[] bytes) {
    return decode(bytes, 0, bytes.length);
  }

  /** Decodes the bytes from {@code from} (inclusive) to {@code to} (exclusive). */
  public static String decode(byte[] bytes, int from, int to) {
    String text = new String(bytes, from, to - from, UTF_8);
    if (text.indexOf(REPLACEMENT_CHARACTER) < 0) {
      return text;
    }
    CharsetDecoder decoder = UTF_8.newDecoder();
    ByteBuffer in = ByteBuffer.wrap(bytes, from, to - from);
    CharBuffer out = CharBuffer.allocate(to - from);
    for (CoderResult result = decoder.decode(in, out, true);
        result.isError();
        result = decoder.decode(in, out, true)) {
      out.put((char) (ESCAPE_BASE + (in.get() & 0xFF)));
    }
    return out.flip().toString();
  }

  /** Encodes {@code text} as UTF-8, restoring escaped bytes. */
  public static byte[] encode(String text) {
    int escapeIndex = findNextEscape(text, 0);
    if (escapeIndex < 0) {
      return text.getBytes(UTF_8);
    }
    ByteArrayOutputStream out = new ByteArrayOutputStream(text.length());
    int start = 0;
    for (; escapeIndex >= 0; escapeIndex = findNextEscape(text, start)) {
      out.writeBytes(text.substring(start, escapeIndex).getBytes(UTF_8));
      out.write(text.charAt(escapeIndex) - ESCAPE_BASE);
      start = escapeIndex + 1;
    }
    out.writeBytes(text.substring(start).getBytes(UTF_8));
    return out.toByteArray();
  }

  /** Returns the encoded length of {@code text} in bytes. */
  public static int countBytes(String text) {
    return toOctets(text).length();
  }

  /** Returns a string with one character, from 0 to 255, for each byte of the text. */
  public static String toOctets(String text) {
    return isAscii(text) ? text : new String(encode(text), ISO_8859_1);
  }

  /** The inverse of {@link #toOctets}. */
  public static String fromOctets(String octets) {
    return isAscii(octets) ? octets : decode(octets.getBytes(ISO_8859_1));
  }

  /** Compares strings by their unsigned bytes. */
  public static int compare(String left, String right) {
    return toOctets(left).compareTo(toOctets(right));
  }

  /** Compares strings by their unsigned bytes, with ASCII letters converted to lower case. */
  public static int compareIgnoringCase(String left, String right) {
    int commonLength = Math.min(left.length(), right.length());
    for (int i = 0; i < commonLength; i++) {
      char a = toLowerCase(left.charAt(i));
      char b = toLowerCase(right.charAt(i));
      if (a != b) {
        return (a | b) < 0x80 ? a - b : compare(toLowerCase(left), toLowerCase(right));
      }
    }
    return left.length() - right.length();
  }

  /** Rejoins characters whose bytes were escaped one by one, so equal bytes are equal strings. */
  static String normalize(String text) {
    return findNextEscape(text, 0) < 0 ? text : decode(encode(text));
  }

  static String toLowerCase(String text) {
    return shiftLetters(text, 'A', 'a');
  }

  private static char toLowerCase(char c) {
    return c >= 'A' && c <= 'Z' ? (char) (c + ('a' - 'A')) : c;
  }

  static String toUpperCase(String text) {
    return shiftLetters(text, 'a', 'A');
  }

  static boolean isSpace(int c) {
    return c == ' ' || (c >= '\t' && c <= '\r');
  }

  static boolean isDigit(int c) {
    return c >= '0' && c <= '9';
  }

  private static String shiftLetters(String text, char from, char to) {
    char[] chars = text.toCharArray();
    for (int i = 0; i < chars.length; i++) {
      if (chars[i] >= from && chars[i] < from + 26) {
        chars[i] = (char) (chars[i] - from + to);
      }
    }
    return new String(chars);
  }

  private static boolean isAscii(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (text.charAt(i) >= 0x80) {
        return false;
      }
    }
    return true;
  }

  private static int findNextEscape(String text, int from) {
    for (int i = from; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c >= 0xDC80
          && c <= 0xDCFF
          && (i == 0 || !Character.isHighSurrogate(text.charAt(i - 1)))) {
        return i;
      }
    }
    return -1;
  }
}
