package kuntur.config;

import java.io.Serializable;
import java.util.Comparator;
import java.util.List;

/**
 * An error or warning about a file, with its location, cause and suggested fix.
 *
 * @param line the line number from 1, or 0 if the diagnostic applies to the entire file
 * @param column the index of the caret in {@code source}, from 0
 */
public record Diagnostic(String file, int line, int column, String source, String cause, String fix)
    implements Serializable {
  private static final int CONTEXT_CHARACTERS = 100;

  public Diagnostic {
    source = SecretRedactor.redactPassword(source);
    cause = SecretRedactor.redactPassword(cause);
    fix = SecretRedactor.redactPassword(fix);
  }

  /** Creates a diagnostic that applies to an entire file. */
  public static Diagnostic of(String file, String cause, String fix) {
    return new Diagnostic(file, 0, 0, "", cause, fix);
  }

  /** Returns the distinct diagnostics, sorted by file and line. */
  public static List<Diagnostic> sortAndDeduplicate(List<Diagnostic> diagnostics) {
    if (diagnostics.size() < 2) {
      return List.copyOf(diagnostics);
    }
    return diagnostics.stream()
        .distinct()
        .sorted(Comparator.comparing(Diagnostic::file).thenComparingInt(Diagnostic::line))
        .toList();
  }

  public DiagnosticException toException() {
    return new DiagnosticException(this);
  }

  public String formatAsWarning() {
    return render("warning: ");
  }

  @Override
  public String toString() {
    return render("");
  }

  private String render(String label) {
    StringBuilder text = new StringBuilder(file);
    if (line > 0) {
      text.append(':').append(line);
    }
    text.append(": ").append(label).append(cause);
    if (!source.isEmpty()) {
      int caret = Math.clamp(column, 0, source.length());
      int from = Math.max(0, caret - CONTEXT_CHARACTERS);
      String excerpt =
          source.substring(from, Math.min(source.length(), caret + CONTEXT_CHARACTERS));
      text.append("\n    ").append(excerpt.replace('\t', ' ').replace('\n', ' '));
      text.append("\n    ").repeat(' ', caret - from).append('^');
    }
    return fix.isEmpty() ? text.toString() : text.append("\n  fix: ").append(fix).toString();
  }
}
