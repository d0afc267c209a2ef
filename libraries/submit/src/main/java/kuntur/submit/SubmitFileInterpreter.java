package kuntur.submit;

import java.nio.file.Path;
import java.util.List;
import kuntur.config.Config;
import kuntur.config.ConfigSourceCache;
import kuntur.config.Diagnostic;
import kuntur.config.DiagnosticException;
import kuntur.config.LogicalLine;
import kuntur.config.Macro;
import kuntur.config.MacroDialect;
import kuntur.config.MacroException;
import kuntur.config.MacroReader;
import kuntur.config.MacroReference;
import kuntur.config.ParsedStatement;
import kuntur.config.syntax.MacroCharacterClasses;
import kuntur.submit.lint.SubmitFileLint;
import kuntur.submit.macro.SubmitEnvironment;
import kuntur.submit.macro.SubmitMacroTable;
import kuntur.submit.macro.WarningSet;
import kuntur.submit.queue.ItemReader;
import kuntur.submit.queue.QueueStatement;
import org.jspecify.annotations.Nullable;

/** Interprets one submit description. It implements the submit dialect of the macro language. */
final class SubmitFileInterpreter implements MacroDialect {
  private static final String COMMAND_LINE = "<command line>";

  private final Submission submission;
  private final Config config;
  private final SubmitMacroTable macros;
  private final MacroReader reader;
  private final ItemReader itemReader;
  private final JobIdAssigner jobIdAssigner;
  private final SubmitFileLint lint;
  private int queueStatementCount;
  private boolean isReadingOverrides;

  SubmitFileInterpreter(Submission submission, SubmitEnvironment submitEnvironment, JobSink sink) {
    ConfigSourceCache sourceCache =
        new ConfigSourceCache(submitEnvironment.submitDirectory(), submitEnvironment.environment());
    WarningSet warnings = new WarningSet(submission.warnings);
    this.submission = submission;
    this.config = submitEnvironment.config();
    this.macros = new SubmitMacroTable(submitEnvironment);
    this.itemReader = new ItemReader(sourceCache, submission.standardInput, macros, warnings);
    this.jobIdAssigner = new JobIdAssigner(submission, submitEnvironment, macros, warnings, sink);
    this.lint = new SubmitFileLint(macros, warnings, submission.warnOfUnused);
    this.reader = new MacroReader(this, sourceCache);
  }

  void interpret() {
    lint.checkForeignDirectives(submission.fileName, submission.text);
    readOverrides(submission.prependedLines);
    reader.read(submission.fileName, submission.text);
    if (queueStatementCount == 0) {
      if (submission.queueStatement.isEmpty()) {
        lint.onMissingQueueStatement(submission.fileName);
        executeQueueStatement(new LogicalLine(submission.fileName, 0, "queue"), false);
      } else {
        executeQueueStatement(new LogicalLine(COMMAND_LINE, 0, submission.queueStatement), false);
      }
    }
    lint.onEndOfFile(jobIdAssigner.getJobCount() > 0);
  }

  private void readOverrides(List<String> lines) {
    isReadingOverrides = true;
    for (String line : lines) {
      reader.read(COMMAND_LINE, line);
    }
    isReadingOverrides = false;
  }

  @Override
  public boolean handleStatement(LogicalLine line, MacroReader macroReader) {
    if (QueueStatement.isQueueStatement(line.text())) {
      if (macroReader.isNested() || isReadingOverrides) {
        throw line.createException(
            "queue cannot be in an included file", "move it to the submit file");
      }
      if (!submission.queueStatement.isEmpty()) {
        throw line.createException(
            "the command line also has a queue statement", "remove one of the two");
      }
      executeQueueStatement(line, true);
      return true;
    }
    ParsedStatement parsed = ParsedStatement.of(line);
    String name = parsed.name();
    if (!parsed.getKeyword().isEmpty()) {
      return false;
    }
    if (!parsed.qualifier().isEmpty() || !parsed.operator().endsWith("=")) {
      throw createInvalidLineDiagnostic(line, parsed).toException();
    }
    if (name.startsWith("+")) {
      macroReader.assignAs(
          "MY." + macroReader.expandMacroName(name.substring(1), line), parsed, line);
    } else if (name.startsWith("-")) {
      macroReader.assign("MY." + macroReader.expandMacroName(name.substring(1), line), "", line);
    }
    return name.startsWith("+") || name.startsWith("-");
  }

  private static Diagnostic createInvalidLineDiagnostic(LogicalLine line, ParsedStatement parsed) {
    String name = parsed.name();
    if (List.of("job", "parent", "splice", "subdag", "vars")
        .contains(MacroCharacterClasses.toKey(name))) {
      return line.createDiagnostic(
          "this is a DAG file, not a submit file", "give it to condor_submit_dag or kuntur run");
    }
    String fix = "write " + name + " = value, or start the line with # to make it a comment";
    if (parsed.qualifier().equals("+")) {
      fix = "to append, write " + name + " = $(" + name + ") " + parsed.value();
    } else if (MacroCharacterClasses.startsWithIgnoreCase(name, "queue")) {
      fix = "put a plain space after queue";
    }
    return line.createDiagnosticAtColumn(
        MacroCharacterClasses.findNameEnd(line.text(), 0),
        "this line is neither a command nor a queue statement",
        fix);
  }

  private void executeQueueStatement(LogicalLine line, boolean isInFile) {
    queueStatementCount++;
    readOverrides(submission.appendedLines);
    try {
      QueueStatement statement = QueueStatement.parse(macros.expand(line.text(), line), line);
      ItemReader.ItemTable table =
          itemReader.readItems(statement, isInFile ? reader.getLineReader() : null);
      macros.bindItemVariables(table.variables(), line);
      lint.onQueueStart(table.variables());
      boolean createdJobs = jobIdAssigner.queueJobs(statement, table);
      lint.onQueueEnd(table.variables(), line, createdJobs);
      macros.unbindItemVariables();
    } catch (MacroException e) {
      throw e.toDiagnosticException(line);
    } catch (DiagnosticException e) {
      lint.onQueueFailure();
      throw e;
    }
  }

  @Override
  public void assign(Macro macro) {
    lint.onAssignment(macro, isReadingOverrides || reader.isConditional());
    macros.assign(macro);
  }

  @Override
  public void onCondition(LogicalLine line) {
    lint.onCondition(line);
  }

  /**
   * Returns a site's template, with references to configuration knobs expanded and other macros
   * left unexpanded.
   */
  @Override
  public String getTemplate(String category, String name) {
    if (category.equalsIgnoreCase("strict")) {
      boolean strict = !name.equalsIgnoreCase("false");
      return "SubmitWarnEmptyMatches = %s\nSubmitFailEmptyMatches = %s".formatted(strict, strict);
    }
    List<String> names = config.getList("SUBMIT_TEMPLATE_NAMES");
    if (!category.equalsIgnoreCase("template")
        || names.stream().noneMatch(name::equalsIgnoreCase)) {
      throw new MacroException(
          "there is no template " + category + " : " + name,
          "write use TEMPLATE : name, with a name from SUBMIT_TEMPLATE_NAMES: " + names);
    }
    String text = config.findDefinition("SUBMIT_TEMPLATE_" + name).map(Macro::value).orElse("");
    for (MacroReference reference : MacroReference.findAll(text)) {
      if (reference.function().isEmpty() && config.getString(reference.getName()).isPresent()) {
        text = text.replace(reference.getSourceText(), config.expand(reference.getSourceText()));
      }
    }
    return text;
  }

  @Override
  public List<Diagnostic> getWarnings() {
    return submission.warnings;
  }

  @Override
  public @Nullable String getRawValue(String key) {
    return macros.getRawValue(key);
  }

  @Override
  public @Nullable String getEnvironmentVariable(String name) {
    return macros.getEnvironmentVariable(name);
  }

  @Override
  public long nextRandom(long bound) {
    return macros.nextRandom(bound);
  }

  @Override
  public Path getWorkingDirectory() {
    return macros.getWorkingDirectory();
  }
}
