package kuntur.classad.format;

import static kuntur.classad.Value.UNDEFINED;

import java.util.List;
import kuntur.classad.ClassAd;
import kuntur.classad.Expr;
import kuntur.classad.Value;

/**
 * Writes one ad as JSON. An expression with no JSON type becomes a string that wraps its new syntax
 * in an {@code Expr} marker.
 */
final class JsonAdWriter {
  private final StringBuilder out;
  private final boolean oneLine;
  private final String nameTerminator;

  JsonAdWriter(StringBuilder out, boolean oneLine, boolean spaceAfterColon) {
    this.out = out;
    this.oneLine = oneLine;
    nameTerminator = spaceAfterColon ? "\": " : "\":";
  }

  void writeObject(List<ClassAd.Entry> entries, int depth) {
    out.append('{');
    for (int i = 0; i < entries.size(); i++) {
      breakLine(i > 0 ? "," : "", depth + 1);
      writeString("\"", entries.get(i).name().toString(), nameTerminator);
      writeValue(entries.get(i).expr(), depth + 1);
    }
    breakLine("", depth);
    out.append('}');
  }

  private void writeValue(Expr original, int depth) {
    Expr expr = AdWriter.evaluateRelTimeLiteral(original);
    switch (expr) {
      case Value.Str(String text) -> writeString("\"", text, "\"");
      case Value.Int _, Value.Bool _ -> out.append(expr);
      case Value.Real(double real) when Double.isFinite(real) -> out.append(expr.toOldSyntax());
      case Value.Special special when special == UNDEFINED -> out.append("null");
      case Expr.AdExpr(ClassAd ad) ->
          writeObject(ad.getEntries(ClassAd.Entry.SHORTEST_NAME_FIRST), depth);
      case Expr.ListExpr(List<Expr> items) -> {
        out.append('[');
        for (int i = 0; i < items.size(); i++) {
          breakLine(i > 0 ? "," : "", depth + 1);
          writeValue(items.get(i), depth + 1);
        }
        breakLine("", depth);
        out.append(']');
      }
      default -> writeString(JsonAdReader.EXPRESSION_START, expr.toString(), ")\\/\"");
    }
  }

  private void breakLine(String separator, int depth) {
    out.append(separator);
    if (!oneLine) {
      out.append('\n').repeat("  ", depth);
    }
  }

  private void writeString(String prefix, String text, String suffix) {
    out.append(prefix);
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c >= ' ' && c != '"' && c != '\\') {
        out.append(c);
      } else {
        int escapeIndex = JsonAdReader.ESCAPED_CHARACTERS.indexOf(c);
        out.append('\\')
            .append(
                escapeIndex >= 0
                    ? String.valueOf(JsonAdReader.ESCAPE_LETTERS.charAt(escapeIndex))
                    : "u%04X".formatted((int) c));
      }
    }
    out.append(suffix);
  }
}
