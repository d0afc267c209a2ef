package kuntur.execute.cron;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import kuntur.classad.Bytes;
import kuntur.classad.ClassAd;
import kuntur.classad.SyntaxException;
import kuntur.classad.format.AttributeLines;
import kuntur.config.syntax.DelimitedLists;
import kuntur.execute.slot.CronAd;

/** Reads a script's output: {@code Name = value} lines, and a dash after each ad. */
final class CronOutputParser {
  static final int MAX_LINE_BYTES = 1 << 16;
  static final int MAX_ATTRIBUTE_COUNT = 2_000;
  private static final int MAX_REPORTED_ERRORS = 3;

  private final String prefix;
  private final BiConsumer<String, ClassAd> publisher;
  private final Consumer<String> errorListener;
  private final AttributeLines parser = new AttributeLines();
  private ClassAd.Builder ad = ClassAd.builder();
  private int attributeCount;
  private int lineNumber;
  private int errorCount;

  /** {@code publisher} receives each ad with its name: the token after the dash. */
  CronOutputParser(
      String prefix, BiConsumer<String, ClassAd> publisher, Consumer<String> errorListener) {
    this.prefix = prefix;
    this.publisher = publisher;
    this.errorListener = errorListener;
  }

  void parseStream(InputStream in) throws IOException {
    ByteArrayOutputStream line = new ByteArrayOutputStream();
    for (int nextByte = in.read(); nextByte >= 0 || line.size() > 0; nextByte = in.read()) {
      if (nextByte < 0 || nextByte == '\n') {
        parseLine(
            Bytes.stripByteOrderMark(Bytes.decode(line.toByteArray())).strip(),
            line.size() > MAX_LINE_BYTES);
        line.reset();
      } else if (line.size() <= MAX_LINE_BYTES) {
        line.write(nextByte);
      }
    }
  }

  /**
   * Publishes the attributes after the last dash. Call it only for a script that exited by itself.
   */
  void finish() {
    if (attributeCount > 0) {
      publishAd("");
    }
  }

  private void parseLine(String line, boolean isTooLong) {
    lineNumber++;
    if (isTooLong || (attributeCount >= MAX_ATTRIBUTE_COUNT && !line.startsWith("-"))) {
      reportError(
          "an ad may have %d lines of %d bytes".formatted(MAX_ATTRIBUTE_COUNT, MAX_LINE_BYTES));
    } else if (line.startsWith("-")) {
      publishAd(
          DelimitedLists.split(line.substring(1)).stream()
              .filter(token -> !token.contains(":"))
              .findFirst()
              .orElse(""));
    } else if (!line.isEmpty() && !line.startsWith("#")) {
      try {
        ClassAd.Entry entry = parser.parse(line);
        String name = entry.name().toString();
        ad.set(
            CronAd.SELECTOR_ATTRIBUTES.contains(name)
                    && !(name.equalsIgnoreCase("Name") && !prefix.isEmpty())
                ? name
                : prefix + name,
            entry.expr());
        attributeCount++;
      } catch (SyntaxException _) {
        reportError(
            "\""
                + line.substring(0, Math.min(line.length(), 80))
                + "\" is not of the form Name = value");
      }
    }
  }

  private void publishAd(String name) {
    publisher.accept(name, ad.build());
    ad = ClassAd.builder();
    attributeCount = 0;
  }

  private void reportError(String cause) {
    if (++errorCount <= MAX_REPORTED_ERRORS) {
      errorListener.accept("line " + lineNumber + " of its output is skipped: " + cause);
    }
  }
}
