package kuntur.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import kuntur.classad.Expr;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ConfigTest {
  @TempDir Path directory;

  @Test
  void numbersAndBooleansAreExpressions() {
    Config config = Config.of("A = 5 * $(MINUTE)\nB = 7 / 2.0\nC = $(A) > 100");
    assertThat(config.integer("a")).isEqualTo(300);
    assertThat(config.getDouble("B")).isEqualTo(3.5);
    assertThat(config.getBoolean("C")).isTrue();
    assertThat(config.expression("C")).contains(Expr.parse("5 * 60 > 100"));
  }

  @Test
  void emptyNumberRevertsToDefault() {
    Config config = Config.of("CLAIM_WORKLIFE =");
    assertThat(config.getString("CLAIM_WORKLIFE")).isEmpty();
    assertThat(config.integer("CLAIM_WORKLIFE")).isEqualTo(1200);
    assertThat(config.integer("NUM_SLOTS_TYPE_1", 7)).isEqualTo(7);
  }

  @Test
  void invalidValueIsReportedAtItsLine() {
    assertThatThrownBy(() -> Config.of("\nNUM_CPUS = many").integer("NUM_CPUS"))
        .isInstanceOf(DiagnosticException.class)
        .hasMessage(
            """
            <text>:2: NUM_CPUS must be a whole number, not "many"
                NUM_CPUS = many
                           ^
              fix: write a number, or arithmetic such as 5 * 60\
            """);
  }

  @Test
  void conditionsAreEvaluatedPerSubsystem() {
    Config config = Config.of("A = all\nif $(IsStartd)\n A = startd\nendif\nSCHEDD.A = $(A) too");
    assertThat(config.getString("A")).contains("all");
    assertThat(config.forSubsystem("STARTD").getString("A")).contains("startd");
    assertThat(config.forSubsystem("SCHEDD").getString("A")).contains("all too");
  }

  @Test
  void everySubsystemSeesTheFilesAsTheyWereAtLoad() throws IOException {
    Path file = Files.writeString(directory.resolve("c"), "A = before");
    Config config = Config.load(Map.of("CONDOR_CONFIG", "c"), directory);
    Files.writeString(file, "A = after");
    assertThat(config.forSubsystem("STARTD").getString("A")).contains("before");
  }

  @Test
  void personalPoolUsesStateDirectoryWithoutGlobalConfig() throws IOException {
    Files.createDirectories(directory.resolve(".config/kuntur"));
    Files.writeString(directory.resolve(".config/kuntur/condor_config"), "NUM_CPUS = 3");
    Config config = Config.load(Map.of("HOME", directory.toString(), "XDG_STATE_HOME", "/state"));
    Assumptions.assumeTrue(
        config.getFiles().getFirst().startsWith(directory.toString()),
        "a global configuration file takes precedence");

    assertThat(config.getPath("RUN")).isEqualTo(Path.of("/state/kuntur/run"));
    assertThat(config.getList("DAEMON_LIST"))
        .contains("COLLECTOR", "NEGOTIATOR", "SCHEDD", "STARTD");
    assertThat(config.integer("NUM_CPUS")).isEqualTo(3);
  }

  @Test
  void theUsersFileIsReadWithNoRootFileUnlessTheUserIsRoot() throws IOException {
    Files.createDirectories(directory.resolve(".condor"));
    Files.writeString(directory.resolve(".condor/user_config"), "A = 3");
    Config config = Config.load(Map.of("HOME", directory.toString()));
    assertThat(config.integer("A", 0)).isEqualTo(DetectedMacros.isRoot() ? 0 : 3);
  }

  @Test
  void commandOutputCanBeIncludedAndCached() {
    Path cacheFile = directory.resolve("kept");
    assertThat(Config.of("include command into " + cacheFile + " : echo A = 1").getString("A"))
        .contains("1");
    assertThat(Config.of("include command into " + cacheFile + " : echo A = 2").getString("A"))
        .contains("1");
    assertThatThrownBy(() -> Config.of("include command : false")).hasMessageContaining("status 1");
  }

  @Test
  void theMachineIsDetected() {
    Config config = Config.of("");
    assertThat(config.integer("NUM_CPUS")).isEqualTo(Runtime.getRuntime().availableProcessors());
    assertThat(config.integer("MEMORY")).isPositive();
    assertThat(config.integer("PID")).isEqualTo(ProcessHandle.current().pid());
  }
}
