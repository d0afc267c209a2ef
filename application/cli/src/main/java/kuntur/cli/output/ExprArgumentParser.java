package kuntur.cli.output;

import kuntur.classad.Expr;
import kuntur.classad.SyntaxException;
import kuntur.cli.framework.CommandException;

/** Parses expressions from command-line arguments, and reports the positions of syntax errors. */
public final class ExprArgumentParser {
  private static final int ERROR_CONTEXT_CHARS = 70;

  private ExprArgumentParser() {}

  /** Parses the old syntax, as HTCondor's tools do for constraints and columns. */
  public static Expr parse(String text) {
    try {
      return Expr.parseOld(text);
    } catch (SyntaxException e) {
      throw createSyntaxError(text, e);
    }
  }

  /** Returns an exception that shows the cause, the line, and a caret under the error position. */
  public static CommandException createSyntaxError(String text, SyntaxException exception) {
    String line = text.split("\n", -1)[exception.getLine() - 1].replace('\t', ' ');
    int startIndex = Math.max(0, exception.getColumn() - ERROR_CONTEXT_CHARS);
    String excerpt =
        line.substring(
            startIndex, Math.min(line.length(), exception.getColumn() + ERROR_CONTEXT_CHARS));
    return new CommandException(
        exception.getReason()
            + "\n  "
            + excerpt
            + "\n  "
            + " ".repeat(exception.getColumn() - 1 - startIndex)
            + "^",
        exception);
  }
}
