package kuntur.cli.classad;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import kuntur.classad.Bytes;
import kuntur.cli.Main;
import kuntur.cli.framework.CommandContext;

/** The outcome of a tool that was run in this process. */
public record ToolResult(int exitStatus, String out, String err) {
  public static ToolResult runTool(Path directory, String input, List<String> commandLine) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    int exitStatus =
        Main.run(
            new CommandContext(
                Map.of(), directory, new ByteArrayInputStream(Bytes.encode(input)), out, err),
            commandLine);
    return new ToolResult(exitStatus, out.toString(UTF_8), err.toString(UTF_8));
  }
}
