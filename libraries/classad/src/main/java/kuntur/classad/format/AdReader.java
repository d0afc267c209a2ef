package kuntur.classad.format;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import kuntur.classad.Bytes;
import kuntur.classad.ClassAd;
import kuntur.classad.Expr;
import kuntur.classad.SyntaxException;
import org.jspecify.annotations.Nullable;

/** Reads ads from a stream, one at a time. It buffers the stream, and does not close it. */
public final class AdReader {

  private final InputBuffer in;
  private final AttributeLines lineParser = new AttributeLines();
  private final AdFormat format;
  private AttributeLines.@Nullable ParsedLineCacheEntry lastLine;
  private int lastAttributeCount;

  /**
   * Creates a reader.
   *
   * @param source the name of the stream in error messages
   * @param format the format of the stream, or null to detect it from the first bytes
   */
  public AdReader(InputStream stream, String source, @Nullable AdFormat format) throws IOException {
    in = new InputBuffer(stream, source);
    if (in.tryConsume("\377\376") || in.tryConsume("\376\377")) {
      throw in.createFormatException("this file is in UTF-16; save it as UTF-8");
    }
    in.tryConsume(Bytes.toOctets(Bytes.BYTE_ORDER_MARK));
    this.format = format == null ? detectFormat() : format;
  }

  /** Reads every ad of a file, detecting its format. */
  public static List<ClassAd> readAll(Path file) throws IOException {
    try (InputStream stream = Files.newInputStream(file)) {
      return new AdReader(stream, file.toString(), null).readAll();
    }
  }

  /** Reads the remaining ads. */
  public List<ClassAd> readAll() throws IOException {
    List<ClassAd> ads = new ArrayList<>();
    for (ClassAd ad = next(); ad != null; ad = next()) {
      ads.add(ad);
    }
    return ads;
  }

  /**
   * Returns the next ad, or null at the end.
   *
   * @throws AdFormatException if the text is malformed
   */
  public @Nullable ClassAd next() throws IOException {
    in.startAd();
    return switch (format) {
      case LONG -> readOldSyntaxAd();
      case NEW -> skipToAd('[', "{,}") ? readNewSyntaxAd() : null;
      case JSON, JSON_LINES -> skipToAd('{', "[,]") ? new JsonAdReader(in).readObject(0) : null;
      case XML -> new XmlAdReader(in).readNextAd();
    };
  }

  private AdFormat detectFormat() throws IOException {
    int first = in.skipWhitespace();
    if (first != '[' && first != '{') {
      return first == '<' ? AdFormat.XML : first == '/' ? AdFormat.NEW : AdFormat.LONG;
    }
    int offset = 1;
    while (AttributeLines.isWhitespace(in.peek(offset))) {
      offset++;
    }
    int second = in.peek(offset);
    return (first == '[' ? second == '{' || second == ']' : second == '"')
        ? AdFormat.JSON
        : AdFormat.NEW;
  }

  private @Nullable ClassAd readOldSyntaxAd() throws IOException {
    ClassAd.Builder ad = ClassAd.builder(lastAttributeCount + lastAttributeCount / 8);
    int count = 0;
    for (ClassAd.Entry entry = readEntry(true); entry != null; entry = readEntry(false)) {
      in.checkAttributeCount(++count);
      ad.set(entry.name(), entry.expr());
    }
    lastAttributeCount = count;
    return count == 0 ? null : ad.build();
  }

  /** Returns the next attribute, or null where its ad ends. */
  private ClassAd.@Nullable Entry readEntry(boolean firstOfAd) throws IOException {
    // Ads repeat sequences of lines, and checking the predicted line is much cheaper than a cache
    // lookup.
    AttributeLines.ParsedLineCacheEntry predicted =
        lastLine == null ? null : lineParser.predictNextLine(lastLine);
    if (predicted != null && in.tryConsumeLine(predicted.line)) {
      lastLine = predicted;
      return predicted.entry;
    }
    return readUnpredictedEntry(firstOfAd);
  }

  private ClassAd.@Nullable Entry readUnpredictedEntry(boolean firstOfAd) throws IOException {
    while (in.peek(0) >= 0) {
      int length = in.findDistanceTo('\n');
      int end = in.position + length;
      int start = AttributeLines.skipWhitespace(in.buffer, in.position, end);
      // History files end each ad with a banner of stars.
      boolean endsAd = start == end || in.buffer[start] == '*';
      ClassAd.Entry entry = endsAd || in.buffer[start] == '#' ? null : parseLine(end);
      in.position = end;
      in.readByte();
      if (entry != null || (endsAd && !firstOfAd)) {
        return entry;
      }
    }
    return null;
  }

  private ClassAd.Entry parseLine(int end) throws AdFormatException {
    try {
      lastLine = lineParser.parseCached(in.buffer, in.position, end, lastLine);
      return lastLine.entry;
    } catch (SyntaxException e) {
      throw in.createFormatException(e.getReason() + " (column " + e.getColumn() + ")");
    }
  }

  /** Skips comments and the enclosing list's punctuation, and returns whether an ad follows. */
  private boolean skipToAd(char openingBracket, String punctuation) throws IOException {
    for (int c = in.skipWhitespace(); c != openingBracket; c = in.skipWhitespace()) {
      if (c < 0) {
        return false;
      } else if (in.tryConsume("/*")) {
        in.skipPast("*/");
      } else if (c == '#' || in.tryConsume("//")) {
        in.readText(in.findDistanceTo('\n'));
      } else if (punctuation.indexOf(in.readByte()) < 0) {
        throw in.createFormatException(
            "expected " + openingBracket + " to begin an ad; is the file in another format?");
      }
    }
    return true;
  }

  private ClassAd readNewSyntaxAd() throws IOException {
    int firstLine = in.line;
    if (in.parseExpression(in.readText(measureBracketedAd()), firstLine)
        instanceof Expr.AdExpr(ClassAd ad)) {
      return ad;
    }
    throw in.createFormatException("expected an ad in square brackets");
  }

  /** Returns the length up to the closing bracket, skipping strings and comments. */
  private int measureBracketedAd() throws IOException {
    int depth = 0;
    int length = 0;
    do {
      int c = in.peek(length++);
      if (c < 0) {
        throw in.createFormatException(
            "the ad that begins here is never closed; a ] or a quote is missing");
      } else if (c == '"' || c == '\'') {
        for (int inner = in.peek(length++); inner != c && inner >= 0; inner = in.peek(length++)) {
          length += inner == '\\' ? 1 : 0;
        }
      } else if (c == '/' && in.peek(length) == '/') {
        while (in.peek(length) != '\n' && in.peek(length) >= 0) {
          length++;
        }
      } else if (c == '/' && in.peek(length) == '*') {
        length += 2;
        while ((in.peek(length - 1) != '*' || in.peek(length) != '/') && in.peek(length) >= 0) {
          length++;
        }
        length++;
      }
      depth += c == '[' ? 1 : c == ']' ? -1 : 0;
    } while (depth > 0);
    return length;
  }
}
