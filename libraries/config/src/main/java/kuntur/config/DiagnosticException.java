package kuntur.config;

import java.util.List;
import java.util.StringJoiner;

/** Thrown when a configuration or submit file is invalid. The message is formatted for the user. */
public final class DiagnosticException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final List<Diagnostic> diagnostics;

  public DiagnosticException(Diagnostic diagnostic) {
    this(List.of(diagnostic));
  }

  public DiagnosticException(List<Diagnostic> diagnostics) {
    super(formatMessage(diagnostics));
    this.diagnostics = List.copyOf(diagnostics);
  }

  public List<Diagnostic> getDiagnostics() {
    return diagnostics;
  }

  private static String formatMessage(List<Diagnostic> diagnostics) {
    StringJoiner text = new StringJoiner("\n");
    for (Diagnostic diagnostic : diagnostics) {
      text.add(diagnostic.toString());
    }
    return text.toString();
  }
}
