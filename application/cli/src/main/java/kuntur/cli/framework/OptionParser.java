package kuntur.cli.framework;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/**
 * Parses an HTCondor-style command line: one dash or two, abbreviations, modifiers after a colon,
 * and options whose order matters.
 *
 * <p>An option's names are written like {@code "af autof|ormat"}: spaces separate aliases, and a
 * bar marks the shortest abbreviation. If two options match an argument, the first declared is
 * used.
 */
public final class OptionParser {
  private static final int HELP_COLUMN = 30;

  private record Option(
      String names, String valueNames, String help, Consumer<ArgumentCursor> action) {}

  private final String usage;
  private final String summary;
  private final List<Option> options = new ArrayList<>();
  private boolean ignoresCase;

  /** Creates a parser whose help text starts with {@code Usage: usage} and {@code summary}. */
  public OptionParser(String usage, String summary) {
    this.usage = usage;
    this.summary = summary;
  }

  /** Makes option matching case-insensitive. Options must be declared in lower case. */
  public OptionParser ignoreCase() {
    ignoresCase = true;
    return this;
  }

  public OptionParser flag(String names, String help, Runnable action) {
    return option(names, "", help, _ -> action.run());
  }

  /** Declares an option that takes one value, which is passed to {@code action}. */
  public OptionParser valueOption(
      String names, String valueName, String help, Consumer<String> action) {
    return option(names, valueName, help, cursor -> action.accept(cursor.next()));
  }

  /** Declares an option whose {@code action} consumes its values from the following arguments. */
  public OptionParser option(
      String names, String valueNames, String help, Consumer<ArgumentCursor> action) {
    options.add(new Option(names, valueNames, help, action));
    return this;
  }

  /** Runs the options' actions in order, and returns the operands. */
  public List<String> parse(List<String> arguments) {
    List<String> operands = new ArrayList<>();
    parse(arguments, operands::add);
    return operands;
  }

  /**
   * Runs the options' actions and passes each operand to {@code operandHandler}, in command-line
   * order.
   */
  public void parse(List<String> arguments, Consumer<String> operandHandler) {
    parse(arguments, () -> false, operandHandler);
  }

  /**
   * Parses {@code arguments}, treating the next one as an operand while {@code isValueExpected} is
   * true, even if it starts with a dash.
   */
  public void parse(
      List<String> arguments, BooleanSupplier isValueExpected, Consumer<String> operandHandler) {
    ArgumentCursor cursor = new ArgumentCursor(arguments);
    while (cursor.hasNext()) {
      if (cursor.hasOperand() || isValueExpected.getAsBoolean()) {
        operandHandler.accept(cursor.next());
      } else {
        findOption(cursor.nextOption()).action().accept(cursor);
      }
    }
  }

  /** Runs the options' actions, and rejects any operand. */
  public void parseWithoutOperands(List<String> arguments) {
    parse(
        arguments,
        argument -> {
          throw createUsageError("unexpected \"" + argument + "\"");
        });
  }

  /** Creates an exception with {@code cause} and the usage line. */
  public CommandException createUsageError(String cause) {
    return new CommandException(cause + "\nUsage: " + usage + "\nSee -help for the options.");
  }

  private Option findOption(String argument) {
    int colon = argument.indexOf(':');
    String name =
        argument.substring(
            argument.startsWith("--") ? 2 : 1, colon < 0 ? argument.length() : colon);
    for (Option option : options) {
      if (matchesName(option.names(), ignoresCase ? name.toLowerCase(Locale.ROOT) : name)) {
        return option;
      }
    }
    if (matchesName("h|elp", name)) {
      throw new HelpRequestedException(formatHelp(), getOptionNames());
    }
    throw createUsageError("unknown option " + argument);
  }

  private static boolean matchesName(String names, String typedName) {
    for (String alias : names.split(" ", -1)) {
      int minLength = alias.contains("|") ? alias.indexOf('|') : alias.length();
      if (typedName.length() >= minLength && alias.replace("|", "").startsWith(typedName)) {
        return true;
      }
    }
    return false;
  }

  private List<String> getOptionNames() {
    List<String> names = new ArrayList<>(List.of("-help"));
    for (Option option : options) {
      for (String alias : option.names().split(" ", -1)) {
        names.add("-" + alias.replace("|", ""));
      }
    }
    return names;
  }

  private String formatHelp() {
    StringBuilder text = new StringBuilder("Usage: " + usage + "\n" + summary + "\n");
    for (Option option : options) {
      String synopsis = "  -" + option.names().replace("|", "").replace(" ", ", -");
      synopsis += " " + option.valueNames() + " ";
      text.append('\n').append(synopsis).repeat(' ', Math.max(0, HELP_COLUMN - synopsis.length()));
      text.append(option.help());
    }
    return text.toString().stripTrailing();
  }
}
