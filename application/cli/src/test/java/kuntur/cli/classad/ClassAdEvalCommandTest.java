package kuntur.cli.classad;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ClassAdEvalCommandTest {
  @TempDir Path directory;

  private ToolResult runEval(String... arguments) {
    return ToolResult.runTool(
        directory, "", Stream.concat(Stream.of("classad_eval"), Stream.of(arguments)).toList());
  }

  @Test
  void printsContextAdAfterItChanges() {
    assertThat(
            runEval("x = y", "x", "-x", "[y = 7]", "-x", "-quiet", "y = 1; z = 2", "x + z").out())
        .isEqualTo("[ x = y ]\nundefined\nundefined\n[ x = y; y = 7 ]\n-7\n3\n");
  }

  @Test
  void acceptsAnyFileFormatAndDebugLogsAttributeReads() throws IOException {
    Files.writeString(directory.resolve("job"), "a = 1; b = 2");
    Files.writeString(directory.resolve("slot"), "Memory = 8\nCpus = 1\n");
    assertThat(runEval("-quiet", "-debug", "-file", "job", "-target-file", "slot", "b * Memory"))
        .isEqualTo(new ToolResult(0, "16\n", "MY.b = 2\nMY.Memory is absent\nTARGET.Memory = 8\n"));
  }

  @Test
  void marksSyntaxErrorPosition() {
    assertThat(runEval("a = 1 + * 2"))
        .isEqualTo(
            new ToolResult(
                1,
                "",
                "classad_eval: expected a value but found '*'\n  a = 1 + * 2\n          ^\n"));
  }
}
