package kuntur.classad;

import static kuntur.classad.Value.FALSE;
import static kuntur.classad.Value.TRUE;

import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * An expression tree. Equality is structural and ignores the case of attribute names, and {@code
 * toString()} returns the new ClassAd syntax.
 *
 * <p>Parentheses in the source are preserved as {@link Parenthesized}, so text prints as it was
 * written. Trees built in code need none: printing adds those that precedence requires. Long chains
 * of {@code &&} or {@code ||} are parsed as equivalent balanced trees, so code may recurse over any
 * parsed tree.
 */
public sealed interface Expr
    permits Literal,
        Expr.Attribute,
        Expr.RootAttribute,
        Expr.Select,
        Expr.Subscript,
        Expr.Unary,
        Expr.Binary,
        Expr.Conditional,
        Expr.Parenthesized,
        Expr.Call,
        Expr.ListExpr,
        Expr.AdExpr {

  /**
   * Parses the new syntax, whose strings have C's escapes.
   *
   * @throws SyntaxException if the text is not one whole expression
   */
  static Expr parse(String text) {
    return Parser.parse(text, ExprSyntax.NEW);
  }

  /**
   * Parses the old syntax, of submit files, configuration and the wire, where a backslash is an
   * ordinary character except before a quote.
   *
   * @throws SyntaxException if the text is not one whole expression
   */
  static Expr parseOld(String text) {
    return Parser.parse(text, ExprSyntax.OLD);
  }

  static Literal of(long value) {
    return Value.of(value);
  }

  static Literal of(double value) {
    return Value.of(value);
  }

  static Literal of(boolean value) {
    return Value.of(value);
  }

  /** Returns a string literal; {@link #parse} reads text as an expression. */
  static Literal of(String value) {
    return Value.of(value);
  }

  /** Returns an unqualified reference to an attribute. */
  static Attribute ofAttribute(String name) {
    return new Attribute(AttributeName.of(name));
  }

  /** Joins terms with {@code &&}; no terms give {@code true}. */
  static Expr allOf(List<? extends Expr> terms) {
    return terms.isEmpty() ? TRUE : ExprTrees.buildChain(BinaryOp.AND, terms);
  }

  /** Joins terms with {@code ||}; no terms give {@code false}. */
  static Expr anyOf(List<? extends Expr> terms) {
    return terms.isEmpty() ? FALSE : ExprTrees.buildChain(BinaryOp.OR, terms);
  }

  /** Returns the old syntax, which cannot represent every string and rounds reals to 16 digits. */
  default String toOldSyntax() {
    return ExprUnparser.unparse(this, ExprSyntax.OLD);
  }

  /** Returns one line of new syntax from which {@link #parse} recovers every bit of each value. */
  default String toExactSyntax() {
    return ExprUnparser.unparse(this, ExprSyntax.EXACT);
  }

  /** Appends the result of {@link #toExactSyntax} to {@code text}. */
  default void appendExactSyntax(StringBuilder text) {
    ExprUnparser.append(this, ExprSyntax.EXACT, text);
  }

  /** Returns this expression without the parentheses around it. */
  default Expr stripParentheses() {
    return this instanceof Parenthesized(Expr inner) ? inner.stripParentheses() : this;
  }

  /** Returns the operands, arguments or items. A nested ad is another scope, and has none. */
  default List<Expr> getChildren() {
    return ExprTrees.getChildren(this);
  }

  /** Returns a copy of this node with {@code mapper} applied to each of {@link #getChildren}. */
  default Expr mapChildren(UnaryOperator<Expr> mapper) {
    return ExprTrees.mapChildren(this, mapper);
  }

  // Nodes that form long chains write out equals and hashCode: the generated ones take several
  // stack frames for each level.

  /**
   * An unqualified name: looked up in its own ad, then in the enclosing ads, then in the target ad.
   */
  record Attribute(AttributeName name) implements Expr {
    @Override
    public String toString() {
      return ExprUnparser.unparse(this, ExprSyntax.NEW);
    }
  }

  /** {@code .name}: an attribute of the outermost ad. */
  record RootAttribute(AttributeName name) implements Expr {
    @Override
    public String toString() {
      return ExprUnparser.unparse(this, ExprSyntax.NEW);
    }
  }

  /** {@code base.name}, which includes {@code MY.name} and {@code TARGET.name}. */
  record Select(Expr base, AttributeName name) implements Expr {
    /** Returns whether this is written {@code MY.name} or {@code self.name}. */
    public boolean isMy() {
      return base instanceof Attribute scope && scope.name.keyword == AttributeName.Keyword.MY;
    }

    /** Returns whether this is written {@code TARGET.name} or {@code other.name}. */
    public boolean isTarget() {
      return base instanceof Attribute scope && scope.name.keyword == AttributeName.Keyword.TARGET;
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Select that && name.equals(that.name) && base.equals(that.base);
    }

    @Override
    public int hashCode() {
      return base.hashCode() * 31 + name.hashCode();
    }

    @Override
    public String toString() {
      return ExprUnparser.unparse(this, ExprSyntax.NEW);
    }
  }

  /** {@code base[index]}, on a list or an ad. */
  record Subscript(Expr base, Expr index) implements Expr {
    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Subscript that && index.equals(that.index) && base.equals(that.base);
    }

    @Override
    public int hashCode() {
      return base.hashCode() * 31 + index.hashCode();
    }

    @Override
    public String toString() {
      return ExprUnparser.unparse(this, ExprSyntax.NEW);
    }
  }

  /** A prefix operator and its operand. */
  record Unary(UnaryOp operator, Expr operand) implements Expr {
    @Override
    public String toString() {
      return ExprUnparser.unparse(this, ExprSyntax.NEW);
    }
  }

  /** An operator and its two operands. */
  record Binary(BinaryOp operator, Expr left, Expr right) implements Expr {

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Binary that
          && operator == that.operator
          && left.equals(that.left)
          && right.equals(that.right);
    }

    @Override
    public int hashCode() {
      return (left.hashCode() * 31 + operator.getSymbol().hashCode()) * 31 + right.hashCode();
    }

    @Override
    public String toString() {
      return ExprUnparser.unparse(this, ExprSyntax.NEW);
    }
  }

  /** {@code condition ? whenTrue : whenFalse}. */
  record Conditional(Expr condition, Expr whenTrue, Expr whenFalse) implements Expr {
    @Override
    public String toString() {
      return ExprUnparser.unparse(this, ExprSyntax.NEW);
    }
  }

  /** Parentheses in the source text. */
  record Parenthesized(Expr inner) implements Expr {
    @Override
    public String toString() {
      return ExprUnparser.unparse(this, ExprSyntax.NEW);
    }
  }

  /** A function call. */
  record Call(FunctionBinding function, List<Expr> arguments) implements Expr {
    public Call {
      arguments = List.copyOf(arguments);
    }

    public Call(String name, List<Expr> arguments) {
      this(FunctionBinding.forName(name), arguments);
    }

    @Override
    public String toString() {
      return ExprUnparser.unparse(this, ExprSyntax.NEW);
    }
  }

  /** A list in braces. */
  record ListExpr(List<Expr> items) implements Expr {
    public ListExpr {
      items = List.copyOf(items);
    }

    @Override
    public String toString() {
      return ExprUnparser.unparse(this, ExprSyntax.NEW);
    }
  }

  /** A nested ad in square brackets. */
  record AdExpr(ClassAd ad) implements Expr {
    @Override
    public String toString() {
      return ExprUnparser.unparse(this, ExprSyntax.NEW);
    }
  }
}
