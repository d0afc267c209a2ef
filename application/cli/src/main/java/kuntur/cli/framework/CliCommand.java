package kuntur.cli.framework;

import java.io.IOException;
import java.util.List;

/**
 * One command. An instance serves a single invocation, and gets its environment and streams only
 * from the context.
 */
public interface CliCommand {
  /** Runs the tool and returns its exit status. */
  int run(CommandContext context, List<String> arguments) throws IOException;
}
