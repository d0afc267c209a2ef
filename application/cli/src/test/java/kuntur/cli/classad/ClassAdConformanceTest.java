package kuntur.cli.classad;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.TimeZone;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/**
 * Model-written cases. Their expected results are those of HTCondor 25.7.2, or deliberate
 * improvements on them.
 */
class ClassAdConformanceTest {
  private static final TimeZone ORIGINAL_TIME_ZONE = TimeZone.getDefault();

  @TempDir Path directory;

  @BeforeAll
  static void setTimeZoneToUtc() {
    TimeZone.setDefault(TimeZone.getTimeZone(ZoneOffset.UTC));
  }

  @AfterAll
  static void restoreTimeZone() {
    TimeZone.setDefault(ORIGINAL_TIME_ZONE);
  }

  @TestFactory
  List<DynamicTest> createTestCases() throws IOException {
    ObjectMapper mapper = new ObjectMapper();
    List<DynamicTest> tests = new ArrayList<>();
    try (Stream<Path> files = Files.list(Path.of("src/test/resources/conformance/classad"))) {
      for (Path file : files.sorted().toList()) {
        for (String line : Files.readAllLines(file)) {
          JsonNode testCase = mapper.readTree(line);
          tests.add(
              DynamicTest.dynamicTest(testCase.get("id").asText(), () -> checkCase(testCase)));
        }
      }
    }
    assertThat(tests).isNotEmpty();
    return tests;
  }

  private void checkCase(JsonNode testCase) throws IOException {
    String caseType = testCase.get("kind").asText();
    List<String> command = new ArrayList<>();
    if (testCase.has("expr")) {
      command.addAll(List.of("classad_eval", "-quiet"));
      for (String side : List.of("my", "target")) {
        if (testCase.has(side)) {
          Files.writeString(directory.resolve(side), testCase.get(side).asText());
          command.addAll(List.of("-" + side + "-file", side));
        }
      }
      command.add(testCase.get("expr").asText());
    } else {
      command.addAll(List.of("condor_status", "-ads:" + testCase.path("form").asText("long"), "-"));
      testCase.get("args").forEach(argument -> command.add(argument.asText()));
    }
    ToolResult result =
        ToolResult.runTool(
            directory, testCase.path(caseType.equals("old") ? "ad" : "input").asText(), command);
    if (caseType.equals("reject")) {
      assertThat(result.exitStatus()).as("%s", testCase).isEqualTo(1);
    } else {
      assertThat(result)
          .as("%s", testCase)
          .isEqualTo(
              new ToolResult(
                  0, testCase.get("expect").asText() + (caseType.equals("file") ? "" : "\n"), ""));
    }
  }
}
