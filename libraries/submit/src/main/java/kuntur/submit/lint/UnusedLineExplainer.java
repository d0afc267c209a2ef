package kuntur.submit.lint;

import java.util.Arrays;
import java.util.Optional;
import kuntur.config.Diagnostic;
import kuntur.config.Macro;
import kuntur.config.syntax.MacroCharacterClasses;
import kuntur.config.syntax.SpellingSuggester;
import kuntur.submit.macro.Command;

/** Explains why a line of a submit file was never used. */
final class UnusedLineExplainer {
  private UnusedLineExplainer() {}

  static Diagnostic explain(Macro macro) {
    String name = macro.name();
    Command command = Command.findByKey(MacroCharacterClasses.toKey(name));
    if (command != null) {
      return macro
          .line()
          .createDiagnostic(name + " has no effect on this job", suggestFix(command));
    }
    return macro
        .line()
        .createDiagnostic(
            name + " is not a command, and no $(" + name + ") uses it",
            findIntendedCommand(name)
                .map(suggestion -> "did you mean " + suggestion + "?")
                .orElse("remove it, or write +" + name + " to make it an attribute of the job"));
  }

  static boolean isMisspelledCommand(Macro macro) {
    return Command.findByKey(MacroCharacterClasses.toKey(macro.name())) == null
        && findIntendedCommand(macro.name()).isPresent();
  }

  private static Optional<String> findIntendedCommand(String name) {
    Command synonym =
        switch (MacroCharacterClasses.toKey(name).replace("_", "")) {
          case "memory", "mem", "ram" -> Command.REQUEST_MEMORY;
          case "cpus", "cpu", "cores", "ncpus", "ntasks", "threads" -> Command.REQUEST_CPUS;
          case "gpus", "gpu", "gres" -> Command.REQUEST_GPUS;
          case "disk" -> Command.REQUEST_DISK;
          case "time", "walltime", "timelimit", "runtime" -> Command.ALLOWED_EXECUTE_DURATION;
          case "jobname", "name" -> Command.BATCH_NAME;
          case "retries", "numretries" -> Command.MAX_RETRIES;
          case "requestgpumemory", "requestgpusmemory" -> Command.GPUS_MINIMUM_MEMORY;
          case "whentotransferfiles" -> Command.WHEN_TO_TRANSFER_OUTPUT;
          case "workdir", "chdir", "cwd" -> Command.INITIALDIR;
          default -> null;
        };
    return synonym != null
        ? Optional.of(synonym.toString())
        : SpellingSuggester.findClosest(
            name, Arrays.stream(Command.values()).map(Command::toString).toList());
  }

  private static String suggestFix(Command command) {
    String name = command.toString();
    if (name.contains("gpus")) {
      return "add request_gpus = 1: without it the job gets no GPU";
    }
    if (name.startsWith("deferral_")) {
      return "add deferral_time or a cron schedule";
    }
    return switch (command) {
      case MACHINE_COUNT -> "it is for universe = parallel; for several cores use request_cpus";
      case EXECUTABLE, ARGUMENTS -> "remove it: shell, or an alias of this command, overrides it";
      default -> "remove it: another command overrides it, or it is for another type of job";
    };
  }
}
