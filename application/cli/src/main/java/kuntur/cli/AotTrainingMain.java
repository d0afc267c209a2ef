package kuntur.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import kuntur.cli.framework.CommandContext;
import kuntur.config.syntax.DelimitedLists;

/**
 * Runs the command lines from standard input in one JVM, so that its AOT cache covers all of them.
 */
public final class AotTrainingMain {
  private AotTrainingMain() {}

  public static void main(String[] arguments) throws IOException {
    CommandContext context =
        new CommandContext(
            System.getenv(),
            Path.of("").toAbsolutePath(),
            InputStream.nullInputStream(),
            System.out,
            System.err);
    for (String line : new String(System.in.readAllBytes(), UTF_8).lines().toList()) {
      Main.run(context, DelimitedLists.split(line, " "));
    }
    System.exit(0);
  }
}
