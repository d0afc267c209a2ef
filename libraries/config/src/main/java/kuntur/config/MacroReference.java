package kuntur.config;

import java.util.ArrayList;
import java.util.List;
import kuntur.config.syntax.MacroCharacterClasses;
import kuntur.config.syntax.MacroLimits;
import org.jspecify.annotations.Nullable;

/**
 * A {@code $(body)} or {@code $FUNCTION(body)} that spans {@code [start, end)} of some text.
 *
 * @param function empty for a plain reference
 */
public record MacroReference(int start, int end, String function, String body) {
  /** The first reference at or after {@code from}, or null. {@code $$(} is left for match time. */
  public static @Nullable MacroReference find(String text, int from) {
    int dollarIndex = text.indexOf('$', from);
    while (dollarIndex >= 0) {
      boolean doubled = text.startsWith("$$", dollarIndex);
      int openIndex = dollarIndex + (doubled ? 2 : 1);
      while (openIndex < text.length()
          && MacroCharacterClasses.isWordChar(text.charAt(openIndex))) {
        openIndex++;
      }
      if (!doubled && text.startsWith("(", openIndex)) {
        String function = text.substring(dollarIndex + 1, openIndex);
        if (function.isEmpty() || MacroFunctions.exists(function)) {
          int closeIndex = MacroCharacterClasses.findClosingParenthesis(text, openIndex);
          if (closeIndex >= 0) {
            return new MacroReference(
                dollarIndex, closeIndex + 1, function, text.substring(openIndex + 1, closeIndex));
          }
          if (text.indexOf(')', openIndex) < 0) {
            return null;
          }
        }
      }
      dollarIndex = text.indexOf('$', openIndex);
    }
    return null;
  }

  /** Every reference in the text, the nested ones included. */
  public static List<MacroReference> findAll(String text) {
    List<MacroReference> references = new ArrayList<>();
    for (MacroReference next = find(text, 0); next != null; next = find(text, next.start + 1)) {
      references.add(next);
      if (references.size() == MacroLimits.MAX_MACRO_STEPS) {
        break;
      }
    }
    return references;
  }

  /** The macro that the reference reads first. */
  public String getName() {
    return body.substring(0, MacroCharacterClasses.findNameEnd(body, 0));
  }

  /** Returns the text after the colon in {@code $(name:default)}, or null. */
  public @Nullable String getDefaultValue() {
    int end = MacroCharacterClasses.findNameEnd(body, 0);
    return body.startsWith(":", end) ? body.substring(end + 1) : null;
  }

  /**
   * Returns whether the body is a name with an optional default. HTCondor leaves any other body
   * unexpanded.
   */
  public boolean isValidMacroReference() {
    int i = MacroCharacterClasses.findNameEnd(body, 0);
    if (i < body.length() && body.charAt(i) != ':') {
      return false;
    }
    while (i < body.length()) {
      char c = body.charAt(i);
      if (c == '(') {
        i = MacroCharacterClasses.findClosingParenthesis(body, i);
        if (i < 0) {
          return false;
        }
      } else if (!MacroCharacterClasses.isNameChar(c) && "$ ,\\:".indexOf(c) < 0) {
        return false;
      }
      i++;
    }
    return true;
  }

  /** The reference as it was written. */
  public String getSourceText() {
    return "$" + function + "(" + body + ")";
  }
}
