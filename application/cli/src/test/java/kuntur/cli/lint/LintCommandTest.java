package kuntur.cli.lint;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import kuntur.cli.config.RecordedCase;
import kuntur.cli.config.TestWorkspace;
import kuntur.cli.config.TestWorkspace.Result;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class LintCommandTest {
  /**
   * The lines with a warning in each case of {@code traps.jsonl}; {@code -} means the whole file.
   */
  private static final String EXPECTED_WARNING_LINES =
      """
      misspelled-commands 2,3,4,5   request-cpu-singular 2,3   misspelled-request-number 2
      units-left-out 2,3   comment-after-text 2,4   undefined-macro 2,3   commands-after-queue 3
      repeated-requirements 3   unquoted-string-attribute 2,3,4   quoted-values 2,3   quoted-memory 2
      shell-syntax 2,3,4,5   space-separated-inputs 2   missing-inputs-and-folders 2,3,4,5
      old-environment-with-spaces 2   arithmetic-in-macro 2,3   smart-quotes 2
      gpu-limit-without-request 2   if-on-queue-variable 2   slurm-directives 2,3,4
      comment-after-getenv 2   matching-nothing 2   no-queue-statement -   cron-out-of-range 2
      comment-after-value 1,2,3   misspelled-knob 1,2   wrong-type 1,2   stray-backslash 1
      assignment-replaces-role 2   colon-assignment 1   plus-equals 2   section-header 1
      export-prefix 1
      """;

  /** Cases that intentionally contain an undefined name or suspicious quoting. */
  private static final List<String> INTENTIONALLY_SUSPICIOUS_CASES =
      List.of("arguments-old", "macro-configuration-not-visible", "macro-env", "empty-value");

  @TempDir Path directory;

  static List<RecordedCase> loadWarningCases() throws IOException {
    List<RecordedCase> warningCases = new ArrayList<>(RecordedCase.load("submit", "traps.jsonl"));
    warningCases.addAll(RecordedCase.load("config", "traps.jsonl"));
    return warningCases;
  }

  static List<RecordedCase> loadValidCases() throws IOException {
    List<RecordedCase> cases =
        new ArrayList<>(
            RecordedCase.load(
                "submit", "commands.jsonl", "macros.jsonl", "queue.jsonl", "as-saved.jsonl"));
    cases.addAll(RecordedCase.load("config", "language.jsonl", "sources.jsonl"));
    cases.removeIf(recorded ->
        recorded.json().has("trap")
            || recorded.json().has("args")
            || INTENTIONALLY_SUSPICIOUS_CASES.contains(recorded.toString()));
    return cases;
  }

  @ParameterizedTest
  @MethodSource("loadWarningCases")
  void warnsAtEachExpectedLine(RecordedCase warningCase) throws IOException {
    Result result =
        warningCase
            .createWorkspace(directory)
            .runCommand("kuntur", "lint", getFileName(warningCase));

    List<String> lines =
        Pattern.compile("(?m)^[\\w.]+(?::(\\d+))?: warning: ")
            .matcher(result.out())
            .results()
            .map(match -> match.group(1) == null ? "-" : match.group(1))
            .distinct()
            .toList();
    assertThat(String.join(",", lines))
        .isEqualTo(parseExpectedWarningLines().get(warningCase.toString()));
    assertThat(result.exitStatus()).isEqualTo(1);
  }

  @ParameterizedTest
  @MethodSource("loadValidCases")
  void printsNothingForValidFile(RecordedCase validCase) throws IOException {
    assertThat(
            validCase
                .createWorkspace(directory)
                .runCommand("kuntur", "lint", getFileName(validCase)))
        .isEqualTo(new Result(0, "", ""));
  }

  @Test
  void printsLineCaretCauseAndFix() throws IOException {
    TestWorkspace workspace = new TestWorkspace(directory);
    workspace.writeFile("train", "executable = run.sh\noutput = o.$(Proces)\nqueue\n");
    assertThat(workspace.runCommand("kuntur", "lint", "train").out())
        .isEqualTo(
            """
            train:2: warning: Proces is not defined, so $(Proces) is empty
                output = o.$(Proces)
                           ^
              fix: did you mean $(Process)?
            """);
  }

  @Test
  void configFilesLintedTogetherShareMacros() throws IOException {
    TestWorkspace workspace = new TestWorkspace(directory);
    workspace.writeFile("10-site", "Cores = 4");
    workspace.writeFile("20-slots", "UID_DOMAIN = rack$(Cores)");
    assertThat(workspace.runCommand("kuntur", "lint", "20-slots").out())
        .contains("Cores is not defined");
    assertThat(workspace.runCommand("kuntur", "lint", "10-site", "20-slots").out()).isEmpty();
  }

  private static String getFileName(RecordedCase recorded) {
    return recorded.json().path("files").has("job.sub") ? "job.sub" : "condor_config";
  }

  private static Map<String, String> parseExpectedWarningLines() {
    String[] tokens = EXPECTED_WARNING_LINES.trim().split("\\s+", -1);
    Map<String, String> linesByCase = new HashMap<>();
    for (int i = 0; i < tokens.length; i += 2) {
      linesByCase.put(tokens[i], tokens[i + 1]);
    }
    return linesByCase;
  }
}
