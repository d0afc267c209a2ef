package kuntur.submit.macro;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import kuntur.config.Diagnostic;
import kuntur.config.LogicalLine;

/**
 * Collects warnings without duplicates, so that a problem that every job shares is reported once.
 */
public final class WarningSet {
  private final List<Diagnostic> diagnostics;
  private final Set<String> seenKeys = new HashSet<>();

  public WarningSet(List<Diagnostic> diagnostics) {
    this.diagnostics = diagnostics;
  }

  public void add(Diagnostic warning) {
    if (seenKeys.add(warning.file() + ":" + warning.line() + ":" + warning.cause())) {
      diagnostics.add(warning);
    }
  }

  /**
   * Adds a warning whose text varies between jobs, unless {@code line} already has one on {@code
   * topic}.
   */
  public void addOncePerTopic(
      String topic, LogicalLine line, String fragment, String cause, String fix) {
    if (seenKeys.add(line.file() + ":" + line.number() + ":" + topic)) {
      diagnostics.add(line.createDiagnosticAtFragment(fragment, cause, fix));
    }
  }
}
