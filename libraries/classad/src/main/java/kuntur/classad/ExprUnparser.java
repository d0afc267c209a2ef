package kuntur.classad;

import java.util.List;
import kuntur.classad.Expr.AdExpr;
import kuntur.classad.Expr.Attribute;
import kuntur.classad.Expr.Binary;
import kuntur.classad.Expr.Call;
import kuntur.classad.Expr.Conditional;
import kuntur.classad.Expr.ListExpr;
import kuntur.classad.Expr.Parenthesized;
import kuntur.classad.Expr.RootAttribute;
import kuntur.classad.Expr.Select;
import kuntur.classad.Expr.Subscript;
import kuntur.classad.Expr.Unary;

/** Unparses expression trees exactly as HTCondor does, including whitespace. */
final class ExprUnparser {
  private static final int LOWEST_PRECEDENCE = 0;
  private static final int PREFIX_PRECEDENCE = 11;
  private static final int ELVIS_PRECEDENCE = 12;
  private static final int POSTFIX_PRECEDENCE = 13;
  private static final int LIST_INDENT = 3;
  private static final int AD_INDENT = 4;

  private final StringBuilder out;
  private final ExprSyntax syntax;
  private final int maxLength;
  private int indent;

  private ExprUnparser(StringBuilder out, ExprSyntax syntax, int maxLength) {
    this.out = out;
    this.syntax = syntax;
    this.maxLength = maxLength;
  }

  static String unparse(Expr expr, ExprSyntax syntax) {
    return unparse(expr, syntax, Integer.MAX_VALUE);
  }

  /**
   * Stops soon after {@code maxLength} characters, because shared subtrees can make the text
   * enormous.
   */
  static String unparse(Expr expr, ExprSyntax syntax, int maxLength) {
    ExprUnparser unparser = new ExprUnparser(new StringBuilder(), syntax, maxLength);
    unparser.write(expr, LOWEST_PRECEDENCE);
    return unparser.out.toString();
  }

  static void append(Expr expr, ExprSyntax syntax, StringBuilder out) {
    new ExprUnparser(out, syntax, Integer.MAX_VALUE).write(expr, LOWEST_PRECEDENCE);
  }

  private static int getPrecedence(Expr expr) {
    if (expr instanceof Binary binary) {
      return binary.operator().getPrecedence();
    }
    return expr instanceof Conditional
        ? LOWEST_PRECEDENCE
        : expr instanceof Unary ? PREFIX_PRECEDENCE : POSTFIX_PRECEDENCE;
  }

  private void write(Expr expr, int minPrecedence) {
    if (out.length() > maxLength) {
      return;
    }
    if (getPrecedence(expr) < minPrecedence) {
      writeBracketed('(', expr, ')');
      return;
    }
    switch (expr) {
      case Literal literal -> writeLiteral(literal);
      case Attribute(AttributeName name) -> writeName(name);
      case RootAttribute(AttributeName name) -> writeSelector(name);
      case Select(Expr base, AttributeName name) -> {
        write(base, POSTFIX_PRECEDENCE);
        out.append(base instanceof Value.Int ? " " : "");
        writeSelector(name);
      }
      case Subscript(Expr base, Expr index) -> {
        write(base, POSTFIX_PRECEDENCE);
        writeBracketed('[', index, ']');
      }
      case Unary(UnaryOp operator, Expr operand) -> {
        out.append(
            syntax == ExprSyntax.EXACT ? operator.getSymbol() + " " : " " + operator.getSymbol());
        write(operand, PREFIX_PRECEDENCE);
      }
      case Binary binary -> writeBinary(binary);
      case Conditional(Expr condition, Expr whenTrue, Expr whenFalse) -> {
        write(condition, LOWEST_PRECEDENCE + 1);
        out.append(" ? ");
        write(whenTrue, LOWEST_PRECEDENCE);
        out.append(" : ");
        write(whenFalse, LOWEST_PRECEDENCE);
      }
      case Parenthesized(Expr inner) -> writeBracketed('(', inner, ')');
      case Call call -> writeCall(call);
      case ListExpr(List<Expr> items) -> writeList(items);
      case AdExpr(ClassAd ad) -> writeAd(ad);
    }
  }

  private void writeBracketed(char openingBracket, Expr inner, char closingBracket) {
    out.append(openingBracket);
    write(inner, LOWEST_PRECEDENCE);
    out.append(closingBracket);
  }

  private void writeBinary(Binary binary) {
    BinaryOp operator = binary.operator();
    int precedence = operator.getPrecedence();
    write(binary.left(), precedence == ELVIS_PRECEDENCE ? POSTFIX_PRECEDENCE : precedence);
    String symbol = operator.getSymbol();
    if (syntax != ExprSyntax.OLD && (operator == BinaryOp.IS || operator == BinaryOp.ISNT)) {
      symbol = operator == BinaryOp.IS ? "is" : "isnt";
    }
    out.append(' ').append(symbol).append(' ');
    write(
        binary.right(),
        precedence == ELVIS_PRECEDENCE || operator.isLogical() ? precedence : precedence + 1);
  }

  private void writeCall(Call call) {
    writeName(AttributeName.of(call.function().getName()));
    out.append('(');
    String separator = "";
    for (Expr argument : call.arguments()) {
      out.append(separator);
      write(argument, LOWEST_PRECEDENCE);
      separator = ",";
    }
    out.append(')');
  }

  private void writeList(List<Expr> items) {
    openBracket('{', LIST_INDENT);
    String separator = "";
    for (Expr item : items) {
      out.append(separator);
      breakLine();
      write(item, LOWEST_PRECEDENCE);
      separator = ",";
    }
    closeBracket('}', LIST_INDENT);
  }

  private void writeAd(ClassAd ad) {
    openBracket('[', AD_INDENT);
    String separator = "";
    for (ClassAd.Entry entry :
        syntax == ExprSyntax.EXACT
            ? ad.getEntries()
            : ad.getEntries(ClassAd.Entry.SHORTEST_NAME_FIRST)) {
      out.append(separator);
      breakLine();
      writeName(entry.name());
      out.append(" = ");
      write(entry.expr(), LOWEST_PRECEDENCE);
      separator = "; ";
    }
    closeBracket(']', AD_INDENT);
  }

  private void openBracket(char bracket, int indentStep) {
    indent += indentStep;
    breakLine();
    out.append(bracket).append(syntax == ExprSyntax.INDENTED ? "" : " ");
    indent += indentStep;
  }

  private void closeBracket(char bracket, int indentStep) {
    indent -= indentStep;
    breakLine();
    out.append(syntax == ExprSyntax.INDENTED ? "" : " ").append(bracket);
    indent -= indentStep;
  }

  private void breakLine() {
    if (syntax == ExprSyntax.INDENTED && out.length() <= maxLength) {
      out.append('\n').repeat(' ', indent);
    }
  }

  private void writeSelector(AttributeName name) {
    out.append('.');
    writeName(name, name.isIdentifier);
  }

  private void writeName(AttributeName name) {
    writeName(name, name.isIdentifier && name.keyword != AttributeName.Keyword.PARENT);
  }

  private void writeName(AttributeName name, boolean unquoted) {
    if (unquoted) {
      out.append(name);
    } else {
      writeQuoted(name.toString(), '\'');
    }
  }

  private void writeLiteral(Literal literal) {
    switch (literal) {
      case Value.Str(String text) -> writeQuoted(text, '"');
      case Value.Int(long value) -> out.append(value);
      case Value.Real(double value) -> out.append(formatReal(value));
      // The date format cannot represent a five-digit year, or an offset with seconds.
      case Value.AbsTime time
          when syntax == ExprSyntax.EXACT
              && !time.equals(TimeLiteralFormat.parseAbsolute(TimeLiteralFormat.format(time))) ->
          writeCall(
              new Call(
                  "absTime",
                  List.of(Value.of(time.epochSeconds()), Value.of(time.offsetSeconds()))));
      case Value.AbsTime time ->
          out.append("absTime(\"").append(TimeLiteralFormat.format(time)).append("\")");
      // The quoted form evaluates to a real, so it would not round-trip as a relative time.
      case Value.RelTime(double seconds) when syntax == ExprSyntax.EXACT ->
          out.append("relTime(").append(formatReal(seconds)).append(')');
      case Value.RelTime time ->
          out.append("relTime(\"").append(TimeLiteralFormat.format(time)).append("\")");
      case Value.Bool _, Value.Special _ -> out.append(literal);
    }
  }

  private String formatReal(double value) {
    if (!Double.isFinite(value)) {
      return "real(\"" + RealFormat.formatNonFinite(value) + "\")";
    } else if (value == 0 || syntax == ExprSyntax.EXACT) {
      return Double.toString(value);
    } else if (syntax != ExprSyntax.OLD) {
      return RealFormat.formatScientific(value, 15);
    }
    String text = RealFormat.formatGeneral(value, 16);
    return text.contains(".") || text.contains("E") ? text : text + ".0";
  }

  private void writeQuoted(String text, char quote) {
    out.append(quote);
    if (syntax == ExprSyntax.OLD) {
      out.append(text.indexOf(quote) < 0 ? text : text.replace("" + quote, "\\" + quote));
    } else {
      writeEscaped(syntax == ExprSyntax.EXACT ? text : Bytes.toOctets(text), quote);
    }
    out.append(quote);
  }

  private static boolean needsNoEscape(char c, char quote) {
    return c >= ' ' && c < 0x7F && c != quote && c != '\\';
  }

  private void writeEscaped(String text, char quote) {
    int unescapedLength = 0;
    while (unescapedLength < text.length() && needsNoEscape(text.charAt(unescapedLength), quote)) {
      unescapedLength++;
    }
    out.append(text.substring(0, unescapedLength));
    for (int i = unescapedLength; i < text.length(); i++) {
      char c = text.charAt(i);
      int escapeIndex = c < ' ' ? Lexer.ESCAPED_CHARACTERS.indexOf(c) : -1;
      if (c == quote || c == '\\') {
        out.append('\\').append(c);
      } else if (escapeIndex >= 0) {
        out.append('\\').append(Lexer.ESCAPE_LETTERS.charAt(escapeIndex));
      } else if (needsNoEscape(c, quote) || syntax == ExprSyntax.EXACT) {
        out.append(c);
      } else {
        out.append('\\').append(c >> 6).append((c >> 3) & 7).append(c & 7);
      }
    }
  }
}
