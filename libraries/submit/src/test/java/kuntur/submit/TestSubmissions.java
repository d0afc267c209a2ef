package kuntur.submit;

import java.nio.file.Path;
import java.time.Instant;
import java.util.Map;
import kuntur.config.Config;

/**
 * Builds submit descriptions for tests: {@code |} separates lines, and the executable is
 * predefined.
 */
final class TestSubmissions {
  private TestSubmissions() {}

  static Submission of(String lines, String config, Path directory) {
    String text =
        "executable = /bin/true\ntransfer_executable = false\n" + lines.replace(" | ", "\n");
    return Submission.ofText(text, Config.of(config), Map.of(), directory)
        .setSubmitTime(Instant.EPOCH);
  }

  static Expansion expand(String lines) {
    return of(lines, "", Path.of("")).expand(1);
  }
}
