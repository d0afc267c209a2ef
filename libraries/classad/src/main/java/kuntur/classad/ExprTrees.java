package kuntur.classad;

import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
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

/** Utilities that decompose and build expression trees. */
final class ExprTrees {
  /**
   * Logical chains of up to this many terms are left-associative; longer ones are split in half.
   */
  private static final int MAX_LEFT_DEEP_TERMS = 16;

  private ExprTrees() {}

  /** Joins terms with {@code &&} or {@code ||}, both of which are associative for all values. */
  static Expr buildChain(BinaryOp operator, List<? extends Expr> terms) {
    int termCount = terms.size();
    if (termCount > MAX_LEFT_DEEP_TERMS) {
      return new Binary(
          operator,
          buildChain(operator, terms.subList(0, termCount / 2)),
          buildChain(operator, terms.subList(termCount / 2, termCount)));
    }
    Expr result = terms.getFirst();
    for (int i = 1; i < termCount; i++) {
      result = new Binary(operator, result, terms.get(i));
    }
    return result;
  }

  /**
   * Returns an upper bound on the number of levels that {@link #buildChain} adds above its terms.
   */
  static int getMaxChainHeight(int termCount) {
    return termCount > MAX_LEFT_DEEP_TERMS
        ? MAX_LEFT_DEEP_TERMS + Integer.SIZE - Integer.numberOfLeadingZeros(termCount)
        : termCount - 1;
  }

  static List<Expr> getChildren(Expr expr) {
    return switch (expr) {
      case Literal _, Attribute _, RootAttribute _, AdExpr _ -> List.of();
      case Select(Expr base, _) -> List.of(base);
      case Subscript(Expr base, Expr index) -> List.of(base, index);
      case Unary(_, Expr operand) -> List.of(operand);
      case Binary(_, Expr left, Expr right) -> List.of(left, right);
      case Conditional(Expr condition, Expr whenTrue, Expr whenFalse) ->
          List.of(condition, whenTrue, whenFalse);
      case Parenthesized(Expr inner) -> List.of(inner);
      case Call(_, List<Expr> arguments) -> arguments;
      case ListExpr(List<Expr> items) -> items;
    };
  }

  static Expr mapChildren(Expr expr, UnaryOperator<Expr> mapper) {
    List<Expr> children = new ArrayList<>();
    for (Expr child : getChildren(expr)) {
      children.add(mapper.apply(child));
    }
    return withChildren(expr, children);
  }

  static Expr withChildren(Expr expr, List<Expr> children) {
    return switch (expr) {
      case Literal _, Attribute _, RootAttribute _, AdExpr _ -> expr;
      case Select(_, AttributeName name) -> new Select(children.get(0), name);
      case Subscript _ -> new Subscript(children.get(0), children.get(1));
      case Unary(UnaryOp operator, _) -> new Unary(operator, children.get(0));
      case Binary(BinaryOp operator, _, _) ->
          new Binary(operator, children.get(0), children.get(1));
      case Conditional _ -> new Conditional(children.get(0), children.get(1), children.get(2));
      case Parenthesized _ -> new Parenthesized(children.get(0));
      case Call(FunctionBinding function, _) -> new Call(function, children);
      case ListExpr _ -> new ListExpr(children);
    };
  }
}
