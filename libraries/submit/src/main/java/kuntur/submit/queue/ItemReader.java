package kuntur.submit.queue;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import kuntur.config.ConfigSourceCache;
import kuntur.config.ConstantParser;
import kuntur.config.Diagnostic;
import kuntur.config.LogicalLine;
import kuntur.config.LogicalLineReader;
import kuntur.config.MacroException;
import kuntur.config.syntax.DelimitedLists;
import kuntur.config.syntax.MacroCharacterClasses;
import kuntur.submit.macro.Command;
import kuntur.submit.macro.SubmitMacroTable;
import kuntur.submit.macro.WarningSet;
import kuntur.submit.queue.QueueStatement.Mode;
import org.jspecify.annotations.Nullable;

/**
 * Reads a queue statement's items from inline lines, a file, a command's output or file name
 * patterns.
 */
public final class ItemReader {
  /** The variables, and for each item their values. An item may have fewer values. */
  public record ItemTable(List<String> variables, List<List<String>> rows) {}

  /** Splits each line on access, so that a long list stores only one string per item. */
  private static final class LazyRowList extends AbstractList<List<String>> {
    private final List<String> lines;
    private final ItemRowSplitter splitter;
    private final int variableCount;

    LazyRowList(List<String> lines, ItemRowSplitter splitter, int variableCount) {
      this.lines = lines;
      this.splitter = splitter;
      this.variableCount = variableCount;
    }

    @Override
    public List<String> get(int index) {
      return splitter.split(lines.get(index), variableCount);
    }

    @Override
    public int size() {
      return lines.size();
    }
  }

  private final ConfigSourceCache sourceCache;
  private final InputStream standardInput;
  private final SubmitMacroTable macros;
  private final WarningSet warnings;

  public ItemReader(
      ConfigSourceCache sourceCache,
      InputStream standardInput,
      SubmitMacroTable macros,
      WarningSet warnings) {
    this.sourceCache = sourceCache;
    this.standardInput = standardInput;
    this.macros = macros;
    this.warnings = warnings;
  }

  /**
   * Reads the items. {@code followingLines} has the lines after the statement, or is null if the
   * statement is not in a file.
   */
  public ItemTable readItems(QueueStatement statement, @Nullable LogicalLineReader followingLines) {
    if (statement.mode() == Mode.NONE) {
      return new ItemTable(List.of(), List.of(List.of()));
    }
    List<String> variables =
        statement.variables().isEmpty() ? List.of("Item") : statement.variables();
    List<LogicalLine> lines = readItemLines(statement, followingLines);
    ItemRowSplitter splitter = statement.splitter();
    ItemTable table =
        splitter.isCsv() || splitter.headerRow() >= 0
            ? new TableReader(statement, warnings)
                .readTable(lines, variables, statement.items().startsWith("("))
            : readList(statement, variables, lines);
    if (table.rows().isEmpty() && (statement.mode() == Mode.FROM || statement.mode() == Mode.IN)) {
      warnings.add(
          statement
              .line()
              .createDiagnostic(
                  "there are no items, so no job is queued",
                  "check the list, or the file that it comes from"));
    }
    return table;
  }

  private ItemTable readList(
      QueueStatement statement, List<String> variables, List<LogicalLine> lines) {
    List<String> rows = new ArrayList<>();
    for (LogicalLine line : lines) {
      if (statement.mode() == Mode.FROM) {
        rows.add(line.text());
      } else {
        rows.addAll(DelimitedLists.split(line.text()));
      }
    }
    if (statement.mode() != Mode.FROM && statement.mode() != Mode.IN) {
      rows = expandPatterns(rows, statement);
    } else if (statement.mode() == Mode.FROM && !rows.isEmpty()) {
      ItemLint.checkItems(statement, variables, lines, warnings);
    }
    return new ItemTable(variables, new LazyRowList(rows, statement.splitter(), variables.size()));
  }

  private List<LogicalLine> readItemLines(
      QueueStatement statement, @Nullable LogicalLineReader followingLines) {
    String items = statement.items();
    LogicalLine line = statement.line();
    if (!items.startsWith("(") && statement.mode() == Mode.FROM) {
      return readFileLines(items, statement.splitter().isCsv());
    }
    boolean isListOpen = items.startsWith("(") && !items.endsWith(")");
    String first =
        items.startsWith("(") ? items.substring(1, items.length() - (isListOpen ? 0 : 1)) : items;
    List<LogicalLine> lines = new ArrayList<>();
    if (!first.isBlank()) {
      lines.add(new LogicalLine(line.file(), line.number(), first.trim()));
    }
    while (isListOpen) {
      LogicalLine next = followingLines == null ? null : followingLines.readLine();
      if (next == null) {
        throw line.createException(
            "this list is never closed", "end it with a line that starts with )");
      }
      isListOpen = !next.text().startsWith(")");
      if (isListOpen) {
        lines.add(next);
      }
    }
    return lines;
  }

  private List<LogicalLine> readFileLines(String name, boolean isCsv) {
    if (name.isEmpty()) {
      throw new MacroException("from needs a source", "name a file, or list items in ( )");
    }
    String text;
    try {
      text =
          name.equals("-")
              ? ConfigSourceCache.read(standardInput, "standard input")
              : sourceCache.read(name);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    if (isCsv) {
      return new LogicalLineReader(name, text, List.of()).readVerbatim();
    }
    List<Diagnostic> readWarnings = new ArrayList<>();
    LogicalLineReader source = new LogicalLineReader(name, text, readWarnings);
    List<LogicalLine> lines = new ArrayList<>();
    for (LogicalLine line = source.readDataLine(); line != null; line = source.readDataLine()) {
      lines.add(line);
    }
    for (Diagnostic warning : readWarnings) {
      warnings.add(warning);
    }
    return lines;
  }

  private List<String> expandPatterns(List<String> patterns, QueueStatement statement) {
    Mode mode = statement.mode() == Mode.MATCHING ? getDefaultMatchingMode() : statement.mode();
    List<String> names = new ArrayList<>();
    for (String pattern : patterns) {
      int sizeBefore = names.size();
      for (String name : Glob.expand(pattern, sourceCache)) {
        if (mode != (name.endsWith("/") ? Mode.MATCHING_FILES : Mode.MATCHING_DIRS)) {
          names.add(name);
        }
      }
      if (names.size() == sizeBefore) {
        reportNoMatches(pattern, statement.line());
      }
    }
    return getBooleanCommand(Command.SUBMIT_ALLOW_DUPLICATE_MATCHES, false)
        ? names
        : List.copyOf(new LinkedHashSet<>(names));
  }

  private void reportNoMatches(String pattern, LogicalLine line) {
    Diagnostic diagnostic =
        line.createDiagnosticAtFragment(
            pattern,
            "nothing matches " + pattern + ", so it queues no job",
            "check the pattern; it is relative to the directory that you submit from");
    if (getBooleanCommand(Command.SUBMIT_FAIL_EMPTY_MATCHES, false)) {
      throw diagnostic.toException();
    }
    if (getBooleanCommand(Command.SUBMIT_WARN_EMPTY_MATCHES, true)) {
      warnings.add(diagnostic);
    }
  }

  private Mode getDefaultMatchingMode() {
    String text = macros.getExpandedText(Command.SUBMIT_MATCH_DIRECTORIES);
    return switch (text == null ? "yes" : MacroCharacterClasses.toKey(text)) {
      case "yes", "true" -> Mode.MATCHING_ANY;
      case "never", "no", "false" -> Mode.MATCHING_FILES;
      case "only" -> Mode.MATCHING_DIRS;
      default ->
          throw new MacroException(
              "submit_match_directories cannot be " + text, "write yes, never or only");
    };
  }

  private boolean getBooleanCommand(Command command, boolean defaultValue) {
    String text = macros.getExpandedText(command);
    return text == null ? defaultValue : ConstantParser.parseBoolean(text).orElse(defaultValue);
  }
}
