package kuntur.classad.format;

import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import kuntur.classad.Bytes;
import kuntur.classad.ClassAdLimits;
import kuntur.classad.Expr;
import kuntur.classad.SyntaxException;

/** A sliding buffer over a stream that holds at least the token being read, and counts lines. */
final class InputBuffer {
  private final InputStream stream;
  private final String source;
  private int limit;
  private long discardedBytes;
  private long adStartOffset;

  byte[] buffer = new byte[1 << 16];
  int position;
  int line = 1;

  InputBuffer(InputStream stream, String source) {
    this.stream = stream;
    this.source = source;
  }

  /**
   * Returns the byte at {@code offset} from the current position, or -1 past the end. This may move
   * or replace the buffer's contents.
   */
  int peek(int offset) throws IOException {
    while (position + offset >= limit) {
      if (!fillBuffer()) {
        return -1;
      }
    }
    return buffer[position + offset] & 0xFF;
  }

  int readByte() throws IOException {
    int c = peek(0);
    position += c < 0 ? 0 : 1;
    line += c == '\n' ? 1 : 0;
    return c;
  }

  /** Consumes {@code octets} if they come next. They must not contain a line terminator. */
  boolean tryConsume(String octets) throws IOException {
    for (int i = 0; i < octets.length(); i++) {
      if (peek(i) != octets.charAt(i)) {
        return false;
      }
    }
    position += octets.length();
    return true;
  }

  /**
   * Consumes {@code expected} and a line terminator, if exactly these come next and are already
   * buffered.
   */
  boolean tryConsumeLine(byte[] expected) {
    int end = position + expected.length;
    if (end >= limit
        || buffer[end] != '\n'
        || !Arrays.equals(expected, 0, expected.length, buffer, position, end)) {
      return false;
    }
    position = end + 1;
    line++;
    return true;
  }

  void expect(String octets) throws IOException {
    if (!tryConsume(octets)) {
      throw createFormatException(
          "expected " + octets + (peek(0) < 0 ? " but the file ends" : " here"));
    }
  }

  /** Consumes {@code length} bytes and decodes them. */
  String readText(int length) throws IOException {
    String text = Bytes.decode(buffer, position, position + length);
    for (int i = 0; i < length; i++) {
      readByte();
    }
    return text;
  }

  void skipPast(String octets) throws IOException {
    while (!tryConsume(octets)) {
      if (readByte() < 0) {
        expect(octets);
      }
    }
  }

  /** Skips white space, and returns the byte after it. */
  int skipWhitespace() throws IOException {
    while (AttributeLines.isWhitespace(peek(0))) {
      readByte();
    }
    return peek(0);
  }

  /**
   * Returns the number of bytes before {@code delimiter} or the end of the stream, and buffers them
   * all.
   */
  int findDistanceTo(char delimiter) throws IOException {
    int distance = 0;
    do {
      byte[] bytes = buffer;
      int end = limit;
      int index = position + distance;
      while (index < end && bytes[index] != delimiter) {
        index++;
      }
      distance = index - position;
      if (index < end) {
        break;
      }
    } while (fillBuffer());
    return distance;
  }

  void startAd() {
    adStartOffset = discardedBytes + position;
  }

  void checkAttributeCount(int count) throws AdFormatException {
    if (count > ClassAdLimits.MAX_ATTRIBUTES) {
      throw createFormatException(
          "this ad has more than " + ClassAdLimits.MAX_ATTRIBUTES + " attributes");
    }
  }

  void checkNesting(int depth) throws AdFormatException {
    if (depth > ClassAdLimits.MAX_NESTING_DEPTH) {
      throw createFormatException(
          "this is nested more than " + ClassAdLimits.MAX_NESTING_DEPTH + " deep");
    }
  }

  /** Parses new syntax that began at the given line. */
  Expr parseExpression(String text, int firstLine) throws AdFormatException {
    try {
      return Expr.parse(text);
    } catch (SyntaxException e) {
      throw new AdFormatException(source, firstLine + e.getLine() - 1, e.getReason());
    }
  }

  AdFormatException createFormatException(String reason) {
    return new AdFormatException(source, line, reason);
  }

  private boolean fillBuffer() throws IOException {
    if (discardedBytes + limit - adStartOffset > ClassAdLimits.MAX_TEXT_SIZE) {
      throw createFormatException(
          "this ad is larger than the limit of " + ClassAdLimits.MAX_TEXT_SIZE + " bytes");
    }
    if (limit == buffer.length) {
      int unreadLength = limit - position;
      byte[] newBuffer = unreadLength * 2 > buffer.length ? new byte[buffer.length * 2] : buffer;
      System.arraycopy(buffer, position, newBuffer, 0, unreadLength);
      buffer = newBuffer;
      discardedBytes += position;
      position = 0;
      limit = unreadLength;
    }
    int count = stream.read(buffer, limit, buffer.length - limit);
    limit += Math.max(count, 0);
    return count >= 0;
  }
}
