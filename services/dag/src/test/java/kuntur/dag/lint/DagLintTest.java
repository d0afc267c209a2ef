package kuntur.dag.lint;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DagLintTest {
  @TempDir Path directory;

  private List<String> lintDag(String dag) throws IOException {
    Files.writeString(
        directory.resolve("a.sub"),
        "executable = /bin/echo\narguments = $(word) $(JOB)\ninput = $(in:/dev/null)\nqueue\n");
    Files.writeString(directory.resolve("f.dag"), dag);
    return DagLint.checkFile(directory, "f.dag", Map.of("CONDOR_CONFIG", "/dev/null"));
  }

  @Test
  void allowsMissingFilesThatEarlierNodesMayCreate() throws IOException {
    assertThat(
            lintDag(
                """
                JOB A a.sub
                JOB B a.sub
                JOB C {
                  executable = /bin/true
                }
                JOB skipped none.sub NOOP
                SUBDAG EXTERNAL later later.dag
                VARS ALL_NODES word="w"
                VARS B in="made-by-A"
                SCRIPT POST A /bin/true $RETURN
                PARENT A CHILD B C later
                """))
        .isEmpty();
  }

  @Test
  void reportsUndefinedMacroOnceWithAffectedNodes() throws IOException {
    assertThat(lintDag("JOB A a.sub\nJOB B a.sub\nJOB C a.sub\nVARS A word=\"w\""))
        .singleElement()
        .asString()
        .contains("a.sub:2: warning: word is not defined", "VARS line", "in node B and 1 more");
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      textBlock =
          """
          JOB B none.sub => f.dag:3: none.sub does not exist
          JOB B a.sub DIR none => f.dag:3: the directory
          PARENT A CHILD A => A -> A
          PARENT A CHILD Z => f.dag:3: there is no node Z
          SCRIPT PRE A none.sh => the PRE script none.sh does not exist
          SCRIPT PRE A /bin/true $RETURN => $RETURN is not a macro of PRE scripts
          VARS A in="none.txt" => none.txt
          SUBDAG EXTERNAL S f.dag => a SUBDAG of itself
          JOB B {|executable = /bin/true|request_memory = 4 lots|} => f.dag:5:
          """)
  void reportsError(String lines, String expectedMessage) throws IOException {
    assertThat(lintDag("JOB A a.sub\nVARS A word=\"w\"\n" + lines.replace('|', '\n')))
        .singleElement()
        .asString()
        .contains(expectedMessage);
  }

  @Test
  void reportsScriptWithWindowsLineEndings() throws IOException {
    Path script = Files.writeString(directory.resolve("pre.sh"), "#!/bin/sh\r\ntrue\r\n");
    assertThat(script.toFile().setExecutable(true)).isTrue();
    assertThat(lintDag("JOB A a.sub\nVARS A word=\"w\"\nSCRIPT PRE A pre.sh"))
        .singleElement()
        .asString()
        .contains("pre.sh has Windows line endings", "dos2unix");
  }
}
