package kuntur.classad;

import static kuntur.classad.Value.ERROR;
import static kuntur.classad.Value.FALSE;
import static kuntur.classad.Value.TRUE;
import static kuntur.classad.Value.UNDEFINED;

/** Splits text into tokens, one at a time. The fields describe the current token. */
final class Lexer {
  enum TokenType {
    LITERAL,
    NAME,
    OPERATOR,
    PUNCTUATION,
    END
  }

  /** The letters of C's escape sequences, in the order of {@link #ESCAPED_CHARACTERS}. */
  static final String ESCAPE_LETTERS = "abfnrtv";

  static final String ESCAPED_CHARACTERS = "\007\b\f\n\r\t\013";

  private final String text;
  private final ExprSyntax syntax;
  private int position;

  TokenType tokenType = TokenType.END;
  int tokenStart;
  Literal literal = UNDEFINED;
  String name = "";
  BinaryOp operator = BinaryOp.OR;
  char punctuation;

  Lexer(String text, ExprSyntax syntax) {
    this.text = text;
    this.syntax = syntax;
  }

  static boolean isIdentifier(String key) {
    for (int i = 0; i < key.length(); i++) {
      if (!isIdentifierCharacter(key.charAt(i))) {
        return false;
      }
    }
    return switch (key) {
      case "", "true", "false", "undefined", "error", "is", "isnt" -> false;
      default -> !Bytes.isDigit(key.charAt(0));
    };
  }

  boolean isAt(char expected) {
    return tokenType == TokenType.PUNCTUATION && punctuation == expected;
  }

  boolean isAt(BinaryOp expected) {
    return tokenType == TokenType.OPERATOR && operator == expected;
  }

  SyntaxException createSyntaxException(String reason, int offset) {
    return new SyntaxException(reason, text, offset);
  }

  /** Describes the current token for an error message. */
  String describeToken() {
    String tokenText = text.substring(tokenStart, Math.min(position, tokenStart + 40)).strip();
    return tokenType == TokenType.END ? "the end of the expression" : "'" + tokenText + "'";
  }

  void advance() {
    // After an operand a minus sign subtracts; elsewhere it may be part of a number.
    boolean afterOperand =
        tokenType == TokenType.LITERAL
            || tokenType == TokenType.NAME
            || isAt(')')
            || isAt(']')
            || isAt('}');
    skipWhitespaceAndComments();
    tokenStart = position;
    int c = peek(0);
    if (c < 0) {
      tokenType = TokenType.END;
    } else if (isNumberStart(0) || (c == '-' && !afterOperand && isNumberStart(1))) {
      literal = scanNumber();
      tokenType = TokenType.LITERAL;
    } else if (isIdentifierCharacter(c)) {
      scanIdentifier();
    } else if (c == '"') {
      literal = Value.of(scanQuoted('"'));
      tokenType = TokenType.LITERAL;
    } else if (c == '\'') {
      name = scanQuoted('\'');
      tokenType = TokenType.NAME;
    } else {
      scanSymbol((char) c);
    }
  }

  private int peek(int offset) {
    return position + offset < text.length() ? text.charAt(position + offset) : -1;
  }

  private boolean tryConsume(String expected) {
    boolean found = text.startsWith(expected, position);
    position += found ? expected.length() : 0;
    return found;
  }

  private void skipWhitespaceAndComments() {
    while (true) {
      skipWhitespace();
      if (peek(0) != '/') {
        return;
      } else if (tryConsume("//")) {
        int end = text.indexOf('\n', position);
        position = end < 0 ? text.length() : end;
      } else if (tryConsume("/*")) {
        int end = text.indexOf("*/", position);
        if (end < 0) {
          throw createSyntaxException("this comment is never closed; add */", position - 2);
        }
        position = end + 2;
      } else {
        return;
      }
    }
  }

  private void skipWhitespace() {
    while (Bytes.isSpace(peek(0))) {
      position++;
    }
  }

  private static boolean isIdentifierCharacter(int c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || Bytes.isDigit(c);
  }

  private void scanIdentifier() {
    while (isIdentifierCharacter(peek(0))) {
      position++;
    }
    name = text.substring(tokenStart, position);
    tokenType = TokenType.LITERAL;
    switch (AttributeName.of(name).getKey()) {
      case "true" -> literal = TRUE;
      case "false" -> literal = FALSE;
      case "undefined" -> literal = UNDEFINED;
      case "error" -> literal = ERROR;
      case "is" -> setOperatorToken(BinaryOp.IS);
      case "isnt" -> setOperatorToken(BinaryOp.ISNT);
      default -> tokenType = TokenType.NAME;
    }
  }

  private boolean isNumberStart(int offset) {
    return Bytes.isDigit(peek(offset)) || (peek(offset) == '.' && Bytes.isDigit(peek(offset + 1)));
  }

  private Literal scanNumber() {
    tryConsume("-");
    skipDigits();
    int integerEnd = position;
    if (tryConsume(".")) {
      requireDigits("a digit must follow the decimal point, as in 1.0");
    }
    if (tryConsume("e") || tryConsume("E")) {
      position += peek(0) == '+' || peek(0) == '-' ? 1 : 0;
      requireDigits("this exponent has no digits");
    }
    if (isIdentifierCharacter(peek(0)) && peek(0) != 'i' && peek(0) != 'I') {
      throw createSyntaxException(
          "a number takes no unit or base here; write it in plain decimal digits", tokenStart);
    }
    if (position > integerEnd) {
      return Value.of(Double.parseDouble(text.substring(tokenStart, position)));
    }
    if (text.charAt(tokenStart) == '0' && position - tokenStart > 1) {
      throw createSyntaxException(
          "an integer cannot begin with 0; remove the leading zeros", tokenStart);
    }
    try {
      return Value.of(Long.parseLong(text, tokenStart, position, 10));
    } catch (NumberFormatException _) {
      throw createSyntaxException(
          "this integer does not fit in 64 bits; add .0 to make it a real", tokenStart);
    }
  }

  private void requireDigits(String errorMessage) {
    if (!Bytes.isDigit(peek(0))) {
      throw createSyntaxException(errorMessage, tokenStart);
    }
    skipDigits();
  }

  private void skipDigits() {
    while (Bytes.isDigit(peek(0))) {
      position++;
    }
  }

  private String scanQuoted(char quote) {
    StringBuilder content = new StringBuilder();
    position++;
    while (true) {
      int c = peek(0);
      position++;
      if (c < 0) {
        throw createSyntaxException("this quote is never closed; add " + quote, tokenStart);
      } else if (c == quote) {
        skipWhitespace();
        // In the new syntax, adjacent strings are one string.
        if (syntax == ExprSyntax.OLD || peek(0) != quote) {
          return Bytes.normalize(content.toString());
        }
        position++;
      } else if (c != '\\') {
        content.append((char) c);
      } else {
        content.append(syntax == ExprSyntax.OLD ? scanOldSyntaxEscape(quote) : scanEscape());
      }
    }
  }

  /** A quote that ends the line closes the string even after a backslash, as in Windows paths. */
  private char scanOldSyntaxEscape(char quote) {
    if (peek(0) == quote && peek(1) >= 0 && peek(1) != '\n') {
      position++;
      return quote;
    }
    return '\\';
  }

  private char scanEscape() {
    int c = peek(0);
    position++;
    if (c < '0' || c > '7') {
      int letterIndex = ESCAPE_LETTERS.indexOf(c);
      return letterIndex < 0 ? (char) c : ESCAPED_CHARACTERS.charAt(letterIndex);
    }
    int octet = c - '0';
    for (int remainingDigits = c <= '3' ? 2 : 1;
        remainingDigits > 0 && peek(0) >= '0' && peek(0) <= '7';
        remainingDigits--) {
      octet = octet * 8 + text.charAt(position++) - '0';
    }
    if (octet == 0) {
      throw createSyntaxException("a string cannot contain the character \\0", position - 2);
    }
    return Bytes.decode(new byte[] {(byte) octet}).charAt(0);
  }

  private void scanSymbol(char c) {
    position++;
    tokenType = TokenType.PUNCTUATION;
    punctuation = c;
    BinaryOp match =
        switch (c) {
          case '|' -> tryConsume("|") ? BinaryOp.OR : BinaryOp.BIT_OR;
          case '&' -> tryConsume("&") ? BinaryOp.AND : BinaryOp.BIT_AND;
          case '^' -> BinaryOp.BIT_XOR;
          case '+' -> BinaryOp.ADD;
          case '-' -> BinaryOp.SUBTRACT;
          case '*' -> BinaryOp.MULTIPLY;
          case '/' -> BinaryOp.DIVIDE;
          case '%' -> BinaryOp.REMAINDER;
          case '<' ->
              tryConsume("=")
                  ? BinaryOp.LESS_OR_EQUAL
                  : tryConsume("<") ? BinaryOp.SHIFT_LEFT : BinaryOp.LESS;
          case '>' -> scanGreaterOperator();
          case '=' ->
              tryConsume("=")
                  ? BinaryOp.EQUAL
                  : tryConsume("?=") ? BinaryOp.IS : tryConsume("!=") ? BinaryOp.ISNT : null;
          case '!' -> tryConsume("=") ? BinaryOp.NOT_EQUAL : null;
          case '?' -> tryConsume(":") ? BinaryOp.ELVIS : null;
          case '(', ')', '[', ']', '{', '}', ',', ';', ':', '.', '~' -> null;
          default ->
              throw createSyntaxException(
                  describeUnexpectedCharacter(text.codePointAt(tokenStart)), tokenStart);
        };
    if (match != null) {
      setOperatorToken(match);
    }
  }

  private BinaryOp scanGreaterOperator() {
    if (tryConsume(">")) {
      return tryConsume(">") ? BinaryOp.SHIFT_RIGHT_UNSIGNED : BinaryOp.SHIFT_RIGHT;
    }
    return tryConsume("=") ? BinaryOp.GREATER_OR_EQUAL : BinaryOp.GREATER;
  }

  private void setOperatorToken(BinaryOp match) {
    tokenType = TokenType.OPERATOR;
    operator = match;
  }

  private static String describeUnexpectedCharacter(int c) {
    String description =
        c > ' ' && c < 0x7F ? "'" + (char) c + "'" : "the character U+%04X".formatted(c);
    return description
        + " is not allowed outside a string"
        + switch (c) {
          case '#' -> "; a comment inside an expression starts with //";
          case '$' -> "; a macro was not expanded here";
          case 0x2018, 0x2019, 0x201C, 0x201D -> "; use straight quotes (\")";
          default -> "";
        };
  }
}
