package kuntur.submit.lint;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import kuntur.config.Diagnostic;
import kuntur.config.LogicalLine;
import kuntur.config.Macro;
import kuntur.config.MacroReference;
import kuntur.config.lint.MacroValueLint;
import kuntur.config.syntax.DelimitedLists;
import kuntur.config.syntax.MacroCharacterClasses;
import kuntur.submit.macro.Command;
import kuntur.submit.macro.SubmitMacroTable;
import kuntur.submit.macro.WarningSet;

/**
 * Observes the interpretation of a submit file, and warns about lines that are overridden,
 * misplaced or unused.
 */
public final class SubmitFileLint {
  /** Macros that DAGMan gives to its nodes, whether or not they use them. */
  private static final List<String> DAGMAN_MACROS =
      List.of(
          "job",
          "retry",
          "max_retries",
          "dag_status",
          "failed_count",
          "dag_parent_names",
          "dagmanjobid");

  private static final List<String> PER_JOB_MACROS =
      List.of("process", "procid", "step", "row", "itemindex");

  private final SubmitMacroTable macros;
  private final WarningSet warnings;
  private final boolean warnAboutUnused;
  private final List<LogicalLine> conditions = new ArrayList<>();
  private final Set<Macro> assignedSinceLastQueue = new HashSet<>();

  public SubmitFileLint(SubmitMacroTable macros, WarningSet warnings, boolean warnAboutUnused) {
    this.macros = macros;
    this.warnings = warnings;
    this.warnAboutUnused = warnAboutUnused;
  }

  /** Looks for another batch system's directives, which here are only comments. */
  public void checkForeignDirectives(String file, String text) {
    for (String directive : List.of("#SBATCH ", "#PBS -", "#BSUB -", "#$ -")) {
      int index = ("\n" + text).indexOf("\n" + directive);
      if (index >= 0) {
        int lineNumber = (int) text.substring(0, index).lines().count() + 1;
        LogicalLine line =
            new LogicalLine(file, lineNumber, text.substring(index).lines().findFirst().orElse(""));
        warnings.add(
            line.createDiagnostic(
                "this is another batch system's directive, and here only a comment",
                "use request_cpus, request_memory, request_disk or allowed_execute_duration"));
      }
    }
  }

  public void onAssignment(Macro macro, boolean isOverride) {
    String key = MacroCharacterClasses.toKey(macro.name());
    LogicalLine line = macro.line();
    if (!key.equals("shell")) {
      for (Diagnostic warning :
          MacroValueLint.checkCharacters(line.text().substring(line.getValueColumn()), line)) {
        warnings.add(warning);
      }
    }
    Macro earlier = macros.peekMacro(key);
    if (earlier != null
        && !isOverride
        && (Command.findByKey(key) != null || key.startsWith("my."))
        && assignedSinceLastQueue.contains(earlier)
        && !macros.isUsed(key)
        && earlier.line().file().equals(line.file())
        && earlier.line().template().isEmpty()
        && !earlier.value().equals(macro.value())) {
      String combinedValue =
          key.equals("requirements") ? "($(requirements)) && ..." : "$(" + macro.name() + ") ...";
      warnings.add(
          line.createDiagnostic(
              "this replaces line " + earlier.line().number() + ", which is lost",
              "remove one of them, or keep both by writing "
                  + macro.name()
                  + " = "
                  + combinedValue));
    }
    assignedSinceLastQueue.add(macro);
  }

  public void onCondition(LogicalLine condition) {
    conditions.add(condition);
  }

  public void onQueueStart(List<String> variables) {
    for (LogicalLine condition : conditions) {
      for (String token : DelimitedLists.split(condition.text(), " \t$():!,")) {
        boolean isItem =
            DelimitedLists.split(MacroCharacterClasses.toKey(String.join(",", variables)))
                .contains(MacroCharacterClasses.toKey(token));
        if (isItem || PER_JOB_MACROS.contains(MacroCharacterClasses.toKey(token))) {
          warnings.add(
              condition.createDiagnosticAtFragment(
                  token,
                  "an if is evaluated once, before " + token + " has a per-job value",
                  "choose with a computed name such as $(size_$("
                      + token
                      + ")), with $CHOICE(), "
                      + "or with a column of the items"));
        }
      }
    }
    conditions.clear();
  }

  public void onQueueEnd(List<String> variables, LogicalLine queueLine, boolean createdJobs) {
    for (String variable : variables) {
      if (createdJobs && warnAboutUnused && !macros.isUsed(MacroCharacterClasses.toKey(variable))) {
        warnings.add(
            queueLine.createDiagnosticAtFragment(
                variable,
                "nothing uses the variable " + variable,
                "write $(" + variable + ") in a command such as arguments"));
      }
    }
    for (Macro macro : macros.getAll()) {
      if (assignedSinceLastQueue.contains(macro)
          && macros.isUsed(MacroCharacterClasses.toKey(macro.name()))) {
        checkReferences(macro);
      }
    }
    assignedSinceLastQueue.clear();
  }

  public void onMissingQueueStatement(String file) {
    warnings.add(
        Diagnostic.of(
            file, "there is no queue statement, so one job is queued", "end the file with queue"));
  }

  public void onEndOfFile(boolean createdJobs) {
    for (Macro macro : macros.getAll()) {
      String key = MacroCharacterClasses.toKey(macro.name());
      if (assignedSinceLastQueue.contains(macro)) {
        warnings.add(
            macro
                .line()
                .createDiagnostic(
                    "a line after the last queue statement does nothing", "move it above queue"));
      } else if (createdJobs && warnAboutUnused && isUnused(macro, key)) {
        warnings.add(UnusedLineExplainer.explain(macro));
      }
    }
  }

  /**
   * Warns about lines that may be misspelled commands, which may be why no job could be created.
   */
  public void onQueueFailure() {
    for (Macro macro : macros.getAll()) {
      if (isUnused(macro, MacroCharacterClasses.toKey(macro.name()))
          && UnusedLineExplainer.isMisspelledCommand(macro)) {
        warnings.add(UnusedLineExplainer.explain(macro));
      }
    }
  }

  private boolean isUnused(Macro macro, String key) {
    return !macros.wasEverUsed(key)
        && !key.contains(".")
        && !DAGMAN_MACROS.contains(key)
        && !macro.value().isEmpty()
        && macro.line().template().isEmpty();
  }

  private void checkReferences(Macro macro) {
    if (MacroCharacterClasses.startsWithIgnoreCase(macro.name(), "transform_body_")) {
      return;
    }
    for (MacroReference reference : MacroReference.findAll(macro.value())) {
      String name = reference.getName();
      String key = MacroCharacterClasses.toKey(name);
      Diagnostic unexpanded =
          MacroValueLint.checkInvalidReference(reference, macro.line()).orElse(null);
      boolean hasNoDefault = reference.body().equals(name);
      if (unexpanded != null && !macro.name().equalsIgnoreCase("shell")) {
        warnings.add(unexpanded);
      } else if (hasNoDefault
          && reference.function().equals("ENV")
          && macros.getEnvironmentVariable(name) == null) {
        warnings.add(
            macro
                .line()
                .createDiagnosticAtFragment(
                    reference.getSourceText(),
                    name + " is not in the environment, so this expands to the text UNDEFINED",
                    "export it before you submit, or write $ENV(" + name + ":default)"));
      } else if (hasNoDefault && reference.function().isEmpty() && !isDefined(key)) {
        List<String> knownNames = new ArrayList<>(SubmitMacroTable.BUILT_IN_NAMES);
        macros.getAll().forEach(other -> knownNames.add(other.name()));
        warnings.add(MacroValueLint.reportUndefinedMacro(reference, macro.line(), knownNames));
      }
    }
  }

  private boolean isDefined(String key) {
    return key.equals("dollar")
        || DAGMAN_MACROS.contains(key)
        || macros.peekMacro(key) != null
        || macros.getRawValue(key) != null;
  }
}
