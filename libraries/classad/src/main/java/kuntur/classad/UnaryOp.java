package kuntur.classad;

/** The unary prefix operators. */
public enum UnaryOp {
  PLUS("+"),
  MINUS("-"),
  NOT("!"),
  BIT_NOT("~");

  private final String symbol;

  UnaryOp(String symbol) {
    this.symbol = symbol;
  }

  /** Returns the operator as it is written. */
  public String getSymbol() {
    return symbol;
  }
}
