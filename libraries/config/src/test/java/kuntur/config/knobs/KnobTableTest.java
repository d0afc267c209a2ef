package kuntur.config.knobs;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import kuntur.config.Config;
import kuntur.config.MetaknobTable;
import kuntur.config.lint.ConfigLint;
import org.junit.jupiter.api.Test;

class KnobTableTest {
  @Test
  void theReferencePageIsCurrent() throws IOException {
    assertThat(Files.readString(Path.of("../../docs/knobs.md")))
        .as("run dist/bin/condor_config_val -reference > docs/knobs.md")
        .isEqualTo(KnobReference.renderMarkdown());
  }

  @Test
  void everyDefaultMatchesKnobType() {
    String defaultsAsConfig =
        KnobTable.getAll().stream()
            .filter(knob -> knob.isSupported() && !knob.defaultValue().isEmpty())
            .map(knob -> knob.name() + " = " + knob.defaultValue())
            .collect(Collectors.joining("\n"));
    assertThat(ConfigLint.check(Config.of(defaultsAsConfig), List.of())).isEmpty();
  }

  @Test
  void findMatchingPrefersLongestPattern() {
    assertThat(KnobTable.findMatching("STARTD.slot_type_2_partitionable").type())
        .isEqualTo(Knob.Type.BOOLEAN);
    assertThat(KnobTable.findMatching("NO_SUCH_KNOB")).isNull();
  }

  @Test
  void policyTemplatesMakeWellFormedPolicies() {
    for (String name : MetaknobTable.getNames("POLICY")) {
      String arguments = name.endsWith("_IF") ? "(Rule, 1, why)" : "";
      Config config = Config.of("Rule = A > 1\nuse POLICY : " + name + arguments);
      assertThat(ConfigLint.check(config, List.of())).as(name).isEqualTo(config.audit().unsafe());
    }
  }
}
