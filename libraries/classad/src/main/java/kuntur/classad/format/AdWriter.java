package kuntur.classad.format;

import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.stream.Collectors;
import kuntur.classad.Bytes;
import kuntur.classad.ClassAd;
import kuntur.classad.Evaluator;
import kuntur.classad.Expr;
import kuntur.classad.Value;

/** Writes ads to a stream as HTCondor's tools do, with attributes in alphabetical order. */
public final class AdWriter {
  private static final int ESTIMATED_ATTRIBUTE_LENGTH = 40;
  private static final String XML_HEADER =
      "<?xml version=\"1.0\"?>\n<!DOCTYPE classads SYSTEM \"classads.dtd\">\n<classads>\n";

  private final OutputStream stream;
  private final AdFormat format;
  private boolean started;

  /** Starts a document, which {@link #finish} ends. */
  public AdWriter(OutputStream stream, AdFormat format) {
    this.stream = stream;
    this.format = format;
  }

  /** Formats one ad, without a document's header, separators and footer. */
  public static String toText(ClassAd ad, AdFormat format) {
    List<ClassAd.Entry> entries = ad.getEntries(ClassAd.Entry.ALPHABETICAL);
    StringBuilder out = new StringBuilder(entries.size() * ESTIMATED_ATTRIBUTE_LENGTH);
    switch (format) {
      case LONG ->
          entries.forEach(entry ->
              out.append(AttributeLines.format(entry.name().toString(), entry.expr()))
                  .append('\n'));
      case NEW ->
          out.append(
              entries.stream()
                  .map(entry -> entry.name().toSyntax() + " = " + entry.expr())
                  .collect(Collectors.joining("; ", "[ ", " ]")));
      case JSON, JSON_LINES ->
          new JsonAdWriter(out, format == AdFormat.JSON_LINES, /* spaceAfterColon= */ true)
              .writeObject(entries, 0);
      case XML -> new XmlAdWriter(out).writeAd(entries, 0);
    }
    return out.toString();
  }

  /** Returns one ad as a JSON object with no whitespace outside its strings. */
  public static String toCompactJson(ClassAd ad) {
    StringBuilder out = new StringBuilder();
    new JsonAdWriter(out, /* oneLine= */ true, /* spaceAfterColon= */ false)
        .writeObject(ad.getEntries(ClassAd.Entry.ALPHABETICAL), 0);
    return out.toString();
  }

  /** JSON and XML represent a relative time literal as the real that it evaluates to. */
  static Expr evaluateRelTimeLiteral(Expr expr) {
    boolean isTime =
        expr instanceof Expr.Call call
            && call.function().getName().equals("relTime")
            && call.arguments().size() == 1
            && call.arguments().getFirst() instanceof Value.Str;
    return isTime ? Evaluator.SYSTEM.evaluate(expr, ClassAd.EMPTY).toExpr() : expr;
  }

  public void write(ClassAd ad) throws IOException {
    String prefix =
        switch (format) {
          case NEW -> started ? ",\n" : "{\n";
          case JSON -> started ? ",\n" : "[\n";
          case XML -> started ? "" : XML_HEADER;
          case LONG, JSON_LINES -> "";
        };
    started = true;
    stream.write(
        Bytes.encode(prefix + toText(ad, format) + (format == AdFormat.XML ? "\n\n" : "\n")));
  }

  /** Ends the document. Without ads only XML has any text. The stream stays open. */
  public void finish() throws IOException {
    stream.write(
        Bytes.encode(
            switch (format) {
              case NEW -> started ? "}\n" : "";
              case JSON -> started ? "]\n" : "";
              case XML -> (started ? "" : XML_HEADER) + "</classads>\n";
              case LONG, JSON_LINES -> "";
            }));
  }
}
