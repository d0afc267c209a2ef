package kuntur.submit.queue;

import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import kuntur.config.ConstantParser;
import kuntur.config.LogicalLine;
import kuntur.config.MacroException;
import kuntur.config.syntax.MacroCharacterClasses;

/**
 * {@code queue [count] [variables] [in|from|matching [qualifier] [slice] items]}.
 *
 * @param items the text after the slice: a list, patterns, a file's name, or a lone parenthesis
 */
public record QueueStatement(
    LogicalLine line,
    int count,
    List<String> variables,
    Mode mode,
    Slice slice,
    ItemRowSplitter splitter,
    String items) {

  /** Where the items come from. */
  public enum Mode {
    NONE,
    IN,
    FROM,
    MATCHING,
    MATCHING_ANY,
    MATCHING_FILES,
    MATCHING_DIRS
  }

  /** Whether a line is a queue statement, whose keyword may also be {@code iterate}. */
  public static boolean isQueueStatement(String text) {
    String keyword =
        MacroCharacterClasses.toKey(text.substring(0, MacroCharacterClasses.findTokenEnd(text)));
    boolean iterates = keyword.startsWith("iter") && "iterate".startsWith(keyword);
    return keyword.equals("queue")
        || (iterates && !text.substring(keyword.length()).trim().startsWith("="));
  }

  /** Parses the statement's text, in which macros have been expanded. */
  public static QueueStatement parse(String text, LogicalLine line) {
    String arguments = text.substring(MacroCharacterClasses.findTokenEnd(text)).trim();
    for (int start = 0; start < arguments.length(); start = findTokenEnd(arguments, start) + 1) {
      int end = findTokenEnd(arguments, start);
      Mode mode =
          switch (MacroCharacterClasses.toKey(arguments.substring(start, end))) {
            case "in" -> Mode.IN;
            case "from" -> Mode.FROM;
            case "matching" -> Mode.MATCHING;
            default -> Mode.NONE;
          };
      if (mode != Mode.NONE) {
        return parseWithItems(
            line, arguments.substring(0, start), mode, arguments.substring(end).trim());
      }
    }
    return new QueueStatement(
        line, parseCount(arguments), List.of(), Mode.NONE, Slice.ALL, ItemRowSplitter.STANDARD, "");
  }

  private static QueueStatement parseWithItems(
      LogicalLine line, String countAndVariables, Mode unqualifiedMode, String itemsText) {
    Mode mode = unqualifiedMode;
    Slice slice = Slice.ALL;
    ItemRowSplitter splitter = ItemRowSplitter.STANDARD;
    String remaining = itemsText;
    while (true) {
      int end = findTokenEnd(remaining, 0);
      String keyword = MacroCharacterClasses.toKey(remaining.substring(0, end));
      int closingBracketIndex = remaining.startsWith("[") ? remaining.indexOf(']') : -1;
      if (closingBracketIndex > 0
          && Slice.isSliceSyntax(remaining.substring(1, closingBracketIndex))) {
        slice = Slice.parse(remaining.substring(1, closingBracketIndex));
        end = closingBracketIndex + 1;
      } else if (end < remaining.length() && mode == Mode.FROM && keyword.equals("table")) {
        int closeIndex =
            remaining.charAt(end) == '('
                ? MacroCharacterClasses.findClosingParenthesis(remaining, end)
                : -1;
        splitter =
            ItemRowSplitter.parse(closeIndex < 0 ? "" : remaining.substring(end + 1, closeIndex));
        end = Math.max(end, closeIndex + 1);
      } else if (end < remaining.length()
          && mode == Mode.MATCHING
          && parseMatchingQualifier(keyword) != mode) {
        mode = parseMatchingQualifier(keyword);
      } else {
        break;
      }
      remaining = remaining.substring(end).trim();
    }
    List<String> variables = new ArrayList<>();
    String count = extractVariables(countAndVariables, variables);
    return new QueueStatement(line, parseCount(count), variables, mode, slice, splitter, remaining);
  }

  private static Mode parseMatchingQualifier(String keyword) {
    return switch (keyword) {
      case "files" -> Mode.MATCHING_FILES;
      case "dirs" -> Mode.MATCHING_DIRS;
      case "any" -> Mode.MATCHING_ANY;
      default -> Mode.MATCHING;
    };
  }

  /**
   * Moves the trailing variable names of {@code text} into {@code variables}, and returns the
   * remaining text, which is the count.
   */
  private static String extractVariables(String text, List<String> variables) {
    int end = text.length();
    while (true) {
      while (end > 0
          && (MacroCharacterClasses.isSpace(text.charAt(end - 1)) || text.charAt(end - 1) == ',')) {
        end--;
      }
      int start = end;
      while (start > 0 && MacroCharacterClasses.isNameChar(text.charAt(start - 1))) {
        start--;
      }
      if (start == end || !Character.isJavaIdentifierStart(text.charAt(start))) {
        return text.substring(0, end);
      }
      variables.addFirst(text.substring(start, end));
      end = start;
    }
  }

  private static int parseCount(String text) {
    OptionalLong count = text.isEmpty() ? OptionalLong.of(1) : ConstantParser.parseLong(text);
    if (count.isEmpty() || count.getAsLong() < 0 || count.getAsLong() >= Integer.MAX_VALUE) {
      throw new MacroException(
          "\"" + text + "\" is not a number of jobs",
          text.contains("#")
              ? "move the comment to a line of its own"
              : "write queue, queue 10, queue x in (a b), queue x from FILE or queue x matching *.dat");
    }
    return (int) count.getAsLong();
  }

  private static int findTokenEnd(String text, int start) {
    int end = start;
    while (end < text.length()
        && !MacroCharacterClasses.isSpace(text.charAt(end))
        && text.charAt(end) != '(') {
      end++;
    }
    return end;
  }
}
