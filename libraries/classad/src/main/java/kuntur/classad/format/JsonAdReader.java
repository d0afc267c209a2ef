package kuntur.classad.format;

import static kuntur.classad.Value.FALSE;
import static kuntur.classad.Value.TRUE;
import static kuntur.classad.Value.UNDEFINED;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import kuntur.classad.ClassAd;
import kuntur.classad.Expr;
import kuntur.classad.Literal;

/**
 * Reads ads from JSON. A general library would not do: an expression differs from a string only in
 * how its slashes are escaped, and strings may hold bytes that are not UTF-8.
 */
final class JsonAdReader {
  static final String EXPRESSION_START = "\"\\/Expr(";
  static final String ESCAPE_LETTERS = "\"\\bfnrt";
  static final String ESCAPED_CHARACTERS = "\"\\\b\f\n\r\t";

  private final InputBuffer in;

  JsonAdReader(InputBuffer in) {
    this.in = in;
  }

  ClassAd readObject(int depth) throws IOException {
    ClassAd.Builder ad = ClassAd.builder();
    in.expect("{");
    for (int count = 0; advanceToMember("}", count); count++) {
      in.checkAttributeCount(count + 1);
      in.expect("\"");
      String name = readRestOfString();
      if (name.isEmpty()) {
        throw in.createFormatException("an attribute needs a name");
      }
      in.skipWhitespace();
      in.expect(":");
      ad.set(name, readValue(depth + 1));
    }
    return ad.build();
  }

  private boolean advanceToMember(String closingBracket, int count) throws IOException {
    in.skipWhitespace();
    if (in.tryConsume(closingBracket)) {
      return false;
    } else if (count > 0 && !in.tryConsume(",")) {
      throw in.createFormatException("expected a comma or " + closingBracket);
    }
    in.skipWhitespace();
    return true;
  }

  private Expr readValue(int depth) throws IOException {
    in.checkNesting(depth);
    if (in.skipWhitespace() == '{') {
      return new Expr.AdExpr(readObject(depth));
    } else if (in.tryConsume("[")) {
      List<Expr> items = new ArrayList<>();
      while (advanceToMember("]", items.size())) {
        items.add(readValue(depth + 1));
      }
      return new Expr.ListExpr(items);
    } else if (in.tryConsume(EXPRESSION_START)) {
      String text = readRestOfString();
      return text.endsWith(")/")
          ? in.parseExpression(text.substring(0, text.length() - 2), in.line)
          : Expr.of("/Expr(" + text);
    } else if (in.tryConsume("\"")) {
      return Expr.of(readRestOfString());
    }
    return in.tryConsume("null")
        ? UNDEFINED
        : in.tryConsume("true") ? TRUE : in.tryConsume("false") ? FALSE : readNumber();
  }

  private Expr readNumber() throws IOException {
    int length = 0;
    while ("+-.eE0123456789".indexOf(in.peek(length)) >= 0) {
      length++;
    }
    if (length > 0 && in.parseExpression(in.readText(length), in.line) instanceof Literal number) {
      return number;
    }
    throw in.createFormatException("expected a JSON value");
  }

  private String readRestOfString() throws IOException {
    StringBuilder text = new StringBuilder();
    while (true) {
      int length = 0;
      for (int c = in.peek(0); c != '"' && c != '\\'; c = in.peek(++length)) {
        if (c < 0) {
          throw in.createFormatException("this string is never closed; add \"");
        }
      }
      text.append(in.readText(length));
      if (in.readByte() == '"') {
        return text.toString();
      }
      text.append(readEscape());
    }
  }

  private char readEscape() throws IOException {
    int letter = in.readByte();
    if (letter != 'u') {
      int escapeIndex = ESCAPE_LETTERS.indexOf(letter);
      if (escapeIndex < 0 && letter != '/') {
        throw in.createFormatException("JSON has no such escape; write \\\\ for a backslash");
      }
      return escapeIndex < 0 ? '/' : ESCAPED_CHARACTERS.charAt(escapeIndex);
    }
    int code = 0;
    for (int i = 0; i < 4; i++) {
      int digit = Character.digit(in.readByte(), 16);
      if (digit < 0) {
        throw in.createFormatException("four hexadecimal digits must follow \\u");
      }
      code = code * 16 + digit;
    }
    return (char) code;
  }
}
