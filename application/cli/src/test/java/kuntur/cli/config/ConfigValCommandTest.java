package kuntur.cli.config;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import kuntur.cli.config.TestWorkspace.Result;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ConfigValCommandTest {
  @TempDir Path directory;

  static List<RecordedCase> loadCases() throws IOException {
    return RecordedCase.load(
        "config",
        "language.jsonl",
        "sources.jsonl",
        "refused.jsonl",
        "traps.jsonl",
        "better.jsonl");
  }

  @ParameterizedTest
  @MethodSource("loadCases")
  void printsRecordedValues(RecordedCase recorded) throws IOException {
    TestWorkspace workspace = recorded.createWorkspace(directory);
    if (recorded.expectsRejection()) {
      Result result = workspace.runCommand("condor_config_val", "COLLECTOR_PORT");
      assertThat(result.exitStatus()).isEqualTo(1);
      assertThat(result.err()).containsPattern("condor_config:\\d+: ");
    }
    for (Map.Entry<String, JsonNode> knob : recorded.json().path("values").properties()) {
      List<String> commandLine = new ArrayList<>(List.of("condor_config_val", knob.getKey()));
      commandLine.addAll(recorded.operands("args"));
      Result result = workspace.runCommand(commandLine);
      if (knob.getValue().isNull()) {
        assertThat(result.exitStatus()).isEqualTo(1);
        assertThat(result.err()).contains("Not defined");
      } else {
        assertThat(result.exitStatus()).isZero();
        assertThat(result.out()).isEqualTo(knob.getValue().asText() + "\n");
      }
    }
  }

  @Test
  void verboseShowsWhereAndHowAValueWasSet() throws IOException {
    assertThat(runConfigVal("B = 1\nA = $(B) x", "-verbose", "a"))
        .isEqualTo("A = 1 x\n # at: condor_config, line 2\n # raw: A = $(B) x\n\n");
  }

  @Test
  void summaryListsOnlyWhatDiffersFromTheDefaults() throws IOException {
    assertThat(runConfigVal("A = 1\nUPDATE_INTERVAL = 300\nuse ROLE : Execute\nA = 2", "-summary"))
        .endsWith("# from condor_config\n#\nDAEMON_LIST = MASTER STARTD\nA = 2\n");
  }

  @Test
  void dumpShowsMatchingKnobsAndDefaultsUnexpanded() throws IOException {
    assertThat(runConfigVal("MY_SPOOL = $INT(nothing)", "-dump", "spool$"))
        .contains("\nMY_SPOOL = $INT(nothing)\nSPOOL = $(LOCAL_DIR)/spool\n# Contributing");
  }

  @Test
  void ignoredListsKnobsWithNoEffect() throws IOException {
    assertThat(runConfigVal("FLOCK_TO = a\nNUM_CPUS = 2", "-ignored")).isEqualTo("FLOCK_TO\n");
  }

  @Test
  void useShowsATemplate() throws IOException {
    assertThat(runConfigVal("", "use", "ROLE:Execute"))
        .isEqualTo("use ROLE:Execute is\n\tDAEMON_LIST = $(DAEMON_LIST) STARTD\n");
  }

  private String runConfigVal(String config, String... arguments) throws IOException {
    TestWorkspace workspace = new TestWorkspace(directory);
    workspace.writeFile("condor_config", config);
    List<String> commandLine =
        new ArrayList<>(List.of("condor_config_val", "-root", "condor_config"));
    commandLine.addAll(List.of(arguments));
    return workspace.runCommand(commandLine).out();
  }
}
