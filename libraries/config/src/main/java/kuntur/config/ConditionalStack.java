package kuntur.config;

import java.util.ArrayList;
import java.util.List;
import kuntur.config.syntax.MacroCharacterClasses;

/** The open {@code if} statements of one file. */
final class ConditionalStack {
  private enum BranchState {
    ACTIVE,
    NOT_YET_MATCHED,
    SKIPPED
  }

  private record OpenConditional(LogicalLine line, BranchState state, boolean inElse) {}

  private final List<OpenConditional> stack = new ArrayList<>();
  private final MacroDialect dialect;
  private final MacroExpander expander;

  ConditionalStack(MacroDialect dialect, MacroExpander expander) {
    this.dialect = dialect;
    this.expander = expander;
  }

  /**
   * Processes {@code line} if it is a conditional statement. Returns whether it is one, or lies in
   * a branch that is not taken.
   */
  boolean consumeLine(LogicalLine line) {
    // A colon before the keyword hid conditionals from very old HTCondor versions.
    String text = line.text().startsWith(":") ? line.text().substring(1) : line.text();
    int end = MacroCharacterClasses.findTokenEnd(text);
    String condition = text.substring(end);
    switch (MacroCharacterClasses.toKey(text.substring(0, end))) {
      case "if" ->
          stack.add(
              new OpenConditional(
                  line, isActive() ? evaluateBranch(condition, line) : BranchState.SKIPPED, false));
      case "elif" -> startNextBranch(line, condition, false);
      case "else" -> startNextBranch(line, "true", true);
      case "endif" -> popConditional(line);
      default -> {
        return !isActive();
      }
    }
    return true;
  }

  boolean isOpen() {
    return !stack.isEmpty();
  }

  void requireClosed() {
    if (!stack.isEmpty()) {
      throw stack.getLast().line.createException("this if is never closed", "add an endif line");
    }
  }

  private boolean isActive() {
    return stack.isEmpty() || stack.getLast().state == BranchState.ACTIVE;
  }

  private void startNextBranch(LogicalLine line, String condition, boolean isElse) {
    OpenConditional last = popConditional(line);
    if (last.inElse) {
      throw line.createException(
          "this if already had its else", "move the branch up, or close the if");
    }
    BranchState state =
        last.state == BranchState.NOT_YET_MATCHED
            ? evaluateBranch(condition, line)
            : BranchState.SKIPPED;
    stack.add(new OpenConditional(last.line, state, isElse));
  }

  private OpenConditional popConditional(LogicalLine line) {
    if (stack.isEmpty()) {
      throw line.createException(
          "there is no open if here", "remove this line, or add the if above it");
    }
    return stack.removeLast();
  }

  private BranchState evaluateBranch(String rawCondition, LogicalLine line) {
    if (rawCondition.isBlank()) {
      throw line.createException("the condition is missing", "write one, such as: if defined NAME");
    }
    dialect.onCondition(line);
    String condition = expander.expand(rawCondition, line).trim();
    boolean negated = condition.startsWith("!");
    return evaluateCondition(negated ? condition.substring(1).trim() : condition, line) != negated
        ? BranchState.ACTIVE
        : BranchState.NOT_YET_MATCHED;
  }

  private boolean evaluateCondition(String condition, LogicalLine line) {
    String key = MacroCharacterClasses.toKey(condition);
    if (key.substring(0, MacroCharacterClasses.findTokenEnd(key)).equals("defined")) {
      return isDefined(key.substring("defined".length()).trim(), line);
    }
    if (key.startsWith("version")) {
      return evaluateVersionTest(key.substring("version".length()).trim(), line);
    }
    return switch (key) {
      case "true", "yes", "t" -> true;
      case "false", "no", "f", "" -> false;
      default -> {
        if (!isNumber(key)) {
          throw line.createException(
              "if cannot decide \""
                  + condition
                  + "\": it takes only a boolean, a number, "
                  + "\"defined NAME\" or \"version >= X.Y\"",
              "put the comparison in a macro, as in same = \"$(a)\" == \"b\", "
                  + "then write if $INT(same)");
        }
        yield Double.parseDouble(key) != 0;
      }
    };
  }

  private boolean isDefined(String key, LogicalLine line) {
    if (key.isEmpty()) {
      return false;
    }
    if (key.startsWith("use ")) {
      return MetaknobTable.exists(key.substring("use ".length()).trim());
    }
    if (isNumber(key) || List.of("true", "false", "yes", "no", "t", "f").contains(key)) {
      return true;
    }
    if (!MacroCharacterClasses.isName(key)) {
      throw line.createException(
          "\"" + key + "\" is not a name", "write: if defined NAME, with no $( )");
    }
    String value = dialect.getRawValue(key);
    return value != null && !value.isEmpty();
  }

  private static boolean isNumber(String text) {
    return text.matches("-?(\\d++\\.?\\d*+|\\.\\d++)(e[-+]?\\d++)?");
  }

  private static boolean evaluateVersionTest(String condition, LogicalLine line) {
    if (!condition.matches("([<>]=?|[=!]?=) *v?\\d{1,6}(\\.\\d{1,6}){1,2}")) {
      throw line.createException("this is not a version test", "write it like: if version >= 24.0");
    }
    String[] requestedVersion = condition.replaceAll("[^\\d.]", "").split("\\.", -1);
    String[] languageVersion = MacroReader.LANGUAGE_VERSION.split("\\.", -1);
    int order = 0;
    for (int i = 0; i < requestedVersion.length && order == 0; i++) {
      order =
          Integer.compare(
              Integer.parseInt(languageVersion[i]), Integer.parseInt(requestedVersion[i]));
    }
    if (condition.startsWith("!")) {
      return order != 0;
    }
    return condition.contains(order == 0 ? "=" : order < 0 ? "<" : ">");
  }
}
