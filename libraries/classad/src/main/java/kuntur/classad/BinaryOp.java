package kuntur.classad;

/** The binary operators. */
public enum BinaryOp {
  OR("||", 1),
  AND("&&", 2),
  BIT_OR("|", 3),
  BIT_XOR("^", 4),
  BIT_AND("&", 5),
  EQUAL("==", 6),
  NOT_EQUAL("!=", 6),
  /** {@code =?=} or {@code is}: the same type and value; never undefined. */
  IS("=?=", 6),
  /** {@code =!=} or {@code isnt}. */
  ISNT("=!=", 6),
  LESS("<", 7),
  LESS_OR_EQUAL("<=", 7),
  GREATER(">", 7),
  GREATER_OR_EQUAL(">=", 7),
  SHIFT_LEFT("<<", 8),
  SHIFT_RIGHT(">>", 8),
  SHIFT_RIGHT_UNSIGNED(">>>", 8),
  ADD("+", 9),
  SUBTRACT("-", 9),
  MULTIPLY("*", 10),
  DIVIDE("/", 10),
  REMAINDER("%", 10),
  /** {@code ?:}: the left operand, unless that is undefined. It binds as a subscript does. */
  ELVIS("?:", 12);

  private final String symbol;
  private final int precedence;

  BinaryOp(String symbol, int precedence) {
    this.symbol = symbol;
    this.precedence = precedence;
  }

  /** Returns the operator as the old syntax writes it. */
  public String getSymbol() {
    return symbol;
  }

  /** Returns how tightly the operator binds; higher is tighter. */
  public int getPrecedence() {
    return precedence;
  }

  /** Returns whether this is {@code &&} or {@code ||}. */
  public boolean isLogical() {
    return this == AND || this == OR;
  }

  /** Returns the operator's result for two values. */
  public Value apply(Value left, Value right) {
    return OperatorEvaluator.apply(this, left, right);
  }
}
