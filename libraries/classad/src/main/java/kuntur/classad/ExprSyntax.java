package kuntur.classad;

/** The text syntaxes of an expression. */
enum ExprSyntax {
  NEW,
  OLD,
  /**
   * New syntax that preserves every bit of a real, and does not escape non-ASCII text. Output only.
   */
  EXACT,
  /** New syntax with lists and ads over several lines, as {@code unparse} returns. Output only. */
  INDENTED
}
