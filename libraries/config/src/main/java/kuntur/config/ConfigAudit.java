package kuntur.config;

import java.util.List;

/**
 * The knobs that a configuration sets but Kuntur does not act on.
 *
 * @param ignored the names of those knobs, each once, in the order first set
 * @param unsafe diagnostics for the ignored knobs that would have tightened the pool's security
 */
public record ConfigAudit(List<String> ignored, List<Diagnostic> unsafe) {
  /** Throws {@link DiagnosticException} if a pool must not start with this configuration. */
  public void requireSafe() {
    if (!unsafe.isEmpty()) {
      throw new DiagnosticException(unsafe);
    }
  }
}
