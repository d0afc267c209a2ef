package kuntur.submit.lint;

import java.util.List;
import java.util.Optional;
import kuntur.classad.ClassAd;
import kuntur.classad.Value;
import kuntur.classad.attributes.JobAttributes;
import kuntur.config.ArgumentList;
import kuntur.config.ConstantParser;
import kuntur.config.Macro;
import kuntur.config.syntax.MacroCharacterClasses;
import kuntur.config.syntax.SpellingSuggester;
import kuntur.submit.macro.Command;
import kuntur.submit.macro.SubmitMacroTable;
import kuntur.submit.macro.WarningSet;

/** Checks a built job for values that do not mean what they appear to. */
public final class JobLint {
  /** Unitless sizes below these were almost certainly intended in a larger unit. */
  private static final int MIN_PLAUSIBLE_MEMORY_MIB = 64;

  private static final int MIN_PLAUSIBLE_DISK_KIB = 2048;
  private static final List<String> SHELL_OPERATORS =
      List.of(">", ">>", "<", "|", "2>", "&>", "2>&1", "&&");

  private final SubmitMacroTable macros;
  private final WarningSet warnings;

  public JobLint(SubmitMacroTable macros, WarningSet warnings) {
    this.macros = macros;
    this.warnings = warnings;
  }

  public void checkJob(ClassAd job) {
    ExpressionLint expressionLint = new ExpressionLint(macros, warnings, job);
    for (Macro macro : macros.getAll()) {
      String key = MacroCharacterClasses.toKey(macro.name());
      Command command = Command.findByKey(key);
      if (!macros.isUsed(key)) {
        continue;
      }
      if (command != null) {
        checkCommand(command, macro, job, expressionLint);
      } else if (key.startsWith("my.")) {
        expressionLint.checkCustomAttribute(macro);
      } else if (key.startsWith("request_")) {
        checkCustomResource(macro);
      }
    }
  }

  private void checkCommand(
      Command command, Macro macro, ClassAd job, ExpressionLint expressionLint) {
    String text = macros.getExpandedText(command);
    if (text == null) {
      return;
    }
    switch (command) {
      case INPUT, OUTPUT, ERROR, LOG -> checkFileName(macro, text);
      case ARGUMENTS -> checkArguments(macro, text, job);
      case ENVIRONMENT, ENV -> checkEnvironment(macro, text);
      case REQUEST_MEMORY -> checkSize(macro, text, MIN_PLAUSIBLE_MEMORY_MIB, "MiB");
      case REQUEST_DISK -> checkSize(macro, text, MIN_PLAUSIBLE_DISK_KIB, "KiB");
      case REQUEST_CPUS, REQUEST_GPUS -> checkNotQuoted(macro, text, "a number");
      case REQUIREMENTS, RANK -> {
        checkNotQuoted(macro, text, "an expression");
        expressionLint.checkMatchExpression(
            macro, ConstantParser.parseExpression(macro.name(), text, macro.line()));
      }
      case PERIODIC_HOLD,
          PERIODIC_RELEASE,
          PERIODIC_REMOVE,
          PERIODIC_VACATE,
          ON_EXIT_HOLD,
          ON_EXIT_REMOVE,
          RETRY_UNTIL,
          REQUIRE_GPUS,
          LEAVE_IN_QUEUE,
          MOVE_WHEN_UNFIT ->
          checkNotQuoted(macro, text, "an expression");
      case NOTIFY_USER -> {
        if (List.of("never", "false").contains(MacroCharacterClasses.toKey(text))) {
          addWarning(macro, "", "this is taken as a mail address", "write notification = never");
        }
      }
      default -> {}
    }
  }

  private void checkFileName(Macro macro, String text) {
    if (MacroCharacterClasses.isQuoted(text)) {
      addWarning(
          macro, "", "the quotes become part of the file's name", "remove them; spaces need none");
    }
    checkArithmetic(macro);
  }

  private void checkArithmetic(Macro macro) {
    for (String operator : List.of(")+", ")*")) {
      String value = macro.value();
      int operandIndex = value.indexOf(operator) + operator.length();
      if (operandIndex > 1
          && operandIndex < value.length()
          && MacroCharacterClasses.isDigit(value.charAt(operandIndex))
          && value.contains("$(")) {
        addWarning(
            macro,
            operator,
            "macros are text, so no arithmetic is done here",
            "write n = $(Process) + 1 above, and $INT(n) here");
      }
    }
  }

  private void checkArguments(Macro macro, String text, ClassAd job) {
    checkArithmetic(macro);
    ArgumentList arguments = ArgumentList.parse(text);
    boolean runsShell =
        job.lookup(JobAttributes.CMD) instanceof Value.Str(String program)
            && program.endsWith("sh")
            && text.contains("-c ");
    for (String argument : arguments.arguments()) {
      if (SHELL_OPERATORS.contains(argument) && !runsShell) {
        addWarning(
            macro,
            argument,
            "no shell runs the job, so " + argument + " is just an argument",
            "use input, output and error, or write the command after shell =");
        return;
      }
      if (arguments.isV1Syntax() && argument.startsWith("'") && !argument.endsWith("'")) {
        addWarning(
            macro,
            argument,
            "single quotes group words only inside double quotes",
            "put double quotes around the whole value");
        return;
      }
    }
  }

  private void checkEnvironment(Macro macro, String text) {
    if (!text.startsWith("\"") && text.matches(".*[^;\\s]\\s+\\w+=.*")) {
      addWarning(
          macro,
          "",
          "without double quotes only ; separates variables, so this sets fewer than it seems",
          "write it like \"A=1 B=2\"");
    }
  }

  private void checkSize(Macro macro, String text, int minPlausible, String unit) {
    checkNotQuoted(macro, text, "a size");
    if (ConstantParser.isDigits(text)
        && Long.parseLong(text) > 0
        && Long.parseLong(text) < minPlausible) {
      addWarning(
          macro,
          "",
          "with no unit this asks for only " + text + " " + unit,
          "add the unit that you mean, as in " + text + "GB or " + text + "MB");
    }
  }

  private void checkNotQuoted(Macro macro, String text, String expectedType) {
    if (MacroCharacterClasses.isQuoted(text)
        && ConstantParser.parseExpression(macro.name(), text, macro.line()) instanceof Value.Str) {
      addWarning(
          macro,
          "",
          "the quotes make this a string, where " + expectedType + " is needed",
          "remove them");
    }
  }

  private void checkCustomResource(Macro macro) {
    String resource = MacroCharacterClasses.toKey(macro.name()).substring("request_".length());
    Optional<String> intended =
        switch (resource) {
          case "mem", "ram" -> Optional.of("memory");
          case "cores", "threads" -> Optional.of("cpus");
          // Names of other processor types are valid custom resources.
          case "tpus", "npus", "ipus" -> Optional.empty();
          default ->
              SpellingSuggester.findClosest(resource, List.of("cpus", "gpus", "memory", "disk"));
        };
    if (intended.isPresent()) {
      warnings.add(
          macro
              .line()
              .createDiagnostic(
                  "this asks for a custom resource, and the job waits for a machine that has it",
                  "did you mean request_" + intended.get() + "?"));
    }
  }

  private void addWarning(Macro macro, String fragment, String cause, String fix) {
    warnings.add(macro.line().createDiagnosticAtFragment(fragment, cause, fix));
  }
}
