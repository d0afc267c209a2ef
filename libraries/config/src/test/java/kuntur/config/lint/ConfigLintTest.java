package kuntur.config.lint;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import kuntur.config.Config;
import kuntur.config.Diagnostic;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ConfigLintTest {
  private static final String MACHINE_CONFIG =
      "Class = \"IO\"\nHealthy = true\nLevel = 3\nSTARTD_ATTRS = Class Healthy Level\n";

  @Test
  void reportsUnqualifiedNameThatShadowsJobAttribute() {
    assertThat(lintConfig(MACHINE_CONFIG + "Start = Cpus > 0 && Class == \"IO\""))
        .singleElement()
        .satisfies(diagnostic -> {
          assertThat(diagnostic.line()).isEqualTo(5);
          assertThat(diagnostic.source().substring(diagnostic.column())).startsWith("Class ==");
          assertThat(diagnostic.fix()).contains("TARGET.Class");
        });
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "START = TARGET.Class == Class",
        "START = MY.Class == \"IO\"",
        "START = Healthy =?= true && Level > 2",
        "START = Team == \"IO\"",
        "JOB_TRANSFORM_x = SET A $INT(MY.B) $(MY.C)",
        "COLLECTOR_NAME = Ana\u2019s pool \u2014 west"
      })
  void reportsNothingForCorrectLine(String line) {
    assertThat(lintConfig(MACHINE_CONFIG + line)).isEmpty();
  }

  @Test
  void aPublishedKnobMustBeAnExpression() {
    assertThat(lintConfig("Site = high ridge\nSTARTD_ATTRS = Site"))
        .extracting(Diagnostic::fix)
        .singleElement()
        .asString()
        .contains("double quotes");
  }

  private static List<Diagnostic> lintConfig(String text) {
    return ConfigLint.check(Config.of(text), List.of());
  }
}
