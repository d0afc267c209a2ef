package kuntur.classad;

/** Text that is not a well-formed expression or ad. */
public final class SyntaxException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final String reason;
  private final int offset;
  private final int line;
  private final int column;

  /** Creates an exception for a syntax error at index {@code offset} of {@code text}. */
  public SyntaxException(String reason, String text, int offset) {
    this.reason = reason;
    this.offset = Math.min(offset, text.length());
    this.line = 1 + (int) text.chars().limit(this.offset).filter(c -> c == '\n').count();
    this.column = this.offset - text.lastIndexOf('\n', this.offset - 1);
  }

  /** Returns the message without the position. */
  public String getReason() {
    return reason;
  }

  /** Returns the index of the offending character, from 0. */
  public int getOffset() {
    return offset;
  }

  /** Returns the line, from 1. */
  public int getLine() {
    return line;
  }

  /** Returns the column, from 1. */
  public int getColumn() {
    return column;
  }

  @Override
  public String getMessage() {
    return reason + " (" + (line > 1 ? "line " + line + ", " : "") + "column " + column + ")";
  }
}
