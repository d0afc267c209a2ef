package kuntur.config;

import java.util.List;
import kuntur.classad.V2ArgumentSyntax;
import kuntur.config.syntax.DelimitedLists;
import kuntur.config.syntax.MacroCharacterClasses;

/**
 * A program's arguments. The V1 syntax splits at whitespace and is stored in a job's {@code Args}.
 * The V2 syntax groups with single quotes and is stored in {@code Arguments}, which takes
 * precedence if a job has both. Malformed text throws {@link MacroException}.
 */
public record ArgumentList(List<String> arguments, boolean isV1Syntax) {
  /** Parses user input: V2 syntax if it is in double quotes, otherwise V1. */
  public static ArgumentList parse(String text) {
    if (text.trim().startsWith("\"")) {
      return new ArgumentList(splitV2(unquoteV2(text)), false);
    }
    if (text.indexOf('"') < 0) {
      return new ArgumentList(splitV1(text), true);
    }
    if (text.replace("\\\"", "").contains("\"")) {
      throw new MacroException(
          "a double quote groups nothing in the middle of arguments",
          "put double quotes around the whole value and single quotes around a group, "
              + "as in \"-m 'two words'\"");
    }
    return new ArgumentList(splitV1(text.replace("\\\"", "\"")), true);
  }

  /** Splits the value of {@code Args}. */
  public static List<String> splitV1(String text) {
    return DelimitedLists.split(text, " \t\r\n");
  }

  /** Splits the value of {@code Arguments}. */
  public static List<String> splitV2(String text) {
    return V2ArgumentSyntax.split(text)
        .orElseThrow(() ->
            new MacroException(
                "a single quote is never closed",
                "close it; inside quotes, write '' for an apostrophe"));
  }

  /** Returns the value of {@code Args} for V1 syntax, or of {@code Arguments} for V2. */
  public String toAttributeValue() {
    return isV1Syntax ? String.join(" ", arguments) : V2ArgumentSyntax.join(arguments);
  }

  /**
   * Removes the outer double quotes of the V2 syntax, and replaces {@code ""} by one double quote.
   */
  static String unquoteV2(String text) {
    String content = MacroCharacterClasses.unquote(text.trim());
    if (!MacroCharacterClasses.isQuoted(text.trim())
        || content.replace("\"\"", "").contains("\"")) {
      throw new MacroException(
          "a value that starts with a double quote must end at the matching one",
          "keep everything inside one pair, group with single quotes, "
              + "and write \"\" for a double quote");
    }
    return content.replace("\"\"", "\"");
  }
}
