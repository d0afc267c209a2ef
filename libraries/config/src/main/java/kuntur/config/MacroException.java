package kuntur.config;

/**
 * An error thrown by code that does not know the source line; {@link #toDiagnosticException} adds
 * it.
 */
public final class MacroException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final String reason;
  private final String fix;

  public MacroException(String reason, String fix) {
    super(reason + "; " + fix, null, false, false);
    this.reason = reason;
    this.fix = fix;
  }

  /** Returns this error located at the value in {@code line}. */
  public DiagnosticException toDiagnosticException(LogicalLine line) {
    return line.createDiagnosticAtColumn(line.getValueColumn(), reason, fix).toException();
  }
}
