package kuntur.cli.framework;

import java.util.List;

/** Ends a command with its help text, the message, on standard output and exit status 0. */
public final class HelpRequestedException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final transient List<String> optionNames;

  HelpRequestedException(String text, List<String> optionNames) {
    super(text, null, false, false);
    this.optionNames = optionNames;
  }

  /** Returns the full name of each option in the help text, including its dash. */
  public List<String> getOptionNames() {
    return optionNames;
  }
}
