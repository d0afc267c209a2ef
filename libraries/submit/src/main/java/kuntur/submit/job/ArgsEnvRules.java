package kuntur.submit.job;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import kuntur.classad.attributes.JobAttributes;
import kuntur.config.ArgumentList;
import kuntur.config.ConstantParser;
import kuntur.config.EnvironmentSyntax;
import kuntur.config.MacroException;
import kuntur.config.syntax.DelimitedLists;
import kuntur.submit.macro.Command;
import org.jspecify.annotations.Nullable;

/** The arguments and environment that the job's program starts with. */
final class ArgsEnvRules {
  private ArgsEnvRules() {}

  static void applyArguments(JobBuildContext job) {
    String shell = job.getCommandText(Command.SHELL);
    ArgumentList arguments =
        shell != null
            ? new ArgumentList(List.of("-c", shell), false)
            : parseArguments(job, Command.ARGUMENTS, Command.ARGUMENTS2);
    if (arguments.arguments().isEmpty() && SubmitUniverse.of(job) == SubmitUniverse.JAVA) {
      throw job.createException(
          Command.UNIVERSE, "a java job must name its main class", "add arguments = CLASS ...");
    }
    job.setAttribute(
        arguments.isV1Syntax() ? JobAttributes.ARGS : JobAttributes.ARGUMENTS,
        arguments.toAttributeValue());
  }

  static void applyJavaArguments(JobBuildContext job) {
    ArgumentList arguments = parseArguments(job, Command.JAVA_VM_ARGS, Command.JAVA_VM_ARGUMENTS2);
    if (!arguments.arguments().isEmpty()) {
      job.setAttribute(
          arguments.isV1Syntax() ? JobAttributes.JAVA_VM_ARGS : JobAttributes.JAVA_VM_ARGUMENTS,
          arguments.toAttributeValue());
    }
  }

  static void applyEnvironment(JobBuildContext job) {
    Command baseCommand =
        job.macros.peekMacro(Command.ENVIRONMENT) == null ? Command.ENV : Command.ENVIRONMENT;
    Command command =
        selectSyntaxCommand(job, baseCommand, Command.ENVIRONMENT2, Command.ALLOW_ENVIRONMENT_V1);
    String text = job.getCommandText(command);
    Map<String, String> variables = importVariables(job, text != null && command == baseCommand);
    try {
      variables.putAll(text == null ? Map.of() : EnvironmentSyntax.parse(text));
    } catch (MacroException e) {
      throw e.toDiagnosticException(job.getSourceLine(command));
    }
    if (command == Command.ENV && text != null && !text.startsWith("\"")) {
      job.setAttribute(JobAttributes.ENV, EnvironmentSyntax.joinV1(variables));
      job.setAttribute(JobAttributes.ENV_DELIM, ";");
    } else {
      job.setAttribute(JobAttributes.ENVIRONMENT, EnvironmentSyntax.joinV2(variables));
    }
  }

  private static ArgumentList parseArguments(
      JobBuildContext job, Command baseCommand, Command v2Command) {
    Command command = selectSyntaxCommand(job, baseCommand, v2Command, Command.ALLOW_ARGUMENTS_V1);
    String text = job.getCommandText(command);
    try {
      return text == null
          ? new ArgumentList(List.of(), job.macros.expandsToWhitespace(command))
          : ArgumentList.parse(text);
    } catch (MacroException e) {
      throw e.toDiagnosticException(job.getSourceLine(command));
    }
  }

  /**
   * Returns {@code v2Command} if it is set, or else {@code baseCommand}. Both may be set only if
   * {@code allowBothCommand} is true.
   */
  private static Command selectSyntaxCommand(
      JobBuildContext job, Command baseCommand, Command v2Command, Command allowBothCommand) {
    if (job.getCommandText(v2Command) == null) {
      return baseCommand;
    }
    if (!job.getBooleanCommand(allowBothCommand, false)
        && job.getCommandText(baseCommand) != null) {
      throw job.createException(v2Command, baseCommand + " is also given", "keep one of the two");
    }
    return v2Command;
  }

  /** Returns the submitter's environment variables that {@code getenv} selects. */
  private static Map<String, String> importVariables(JobBuildContext job, boolean v1SyntaxOnly) {
    Map<String, String> variables = new HashMap<>();
    List<String> patterns = parseGetenvPatterns(job, job.getCommandText(Command.GETENV));
    if (!patterns.isEmpty()) {
      for (Map.Entry<String, String> variable : job.submitEnvironment.environment().entrySet()) {
        String value = variable.getValue();
        boolean isRepresentable = !value.contains("\n") && !(v1SyntaxOnly && value.contains(";"));
        if (isRepresentable && matchesPatterns(variable.getKey(), patterns)) {
          variables.put(variable.getKey(), value);
        }
      }
    }
    return variables;
  }

  private static List<String> parseGetenvPatterns(JobBuildContext job, @Nullable String text) {
    if (text == null) {
      return List.of();
    }
    Optional<Boolean> importAll = ConstantParser.parseBoolean(text);
    if (importAll.isEmpty()) {
      if (text.equalsIgnoreCase("yes")) {
        job.addWarning(Command.GETENV, "this copies only a variable named " + text, "write true");
      }
      return DelimitedLists.split(text, ",; \t");
    }
    if (importAll.get() && !job.config.getBoolean("SUBMIT_ALLOW_GETENV")) {
      throw job.createException(
          Command.GETENV,
          "this pool does not allow getenv = true (SUBMIT_ALLOW_GETENV)",
          "list the variables that the job needs, as in getenv = PATH, LD_*");
    }
    return importAll.get() ? List.of("*") : List.of();
  }

  /**
   * Patterns that start with {@code !} exclude. If there are only exclusions, every other name
   * matches.
   */
  private static boolean matchesPatterns(String name, List<String> patterns) {
    boolean anyInclusion = false;
    boolean included = false;
    for (String pattern : patterns) {
      if (!pattern.startsWith("!")) {
        anyInclusion = true;
        included |= DelimitedLists.matchesWildcard(pattern, name);
      } else if (DelimitedLists.matchesWildcard(pattern.substring(1), name)) {
        return false;
      }
    }
    return included || !anyInclusion;
  }
}
