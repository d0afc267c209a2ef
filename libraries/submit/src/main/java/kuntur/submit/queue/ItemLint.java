package kuntur.submit.queue;

import java.util.List;
import kuntur.config.LogicalLine;
import kuntur.config.syntax.DelimitedLists;
import kuntur.config.syntax.MacroCharacterClasses;
import kuntur.submit.macro.WarningSet;

/**
 * Finds item rows that become jobs although they were intended as comments or headers, or that
 * split incorrectly.
 */
final class ItemLint {
  private static final int MAX_CHECKED_ROWS = 1000;

  private ItemLint() {}

  static void checkItems(
      QueueStatement statement,
      List<String> variables,
      List<LogicalLine> lines,
      WarningSet warnings) {
    LogicalLine first = lines.getFirst();
    if (statement.slice().isSelected(0, lines.size()) && looksLikeHeader(variables, lines)) {
      warnings.add(
          first.createDiagnostic(
              "this looks like a heading, and it becomes a job",
              "skip it with queue ... from [1:] FILE, or use it with queue from table FILE"));
    }
    for (LogicalLine line : lines.subList(0, Math.min(MAX_CHECKED_ROWS, lines.size()))) {
      if (warnIfSuspicious(line, statement.splitter(), variables.size(), warnings)) {
        return;
      }
    }
  }

  private static boolean warnIfSuspicious(
      LogicalLine line, ItemRowSplitter splitter, int variableCount, WarningSet warnings) {
    String text = line.text();
    if (text.startsWith("#")) {
      warnings.add(
          line.createDiagnostic(
              "an item file has no comments, so this line becomes a job", "remove it"));
      return true;
    }
    if (text.startsWith("```")
        || text.startsWith("sep=")
        || DelimitedLists.split(text, ",;").isEmpty()) {
      warnings.add(
          line.createDiagnostic("this line holds no item, and it becomes a job", "remove it"));
      return true;
    }
    if (variableCount == 1) {
      return false;
    }
    List<String> fields = splitter.split(text, variableCount);
    List<String> byCommas = ItemRowSplitter.COMMAS.split(text, variableCount);
    if (text.contains("\",") || text.contains(",\"")) {
      warnings.add(
          line.createDiagnosticAtColumn(
              text.indexOf('"'),
              "quotes in an item file group nothing, and stay in the value",
              "to read the file as CSV, write queue ... from table(csv) FILE"));
    } else if (byCommas.size() == variableCount && !byCommas.equals(fields)) {
      warnings.add(
          line.createDiagnostic(
              "a space also ends a field, so this row is read as " + fields,
              "put the field last, or write queue ... from table(csv) FILE"));
    } else if (fields.getLast().endsWith(",")) {
      warnings.add(
          line.createDiagnosticAtColumn(
              text.length() - 1,
              "this comma stays in the last variable",
              "remove it, or name one more variable"));
    } else if (fields.size() < variableCount && text.contains(";")) {
      warnings.add(
          line.createDiagnosticAtColumn(
              text.indexOf(';'),
              "a semicolon does not end a field, so some variables stay empty",
              "use commas, or write queue ... from table(header=none, sep=;) FILE"));
    } else {
      return false;
    }
    return true;
  }

  /** A header repeats the variable names, or has text above columns of numbers. */
  private static boolean looksLikeHeader(List<String> variables, List<LogicalLine> lines) {
    List<String> firstRowTokens =
        DelimitedLists.split(MacroCharacterClasses.toKey(lines.getFirst().text()));
    if (firstRowTokens.equals(
        DelimitedLists.split(MacroCharacterClasses.toKey(String.join(",", variables))))) {
      return true;
    }
    if (variables.size() == 1 || lines.size() < 2 || firstRowTokens.isEmpty()) {
      return false;
    }
    for (String field : firstRowTokens) {
      if (!Character.isLetter(field.charAt(0))) {
        return false;
      }
    }
    List<String> headerFields = DelimitedLists.splitFields(lines.getFirst().text());
    List<String> secondRowFields = DelimitedLists.splitFields(lines.get(1).text());
    return headerFields.size() == secondRowFields.size()
        && secondRowFields.stream().anyMatch(field -> field.matches("-?[\\d.]+"));
  }
}
