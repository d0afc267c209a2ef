package kuntur.integration;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Runs each page's commands in order, as a user would. A page's prerequisites, such as a {@code
 * job.sub}, are created by the script of the same name in {@code src/test/manual}.
 */
@Timeout(180)
class ManualTest {
  private static final Path SCRIPTS =
      Installation.CHECKOUT.resolve("integration-tests/src/test/manual");

  /** The page whose commands are benchmarks, which take minutes and need an idle machine. */
  private static final String BENCHMARK_PAGE = "performance.md";

  /** Commands that this test cannot run, each with the test that covers it. */
  private static final Map<String, Class<?>> TESTED_ELSEWHERE =
      Map.of(
          "examples/live-edit/run.sh", ExamplesTest.class,
          "kuntur store copy sqlite postgresql", StoreCommandTest.class,
          "head1$   kuntur init", FailoverTest.class,
          "head2$   kuntur up", FailoverTest.class,
          "worker$  kuntur join head1.example.org:9619 TOKEN", FailoverTest.class,
          "kubectl apply -f packaging/kubernetes", KubernetesPilotsTest.class,
          "apt install ./kuntur_*.deb", PackageTest.class,
          "systemctl enable --now kuntur", PackageTest.class);

  /**
   * Commands that run the tests themselves, or need a system PostgreSQL, a container registry or a
   * kubelet.
   */
  private static final Set<String> NOT_RUN =
      Set.of(
          "./build test",
          "sudo -u postgres createuser --pwprompt kuntur",
          "sudo -u postgres createdb --owner kuntur pool",
          "podman build -f packaging/Containerfile -t REGISTRY/kuntur:TAG . && podman push REGISTRY/kuntur:TAG",
          "kubectl exec -n kuntur manager-0 -- kuntur submit executable=/bin/hostname output=out -queue 1");

  /** Replacements for a page's placeholder values. The functions are in reader.sh. */
  private static final Map<String, String> SUBSTITUTIONS =
      Map.of(
          "10.0.0.5:9619", "$(get_join_argument address)",
          "\\bTOKEN\\b", "$(get_join_argument token)",
          "-pool head.example.org -name head.example.org",
              "-pool $(get_collector_address) -name head.test",
          "-identity ann", "-identity $(id -un)",
          "/backups/", "",
          "-idle 5m", "-idle 1",
          "api events -N", "api events -N --max-time 1 || [ $? = 28 ]");

  /** The output that each page documents. */
  private static final Map<String, List<String>> EXPECTED_OUTPUT =
      Map.of(
          "README.md", List.of("All 6 jobs succeeded.", "Job 1.0 ", "from the job", "http://"),
          "tutorial.md",
              List.of(
                  "Hello, Grace\n",
                  "RequestMemory",
                  "All jobs done.",
                  "apple\nfig\npear\n",
                  "apple\n",
                  "http://",
                  "is down"),
          "classads.md", List.of("4096\n", "Memory"),
          "policy.md", List.of("To match, set the job's JobClass to \"IO\" (it is undefined)."),
          "sharing.md", List.of("Jobs finished"),
          "web.md", List.of("event: start"));

  private static final Map<String, String> EXTENSIONS_BY_LANGUAGE =
      Map.of("config", ".conf", "submit", ".sub", "dag", ".dag");

  static Stream<ManualPage> pages() throws IOException {
    return ManualPage.readAll().stream()
        .filter(page -> !page.getCommands().isEmpty() && !page.name().equals(BENCHMARK_PAGE));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("pages")
  void pageCommandsSucceed(ManualPage page, @TempDir Path root) throws IOException {
    Path script =
        Files.writeString(
            root.resolve("page.sh"),
            page.getCommands().stream()
                .filter(line -> !TESTED_ELSEWHERE.containsKey(line) && !NOT_RUN.contains(line))
                .map(ManualTest::applySubstitutions)
                .collect(Collectors.joining("\n")));
    Path transcript = root.resolve("transcript");
    ProcessBuilder shell =
        new ProcessBuilder(
                "bash",
                SCRIPTS.resolve("reader.sh").toString(),
                SCRIPTS.resolve(page.name().replace(".md", ".sh")).toString(),
                script.toString())
            .directory(root.toFile())
            .redirectOutput(transcript.toFile());
    shell.environment().clear();
    shell.environment().put("PATH", Installation.HOME.resolve("bin") + ":/usr/bin:/bin");
    shell.environment().put("FREE_PORT", Integer.toString(ExternalServers.findFreePort()));
    shell.environment().put("CHECKOUT", Installation.CHECKOUT.toString());

    CommandResult outcome = CommandResult.of(shell);
    String output = Files.readString(transcript);
    assertThat(outcome.exitStatus()).as("%s%s", output, outcome.stderr()).isZero();
    if (EXPECTED_OUTPUT.containsKey(page.name())) {
      assertThat(output).containsSubsequence(EXPECTED_OUTPUT.get(page.name()));
    }
  }

  private static String applySubstitutions(String line) {
    String command = line.replaceFirst("^(\\w+)\\$ +(.*)", "(switch_machine $1; $2)");
    for (var substitution : SUBSTITUTIONS.entrySet()) {
      command =
          command.replaceAll(
              substitution.getKey(), Matcher.quoteReplacement(substitution.getValue()));
    }
    return command;
  }

  @Test
  void exampleFilesPassLintExceptForMissingFiles(@TempDir Path root) throws IOException {
    TestPool pool = new TestPool(root);
    pool.writeConfig("");
    List<ManualPage.Block> files =
        ManualPage.readAll().stream()
            .flatMap(page -> page.blocks().stream())
            .filter(block -> EXTENSIONS_BY_LANGUAGE.containsKey(block.language()))
            .toList();
    assertThat(files)
        .isNotEmpty()
        .allSatisfy(block -> {
          String name = "shown" + EXTENSIONS_BY_LANGUAGE.get(block.language());
          pool.writeFile(
              name,
              block.language().equals("submit") ? completeSubmitFile(block.text()) : block.text());
          CommandResult lint = pool.runTool("kuntur", "lint", name);
          List<String> findings =
              (lint.stdout() + lint.stderr())
                  .lines()
                  .filter(line -> line.startsWith(name + ":"))
                  .toList();
          assertThat(findings).allMatch(line -> line.endsWith("does not exist"));
          assertThat(lint.exitStatus() == 0).isEqualTo(findings.isEmpty());
        });
  }

  private static String completeSubmitFile(String lines) {
    return (lines.contains("executable") ? "" : "executable = /bin/true\n")
        + lines
        + (lines.contains("\nqueue") ? "" : "queue\n");
  }

  @Test
  void noCommandIsInAnUntaggedBlockAndNoExclusionIsStale() throws IOException {
    List<ManualPage> pages = ManualPage.readAll();
    assertThat(
            pages.stream()
                .flatMap(page -> page.blocks().stream())
                .filter(block -> block.language().isEmpty())
                .flatMap(block -> block.text().lines()))
        .noneMatch(
            line -> line.matches("(\\w*\\$ +|\\./|(kuntur|condor_\\w+|classad_eval) |\\w+ += ).*"));
    assertThat(pages.stream().flatMap(page -> page.getCommands().stream()))
        .containsAll(TESTED_ELSEWHERE.keySet())
        .containsAll(NOT_RUN);
  }
}
