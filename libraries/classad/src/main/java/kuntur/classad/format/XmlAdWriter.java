package kuntur.classad.format;

import static kuntur.classad.Value.UNDEFINED;

import java.util.List;
import kuntur.classad.ClassAd;
import kuntur.classad.Expr;
import kuntur.classad.Value;

/** Writes one ad as HTCondor's XML. */
final class XmlAdWriter {
  private static final String INDENT = "    ";

  private final StringBuilder out;

  XmlAdWriter(StringBuilder out) {
    this.out = out;
  }

  void writeAd(List<ClassAd.Entry> entries, int depth) {
    out.append("<c>\n");
    for (ClassAd.Entry entry : entries) {
      out.repeat(INDENT, depth + 1)
          .append("<a n=\"")
          .append(escape(entry.name().toString()).replace("\"", "&quot;"))
          .append("\">");
      writeValue(entry.expr(), depth + 1);
      out.append("</a>\n");
    }
    out.repeat(INDENT, depth).append("</c>");
  }

  private void writeValue(Expr original, int depth) {
    Expr expr = AdWriter.evaluateRelTimeLiteral(original);
    switch (expr) {
      case Value.Special special -> out.append(special == UNDEFINED ? "<un/>" : "<er/>");
      case Value.Bool bool -> out.append(bool.getValue() ? "<b v=\"t\"/>" : "<b v=\"f\"/>");
      case Value.Int _ -> writeElement("i", expr.toString());
      case Value.Real(double real) when Double.isFinite(real) -> writeElement("r", expr.toString());
      case Value.Str _ -> writeElement("s", extractQuotedText(expr).replace("\\\"", "\""));
      case Value.AbsTime _ -> writeElement("at", extractQuotedText(expr));
      case Value.RelTime _ -> writeElement("rt", extractQuotedText(expr));
      case Expr.AdExpr(ClassAd ad) ->
          writeAd(ad.getEntries(ClassAd.Entry.SHORTEST_NAME_FIRST), depth);
      case Expr.ListExpr(List<Expr> items) -> {
        out.append("<l>");
        items.forEach(item -> writeValue(item, depth));
        out.append("</l>");
      }
      default -> writeElement("e", expr.toString());
    }
  }

  private static String extractQuotedText(Expr literal) {
    String text = literal.toString();
    return text.substring(text.indexOf('"') + 1, text.lastIndexOf('"'));
  }

  private void writeElement(String tag, String text) {
    out.append('<')
        .append(tag)
        .append('>')
        .append(escape(text))
        .append("</")
        .append(tag)
        .append('>');
  }

  private static String escape(String text) {
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;");
  }
}
