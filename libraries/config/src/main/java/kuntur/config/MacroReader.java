package kuntur.config;

import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import kuntur.config.syntax.DelimitedLists;
import kuntur.config.syntax.MacroCharacterClasses;
import kuntur.config.syntax.MacroLimits;
import org.jspecify.annotations.Nullable;

/** Executes assignments, conditionals, includes and templates, in source order. */
public final class MacroReader {
  /**
   * The HTCondor release whose macro language this implements; {@code if version} compares with it.
   */
  public static final String LANGUAGE_VERSION = "25.7.2";

  private record OpenSource(LogicalLineReader lines, ConditionalStack conditions) {}

  private final MacroDialect dialect;
  private final ConfigSourceCache sourceCache;
  private final MacroExpander expander;
  private final List<OpenSource> sourceStack = new ArrayList<>();
  private int includeCount;

  /**
   * The outermost {@code use} line being executed. Errors in its template's lines are reported at
   * it.
   */
  private @Nullable LogicalLine useLine;

  public MacroReader(MacroDialect dialect, ConfigSourceCache sourceCache) {
    this.dialect = dialect;
    this.sourceCache = sourceCache;
    this.expander = new MacroExpander(dialect);
  }

  public void read(String file, String text) {
    LogicalLineReader lines = new LogicalLineReader(file, text, dialect.getWarnings());
    ConditionalStack conditions = new ConditionalStack(dialect, expander);
    sourceStack.add(new OpenSource(lines, conditions));
    for (LogicalLine line = lines.readLine(); line != null; line = lines.readLine()) {
      LogicalLine locatedLine =
          useLine == null
              ? line
              : new LogicalLine(useLine.file(), useLine.number(), line.text(), useLine.template());
      try {
        if (!conditions.consumeLine(locatedLine) && !dialect.handleStatement(locatedLine, this)) {
          executeStatement(locatedLine);
        }
      } catch (MacroException e) {
        throw e.toDiagnosticException(locatedLine);
      }
    }
    conditions.requireClosed();
    sourceStack.removeLast();
  }

  /** Returns the reader of the lines after the current statement, for a multi-line statement. */
  public LogicalLineReader getLineReader() {
    return sourceStack.getLast().lines;
  }

  /** Whether the current statement is inside an {@code if}. */
  public boolean isConditional() {
    return !sourceStack.isEmpty() && sourceStack.getLast().conditions.isOpen();
  }

  /** Whether the current statement comes from an included file or a template. */
  public boolean isNested() {
    return sourceStack.size() > 1;
  }

  /** Sets a macro. References to its earlier value are expanded now, and all others when read. */
  public void assign(String name, String value, LogicalLine line) {
    StringBuilder out = new StringBuilder();
    int copiedUpTo = 0;
    MacroReference reference = MacroReference.find(value, 0);
    while (reference != null) {
      if (dialect.isSelfReference(name, reference.getName())
          && !reference.function().equals("ENV")) {
        out.append(value, copiedUpTo, reference.start())
            .append(resolveSelfReference(reference, line));
        copiedUpTo = reference.end();
      }
      if (out.length() + value.length() - copiedUpTo > MacroLimits.MAX_VALUE_LENGTH) {
        throw MacroExpander.createTooLargeException().toDiagnosticException(line);
      }
      reference = MacroReference.find(value, Math.max(copiedUpTo, reference.start() + 1));
    }
    dialect.assign(new Macro(name, out.append(value, copiedUpTo, value.length()).toString(), line));
  }

  private String resolveSelfReference(MacroReference selfReference, LogicalLine line) {
    if (!selfReference.function().isEmpty()) {
      return expander.expand(selfReference.getSourceText(), line);
    }
    if (!selfReference.isValidMacroReference()) {
      return selfReference.getSourceText();
    }
    String value = dialect.getRawValue(MacroCharacterClasses.toKey(selfReference.getName()));
    String defaultValue = selfReference.getDefaultValue();
    return value != null && !value.isEmpty() ? value : defaultValue == null ? "" : defaultValue;
  }

  /**
   * Executes {@code name = value} or {@code name @=tag}, assigning to {@code name} instead of the
   * statement's own name.
   */
  public void assignAs(String name, ParsedStatement statement, LogicalLine line) {
    assign(
        name,
        statement.operator().equals("@=")
            ? readHeredoc(statement.value(), line)
            : statement.value(),
        line);
  }

  /** Expands and validates the macro name at the start of a statement. */
  public String expandMacroName(String rawName, LogicalLine line) {
    String name = expander.expand(rawName, line);
    if (!MacroCharacterClasses.isName(name)) {
      int column = MacroCharacterClasses.findNameEnd(name, 0);
      String cause =
          name.isEmpty()
              ? "the name is missing"
              : "a name cannot contain '%c' (U+%04X)"
                  .formatted(name.codePointAt(column), name.codePointAt(column));
      throw line.createDiagnosticAtColumn(column, cause, "use letters, digits, _ and . only")
          .toException();
    }
    return name;
  }

  private void executeStatement(LogicalLine line) {
    ParsedStatement statement = ParsedStatement.of(line);
    if (statement.operator().isEmpty()) {
      String firstToken = statement.name();
      throw line.createDiagnosticAtColumn(
              firstToken.length(),
              "this line is neither a setting nor a statement",
              "write it as " + firstToken + " = value, or start it with # to make it a comment")
          .toException();
    }
    switch (statement.getKeyword()) {
      case "use" ->
          executeUse(expander.expand(statement.qualifier(), line), statement.value(), line);
      case "include" ->
          executeInclude(
              statement.qualifier(), expander.expand(statement.value(), line).trim(), line);
      case "error" -> throw line.createException(expander.expand(statement.value(), line), "");
      case "warning" ->
          dialect
              .getWarnings()
              .add(line.createDiagnostic(expander.expand(statement.value(), line), ""));
      default -> assignAs(expandMacroName(statement.name(), line), statement, line);
    }
  }

  private String readHeredoc(String tag, LogicalLine startLine) {
    StringJoiner value = new StringJoiner("\n");
    for (LogicalLine line = getLineReader().readLine();
        line != null;
        line = getLineReader().readLine()) {
      if (line.text().equals("@" + tag)) {
        return value.toString();
      }
      value.add(line.text());
    }
    throw startLine.createException("this block is never closed", "end it with the line @" + tag);
  }

  private void executeUse(String category, String calls, LogicalLine line) {
    LogicalLine outerUseLine = useLine;
    for (TemplateCall call : TemplateCall.parseAll(calls)) {
      String text = call.substituteArguments(dialect.getTemplate(category, call.name()));
      String templateName =
          outerUseLine == null ? category + ":" + call.name() : outerUseLine.template();
      useLine = new LogicalLine(line.file(), line.number(), line.text(), templateName);
      readNested(line.file(), text);
    }
    useLine = outerUseLine;
  }

  private void executeInclude(String qualifier, String target, LogicalLine line) {
    List<String> qualifiers = new ArrayList<>(DelimitedLists.split(qualifier));
    boolean optional =
        consumeQualifier(qualifiers, "ifexist") || consumeQualifier(qualifiers, "ifexists");
    String source =
        consumeQualifier(qualifiers, "command") || consumeQualifier(qualifiers, "output")
            ? target + " |"
            : target;
    if (ConfigSourceCache.isCommand(source)
        && qualifiers.size() == 2
        && consumeQualifier(qualifiers, "into")) {
      String cacheFile = expander.expand(qualifiers.removeFirst(), line);
      if (!sourceCache.exists(cacheFile)) {
        sourceCache.writeFile(cacheFile, sourceCache.read(source));
      }
      source = cacheFile;
    }
    if (!qualifiers.isEmpty()) {
      throw new MacroException(
          "include has no option \"" + qualifiers.getFirst() + "\"",
          "write: include [ifexist] [command [into FILE]] : NAME");
    }
    if (!optional || sourceCache.exists(source)) {
      LogicalLine outerUseLine = useLine;
      useLine = null;
      dialect.onInclude(source);
      readNested(source, sourceCache.read(source));
      useLine = outerUseLine;
    }
  }

  private static boolean consumeQualifier(List<String> qualifiers, String keyword) {
    boolean found = !qualifiers.isEmpty() && qualifiers.getFirst().equalsIgnoreCase(keyword);
    if (found) {
      qualifiers.removeFirst();
    }
    return found;
  }

  private void readNested(String file, String text) {
    if (sourceStack.size() >= MacroLimits.MAX_INCLUDE_DEPTH
        || ++includeCount > MacroLimits.MAX_INCLUDES) {
      throw new MacroException(
          "includes and templates nest more than %d deep, or number more than %d"
              .formatted(MacroLimits.MAX_INCLUDE_DEPTH, MacroLimits.MAX_INCLUDES),
          "look for a file that includes itself");
    }
    read(file, text);
  }
}
