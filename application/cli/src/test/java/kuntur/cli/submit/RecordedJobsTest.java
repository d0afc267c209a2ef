package kuntur.cli.submit;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import kuntur.cli.config.RecordedCase;
import kuntur.cli.config.TestWorkspace;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class RecordedJobsTest {
  private static final String CONFIG =
      "ARCH = X86_64\nOPSYS = LINUX\nFILESYSTEM_DOMAIN = example.org\nUID_DOMAIN = example.org\n";
  private static final List<String> NONDETERMINISTIC_ATTRIBUTES =
      List.of("QDate", "EnteredCurrentStatus", "CondorVersion", "CondorPlatform", "Owner");

  @TempDir Path directory;

  static List<RecordedCase> loadCases() throws IOException {
    return RecordedCase.load(
        "submit",
        "commands.jsonl",
        "macros.jsonl",
        "queue.jsonl",
        "as-saved.jsonl",
        "refused.jsonl",
        "traps.jsonl",
        "better.jsonl");
  }

  @ParameterizedTest
  @MethodSource("loadCases")
  void producesRecordedAds(RecordedCase recorded) throws IOException {
    TestWorkspace workspace = recorded.createWorkspace(directory);
    workspace.writeFile("condor_config", CONFIG + recorded.json().path("config").asText());
    List<String> commandLine = new ArrayList<>(List.of("condor_submit", "-dry-run", "ads"));
    commandLine.addAll(
        recorded.json().has("args") ? recorded.operands("args") : List.of("job.sub"));

    TestWorkspace.Result result = workspace.runCommand(commandLine);

    if (recorded.expectsRejection()) {
      assertThat(result.exitStatus()).isEqualTo(1);
      assertThat(result.err()).containsPattern("job.sub:\\d+: ").contains("^", "fix: ");
      return;
    }
    assertThat(result.exitStatus()).as(result.err()).isZero();
    List<Map<String, String>> actualAds =
        parseDryRunOutput(workspace.readFile("ads").replace(directory.toString(), "{DIR}"));
    List<Map<String, String>> expectedAds = buildExpectedAds(recorded);
    List<String> skipped = new ArrayList<>(NONDETERMINISTIC_ATTRIBUTES);
    skipped.addAll(recorded.operands("skip"));
    for (String name : skipped) {
      actualAds.forEach(job -> job.remove(normalizeName(name)));
      expectedAds.forEach(job -> job.remove(normalizeName(name)));
    }
    assertThat(actualAds).isEqualTo(expectedAds);
  }

  /** Each recorded job is stored as its differences from the previous one. */
  private static List<Map<String, String>> buildExpectedAds(RecordedCase recorded)
      throws IOException {
    Map<String, String> job = new TreeMap<>();
    applyChanges(job, RecordedCase.load("submit", "base-ad.json").getFirst().json());
    List<Map<String, String>> jobs = new ArrayList<>();
    for (JsonNode changes : recorded.json().path("jobs")) {
      applyChanges(job, changes);
      jobs.add(new TreeMap<>(job));
    }
    return jobs;
  }

  private static void applyChanges(Map<String, String> job, JsonNode changes) {
    for (Map.Entry<String, JsonNode> change : changes.properties()) {
      JsonNode value = change.getValue();
      job.compute(normalizeName(change.getKey()), (_, _) -> value.isNull() ? null : value.asText());
    }
  }

  private static List<Map<String, String>> parseDryRunOutput(String text) {
    List<Map<String, String>> jobs = new ArrayList<>();
    Map<String, String> cluster = new TreeMap<>();
    Map<String, String> current = cluster;
    for (String line : text.lines().filter(candidate -> !candidate.isEmpty()).toList()) {
      String[] parts = line.split("=", 2);
      if (parts[0].equals("ClusterId")) {
        cluster = new TreeMap<>();
        current = cluster;
      } else if (parts[0].equals("ProcId")) {
        current = new TreeMap<>(cluster);
        jobs.add(current);
      }
      current.put(normalizeName(parts[0]), parts[1].trim());
    }
    return jobs;
  }

  private static String normalizeName(String name) {
    return name.toLowerCase(Locale.ROOT);
  }
}
