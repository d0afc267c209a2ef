package kuntur.cli.framework;

import java.util.ArrayList;
import java.util.List;

/** A cursor over the command-line arguments that follow the current option. */
public final class ArgumentCursor {
  private final List<String> arguments;
  private int position;
  private String currentOption = "";

  ArgumentCursor(List<String> arguments) {
    this.arguments = arguments;
  }

  /**
   * Returns the text after the colon in the current option, such as {@code jr} in {@code -af:jr},
   * or an empty string.
   */
  public String getModifiers() {
    int colon = currentOption.indexOf(':');
    return colon < 0 ? "" : currentOption.substring(colon + 1);
  }

  /** Consumes the next argument, even if it starts with a dash. */
  public String next() {
    if (!hasNext()) {
      throw new CommandException(currentOption + " needs a value; see -help");
    }
    return arguments.get(position++);
  }

  public long nextLong() {
    String argument = next();
    try {
      return Long.parseLong(argument);
    } catch (NumberFormatException e) {
      throw new CommandException(currentOption + " needs an integer, not \"" + argument + "\"", e);
    }
  }

  /** Consumes a non-negative integer. */
  public long nextNonNegativeLong() {
    long count = nextLong();
    if (count < 0) {
      throw new CommandException(currentOption + " needs a number that is not negative");
    }
    return count;
  }

  public int nextInt() {
    return parseInt(currentOption, next());
  }

  public static int parseInt(String description, String argument) {
    try {
      return Integer.parseInt(argument);
    } catch (NumberFormatException e) {
      throw new CommandException(
          description + " needs an integer of up to 9 digits, not \"" + argument + "\"", e);
    }
  }

  public double nextDouble() {
    String argument = next();
    try {
      return Double.parseDouble(argument);
    } catch (NumberFormatException e) {
      throw new CommandException(currentOption + " needs a number, not \"" + argument + "\"", e);
    }
  }

  /** Whether there is a next argument and it is not an option. */
  public boolean hasOperand() {
    return hasNext() && !isOption(arguments.get(position));
  }

  /** Consumes all arguments up to the next option. */
  public List<String> nextOperands() {
    List<String> operands = new ArrayList<>();
    while (hasOperand()) {
      operands.add(next());
    }
    return operands;
  }

  public boolean hasNext() {
    return position < arguments.size();
  }

  String nextOption() {
    currentOption = next();
    return currentOption;
  }

  private static boolean isOption(String argument) {
    return argument.length() > 1
        && argument.charAt(0) == '-'
        && !Character.isDigit(argument.charAt(1));
  }
}
