package kuntur.classad;

import java.util.ArrayList;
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
import kuntur.classad.Lexer.TokenType;
import org.jspecify.annotations.Nullable;

/** Builds a tree from tokens by precedence climbing, within {@link ClassAdLimits}. */
final class Parser {
  private final Lexer lexer;
  private int nestingDepth;

  /** The height of the tree that the last parsing method returned. */
  private int height;

  private Parser(String text, ExprSyntax syntax) {
    lexer = new Lexer(text, syntax);
  }

  static Expr parse(String text, ExprSyntax syntax) {
    if (text.length() > ClassAdLimits.MAX_TEXT_SIZE) {
      throw new SyntaxException(
          "this is longer than the limit of " + ClassAdLimits.MAX_TEXT_SIZE + " characters",
          text,
          0);
    }
    Parser parser = new Parser(text, syntax);
    parser.lexer.advance();
    Expr expr = parser.parseExpression();
    if (parser.lexer.tokenType != TokenType.END) {
      throw parser.createUnexpectedTokenException("an operator");
    }
    return expr;
  }

  private Expr parseExpression() {
    enterNestingLevel();
    Expr result = parseBinary(1);
    if (accept('?')) {
      int maxHeight = height;
      if (accept(':')) {
        result = new Binary(BinaryOp.ELVIS, result, parseExpression());
      } else {
        Expr whenTrue = parseExpression();
        maxHeight = Math.max(maxHeight, height);
        expect(':');
        result = new Conditional(result, whenTrue, parseExpression());
      }
      increaseHeight(maxHeight, 1);
    }
    nestingDepth--;
    return result;
  }

  private Expr parseBinary(int minPrecedence) {
    Expr left = parseUnary();
    while (lexer.tokenType == TokenType.OPERATOR
        && lexer.operator.getPrecedence() >= minPrecedence) {
      BinaryOp operator = lexer.operator;
      if (operator.isLogical()) {
        left = parseLogicalChain(operator, left);
      } else {
        int leftHeight = height;
        lexer.advance();
        left = new Binary(operator, left, parseRightOperand(operator));
        increaseHeight(leftHeight, 1);
      }
    }
    return left;
  }

  private Expr parseRightOperand(BinaryOp operator) {
    enterNestingLevel();
    Expr operand = parseBinary(operator.getPrecedence() + 1);
    nestingDepth--;
    return operand;
  }

  private Expr parseLogicalChain(BinaryOp operator, Expr first) {
    List<Expr> terms = new ArrayList<>();
    terms.add(first);
    int maxHeight = height;
    while (lexer.isAt(operator)) {
      lexer.advance();
      terms.add(parseRightOperand(operator));
      maxHeight = Math.max(maxHeight, height);
    }
    increaseHeight(maxHeight, ExprTrees.getMaxChainHeight(terms.size()));
    return ExprTrees.buildChain(operator, terms);
  }

  private Expr parseUnary() {
    UnaryOp operator = peekPrefixOperator();
    if (operator == null) {
      return parsePostfix();
    }
    enterNestingLevel();
    lexer.advance();
    Expr result = new Unary(operator, parseUnary());
    increaseHeight(0, 1);
    nestingDepth--;
    return result;
  }

  private @Nullable UnaryOp peekPrefixOperator() {
    if (lexer.tokenType == TokenType.OPERATOR) {
      return lexer.isAt(BinaryOp.SUBTRACT)
          ? UnaryOp.MINUS
          : lexer.isAt(BinaryOp.ADD) ? UnaryOp.PLUS : null;
    }
    return lexer.isAt('!') ? UnaryOp.NOT : lexer.isAt('~') ? UnaryOp.BIT_NOT : null;
  }

  private Expr parsePostfix() {
    Expr result = parsePrimary();
    while (true) {
      int baseHeight = height;
      if (accept('.')) {
        result = new Select(result, parseName());
      } else if (accept('[')) {
        result = new Subscript(result, parseExpression());
        expect(']');
      } else if (lexer.isAt(BinaryOp.ELVIS)) {
        enterNestingLevel();
        lexer.advance();
        result = new Binary(BinaryOp.ELVIS, result, parsePostfix());
        nestingDepth--;
      } else {
        return result;
      }
      increaseHeight(baseHeight, 1);
    }
  }

  private Expr parsePrimary() {
    height = 1;
    if (lexer.tokenType == TokenType.LITERAL) {
      Literal literal = lexer.literal;
      lexer.advance();
      return literal;
    } else if (lexer.tokenType == TokenType.NAME) {
      int start = lexer.tokenStart;
      AttributeName name = parseName();
      return accept('(')
          ? createCall(name.toString(), parseExpressionList(')'), start)
          : new Attribute(name);
    } else if (accept('(')) {
      Expr inner = parseExpression();
      expect(')');
      increaseHeight(0, 1);
      return new Parenthesized(inner);
    } else if (accept('{')) {
      return new ListExpr(parseExpressionList('}'));
    } else if (accept('[')) {
      return new AdExpr(parseAd());
    } else if (accept('.')) {
      return new RootAttribute(parseName());
    }
    throw createUnexpectedTokenException("a value");
  }

  /** Time literals and non-finite reals have call syntax, but are constants. */
  private Expr createCall(String name, List<Expr> arguments, int start) {
    FunctionBinding function = FunctionBinding.forName(name);
    if (arguments.size() == 1 && arguments.getFirst() instanceof Value.Str(String text)) {
      if (function.builtin == BuiltinFunction.ABS_TIME) {
        return requireValidTime(
            TimeLiteralFormat.parseAbsolute(text), "2024-02-29T12:30:45Z", start);
      } else if (function.builtin == BuiltinFunction.REL_TIME) {
        double seconds =
            requireValidTime(TimeLiteralFormat.parseRelative(text), "1+02:03:04", start);
        String normalized =
            seconds == Math.rint(seconds)
                ? TimeLiteralFormat.format(new Value.RelTime(seconds))
                : text;
        return new Call("relTime", List.of(Value.of(normalized)));
      } else if (name.equals("real")
          && (text.equals("INF") || text.equals("-INF") || text.equals("NaN"))) {
        return Value.of(Double.parseDouble(text.replace("INF", "Infinity")));
      }
    }
    return new Call(function, arguments);
  }

  private <T> T requireValidTime(@Nullable T parsed, String example, int start) {
    if (parsed == null) {
      throw lexer.createSyntaxException(
          "this is not a time; write one such as \"" + example + "\"", start);
    }
    return parsed;
  }

  private List<Expr> parseExpressionList(char closingBracket) {
    List<Expr> items = new ArrayList<>();
    int maxHeight = 0;
    if (!lexer.isAt(closingBracket)) {
      do {
        items.add(parseExpression());
        maxHeight = Math.max(maxHeight, height);
      } while (accept(',') || (closingBracket == ')' && accept(';')));
    }
    expect(closingBracket);
    increaseHeight(maxHeight, 1);
    return items;
  }

  private ClassAd parseAd() {
    ClassAd.Builder ad = ClassAd.builder();
    int maxHeight = 0;
    int count = 0;
    while (!accept(']')) {
      if (accept(';')) {
        continue;
      }
      if (++count > ClassAdLimits.MAX_ATTRIBUTES) {
        throw lexer.createSyntaxException(
            "an ad may have at most " + ClassAdLimits.MAX_ATTRIBUTES + " attributes",
            lexer.tokenStart);
      }
      AttributeName name = parseName();
      expect('=');
      ad.set(name, parseExpression());
      maxHeight = Math.max(maxHeight, height);
      if (!lexer.isAt(';') && !lexer.isAt(']')) {
        throw createUnexpectedTokenException("';' or ']'");
      }
    }
    increaseHeight(maxHeight, 1);
    return ad.build();
  }

  private AttributeName parseName() {
    if (lexer.tokenType != TokenType.NAME || lexer.name.isEmpty()) {
      throw createUnexpectedTokenException("an attribute name");
    }
    AttributeName name = AttributeName.of(lexer.name);
    lexer.advance();
    return name;
  }

  private boolean accept(char punctuation) {
    boolean found = lexer.isAt(punctuation);
    if (found) {
      lexer.advance();
    }
    return found;
  }

  private void expect(char punctuation) {
    if (!accept(punctuation)) {
      throw createUnexpectedTokenException("'" + punctuation + "'");
    }
  }

  private void enterNestingLevel() {
    if (++nestingDepth > ClassAdLimits.MAX_NESTING_DEPTH) {
      throw lexer.createSyntaxException(
          "this is nested more than "
              + ClassAdLimits.MAX_NESTING_DEPTH
              + " deep; split it into several attributes",
          lexer.tokenStart);
    }
  }

  /**
   * Adds {@code levels} above the taller of the last tree and its sibling, and checks the height
   * limit.
   */
  private void increaseHeight(int siblingHeight, int levels) {
    height = Math.max(height, siblingHeight) + levels;
    if (height > ClassAdLimits.MAX_TREE_HEIGHT) {
      throw lexer.createSyntaxException(
          "this chains more than "
              + ClassAdLimits.MAX_TREE_HEIGHT
              + " operators; split it, or use a list",
          lexer.tokenStart);
    }
  }

  private SyntaxException createUnexpectedTokenException(String expected) {
    String found = lexer.describeToken();
    String hint =
        switch (Bytes.toLowerCase(found)) {
          case "'='" -> "; to compare, write ==";
          case "'and'" -> "; write &&";
          case "'or'" -> "; write ||";
          default -> "";
        };
    return lexer.createSyntaxException(
        "expected " + expected + " but found " + found + hint, lexer.tokenStart);
  }
}
