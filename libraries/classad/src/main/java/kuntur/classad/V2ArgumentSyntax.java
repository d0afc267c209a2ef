package kuntur.classad;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * HTCondor's V2 syntax for arguments and environments, as stored in ads: whitespace separates
 * arguments, single quotes protect whitespace, and two single quotes inside quotes represent one.
 */
public final class V2ArgumentSyntax {
  private static final String WHITESPACE = " \t\r\n";

  private V2ArgumentSyntax() {}

  /** Splits {@code text} into arguments. Returns empty if a quote is not closed. */
  public static Optional<List<String>> split(String text) {
    List<String> arguments = new ArrayList<>();
    StringBuilder argument = new StringBuilder();
    boolean inArgument = false;
    boolean quoted = false;
    for (int i = 0; i <= text.length(); i++) {
      char c = i < text.length() ? text.charAt(i) : ' ';
      if (!quoted && WHITESPACE.indexOf(c) >= 0) {
        if (inArgument) {
          arguments.add(argument.toString());
        }
        argument.setLength(0);
        inArgument = false;
        continue;
      }
      inArgument = true;
      if (c != '\'') {
        argument.append(c);
      } else if (quoted && text.startsWith("'", i + 1)) {
        argument.append(text.charAt(++i));
      } else {
        quoted = !quoted;
      }
    }
    return quoted ? Optional.empty() : Optional.of(arguments);
  }

  /** Joins {@code arguments} into one string, quoting only the characters that need it. */
  public static String join(List<String> arguments) {
    StringBuilder text = new StringBuilder();
    for (String argument : arguments) {
      text.append(text.isEmpty() ? "" : " ").append(argument.isEmpty() ? "''" : "");
      boolean quoted = false;
      for (int i = 0; i < argument.length(); i++) {
        char c = argument.charAt(i);
        boolean needsQuotes = c == '\'' || WHITESPACE.indexOf(c) >= 0;
        text.append(needsQuotes == quoted ? "" : "'").append(c == '\'' ? "'" : "").append(c);
        quoted = needsQuotes;
      }
      text.append(quoted ? "'" : "");
    }
    return text.toString();
  }
}
