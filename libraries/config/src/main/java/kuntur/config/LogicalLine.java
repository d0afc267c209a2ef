package kuntur.config;

import kuntur.config.syntax.MacroCharacterClasses;

/**
 * One statement, trimmed and with its continuation lines joined.
 *
 * @param number the number of its first physical line, or 0 if it is not from a file
 * @param template the {@code CATEGORY:Name} that the file's line invoked, if the text comes from a
 *     template
 */
public record LogicalLine(String file, int number, String text, String template) {
  public LogicalLine(String file, int number, String text) {
    this(file, number, text, "");
  }

  /** A diagnostic whose caret is at the start of the statement. */
  public Diagnostic createDiagnostic(String cause, String fix) {
    return createDiagnosticAtColumn(0, cause, fix);
  }

  public Diagnostic createDiagnosticAtColumn(int column, String cause, String fix) {
    return new Diagnostic(file, number, column, text, cause, fix);
  }

  /**
   * Creates a diagnostic whose caret is at {@code fragment} in the value, or else at the value's
   * start.
   */
  public Diagnostic createDiagnosticAtFragment(String fragment, String cause, String fix) {
    int fragmentIndex = text.indexOf(fragment, getValueColumn());
    return createDiagnosticAtColumn(
        fragmentIndex < 0 ? getValueColumn() : fragmentIndex, cause, fix);
  }

  public DiagnosticException createException(String cause, String fix) {
    return createDiagnostic(cause, fix).toException();
  }

  /** Where the text after the equals sign starts. */
  public int getValueColumn() {
    int column = text.indexOf('=') + 1;
    while (column < text.length() && MacroCharacterClasses.isSpace(text.charAt(column))) {
      column++;
    }
    return column;
  }
}
