package kuntur.cli;

import static java.util.Objects.requireNonNull;

import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import kuntur.classad.FileNames;
import kuntur.classad.SyntaxException;
import kuntur.cli.framework.CommandContext;
import kuntur.cli.framework.CommandException;
import kuntur.cli.framework.HelpRequestedException;
import kuntur.config.DiagnosticException;
import kuntur.config.MacroException;
import kuntur.os.PosixSignals;
import kuntur.pool.ErrorCode;
import kuntur.pool.Refusal;

/**
 * Selects the command from the name by which the program was invoked, runs it, and reports
 * failures.
 */
public final class Main {
  private static final int OUTPUT_BUFFER_BYTES = 1 << 16;

  private Main() {}

  /** The launcher passes the program's name as the first argument. */
  public static void main(String[] arguments) throws IOException {
    String signalsToBlock = System.getProperty("kuntur.signalsToBlock");
    if (signalsToBlock != null) {
      PosixSignals.restartWithBlocked(
          Stream.of(signalsToBlock.split(","))
              .mapToInt(name -> PosixSignals.parse(name).orElseThrow())
              .toArray());
    }
    Map<String, String> env = getCallerEnvironment();
    // Removed so that jobs with getenv do not inherit it.
    boolean useDetailedExitStatus =
        Boolean.parseBoolean(env.remove(ErrorCode.DETAILED_EXIT_STATUS_VARIABLE));
    CommandContext context =
        new CommandContext(
            env,
            FileNames.getWorkingDirectory(),
            System.in,
            new BufferedOutputStream(new FileOutputStream(FileDescriptor.out), OUTPUT_BUFFER_BYTES),
            new FileOutputStream(FileDescriptor.err));
    System.exit(run(context, ProcessStrings.getArguments(arguments), useDetailedExitStatus));
  }

  /** Runs a command line, program name first, and returns the exit status. */
  public static int run(CommandContext context, List<String> commandLine) {
    return run(context, commandLine, false);
  }

  private static int run(
      CommandContext context, List<String> commandLine, boolean useDetailedExitStatus) {
    String program = commandLine.getFirst();
    try {
      int exitStatus =
          dispatchCommand(context, program, commandLine.subList(1, commandLine.size()));
      context.flush();
      return exitStatus;
    } catch (IOException e) {
      return reportFailure(context, program, describeError(e));
    } catch (UncheckedIOException e) {
      return reportFailure(context, program, describeError(requireNonNull(e.getCause())));
    } catch (Refusal e) {
      int defaultStatus = reportFailure(context, program, String.valueOf(e.getMessage()));
      return useDetailedExitStatus ? e.code().detailedExitStatus() : defaultStatus;
    } catch (CommandException | SyntaxException | MacroException | InvalidPathException e) {
      return reportFailure(context, program, String.valueOf(e.getMessage()));
    } catch (DiagnosticException e) {
      context.printError(String.valueOf(e.getMessage()));
      return 1;
    }
  }

  private static int dispatchCommand(CommandContext context, String program, List<String> arguments)
      throws IOException {
    boolean isSubcommand = program.equals("kuntur");
    String commandName = arguments.isEmpty() ? "help" : arguments.getFirst();
    if (isSubcommand && List.of("help", "-help", "--help", "-h").contains(commandName)) {
      return arguments.size() == 2 && !arguments.getLast().startsWith("-")
          ? dispatchCommand(context, program, List.of(arguments.getLast(), "-help"))
          : printHelp(context, arguments.contains("-names"));
    }
    for (ToolRegistry tool : ToolRegistry.values()) {
      if (isSubcommand
          ? tool.getCommandName().equals(commandName.replace('-', '_'))
          : program.equals(tool.programName)) {
        try {
          return tool.createCommand()
              .run(context, arguments.subList(isSubcommand ? 1 : 0, arguments.size()));
        } catch (HelpRequestedException helpException) {
          context.println(String.valueOf(helpException.getMessage()));
          return 0;
        }
      }
    }
    throw new CommandException(
        "there is no command \""
            + (isSubcommand ? commandName : program)
            + "\"; kuntur help lists them");
  }

  private static int printHelp(CommandContext context, boolean programNamesOnly) {
    if (!programNamesOnly) {
      context.println("Usage: kuntur COMMAND [ARGUMENT...]\nEvery command takes -help.");
    }
    ToolRegistry.Group group = null;
    for (ToolRegistry tool : ToolRegistry.values()) {
      if (!programNamesOnly) {
        if (tool.group != group) {
          group = tool.group;
          context.println("\n" + group.heading + ":");
        }
        String alias = tool.programName == null ? "" : " (" + tool.programName + ")";
        context.println("  %-18s %s%s".formatted(tool.getCommandName(), tool.summary, alias));
      } else if (tool.programName != null) {
        context.println(tool.programName);
      }
    }
    return 0;
  }

  private static int reportFailure(CommandContext context, String program, String message) {
    try {
      context.printError(program + ": " + message);
    } catch (UncheckedIOException _) {
      // The reader has closed the pipe, as in `condor_q | head`.
    }
    return 1;
  }

  private static String describeError(IOException exception) {
    return switch (exception) {
      case NoSuchFileException e -> e.getFile() + ": no such file or directory";
      case AccessDeniedException e -> e.getFile() + ": permission denied";
      default -> exception.getMessage() == null ? exception.toString() : exception.getMessage();
    };
  }

  /**
   * Returns the environment with the caller's {@code LC_ALL}, which the launcher script overrides.
   */
  private static Map<String, String> getCallerEnvironment() {
    Map<String, String> env = ProcessStrings.getEnvironment();
    String locale = env.remove("KUNTUR_CALLERS_LC_ALL");
    if (locale != null) {
      env.put("LC_ALL", locale);
      env.remove("LC_ALL", "");
    }
    return env;
  }
}
